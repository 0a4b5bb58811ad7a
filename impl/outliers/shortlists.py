"""Finds the true distances from a tile of queries to the rows that their codes leave in doubt."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.impl.bits import lowest_bit
from twinbench.impl.floats import (
    BROAD,
    WIDTH,
    Lanes,
    Singles,
    aligned,
    any_less,
    broad,
    load,
    load_across,
    splat,
    store,
    where_less,
    which_less,
)
from twinbench.impl.lowering import prefetch
from twinbench.impl.outliers.answers import Answers, record
from twinbench.impl.outliers.codes import Codes
from twinbench.impl.outliers.compiling import ZERO, inline, routine
from twinbench.impl.outliers.nearest import add_square, clear, merge

AHEAD = 2
"""Rows are fetched so many steps early, since they lie all over the memory."""


class Shortlist(NamedTuple):
    asking: NDArray[np.uint32]
    """The row of each lane's query."""
    places: NDArray[np.uint32]
    """The codes that were within reach of some lane when they were met."""
    squares: Singles
    """Their squared distances."""
    rows: NDArray[np.uint32]
    """``[count, BROAD]``: for each lane, the rows that are within its last reach, and then any rows."""
    counts: Floats
    """How many those are."""
    tile: Floats
    nearest: Floats
    buffer: Floats


def shortlist_for(points: Floats, keep: int) -> Shortlist:
    count, columns = points.shape
    return Shortlist(
        asking=np.empty(BROAD, np.uint32),
        places=np.empty(count, np.uint32),
        squares=broad(count),
        rows=np.zeros((count + AHEAD, BROAD), np.uint32),
        counts=np.empty(BROAD),
        tile=aligned(-(-columns // WIDTH) * WIDTH),
        nearest=aligned(keep),
        buffer=aligned(2 * keep + 8),
    )


@inline
def _sort_out(shortlist: Shortlist, listed: int, reach: Lanes, rows: NDArray[np.uint32]) -> None:
    """Give each lane its own rows."""
    for place in range(BROAD):
        shortlist.counts[place] = 0
    for index in range(listed):
        lanes, row = which_less(load(shortlist.squares, index), reach), rows[shortlist.places[index]]
        while lanes:
            place = np.uint64(lowest_bit(lanes))
            shortlist.rows[np.uint64(shortlist.counts[place]), place] = row
            shortlist.counts[place] += 1
            lanes &= lanes - np.uint64(1)


@inline
def _squares(tile: Floats, points: Floats, rows: NDArray[np.uint32], ahead: NDArray[np.uint32]) -> Lanes:
    """From each lane of `tile` to its own one of `rows`, added column by column like every true distance."""
    total, column = splat(0.0), 0
    while column < len(tile):
        for place in range(WIDTH):
            prefetch(points, ahead[place] * points.shape[1] + column)
        for theirs in load_across(points, rows, column):
            total, column = add_square(total, load(tile, column) - theirs), column + 1
    return total


@routine
def settle(
    shortlist: Shortlist,
    listed: int,
    reach: Lanes,
    codes: Codes,
    queries: Floats,
    answers: Answers,
    first: int,
) -> None:
    """Enter the exact answers, from `first` on, of the lanes whose `reach` is positive."""
    _sort_out(shortlist, listed, reach, codes.rows)
    tile, nearest, buffer = shortlist.tile, shortlist.nearest, shortlist.buffer
    for start in range(0, min(BROAD, len(answers.weights) - first), WIDTH):
        counts, step, waiting = load(shortlist.counts, start // WIDTH), 0, ZERO
        if not any_less(splat(0.0), counts):
            continue
        column = 0
        while column < len(tile):
            for ours in load_across(queries, shortlist.asking[start:], column):
                store(tile, column, ours)
                column += 1
        clear(nearest)
        while any_less(splat(float(step)), counts):
            ahead = shortlist.rows[step + AHEAD, start:]
            squares = _squares(tile, codes.points, shortlist.rows[step, start:], ahead)
            store(buffer, waiting, where_less(splat(float(step)), counts, squares, splat(np.inf)))
            step, waiting = step + 1, waiting + 1
            if waiting == len(buffer) or not any_less(splat(float(step)), counts):
                merge(nearest, buffer, waiting)
                waiting = ZERO
                if not any_less(splat(0.0), load(nearest, len(nearest) - 1)):
                    break
        record(answers, first + start, nearest, counts)
