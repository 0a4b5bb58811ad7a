"""A k-d tree that is split only where its user asks.

The tree holds a copy of the points, in which each cell is a run of rows. Boxes are measured from the rows, so
a poor split costs time and never correctness.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.outliers.compiling import entry, inline, routine
from twinbench.impl.outliers.lanes import (
    WIDTH,
    lane,
    load,
    load_columns,
    maximum,
    minimum,
    splat,
    store,
)
from twinbench.impl.outliers.sharing import share_out

ROOT = 1
SMALLEST_LEAF = 16
SAMPLE = 32
"""The rows that choose a cell's split."""

_GOLDEN = 0.6180339887498949
"""Multiples of this spread a sample evenly without falling in step with periodic data."""


class Tree(NamedTuple):
    points: Floats
    rows: NDArray[np.uint32]
    """Where each of `points` stood in the input."""
    order: NDArray[np.uint32]
    """Scratch space for splitting."""
    start: Ints
    stop: Ints
    left: Ints
    """A cell's first child, which the second follows; 0 in a leaf."""
    low: Floats
    """``[cells, columns]``, with the columns padded to whole vectors."""
    high: Floats
    least: int
    """No leaf but the root has fewer rows."""


def plant(points: Floats, least: int = SMALLEST_LEAF) -> Tree:
    """A tree of one cell, which has no box until it is grown."""
    count, columns = points.shape
    cells = 2 * (count // least + 1)
    start, stop, left = np.zeros((3, cells), np.int64)
    stop[ROOT] = count
    low, high = np.empty((2, cells, -(-columns // WIDTH) * WIDTH))
    copy, (rows, order) = np.empty_like(points), np.empty((2, count), np.uint32)

    def fill(part: slice) -> None:
        copy[part], rows[part] = points[part], np.arange(part.start, part.stop, dtype=np.uint32)

    share_out(fill, count, points.size)
    return Tree(copy, rows, order, start, stop, left, low, high, least)


def grow(tree: Tree, leaves: Ints, largest: int) -> Ints:
    """Split `leaves` until they have at most `largest` rows or are too small; return the new leaves."""
    parents, finished = [leaves[:0]], [leaves[:0]]
    # Below two and a half leaves' worth of rows, few splits would leave both sides large enough.
    largest = max(largest, 5 * tree.least // 2)
    free = tree.left.max() + 2
    while len(leaves):
        large = tree.stop[leaves] - tree.start[leaves] > largest
        finished.append(leaves[~large])
        parents.append(leaves[large])
        leaves = np.arange(free, free + 2 * len(parents[-1]))
        tree.left[parents[-1]], free = leaves[::2], free + len(leaves)
        over_cells(tree, parents[-1], lambda cells: _split(tree, cells))
    leaves = np.concatenate(finished)
    over_cells(tree, leaves, lambda cells: _enclose(tree, cells))
    _enclose(tree, np.concatenate(parents[::-1]))
    return leaves


def full_tree(points: Floats, least: int = SMALLEST_LEAF) -> Tree:
    """A tree that is split as far as leaves of `least` rows allow."""
    tree = plant(points, least)
    grow(tree, np.array([ROOT]), 0)
    return tree


def over_cells(tree: Tree, cells: Ints, work: Callable[[Ints], object]) -> None:
    """Call `work` on runs of `cells`, side by side if they hold enough to repay it."""
    size = int((tree.stop[cells] - tree.start[cells]).sum()) * tree.points.shape[1]
    share_out(lambda part: work(cells[part]), len(cells), size)


@inline
def _sampled(start: int, stop: int, draw: int) -> int:
    turn = draw * _GOLDEN
    return start + int((turn - int(turn)) * (stop - start))


@routine
def _widest_column(points: Floats, start: int, stop: int) -> tuple[int, float]:
    """The column in which a sample of the rows varies most, and its mean there."""
    widest, pivot, most = 0, points[start, 0], 0.0
    for first in range(0, points.shape[1], WIDTH):
        origin = load_columns(points, start, first)
        total = squares = splat(0.0)
        for draw in range(SAMPLE):
            offset = load_columns(points, _sampled(start, stop, draw), first) - origin
            total, squares = total + offset, squares + offset * offset
        mean = total * splat(1 / SAMPLE)
        spread = squares - total * mean
        for place in range(WIDTH):
            if lane(spread, place) > most:
                widest, pivot, most = first + place, lane(origin + mean, place), lane(spread, place)
    return widest, pivot


@routine
def _partition(tree: Tree, start: int, stop: int, column: int, pivot: float) -> int:
    """Move the rows below `pivot` to the front, and return where they end. No branch depends on a row."""
    points, rows, order = tree.points, tree.rows, tree.order
    middle, back = start, stop - 1
    for row in range(start, stop):
        below = points[np.uint64(row), np.uint64(column)] < pivot
        order[np.uint64(middle)] = order[np.uint64(back)] = row
        middle += below
        back -= not below
    # `order` lists the rows below from the front and the others from the back, both rising.
    for pair in range(min(middle - start, stop - middle)):
        one, other = order[middle - 1 - pair], order[stop - 1 - pair]
        if one < other:
            break
        rows[one], rows[other] = rows[other], rows[one]
        for place in range(points.shape[1]):
            points[one, place], points[other, place] = points[other, place], points[one, place]
    return middle


@entry
def _split(tree: Tree, cells: Ints) -> None:
    for cell in cells:
        start, stop = tree.start[cell], tree.stop[cell]
        column, pivot = _widest_column(tree.points, start, stop)
        middle = _partition(tree, start, stop, column, pivot)
        if middle in (start, stop):
            middle = (start + stop) // 2
        middle = min(max(middle, start + tree.least), stop - tree.least)
        left = tree.left[cell]
        tree.start[left], tree.stop[left] = start, middle
        tree.start[left + 1], tree.stop[left + 1] = middle, stop


@entry
def _enclose(tree: Tree, cells: Ints) -> None:
    """Measure the boxes of `cells`: a leaf's from its rows, and any other's from its children's."""
    vectors = tree.low.shape[1] // WIDTH
    for cell in cells:
        left = tree.left[cell]
        for vector in range(vectors):
            low, high = splat(np.inf), splat(-np.inf)
            if left:
                for child in (left, left + 1):
                    low = minimum(low, load(tree.low, child * vectors + vector))
                    high = maximum(high, load(tree.high, child * vectors + vector))
            else:
                for row in range(tree.start[cell], tree.stop[cell]):
                    values = load_columns(tree.points, row, vector * WIDTH)
                    low, high = minimum(low, values), maximum(high, values)
            store(tree.low, cell * vectors + vector, low)
            store(tree.high, cell * vectors + vector, high)
