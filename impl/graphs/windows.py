"""Operations on a window of 16 entries of a list of vertices, which fills one vector and one cache line.

A window may run past the end of its list, so arrays end in padding.
"""

import functools
from collections.abc import Iterable
from typing import Any

from llvmlite import ir

from twinbench.impl.jit.lowering import (
    INT,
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
from twinbench.impl.jit.processor import FEATURES, PROCESSOR

WINDOW = 16

_INTERSECTS = PROCESSOR.startswith("znver") and "+avx512vp2intersect" in FEATURES
"""Whether one fast instruction intersects two windows. Intel's is slower than doing without."""

PROBES = WINDOW if _INTERSECTS else WINDOW // 2
"""The values that `matches` looks for."""

SHORT = (12 if _INTERSECTS else 3) * WINDOW
"""Up to this length, comparing a list with another all against all is faster than a table of marks."""

_WINDOW, _FLAGS = integers(32, WINDOW), integers(1, WINDOW)
_LANES = list(range(WINDOW))
_gives_window = operation(vector_type("Window", _WINDOW, {}))


def _load(builder: Any, entries: Any, first: Any) -> Any:
    return builder.load(address(builder, entries, first, to=_WINDOW), align=4)


def _everywhere(builder: Any, value: Any) -> Any:
    return repeat(builder, builder.trunc(value, INT), WINDOW)


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(WINDOW)), WORD)


def _equal_to_any(builder: Any, window: Any, others: Iterable[Any]) -> Any:
    flags = (builder.icmp_unsigned("==", window, other) for other in others)
    return _as_bits(builder, functools.reduce(builder.or_, flags))


everywhere = _gives_window(_everywhere)


@_gives_window
def padded(builder: Any, entries: Any, first: Any, length: Any) -> Any:
    """Up to `length` entries from `first`. Each lane past them has a negative value of its own."""
    inside = builder.icmp_signed("<", _WINDOW(_LANES), _everywhere(builder, length))
    return builder.select(inside, _load(builder, entries, first), _WINDOW([~lane for lane in _LANES]))


@gives_nothing
def store(builder: Any, out: Any, first: Any, window: Any) -> None:
    builder.store(window, address(builder, out, first, to=_WINDOW), align=4)


@gives_integer
def lane_of_least(builder: Any, window: Any) -> Any:
    least = repeat(builder, call(builder, f"llvm.vector.reduce.umin.v{WINDOW}i32", INT, window), WINDOW)
    return builder.cttz(_equal_to_any(builder, window, [least]), ir.IntType(1)(1))


@gives_integer
def first_bits(builder: Any, bits: Any, count: Any) -> Any:
    """The lowest `count` of the `bits` of a window."""
    count = call(builder, "llvm.umin.i64", WORD, count, WORD(WINDOW))
    return builder.and_(bits, builder.sub(builder.shl(WORD(1), count), WORD(1)))


@gives_integer
def repeats(builder: Any, window: Any, vertex: Any) -> Any:
    """Some bits if two lanes are equal or one holds `vertex`, and else none."""
    others = [_everywhere(builder, vertex)]
    if "+avx512cd" in FEATURES:
        earlier = call(builder, "llvm.x86.avx512.conflict.d.512", _WINDOW, window)
        repeated = _as_bits(builder, builder.icmp_unsigned("!=", earlier, _WINDOW(None)))
        return builder.or_(repeated, _equal_to_any(builder, window, others))
    turns = (_WINDOW(_LANES[turn:] + _LANES[:turn]) for turn in range(1, WINDOW // 2 + 1))
    return _equal_to_any(
        builder, window, others + [builder.shuffle_vector(window, window, by) for by in turns]
    )


@gives_integer
def matches(builder: Any, entries: Any, first: Any, probes: Any, first_probe: Any) -> Any:
    """Bit i is set if ``entries[first + i]`` is among the `PROBES` values from ``probes[first_probe]``."""
    window = _load(builder, entries, first)
    if _INTERSECTS:
        pair, wanted = ir.LiteralStructType([_FLAGS] * 2), _load(builder, probes, first_probe)
        both = call(builder, "llvm.x86.avx512.vp2intersect.d.512", pair, window, wanted)
        return _as_bits(builder, builder.extract_value(both, 0))
    places = (address(builder, probes, builder.add(first_probe, WORD(probe))) for probe in range(PROBES))
    return _equal_to_any(builder, window, (repeat(builder, builder.load(place), WINDOW) for place in places))
