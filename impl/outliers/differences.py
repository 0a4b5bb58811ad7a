"""True distances from a tile of queries to the rows that each of them lists.

`WIDTH` pairs are taken together and transposed, so that each distance is added column by column like every
other true one. The results are dealt out to lists, one to a lane, ready to be merged.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.floats import (
    BROAD,
    WIDTH,
    Lanes,
    aligned,
    gives_lanes,
    last_columns,
    load,
    load_columns,
    splat,
    store,
    transposed,
    whole_columns,
)
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.lowering import WORD, Emit, address

Rows = NDArray[np.uint32]

MOST_PAIRS = 2048
"""They are measured once so many are listed."""

STRIP = 256
"""The columns taken at a time, so that those of all `others` stay in the cache."""

AHEAD = 16
"""Rows are fetched so many pairs early, since they lie all over the memory."""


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
    """``[BROAD / WIDTH, distances, WIDTH]``."""


def pairs_for(points: int, columns: int) -> Pairs:
    ours, theirs = np.zeros((2, MOST_PAIRS + BROAD + AHEAD + 2 * WIDTH), np.uint32)
    vectors = -(-columns // WIDTH) | 1  # Rows that lie a power of two apart would crowd each other out.
    room = aligned(len(ours) // WIDTH), np.zeros(BROAD, np.int64), aligned(BROAD // WIDTH, points)
    return Pairs(aligned(BROAD, vectors).reshape(BROAD, -1), ours, theirs, *room)


@force_inlined
def set_other(pairs: Pairs, other: int, points: Floats, row: int) -> None:
    for column in range(0, points.shape[1], WIDTH):
        no_unroll()
        store(pairs.others[other], column // WIDTH, load_columns(points, row, column))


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


def _adding(read: Emit) -> Callable[..., Lanes]:
    @gives_lanes
    def add(builder: Any, total: Any, points: Any, others: Any, ours: Any, theirs: Any, column: Any) -> Any:
        """Add to each lane of `total` a pair's squared differences in `WIDTH` columns, one by one."""
        squares = []
        for pair in map(WORD, range(WIDTH)):
            row, other = (
                builder.zext(builder.load(address(builder, rows, pair)), WORD) for rows in (ours, theirs)
            )
            gaps = builder.fsub(
                read(builder, points, row, column), whole_columns(builder, others, other, column)
            )
            squares.append(builder.fmul(gaps, gaps))
        return reduce(builder.fadd, transposed(builder, squares), total)

    return add


_add_whole, _add_last = _adding(whole_columns), _adding(last_columns)


@jit_only
def measure(pairs: Pairs, count: int, points: Floats) -> None:
    """Deal the squared distance of each pair to the list of its query."""
    columns, others, partial = points.shape[1], pairs.others, pairs.partial
    for spare in range(count, count + WIDTH):
        pairs.theirs[np.uint64(spare)] = 0
    for first in range(0, columns, STRIP):
        stop = min(columns, first + STRIP)
        for pair in range(0, count, WIDTH):
            ours, theirs, column = pairs.ours[pair:], pairs.theirs[pair:], first
            total = load(partial, pair >> 3) if first else splat(0.0)
            while column + WIDTH <= stop:
                for ahead in range(AHEAD, AHEAD + WIDTH):
                    prefetch(points, ours[ahead] * columns + column)
                total, column = _add_whole(total, points, others, ours, theirs, column), column + WIDTH
            if column < stop:
                total = _add_last(total, points, others, ours, theirs, column)
            store(partial, pair >> 3, total)
    for pair in range(np.uint64(count)):
        no_unroll()
        owner = np.uint64(pairs.theirs[pair])
        group, place = divmod(owner, np.uint64(WIDTH))
        pairs.squares[group, np.uint64(pairs.counts[owner]), place] = partial[divmod(pair, np.uint64(WIDTH))]
        pairs.counts[owner] += 1


@jit_only
def close(pairs: Pairs, group: int) -> int:
    """Pad a group of lists with infinity to one length, and return it. They then start anew."""
    counts, longest = pairs.counts[group * WIDTH :], 0
    for place in range(WIDTH):
        longest = max(longest, counts[place])
    for place in range(WIDTH):
        for step in range(np.uint64(counts[place]), np.uint64(longest)):
            no_unroll()
            pairs.squares[group, step, place] = np.inf
        counts[place] = 0
    return longest
