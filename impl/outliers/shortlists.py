"""Answers a tile of queries exactly, from the rows that their codes leave in doubt."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Singles,
    Vector,
    any_lane,
    empty_doubles,
    empty_singles,
    load,
    store,
    to_bits,
)
from twinbench.impl.outliers.answers import Answers, record
from twinbench.impl.outliers.codes import Codes
from twinbench.impl.outliers.differences import (
    MOST_PAIRS,
    Pairs,
    Rows,
    add_pairs,
    close,
    measure,
    pairs_for,
    set_other,
)
from twinbench.impl.outliers.lists import clear, merge


class Shortlist(NamedTuple):
    asking: Rows
    """The row of each lane's query."""
    places: Rows
    """The codes that were within reach of some lane when they were met."""
    coded: Singles
    """Their squared distances."""
    lanes: Rows
    """A bit for each lane whose last reach they are within."""
    pairs: Pairs
    nearest: Floats


def shortlist_for(count: int, columns: int, keep: int) -> Shortlist:
    places, lanes = np.empty((2, count), np.uint32)
    pairs = pairs_for(count, columns)
    return Shortlist(
        np.empty(SINGLE_LANES, np.uint32), places, empty_singles(count), lanes, pairs, empty_doubles(keep)
    )


@jit_only
def sift(shortlist: Shortlist, listed: int, reach: Vector, used: int) -> tuple[int, int]:
    """Keep those of the `listed` within the `reach` of the first `used` lanes; count them and their pairs."""
    wanted, kept, pairs = np.uint64((1 << used) - 1), ZERO, 0
    for index in range(listed):
        no_unroll()
        lanes, at = to_bits(load(shortlist.coded, index) < reach) & wanted, np.uint64(kept)
        shortlist.places[at], shortlist.lanes[at] = shortlist.places[index], lanes
        kept, pairs = kept + (lanes != 0), pairs + popcount(lanes)
    return kept, pairs


@jit_only
def measure_doubtful(shortlist: Shortlist, kept: int, used: int, codes: Codes, queries: Floats) -> None:
    """Give the first `used` lanes their true distances to the rows that `sift` has `kept` for them."""
    pairs, count = shortlist.pairs, ZERO
    for place in range(used):
        set_other(pairs, place, queries, shortlist.asking[place])
    for index in range(kept):
        count = add_pairs(
            pairs, count, codes.rows[shortlist.places[index]], np.uint64(shortlist.lanes[index])
        )
        if count >= MOST_PAIRS or index + 1 == kept:
            measure(pairs, count, codes.points)
            count = ZERO


@jit_only
def settle(shortlist: Shortlist, answers: Answers, first: int, wanted: np.uint64) -> None:
    """Enter the answers, from `first` on, of the `wanted` lanes, which have been given their distances."""
    for group in range(SINGLE_LANES // LANES):
        steps = close(shortlist.pairs, group)
        if steps:
            clear(shortlist.nearest)
            merge(shortlist.nearest, shortlist.pairs.squares[group], steps)
            record(answers, first + group * LANES, shortlist.nearest, wanted >> np.uint64(group * LANES))


@jit_only
def restore_lost(shortlist: Shortlist, listed: int, nearest: Singles) -> None:
    """Make `nearest` the very least of exact codes: all that are under its last, and then ties with that."""
    last, kept = load(nearest, len(nearest) - 1), ZERO
    for index in range(listed):
        no_unroll()
        squares = load(shortlist.coded, index)
        store(shortlist.coded, kept, squares)
        kept += any_lane(squares < last)
    for index in range(len(nearest)):
        no_unroll()
        store(nearest, index, last)
    merge(nearest, shortlist.coded, kept)


@jit_only
def settle_whole(
    shortlist: Shortlist,
    nearest: Singles,
    unit: float,
    flag_squares: Floats,
    answers: Answers,
    first: int,
    wanted: np.uint64,
) -> None:
    """As `settle`, from the `nearest` of exact codes."""
    for lanes in range(0, SINGLE_LANES, LANES):
        for index in range(len(nearest)):
            no_unroll()
            for place in range(LANES):
                shortlist.nearest[index, place] = nearest[index, lanes + place] * (unit * unit)
            for place in range(LANES if len(flag_squares) else 0):
                no_unroll()
                differing = min(
                    shortlist.nearest[index, place] / flag_squares[1] + 0.5, len(flag_squares) - 1
                )
                shortlist.nearest[index, place] = flag_squares[int(differing)]
        record(answers, first + lanes, shortlist.nearest, wanted >> np.uint64(lanes))
