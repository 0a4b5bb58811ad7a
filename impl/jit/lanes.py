"""Vectors of eight 64-bit words that a kernel treats as one value.

They are plain LLVM vectors, which a processor with narrower registers handles in pieces. LLVM's own
vectoriser does not serve here: the loops are a few vectors long, and its checks and remainders would cost
more than they. No function checks bounds, so arrays end in padding.
"""

import operator
from typing import Any

import numpy as np

from twinbench.core.arrays import Words
from twinbench.impl.jit.alignment import aligned
from twinbench.impl.jit.decorators import jitable
from twinbench.impl.jit.lowering import (
    WORD,
    address,
    call,
    gives_integer,
    gives_nothing,
    integers,
    operation,
    repeat,
    vector_type,
)

WORDS = 8
"""The 64-bit words in a vector."""

BITS = 64 * WORDS

VECTOR = integers(64, WORDS)
_INSTRUCTIONS = {
    **dict.fromkeys((operator.and_, operator.iand), "and_"),
    **dict.fromkeys((operator.or_, operator.ior), "or_"),
    **dict.fromkeys((operator.xor, operator.ixor), "xor"),
    **dict.fromkeys((operator.add, operator.iadd), "add"),
}
_gives_lanes = operation(vector_type("WordLanes", VECTOR, _INSTRUCTIONS))


@_gives_lanes
def zeros(builder: Any) -> Any:
    return VECTOR(None)


@_gives_lanes
def load(builder: Any, words: Any, index: Any) -> Any:
    """The vector that starts at a flat index of a contiguous array of words."""
    return builder.load(address(builder, words, index, to=VECTOR), align=8)


@gives_nothing
def store(builder: Any, words: Any, index: Any, lanes: Any) -> None:
    builder.store(lanes, address(builder, words, index, to=VECTOR), align=8)


@_gives_lanes
def popcounts(builder: Any, lanes: Any) -> Any:
    """The set bits of each word."""
    return call(builder, f"llvm.ctpop.v{WORDS}i64", VECTOR, lanes)


@gives_integer
def total(builder: Any, lanes: Any) -> Any:
    """The sum of the words."""
    return call(builder, f"llvm.vector.reduce.add.v{WORDS}i64", WORD, lanes)


@_gives_lanes
def steps(builder: Any, first: Any, step: Any) -> Any:
    """`first`, ``first + step``, and so on."""
    return builder.add(
        repeat(builder, first, WORDS), builder.mul(repeat(builder, step, WORDS), VECTOR(list(range(WORDS))))
    )


@jitable
def cleared(words: int) -> Words:
    """Zeroed words that are `aligned`."""
    return aligned(np.zeros(words + WORDS, np.uint64))
