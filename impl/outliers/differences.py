"""True distances from a tile of queries to the rows that each of them lists.

`LANES` pairs are taken together and transposed, so that each distance is added column by column like every
other true one. The results are dealt out to lists, one to a lane, ready to be merged.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Vector,
    empty_doubles,
    load,
    load_at,
    load_columns,
    splat,
    store,
    transposed,
)

Rows = NDArray[np.uint32]

MOST_PAIRS = 2048
"""They are measured once so many are listed."""

STRIP = 256
"""The columns taken at a time, so that those of all `others` stay in the cache."""

AHEAD = 16
"""Rows are fetched so many pairs early, since they lie all over the memory."""

_TRUE, _FALSE = cast(bool, np.True_), cast(bool, np.False_)
"""From Python's own, numba would compile the callee twice."""


class Pairs(NamedTuple):
    others: Floats
    """The queries of a tile, padded with zeros to whole vectors."""
    ours: Rows
    """For each pair, a row of the points."""
    theirs: Rows
    """And one of `others`."""
    partial: Floats
    counts: Ints
    """The distances that each of `others` has been dealt."""
    squares: Floats
    """``[SINGLE_LANES / LANES, distances, LANES]``."""


def pairs_for(points: int, columns: int) -> Pairs:
    ours, theirs = np.zeros((2, MOST_PAIRS + SINGLE_LANES + AHEAD + 2 * LANES), np.uint32)
    vectors = -(-columns // LANES) | 1  # Rows that lie a power of two apart would crowd each other out.
    room = (
        empty_doubles(len(ours) // LANES),
        np.zeros(SINGLE_LANES, np.int64),
        empty_doubles(SINGLE_LANES // LANES, points),
    )
    return Pairs(empty_doubles(SINGLE_LANES, vectors).reshape(SINGLE_LANES, -1), ours, theirs, *room)


@force_inlined
def set_other(pairs: Pairs, other: int, points: Floats, row: int) -> None:
    for column in range(0, points.shape[1], LANES):
        no_unroll()
        store(pairs.others[other], column // LANES, load_columns(points, row, column))


@force_inlined
def add_pairs(pairs: Pairs, count: int, row: int, lanes: np.uint64) -> int:
    """Pair `row` with the others whose bits are in `lanes`, and return the new `count`.

    Four are written at a time, needed or not: a branch on each bit would be mispredicted.
    """
    stop = count + popcount(lanes)
    while True:
        for place in range(4):
            pairs.ours[np.uint64(count + place)] = row
            pairs.theirs[np.uint64(count + place)] = lowest_bit(lanes)
            lanes &= lanes - np.uint64(1)
        count += 4
        if count >= stop:
            return stop


@force_inlined
def _squares(points: Floats, others: Floats, row: int, other: int, column: int, is_last: bool) -> Vector:
    """A pair's squared differences in `LANES` columns. Only the last columns can run past the row's end."""
    ours = load_columns(points, row, column) if is_last else load_at(points, (row, column))
    gaps = ours - load_at(others, (other, column))
    return gaps * gaps


@force_inlined
def _add_columns(
    total: Vector, points: Floats, others: Floats, ours: Rows, theirs: Rows, column: int, is_last: bool
) -> Vector:
    """Add to each lane of `total` a pair's squared differences in `LANES` columns, one by one."""
    a, b, c, d, e, f, g, h = transposed(
        (
            _squares(points, others, ours[0], theirs[0], column, is_last),
            _squares(points, others, ours[1], theirs[1], column, is_last),
            _squares(points, others, ours[2], theirs[2], column, is_last),
            _squares(points, others, ours[3], theirs[3], column, is_last),
            _squares(points, others, ours[4], theirs[4], column, is_last),
            _squares(points, others, ours[5], theirs[5], column, is_last),
            _squares(points, others, ours[6], theirs[6], column, is_last),
            _squares(points, others, ours[7], theirs[7], column, is_last),
        )
    )
    return total + a + b + c + d + e + f + g + h


@jit_only
def measure(pairs: Pairs, count: int, points: Floats) -> None:
    """Deal the squared distance of each pair to the list of its query."""
    columns, others, partial = points.shape[1], pairs.others, pairs.partial
    for spare in range(count, count + LANES):
        pairs.theirs[np.uint64(spare)] = 0
    for first in range(0, columns, STRIP):
        stop = min(columns, first + STRIP)
        for pair in range(0, count, LANES):
            ours, theirs, column = pairs.ours[pair:], pairs.theirs[pair:], first
            total = load(partial, pair >> 3) if first else splat(0.0)
            while column + LANES <= stop:
                for ahead in range(AHEAD, AHEAD + LANES):
                    prefetch(points, ours[ahead] * columns + column)
                total = _add_columns(total, points, others, ours, theirs, column, _FALSE)
                column += LANES
            if column < stop:
                total = _add_columns(total, points, others, ours, theirs, column, _TRUE)
            store(partial, pair >> 3, total)
    for pair in range(np.uint64(count)):
        no_unroll()
        owner = np.uint64(pairs.theirs[pair])
        group, place = divmod(owner, np.uint64(LANES))
        pairs.squares[group, np.uint64(pairs.counts[owner]), place] = partial[divmod(pair, np.uint64(LANES))]
        pairs.counts[owner] += 1


@jit_only
def close(pairs: Pairs, group: int) -> int:
    """Pad a group of lists with infinity to one length, and return it. They then start anew."""
    counts, longest = pairs.counts[group * LANES :], 0
    for place in range(LANES):
        longest = max(longest, counts[place])
    for place in range(LANES):
        for step in range(np.uint64(counts[place]), np.uint64(longest)):
            no_unroll()
            pairs.squares[group, step, place] = np.inf
        counts[place] = 0
    return longest
