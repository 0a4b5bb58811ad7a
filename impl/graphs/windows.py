"""Operations on a window of 16 entries of a list of vertices, which fills one vector and one cache line.

A window may run past the end of its list, so arrays end in padding.
"""

import numpy as np

from twinbench.impl.graphs.indices import Ids, signed, unsigned
from twinbench.impl.jit.bits import lowest_bit
from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.intersections import HAS_FAST_INTERSECT, is_among, repeated_lanes
from twinbench.impl.jit.vectors import Vector, lane_numbers, least_across, load_at, to_bits, where

WINDOW = 16

SHORT = (12 if HAS_FAST_INTERSECT else 3) * WINDOW
"""Up to this length, comparing a list with another all against all is faster than a table of marks."""


@force_inlined
def padded(entries: Ids, first: int, length: int) -> Vector:
    """Up to `length` entries from `first`. Each lane past them has a value of its own, above any vertex."""
    return where(lane_numbers(np.int32) < length, load_at(entries, first), ~lane_numbers(np.uint32))


@force_inlined
def lane_of_least(window: Vector) -> int:
    return lowest_bit(to_bits(window == least_across(window)))


@force_inlined
def first_bits(bits: int, count: int) -> int:
    """The lowest `count` of the `bits` of a window."""
    return bits & (1 << int(signed(min(unsigned(count), unsigned(WINDOW))))) - 1


@force_inlined
def repeats(window: Vector, vertex: int) -> int:
    """Some bits if two lanes are equal or one holds `vertex`, and else none."""
    return int(signed(to_bits(repeated_lanes(window) | (window == vertex))))


@force_inlined
def matches(entries: Ids, first: int, probes: Ids, first_probe: int) -> int:
    """Bit i is set if ``entries[first + i]`` is among the `PROBES` values from ``probes[first_probe]``."""
    return int(signed(to_bits(is_among(load_at(entries, first), probes, first_probe))))
