"""Queries in many columns: search on codes, and take true distances only where the margin leaves doubt.

No distance between codes is branched on. Each lowers one slot of a buffer, in turn, and now and then the
buffer is merged into the list of the nearest. Two near rows may meet in a slot, and then one is lost, but any
k rows bound a weight. Every row within the margin of the list's last goes on a shortlist.

Sketches lie no farther apart than their codes, so a tree of them orders the search and rules out leaves.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Singles,
    Vector,
    any_lane,
    empty_singles,
    lane,
    load,
    minimum,
    sqrt,
    store,
    to_bits,
    where,
)
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.codes import Codes
from twinbench.impl.outliers.lists import clear, merge
from twinbench.impl.outliers.margins import (
    EPSILON,
    Margin,
    above,
    code_squares,
    doubt,
    margin_for,
    single,
    weight_bounds,
)
from twinbench.impl.outliers.products import BLOCK, block_products
from twinbench.impl.outliers.shortlists import (
    Shortlist,
    measure_doubtful,
    restore_lost,
    settle,
    settle_whole,
    shortlist_for,
    sift,
)
from twinbench.impl.outliers.tree import Tree
from twinbench.impl.outliers.walk import Walk, begin, next_leaf, walk_for

SMALLEST_BUFFER = 16
"""A shorter one would spend more on reviews than on codes."""


class Job(NamedTuple):
    queries: Codes
    places: Ints
    """Which of them to answer, in an order that keeps close ones together."""
    answers: Answers
    cutoff: float
    unit: float
    flag_squares: Floats
    """Those of the codes' frame."""
    stragglers: int
    """A tile stops once only so many lanes may reach the cutoff. If any are allowed, it gives only bounds."""
    stride: int
    """The fewest buffers of codes that a tile meets between two reviews."""
    trial: bool = False
    """Whether to count the true distances that exact answers need, and take none."""


class Room(NamedTuple):
    """What one thread needs to search for a tile."""

    walk: Walk
    words: Singles
    terms: Singles
    """The squared lengths, with their blur, and minus twice the steps."""
    nearest: Singles
    buffer: Singles
    """Its length is a power of two."""
    shortlist: Shortlist


def room_for(tree: Tree, points: Floats, keep: int) -> Room:
    count, columns = points.shape
    words, buffer = (
        empty_singles(-(-columns // 2)),
        empty_singles(max(SMALLEST_BUFFER, 1 << keep.bit_length())),
    )
    return Room(
        walk_for(tree),
        words,
        empty_singles(2),
        empty_singles(keep),
        buffer,
        shortlist_for(count, columns, keep),
    )


@force_inlined
def _fill_tiles(room: Room, job: Job, first: int, stop: int) -> None:
    """Take up the queries from `first` on, repeating the last if they run out."""
    queries = job.queries
    for place in range(SINGLE_LANES):
        row = np.uint64(job.places[min(first + place, stop - 1)])
        room.shortlist.asking[place] = queries.rows[row]
        room.terms[0, place], room.terms[1, place] = queries.terms[row, 0], -2 * queries.terms[row, 1]
        for word in range(len(room.words)):
            no_unroll()
            room.words[word, place] = queries.words[row, word]
        for column in range(LANES):
            room.walk.tile[column, place] = queries.sketches[row, column]


@jit_only
def _scan(codes: Codes, room: Room, start: int, stop: int, slot: int, reach: Vector, listed: int) -> int:
    """Compare the tile with the codes from `start` to `stop`; return the new length of the shortlist."""
    norms, steps, shortlist = load(room.terms, 0), load(room.terms, 1), room.shortlist
    for first in range(start, stop, BLOCK):
        row = first
        for sums in block_products(room.words, codes.words, first):
            if row < stop:
                squares = code_squares(sums, codes, row, norms, steps)
                at = (slot + row - start) & (len(room.buffer) - 1)
                store(room.buffer, at, minimum(load(room.buffer, at), squares))
                store(shortlist.coded, listed, squares)
                shortlist.places[np.uint64(listed)] = row
                listed += any_lane(squares < reach)
            row += 1
    return listed


@jit_only
def _search(tree: Tree, codes: Codes, room: Room, margin: Margin, job: Job) -> tuple[Vector, int, int]:
    """Returns the reach, negative in lanes given up; the length of the shortlist; and the rows scanned."""
    nearest, buffer, light = room.nearest, room.buffer, single(job.cutoff / job.unit * (1 - 2 * EPSILON))
    clear(nearest)
    begin(room.walk)
    reach, listed, scanned = single(np.inf), ZERO, 0
    start, stop = next_leaf(tree, room.walk, reach)
    while start < stop:
        clear(buffer)
        # A review costs a merge, so they grow rarer as the search goes on.
        taken, due = ZERO, max(job.stride * len(buffer), scanned // 4)
        while start < stop and taken < due:
            run = min(stop - start, due - taken)
            listed = _scan(codes, room, start, start + run, taken, reach, listed)
            start, taken = start + run, taken + run
            if start == stop:
                start, stop = next_leaf(tree, room.walk, reach)
        merge(nearest, buffer, min(taken, len(buffer)))
        reach, scanned = minimum(reach, doubt(load(nearest, len(nearest) - 1), margin)), scanned + taken
        if job.cutoff > 0:
            reach = where(weight_bounds(nearest, margin) < light, single(-1.0), reach)
            if popcount(to_bits(single(0.0) < reach)) <= job.stragglers:
                break
    return reach, listed, scanned


@py_callable
def answer(tree: Tree, codes: Codes, job: Job, start: int, stop: int, room: Room) -> int:
    """Answer the queries from `start` to `stop`: first with bounds, then exactly where those are heavy.

    Returns the pairs that codes left in doubt.
    """
    answers, nearest, error, doubtful = job.answers, room.nearest, max(codes.error, job.queries.error), 0
    for first in range(start, stop, SINGLE_LANES):
        checkpoint()
        _fill_tiles(room, job, first, stop)
        margin = margin_for(load(room.terms, 0), error)
        store(room.terms, 0, load(room.terms, 0) + margin.blur)
        reach, listed, scanned = _search(tree, codes, room, margin, job)
        used, bounds = min(SINGLE_LANES, stop - first), weight_bounds(nearest, margin)
        for place in range(used):
            no_unroll()
            answers.weights[first + place] = lane(bounds, place) * job.unit
            answers.scanned[first + place] = scanned
        for index in range(answers.lists.shape[1]):
            bounds = above(sqrt(load(nearest, index)), 1, margin)
            for place in range(used):
                no_unroll()
                answers.lists[first + place, index] = lane(bounds, place) * job.unit
        wanted = to_bits(single(0.0) < reach) & np.uint64((1 << used) - 1)
        if job.stragglers or not wanted:
            continue
        if error:
            kept, pairs = sift(room.shortlist, listed, reach, used)
            doubtful += pairs
            if not job.trial:
                measure_doubtful(room.shortlist, kept, used, codes, job.queries.points)
                settle(room.shortlist, answers, first, wanted)
        else:
            restore_lost(room.shortlist, listed, nearest)
            settle_whole(room.shortlist, nearest, job.unit, job.flag_squares, answers, first, wanted)
    return doubtful
