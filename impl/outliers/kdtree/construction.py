"""Builds a k-d tree, lazily: only the leaves that the caller names are split.

A cell is split at the mean of the column in which a sample of its rows varies most. That needs no median and
no sort, only one branch-free partition. The tree holds a copy of the points, in which each cell is a run of
rows. Bounding boxes are measured from the rows, so a poor split costs time and never correctness.
"""

from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit import threads
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.partition import GRAIN, WorkPartition
from twinbench.impl.jit.pointers import fetch_and_add
from twinbench.impl.jit.vectors import LANES, lane, load, load_columns, maximum, minimum, splat, store
from twinbench.impl.outliers.knn.distances import PADDING_ROWS, padded

ROOT = 1

MIN_LEAF_ROWS = 16
"""With smaller leaves, a query would spend more time on their boxes than on their rows."""

SPLIT_SAMPLE_ROWS = 32
"""This many rows choose a cell's split. More would cost as much as the partition of a small cell."""

_GOLDEN_RATIO = 0.6180339887498949
"""Multiples of this spread a sample evenly without falling in step with periodic data."""


class Tree(NamedTuple):
    """A k-d tree in flat arrays. Those from `start` to `high`, except `used`, have an entry for each cell."""

    points: Floats
    """A `padded` copy of the input, in the order of the leaves."""
    rows: NDArray[np.uint32]
    """Where each of `points` stood in the input."""
    order: NDArray[np.uint32]
    """Scratch space for splitting."""
    start: Ints
    stop: Ints
    """A cell holds ``points[start:stop]``."""
    left: Ints
    """A cell's first child, which the second follows; 0 in a leaf. First children have even numbers."""
    parent: Ints
    used: Ints
    """The count of cells so far. Threads take new cells as they need them, so the numbering is arbitrary."""
    low: Floats
    high: Floats
    """The corners of the bounding boxes, ``[cells, columns]``, with the columns padded to whole vectors."""
    min_leaf_rows: int
    """No leaf but the root has fewer rows."""

    def sizes(self, cells: Ints) -> Ints:
        return self.stop[cells] - self.start[cells]


def unsplit_tree(points: Floats, min_leaf_rows: int = MIN_LEAF_ROWS) -> Tree:
    """A tree of one cell, which has no box until it is grown."""
    count, columns = points.shape
    cells, width = 2 * (count // min_leaf_rows + 1), -(-columns // LANES) * LANES
    # An allocator keeps one large block for the next call, where it would hand several back to the system.
    a, b, c, size = accumulate([2 * cells * width, 4 * cells, count, (count + PADDING_ROWS) * columns])
    block = np.zeros(size)
    low, high = block[:a].reshape(2, cells, width)
    start, stop, left, parent = block[a:b].view(np.int64).reshape(4, cells)
    rows, order = block[b:c].view(np.uint32).reshape(2, count)
    copy, stop[ROOT] = padded(block[c:].reshape(-1, columns)), count

    def fill(first: int, last: int) -> None:
        copy[first:last], rows[first:last] = points[first:last], np.arange(first, last, dtype=np.uint32)

    WorkPartition(points.size).split(fill, count)
    return Tree(copy, rows, order, start, stop, left, parent, np.array([ROOT + 1]), low, high, min_leaf_rows)


def grow(tree: Tree, leaves: Ints, max_rows: int) -> Ints:
    """Split `leaves` down to at most `max_rows` rows where possible, and return the new leaves in order."""
    first = tree.used[0]
    _grow_leaves(tree, leaves, max_rows)
    cells = np.concatenate([leaves, np.arange(first, tree.used[0])])
    cells = cells[tree.left[cells] == 0]
    return np.asarray(cells[np.argsort(tree.start[cells])])


def full_tree(points: Floats, min_leaf_rows: int = MIN_LEAF_ROWS) -> Tree:
    """A tree that is split as far as leaves of `min_leaf_rows` rows allow."""
    tree = unsplit_tree(points, min_leaf_rows)
    _grow_leaves(tree, np.array([ROOT]), 0)
    return tree


def _grow_leaves(tree: Tree, leaves: Ints, max_rows: int) -> None:
    # Below two and a half leaves' worth of rows, few splits would leave both sides large enough.
    max_rows = max(max_rows, 5 * tree.min_leaf_rows // 2)
    if tree.points.size <= GRAIN:
        _grow_each(tree, leaves, max_rows)
        return
    # Cells are split a level at a time until there are enough for each thread to take whole ones.
    whole = max(max_rows, tree.sizes(leaves).sum() // (4 * threads.count()), GRAIN // tree.points.shape[1])
    subtrees, parents = leaves, [leaves[:0]]
    while (large := tree.sizes(subtrees) > whole).any():
        parents.append(subtrees[large])
        for_cells(tree, parents[-1], lambda cells: _split_each(tree, cells))
        subtrees = np.concatenate([subtrees[~large], tree.left[parents[-1]], tree.left[parents[-1]] + 1])
    for_cells(tree, subtrees, lambda cells: _grow_each(tree, cells, max_rows))
    _grow_each(tree, np.concatenate(parents[::-1]), max_rows)


def for_cells(tree: Tree, cells: Ints, work: Callable[[Ints], object]) -> None:
    """Call `work` on runs of `cells`, on several threads if the cells hold enough rows to repay that."""
    size = int(tree.sizes(cells).sum()) * tree.points.shape[1]
    WorkPartition(size).split(lambda start, stop: work(cells[start:stop]), len(cells))


@force_inlined
def _sampled(start: int, stop: int, draw: int) -> int:
    turn = draw * _GOLDEN_RATIO
    return start + int((turn - int(turn)) * (stop - start))


@jit_only
def _widest_column(points: Floats, start: int, stop: int) -> tuple[int, float]:
    """The column in which a sample of the rows varies most, and its mean there."""
    widest, pivot, most = 0, points[start, 0], 0.0
    for first in range(0, points.shape[1], LANES):
        origin = load_columns(points, start, first)
        total = squares = splat(0.0)
        for draw in range(SPLIT_SAMPLE_ROWS):
            offset = load_columns(points, _sampled(start, stop, draw), first) - origin
            total, squares = total + offset, squares + offset * offset
        mean = total * splat(1 / SPLIT_SAMPLE_ROWS)
        spread = squares - total * mean
        for place in range(LANES):
            if lane(spread, place) > most:
                widest, pivot, most = first + place, lane(origin + mean, place), lane(spread, place)
    return widest, pivot


@jit_only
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
            no_unroll()
            points[one, place], points[other, place] = points[other, place], points[one, place]
    return middle


@jit_only
def _split(tree: Tree, cell: int) -> None:
    start, stop = tree.start[cell], tree.stop[cell]
    column, pivot = _widest_column(tree.points, start, stop)
    middle = _partition(tree, start, stop, column, pivot)
    if middle in (start, stop):
        middle = (start + stop) // 2
    middle = min(max(middle, start + tree.min_leaf_rows), stop - tree.min_leaf_rows)
    left = tree.left[cell] = fetch_and_add(tree.used, 2)
    tree.start[left], tree.stop[left], tree.parent[left] = start, middle, cell
    tree.start[left + 1], tree.stop[left + 1], tree.parent[left + 1] = middle, stop, cell


@jit_only
def _measure_box(tree: Tree, cell: int) -> None:
    """Measure a box: a leaf's from its rows, and any other's from its children's."""
    vectors, left = tree.low.shape[1] // LANES, tree.left[cell]
    for vector in range(vectors):
        low, high = splat(np.inf), splat(-np.inf)
        if left:
            for child in (left, left + 1):
                low = minimum(low, load(tree.low, child * vectors + vector))
                high = maximum(high, load(tree.high, child * vectors + vector))
        else:
            for row in range(tree.start[cell], tree.stop[cell]):
                values = load_columns(tree.points, row, vector * LANES)
                low, high = minimum(low, values), maximum(high, values)
        store(tree.low, cell * vectors + vector, low)
        store(tree.high, cell * vectors + vector, high)


@py_callable
def _split_each(tree: Tree, cells: Ints) -> None:
    for cell in cells:
        _split(tree, cell)


@py_callable
def _grow_each(tree: Tree, subtrees: Ints, max_rows: int) -> None:
    """Split each of `subtrees` and measure the boxes below it. Depth first, its rows stay in the cache."""
    for subtree in subtrees:
        cell = subtree
        while True:
            while not tree.left[cell] and tree.stop[cell] - tree.start[cell] > max_rows:
                _split(tree, cell)
                cell = tree.left[cell]
            _measure_box(tree, cell)
            while cell != subtree and cell % 2:
                cell = tree.parent[cell]
                _measure_box(tree, cell)
            if cell == subtree:
                break
            cell += 1
