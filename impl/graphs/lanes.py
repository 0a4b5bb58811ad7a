"""512-bit vectors for use inside kernels.

They are plain LLVM vectors, which a processor with narrower registers handles in pieces. LLVM's own
vectoriser does not serve here: the loops are a few vectors long, and its checks and remainders would cost
more than they. No function checks bounds, so arrays end in padding.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from twinbench.impl.alignment import on_cache_line
from twinbench.impl.lowering import (
    WORD,
    address,
    call,
    gives_integer,
    gives_nothing,
    gives_word,
    integers,
    operation,
    repeat,
    vector_type,
)

WORDS = 8
"""The 64-bit words in a vector."""

BITS = 64 * WORDS

WINDOW = 16
"""The entries of a list that `matches` looks at."""

PROBES = 8
"""The values that `matches` looks for."""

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


@gives_word
def matches(builder: Any, entries: Any, first_entry: Any, probes: Any, first_probe: Any) -> Any:
    """Bit i is set if ``entries[first_entry + i]`` is among the `PROBES` values from ``probes[first_probe]``.

    Both arrays hold 32-bit integers.
    """
    window = builder.load(address(builder, entries, first_entry, to=integers(32, WINDOW)), align=4)
    found = integers(1, WINDOW)(None)
    for probe in range(PROBES):
        value = builder.load(address(builder, probes, builder.add(first_probe, WORD(probe))))
        found = builder.or_(found, builder.icmp_unsigned("==", window, repeat(builder, value, WINDOW)))
    return builder.zext(builder.bitcast(found, ir.IntType(WINDOW)), WORD)


def aligned(words: int) -> np.ndarray:
    """Zeroed words that start on a cache line, so that no vector straddles two."""
    return on_cache_line(np.zeros, np.uint64, words)
