"""Finds the true distances from a tile of queries to the rows that their codes leave in doubt.

Each lane has its own rows. A group of `WIDTH` lanes takes a step through them together, with the rows
transposed, so that each distance is added column by column like every other true one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.bits import lowest_bit
from twinbench.impl.floats import (
    BROAD,
    WIDTH,
    Lanes,
    Singles,
    aligned,
    broad,
    load,
    load_across,
    splat,
    store,
    which_less,
)
from twinbench.impl.kinds import inline, rolled, routine
from twinbench.impl.lowering import prefetch
from twinbench.impl.outliers.answers import Answers, record
from twinbench.impl.outliers.lists import clear, merge
from twinbench.impl.outliers.nearest import add_square

Rows = NDArray[np.uint32]

GROUPS = BROAD // WIDTH

STRIP = 128
"""The columns taken at a time. Lanes share many rows, and so much of those stays in the cache."""

AHEAD = 2
"""Rows are fetched so many steps early, since they lie all over the memory."""


class Shortlist(NamedTuple):
    asking: Rows
    """The row of each lane's query."""
    places: Rows
    """The codes that were within reach of some lane when they were met."""
    coded: Singles
    """Their squared distances."""
    rows: Rows
    """``[steps, BROAD]``: for each lane, the rows that are within its last reach, and then any rows."""
    counts: Ints
    """How many those are, in each lane and then at most in each group."""
    squares: Floats
    """``[GROUPS, steps, WIDTH]``: their true squared distances."""
    tile: Floats
    nearest: Floats


def shortlist_for(count: int, keep: int) -> Shortlist:
    return Shortlist(
        asking=np.empty(BROAD, np.uint32),
        places=np.empty(count, np.uint32),
        coded=broad(count),
        rows=np.zeros((count + AHEAD, BROAD), np.uint32),
        counts=np.empty(BROAD + GROUPS, np.int64),
        squares=aligned(GROUPS, count),
        tile=aligned(STRIP),
        nearest=aligned(keep),
    )


@routine
def sort_out(shortlist: Shortlist, listed: int, reach: Lanes, used: int, rows: Rows) -> None:
    """Give the first `used` lanes those of the `listed` within their `reach`, with squares of 0 to add to."""
    counts, wanted = shortlist.counts, np.uint64((1 << used) - 1)
    for place in range(len(counts)):
        counts[place] = 0
    for index in range(listed):
        lanes, row = which_less(load(shortlist.coded, index), reach) & wanted, rows[shortlist.places[index]]
        while lanes:
            lane = np.uint64(lowest_bit(lanes))
            shortlist.rows[np.uint64(counts[lane]), lane] = row
            counts[lane] += 1
            lanes &= lanes - np.uint64(1)
    for place in range(BROAD):
        rolled()
        counts[BROAD + place // WIDTH] = max(counts[BROAD + place // WIDTH], counts[place])
    for place in range(BROAD):
        for step in range(counts[BROAD + place // WIDTH]):
            rolled()
            shortlist.squares[place // WIDTH, step, place % WIDTH] = 0.0 if step < counts[place] else np.inf


@inline
def _add_strip(shortlist: Shortlist, group: int, points: Floats, queries: Floats, first: int) -> None:
    tile, squares, lanes = shortlist.tile, shortlist.squares[group], group * WIDTH
    strip, column = min(STRIP, points.shape[1] - first), 0
    while column < strip:
        for ours in load_across(queries, shortlist.asking[lanes:], first + column):
            store(tile, column, ours)
            column += 1
    for step in range(shortlist.counts[BROAD + group]):
        rows, ahead = shortlist.rows[step, lanes:], shortlist.rows[step + AHEAD, lanes:]
        total, column = load(squares, step), 0
        while column < strip:
            for place in range(WIDTH):
                prefetch(points, ahead[place] * points.shape[1] + first + column)
            for theirs in load_across(points, rows, first + column):
                total, column = add_square(total, load(tile, column) - theirs), column + 1
        store(squares, step, total)


@routine
def settle(shortlist: Shortlist, points: Floats, queries: Floats, answers: Answers, first: int) -> None:
    """Enter the exact answers, from `first` on, of the lanes that have been given rows."""
    for column in range(0, points.shape[1], STRIP):
        for group in range(GROUPS):
            if shortlist.counts[BROAD + group]:
                _add_strip(shortlist, group, points, queries, column)
    for group in range(GROUPS):
        squares, steps = shortlist.squares[group], shortlist.counts[BROAD + group]
        if steps:
            given = load(squares, 0)
            clear(shortlist.nearest)
            merge(shortlist.nearest, squares, steps)
            record(answers, first + group * WIDTH, shortlist.nearest, which_less(given, splat(np.inf)))
