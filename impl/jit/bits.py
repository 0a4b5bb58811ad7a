"""Operations on single 64-bit words, for use inside kernels."""

from typing import Any

from llvmlite import ir

from twinbench.impl.jit.lowering import gives_integer


@gives_integer
def popcount(builder: Any, word: Any) -> Any:
    """The number of set bits. LLVM vectorises loops over it."""
    return builder.ctpop(word)


@gives_integer
def lowest_bit(builder: Any, word: Any) -> Any:
    """The position of the lowest set bit, or 64 if there is none."""
    return builder.cttz(word, ir.IntType(1)(0))
