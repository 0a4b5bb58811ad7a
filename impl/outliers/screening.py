"""Queries in many columns: search on codes, and take true distances only where the margin leaves doubt.

Let m be the margin and t the last of the nearest distances between codes. The last true one is at most t + m,
so only rows whose codes lie within t + 2m can matter. Those are the shortlist.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.codes import BLOCK, Codes, block_products, encode_on
from twinbench.impl.outliers.compiling import inline, routine
from twinbench.impl.outliers.lanes import (
    Lanes,
    aligned,
    any_less,
    load,
    splat,
    sqrt,
    store,
    where_less,
)
from twinbench.impl.outliers.nearest import Sieve, admit, clear, empty_sieve, fill_tile, review, scan
from twinbench.impl.outliers.tree import Tree
from twinbench.impl.outliers.walk import Walk, begin, next_leaf

GATHERED = 16
"""The shortlisted rows that are copied together to be scanned."""


class Screen(NamedTuple):
    """The codes of a tree and of some queries, and room to search them."""

    rows: Codes
    queries: Floats
    """Their words."""
    terms: Floats
    """``[queries, 2]``: each one's norm and margin."""
    tile: Floats
    term_tile: Floats
    products: Floats
    shortlist: Ints
    squares: Floats
    """The squared distances between codes for each row of the shortlist."""
    gathered: Floats


def screen_for(rows: Codes, error: float, points: Floats) -> Screen:
    """Prepare to query `points` against `rows`, whose greatest rounding error is `error`."""
    queries, count = encode_on(points, rows.centre, rows.unit), len(rows.errors)
    terms = np.column_stack([queries.norms[: len(points)], queries.errors + error])
    tiles = aligned(rows.words.shape[1]), aligned(2), aligned(BLOCK)
    room = np.empty(count, np.int64), aligned(count), np.empty((GATHERED, points.shape[1]))
    return Screen(rows, queries.words[: len(points)], terms, *tiles, *room)


@inline
def _widened(reach: Lanes, margin: Lanes) -> Lanes:
    """The square of t + 2m, in the lanes that are not finished."""
    wide = sqrt(reach) + margin + margin
    return where_less(reach, splat(0.0), reach, wide * wide)


@routine
def _scan_codes(
    sieve: Sieve, screen: Screen, start: int, stop: int, listed: int, nearest: Floats, buffer: Floats
) -> tuple[Sieve, int]:
    """Offer the tile the codes from `start` to `stop`, and extend the shortlist, which has `listed` rows."""
    norms, wide = load(screen.term_tile, 0), _widened(sieve.reach, load(screen.term_tile, 1))
    for first in range(start, stop, BLOCK):
        block_products(screen.tile, screen.rows.words, first, screen.products)
        seen = listed
        for row in range(first, min(first + BLOCK, stop)):
            product = load(screen.products, row - first)
            squares = norms + splat(screen.rows.norms[np.uint64(row)]) - (product + product)
            store(screen.squares, listed, squares)
            screen.shortlist[np.uint64(listed)] = row
            listed += any_less(squares, wide)
        for index in range(seen, listed):
            sieve = admit(sieve, load(screen.squares, index), nearest, buffer)
    return sieve, listed


@routine
def _rescan(
    tree: Tree, screen: Screen, tile: Floats, wide: Lanes, listed: int, nearest: Floats, buffer: Floats
) -> None:
    """Turn `nearest` into true squared distances, from the rows of the shortlist that are within `wide`."""
    zero, far, unit = splat(0.0), splat(np.inf), splat(screen.rows.unit)
    for index in range(len(nearest)):
        store(nearest, index, where_less(wide, zero, load(nearest, index) * unit * unit, far))
    sieve, held = empty_sieve(where_less(wide, zero, wide, far)), 0
    for index in range(listed):
        if any_less(load(screen.squares, index), wide):
            source, target = tree.points[screen.shortlist[index]], screen.gathered[held]
            for column in range(len(target)):
                target[column] = source[column]
            held += 1
        if held == GATHERED or index == listed - 1:
            sieve, held = scan(sieve, tile, screen.gathered[:held], nearest, buffer), 0
    review(sieve, zero, nearest, buffer)


@routine
def search_codes(
    tree: Tree, screen: Screen, walk: Walk, first: int, cutoff: float, nearest: Floats, buffer: Floats
) -> int:
    """Fill `nearest` for the tile of queries from `first` on. Returns the number of rows scanned."""
    fill_tile(screen.tile, screen.queries, first)
    fill_tile(screen.term_tile, screen.terms, first)
    margin, unit = load(screen.term_tile, 1), splat(screen.rows.unit)
    light = splat(cutoff / screen.rows.unit) - splat(float(len(nearest))) * margin
    clear(nearest)
    begin(walk)
    sieve, listed = empty_sieve(splat(np.inf)), np.int64(0)
    scanned, due = 0, len(nearest)
    while True:
        start, stop = next_leaf(tree, walk, _widened(sieve.reach, margin) * unit * unit)
        if start == stop:
            break
        sieve, listed = _scan_codes(sieve, screen, start, stop, listed, nearest, buffer)
        scanned += stop - start
        if scanned >= due:
            sieve, due = review(sieve, light, nearest, buffer), scanned + scanned // 4
    sieve = review(sieve, light, nearest, buffer)
    _rescan(tree, screen, walk.tile, _widened(sieve.reach, margin), listed, nearest, buffer)
    return scanned
