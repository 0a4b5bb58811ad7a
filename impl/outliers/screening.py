"""Queries in many columns: search on codes, and take true distances only where the margin leaves doubt.

Let codes miss by at most the share δ of their offsets, and let the query's offset have length ρ. By the
triangle inequality, a row at true distance D has a code at a distance within δ (2ρ + D) of D. So a distance t
between codes bounds the true one by ``above(t) = (t + 2δρ) / (1 − δ)``, and the reverse holds too. If t is
the last of the nearest, only codes within ``above(above(t))`` can matter. Those are the shortlist.

Sketches lie no farther apart than their codes, so a tree of them orders the search and rules out leaves.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.answers import Answers, record
from twinbench.impl.outliers.codes import BLOCK, SHORTEST, Codes, Frame, block_products, encode
from twinbench.impl.outliers.compiling import ZERO, entry, inline, routine
from twinbench.impl.outliers.lanes import (
    WIDTH,
    Lanes,
    aligned,
    any_less,
    load,
    maximum,
    splat,
    splat_at,
    sqrt,
    store,
    where_less,
)
from twinbench.impl.outliers.nearest import (
    Sieve,
    admit,
    buffer_for,
    clear,
    empty_sieve,
    fill_tile,
    review,
    scan,
)
from twinbench.impl.outliers.sharing import share_out
from twinbench.impl.outliers.tree import Tree, full_tree
from twinbench.impl.outliers.walk import Walk, begin, next_leaf, walk_for

LEAF = 48
"""Codes are so quick to scan that smaller leaves would spend most of the time on their boxes."""

GATHERED = 16
"""The shortlisted rows that are copied together to be scanned."""

_ROUNDING = 1e-9
"""Keeps the bound of a query that is given up under the cutoff, however its sum rounds."""


class _Room(NamedTuple):
    """What one thread needs to search for a tile."""

    walk: Walk
    words: Floats
    terms: Floats
    tile: Floats
    nearest: Floats
    buffer: Floats
    shortlist: Ints
    squares: Floats
    """The squared distances between codes for each row of the shortlist."""
    products: Floats
    gathered: Floats


def _room_for(tree: Tree, codes: Codes, keep: int) -> _Room:
    rows, columns = codes.points.shape
    return _Room(
        walk=walk_for(tree),
        words=aligned(codes.words.shape[1]),
        terms=aligned(codes.terms.shape[1]),
        tile=aligned(columns),
        nearest=aligned(keep),
        buffer=buffer_for(keep),
        shortlist=np.empty(rows, np.int64),
        squares=aligned(rows),
        products=aligned(BLOCK),
        gathered=np.empty((GATHERED, columns)),
    )


class _Margin(NamedTuple):
    offset: Lanes
    factor: Lanes


class CodeIndex:
    """Codes in the order of a tree of their sketches."""

    def __init__(self, points: Floats, frame: Frame, leaf: int = 0) -> None:
        codes = encode(points, frame)
        self._tree, self._frame = full_tree(codes.sketches, max(leaf, LEAF)), frame
        self._codes, self.rows = codes.take(self._tree.rows), self._tree.rows

    def points_at(self, places: Ints) -> Floats:
        return self._codes.points.take(self.rows[places], axis=0)

    def query_rows(self, places: Ints, keep: int, cutoff: float) -> Answers:
        everything = len(places) == len(self.rows)
        return self._query(self._codes if everything else self._codes.take(places), keep, cutoff, lists=False)

    def query(self, points: Floats, keep: int, cutoff: float) -> Answers:
        return self._query(encode(points, self._frame), keep, cutoff, lists=True)

    def _query(self, queries: Codes, keep: int, cutoff: float, lists: bool) -> Answers:
        count = len(queries.rows)
        answers = Answers.blank(count, keep if lists else 0)

        def answer(part: slice) -> None:
            room = _room_for(self._tree, self._codes, keep)
            _answer(self._tree, self._codes, queries, part.start, part.stop, cutoff, room, answers)

        share_out(answer, count, count * self._codes.words.size // WIDTH, WIDTH)
        return answers


@inline
def _above(squares: Lanes, margin: _Margin) -> Lanes:
    """The bound on the other kind of distance, squared. The negative reach of a finished lane stays."""
    distances = (sqrt(squares) + margin.offset) * margin.factor
    return where_less(squares, splat(0.0), squares, distances * distances)


@routine
def _scan_codes(codes: Codes, room: _Room, start: int, stop: int, wide: Lanes, listed: int) -> int:
    """Add the codes from `start` to `stop` that are within `wide` to the shortlist; return its new length."""
    zero, norms, units = splat(0.0), load(room.terms, 0), load(room.terms, 1) * splat(2.0)
    for first in range(start, stop, BLOCK):
        block_products(room.words, codes.words, first, room.products)
        for row in range(first, min(first + BLOCK, stop)):
            products = load(room.products, row - first) * splat_at(codes.terms, row, 1) * units
            squares = maximum(norms + splat_at(codes.terms, row, 0) - products, zero)
            store(room.squares, listed, squares)
            room.shortlist[np.uint64(listed)] = row
            listed += any_less(squares, wide)
    return listed


@routine
def _search(tree: Tree, codes: Codes, room: _Room, margin: _Margin, cutoff: float) -> tuple[Sieve, int, int]:
    """Find the nearest codes. Returns the sieve, the length of the shortlist and the rows scanned."""
    nearest, buffer = room.nearest, room.buffer
    light = splat(cutoff * (1 - _ROUNDING)) / margin.factor - splat(float(len(nearest))) * margin.offset
    clear(nearest)
    begin(room.walk)
    sieve, listed, scanned, due = empty_sieve(splat(np.inf)), ZERO, 0, len(nearest)
    while True:
        wide = _above(_above(sieve.reach, margin), margin)
        start, stop = next_leaf(tree, room.walk, wide)
        if start == stop:
            return review(sieve, light, nearest, buffer), listed, scanned
        seen, listed = listed, _scan_codes(codes, room, start, stop, wide, listed)
        for index in range(seen, listed):
            sieve = admit(sieve, load(room.squares, index), nearest, buffer)
        scanned += stop - start
        if scanned >= due:
            sieve, due = review(sieve, light, nearest, buffer), scanned + scanned // 8


@routine
def _rescan(codes: Codes, room: _Room, wide: Lanes, listed: int) -> None:
    """Find the true distances, in the unfinished lanes, to the shortlisted rows that are within `wide`."""
    zero, far, nearest = splat(0.0), splat(np.inf), room.nearest
    for index in range(len(nearest)):
        store(nearest, index, where_less(wide, zero, load(nearest, index), far))
    sieve, held = empty_sieve(where_less(wide, zero, wide, far)), 0
    for index in range(listed):
        if any_less(load(room.squares, index), wide):
            source, target = codes.points[codes.rows[room.shortlist[index]]], room.gathered[held]
            for column in range(len(target)):
                target[column] = source[column]
            held += 1
        if held == GATHERED or index == listed - 1:
            sieve, held = scan(sieve, room.tile, room.gathered[:held], nearest, room.buffer), 0
    review(sieve, zero, nearest, room.buffer)


@entry
def _answer(
    tree: Tree,
    codes: Codes,
    queries: Codes,
    start: int,
    stop: int,
    cutoff: float,
    room: _Room,
    answers: Answers,
) -> None:
    # δ / (1 − δ) times a code's length is at least δρ.
    factor = 1 / (1 - max(codes.error, queries.error))
    for first in range(start, stop, WIDTH):
        fill_tile(room.walk.tile, queries.sketches, first)
        fill_tile(room.words, queries.words[:stop], first)
        fill_tile(room.terms, queries.terms, first)
        offset = sqrt(load(room.terms, 0)) * splat(2 * (factor - 1)) + splat(4 * SHORTEST)
        margin = _Margin(offset, splat(factor))
        sieve, listed, scanned = _search(tree, codes, room, margin, cutoff)
        # Lanes that were given up keep these upper bounds.
        for index in range(len(room.nearest)):
            store(room.nearest, index, _above(load(room.nearest, index), margin))
        if any_less(splat(-1.0), sieve.reach):
            for place in range(WIDTH):
                point = queries.points[queries.rows[min(first + place, stop - 1)]]
                for column in range(len(point)):
                    room.tile[column, place] = point[column]
            _rescan(codes, room, _above(_above(sieve.reach, margin), margin), listed)
        record(answers, first, room.nearest, scanned)
