"""Nearest-neighbour queries on a tree, eight at a time, each given up once it is known to be light."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl import threads
from twinbench.impl.outliers.lanes import (
    WIDTH,
    Lanes,
    aligned,
    any_less,
    lane,
    least_across,
    load,
    maximum,
    splat,
    splat_at,
    sqrt,
    where_less,
)
from twinbench.impl.outliers.nearest import (
    buffer_for,
    clear,
    empty_sieve,
    entry,
    fill_tile,
    inline,
    routine,
    scan,
    spill,
    weigh,
)
from twinbench.impl.outliers.tree import ROOT, Tree

GRAIN = 1 << 20
"""Queries times the coordinates in the tree that are worth another thread."""


class Answers(NamedTuple):
    weights: Floats
    """The sum of each query's `keep` nearest distances; if that is below the cutoff, some bound that is too."""
    lists: Floats
    """The distances in that sum, in rising order, if they were asked for."""
    distances: int
    """How many were computed."""


class _Scratch(NamedTuple):
    tile: Floats
    nearest: Floats
    buffer: Floats
    gaps: Floats
    """With `cells`, a binary heap of the cells to visit, nearest first."""
    cells: Ints


def query(tree: Tree, points: Floats, keep: int, cutoff: float = 0.0, *, lists: bool = False) -> Answers:
    """Find the `keep` nearest rows of `tree` to each of `points`. It is fastest if close points are adjacent."""
    weights, found = np.empty(len(points)), np.empty((len(points), keep if lists else 0))
    cells, tiles = len(tree.left), -(-len(points) // WIDTH)

    def answer(span: tuple[int, int]) -> int:
        part = slice(span[0] * WIDTH, span[1] * WIDTH)
        tile, nearest = aligned(points.shape[1]), aligned(keep)
        scratch = _Scratch(tile, nearest, buffer_for(keep), np.empty(cells), np.empty(cells, np.int64))
        return _answer(tree, points[part], cutoff, scratch, weights[part], found[part])

    spans = threads.spans(tiles, GRAIN // (WIDTH * tree.points.size + 1) + 1, per_thread=max(4, tiles // 512))
    return Answers(weights, found, sum(threads.each(answer, spans)))


@inline
def _gap(tree: Tree, cell: int, tile: Floats) -> Lanes:
    """The squared distance to the cell's box. It is summed like a distance, so it rounds to no more than one."""
    total = zero = splat(0.0)
    for column in range(len(tile)):
        ours = load(tile, column)
        gap = maximum(
            maximum(splat_at(tree.low, cell, column) - ours, ours - splat_at(tree.high, cell, column)), zero
        )
        total = total + gap * gap
    return total


@inline
def _push(gaps: Floats, cells: Ints, size: int, gap: float, cell: int) -> None:
    """Put a cell in the heap's vacant place `size`, or as far above it as it belongs."""
    while size and gap < gaps[(size - 1) >> 1]:
        gaps[size], cells[size] = gaps[(size - 1) >> 1], cells[(size - 1) >> 1]
        size = (size - 1) >> 1
    gaps[size], cells[size] = gap, cell


@inline
def _pop(gaps: Floats, cells: Ints, size: int) -> int:
    """Take the nearest cell from the heap, which is left with `size` cells."""
    nearest, hole = cells[0], 0
    while 2 * hole + 1 < size:
        child = 2 * hole + 1 + (gaps[2 * hole + 2] < gaps[2 * hole + 1])
        gaps[hole], cells[hole], hole = gaps[child], cells[child], child
    _push(gaps, cells, hole, gaps[size], cells[size])
    return int(nearest)


@routine
def _search(tree: Tree, cutoff: float, scratch: _Scratch) -> int:
    """Fill the tile's list, visiting the nearest boxes first. Returns the number of rows scanned."""
    tile, nearest, buffer, gaps, cells = scratch
    far = splat(np.inf)
    clear(nearest)
    sieve = empty_sieve(far, np.int64(0))
    gaps[0], cells[0], size = 0.0, ROOT, 1
    scanned, review = 0, len(nearest)
    while size and any_less(splat(gaps[0]), sieve.reach):
        size -= 1
        cell = _pop(gaps, cells, size)
        if tree.left[cell]:
            for child in (tree.left[cell], tree.left[cell] + 1):
                gap = _gap(tree, child, tile)
                if any_less(gap, sieve.reach):
                    _push(gaps, cells, size, least_across(where_less(gap, sieve.reach, gap, far)), child)
                    size += 1
        elif any_less(_gap(tree, cell, tile), sieve.reach):
            sieve = scan(sieve, tile, tree.points[tree.start[cell] : tree.stop[cell]], nearest, buffer)
            scanned += tree.stop[cell] - tree.start[cell]
            # A review costs a merge, so they grow rarer as the search goes on.
            if scanned >= review:
                review = scanned + scanned // 2
                sieve = spill(sieve, nearest, buffer, np.bool_(True))
                if cutoff > 0:
                    reach = where_less(weigh(nearest), splat(cutoff), splat(-1.0), sieve.reach)
                    sieve = empty_sieve(reach, sieve.waiting)
    spill(sieve, nearest, buffer, np.bool_(True))
    return scanned


@entry
def _answer(
    tree: Tree, points: Floats, cutoff: float, scratch: _Scratch, weights: Floats, lists: Floats
) -> int:
    distances = 0
    for first in range(0, len(points), WIDTH):
        fill_tile(scratch.tile, points, first)
        used = min(WIDTH, len(points) - first)
        distances += used * _search(tree, cutoff, scratch)
        total = weigh(scratch.nearest)
        for place in range(used):
            weights[first + place] = lane(total, place)
        for index in range(lists.shape[1]):
            found = sqrt(load(scratch.nearest, index))
            for place in range(used):
                lists[first + place, index] = lane(found, place)
    return distances
