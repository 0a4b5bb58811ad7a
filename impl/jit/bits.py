"""Counts of bits in a 64-bit word, for use inside kernels. Each is one instruction."""

from typing import Any

from twinbench.impl.jit.lowering import BIT, gives_integer


@gives_integer
def popcount(builder: Any, word: Any) -> Any:
    """The number of set bits. LLVM vectorises loops over it."""
    return builder.ctpop(word)


@gives_integer
def lowest_bit(builder: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64 if there is none."""
    return builder.cttz(word, BIT(0))
