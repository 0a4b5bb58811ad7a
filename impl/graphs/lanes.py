"""512-bit vectors for use inside kernels.

They are plain LLVM vectors, which a processor with narrower registers handles in pieces. LLVM's own
vectoriser does not serve here: the loops are a few vectors long, and its checks and remainders would cost
more than they. No function checks bounds, so arrays end in padding.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.impl.alignment import aligned
from twinbench.impl.lowering import (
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

Function = TypeVar("Function", bound=Callable[..., Any])

WORDS = 8
"""The 64-bit words in a vector."""

BITS = 64 * WORDS

AHEAD = 128
"""How many cache lines ahead to fetch: about as many as can arrive in the time that one takes."""

Ids = NDArray[np.uint32]
"""Unsigned, which spares numba a test for a negative index at each use."""

signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uint64
"""An unsigned index spares numba its test for a negative one."""

_VECTOR = integers(64, WORDS)
_INSTRUCTIONS = {
    **dict.fromkeys((operator.and_, operator.iand), "and_"),
    **dict.fromkeys((operator.or_, operator.ior), "or_"),
    **dict.fromkeys((operator.xor, operator.ixor), "xor"),
    **dict.fromkeys((operator.add, operator.iadd), "add"),
}
_gives_lanes = operation(vector_type("WordLanes", _VECTOR, _INSTRUCTIONS))


@_gives_lanes
def zeros(builder: Any) -> Any:
    return _VECTOR(None)


@_gives_lanes
def load(builder: Any, words: Any, index: Any) -> Any:
    """The vector that starts at a flat index of a contiguous array of words."""
    return builder.load(address(builder, words, index, to=_VECTOR), align=8)


@gives_nothing
def store(builder: Any, words: Any, index: Any, lanes: Any) -> None:
    builder.store(lanes, address(builder, words, index, to=_VECTOR), align=8)


@_gives_lanes
def popcounts(builder: Any, lanes: Any) -> Any:
    """The set bits of each word."""
    return call(builder, f"llvm.ctpop.v{WORDS}i64", _VECTOR, lanes)


@gives_integer
def total(builder: Any, lanes: Any) -> Any:
    """The sum of the words."""
    return call(builder, f"llvm.vector.reduce.add.v{WORDS}i64", WORD, lanes)


@_gives_lanes
def steps(builder: Any, first: Any, step: Any) -> Any:
    """`first`, ``first + step``, and so on."""
    return builder.add(
        repeat(builder, first, WORDS), builder.mul(repeat(builder, step, WORDS), _VECTOR(list(range(WORDS))))
    )


either: Callable[[Function], Function] = register_jitable
"""Marks a function that allocates. Called from Python it stays Python, and gets NumPy's lazy and huge pages;
called from a kernel it is compiled."""


def flat(labels: Ints) -> Ints:
    """A read-only row, so that kernels are compiled once, whichever kind of array the caller has."""
    row = labels.ravel()
    row.setflags(write=False)
    return row


@either
def cleared(words: int) -> Words:
    """Zeroed words that are `aligned`."""
    return aligned(np.zeros(words + WORDS, np.uint64))
