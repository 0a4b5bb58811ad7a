"""Upper bounds on weights from each leaf's centroid and variance. They cost one distance for each row.

In a leaf of s > k rows with centroid c and mean squared radius v, the squared distances from a row p to the
others sum to s (|p − c|² + v). Its k nearest are on average no farther than the root of their mean square, so

    w(p) ≤ k √((|p − c|² + v) s / (s − 1)).

Unlike the leaf's diameter, this stays useful in many columns.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.vectors import LANES, empty_doubles, load, load_columns, splat, store, sum_across
from twinbench.impl.outliers.kdtree.construction import Tree, for_cells

_ROUNDING = 8 * float(np.finfo(np.float64).eps)
"""Times (s + columns) √s, this covers all rounding. Offsets are taken from a row of the leaf, so the centroid
errs by at most s ε times the greatest of them, which is at most 2 √(s v)."""


class Summaries(NamedTuple):
    """An entry for each cell of a tree. It is filled in once `summarise` has seen the cell as a leaf."""

    centroid: Floats
    """c, as an offset from the leaf's first row, so that a large common offset loses no digits."""
    variance: Floats
    """v. It is infinite if the leaf has no more than k rows."""
    bound: Floats
    """The greatest bound of any of its rows."""
    farthest: Ints
    """The position of the row that has it, which is the farthest from the centroid."""
    k: int


def empty_summaries(tree: Tree, k: int) -> Summaries:
    cells, columns = tree.low.shape
    return Summaries(
        empty_doubles(cells, columns // LANES), np.empty(cells), np.empty(cells), np.empty(cells, np.int64), k
    )


def summarise(tree: Tree, summaries: Summaries, leaves: Ints) -> None:
    """Fill in the summaries of `leaves`, none of which may be empty."""
    for_cells(tree, leaves, lambda cells: _summarise(tree, summaries, cells))


def heavy_rows(tree: Tree, summaries: Summaries, leaves: Ints, cutoff: float) -> tuple[Ints, Floats]:
    """The positions of the rows of `leaves` whose bounds reach `cutoff`, and those bounds."""
    size = tree.sizes(leaves).sum()
    positions, bounds = np.empty(size, np.int64), np.empty(size)
    count = _collect(tree, summaries, leaves, cutoff, positions, bounds)
    return positions[:count], bounds[:count]


@force_inlined
def _squared_radius(tree: Tree, summaries: Summaries, cell: int, start: int, row: int) -> float:
    vectors, total = summaries.centroid.shape[1], splat(0.0)
    for vector in range(vectors):
        offset = load_columns(tree.points, row, vector * LANES) - load_columns(
            tree.points, start, vector * LANES
        )
        gap = offset - load(summaries.centroid, cell * vectors + vector)
        total = total + gap * gap
    return sum_across(total)


@jit_only
def _factor(tree: Tree, cell: int, k: int) -> float:
    """The factor of √(|p − c|² + v) in the bound, with room for rounding."""
    size = tree.stop[cell] - tree.start[cell]
    return float(
        k * np.sqrt(size / (size - 1)) * (1 + _ROUNDING * (size + tree.points.shape[1]) * np.sqrt(size))
    )


@py_callable
def _summarise(tree: Tree, summaries: Summaries, leaves: Ints) -> None:
    vectors = summaries.centroid.shape[1]
    for cell in leaves:
        start, stop = tree.start[cell], tree.stop[cell]
        share = 1 / (stop - start)
        for vector in range(vectors):
            origin, total = load_columns(tree.points, start, vector * LANES), splat(0.0)
            for row in range(start, stop):
                total = total + (load_columns(tree.points, row, vector * LANES) - origin)
            store(summaries.centroid, cell * vectors + vector, total * splat(share))
        variance, greatest, farthest = 0.0, 0.0, start
        for row in range(start, stop):
            radius = _squared_radius(tree, summaries, cell, start, row)
            variance += radius * share
            if radius > greatest:
                greatest, farthest = radius, row
        if stop - start <= summaries.k:
            variance = np.inf
        summaries.variance[cell], summaries.farthest[cell] = variance, farthest
        summaries.bound[cell] = _factor(tree, cell, summaries.k) * np.sqrt(greatest + variance)


@py_callable
def _collect(
    tree: Tree, summaries: Summaries, leaves: Ints, cutoff: float, positions: Ints, bounds: Floats
) -> int:
    count = 0
    for cell in leaves:
        start, factor = tree.start[cell], _factor(tree, cell, summaries.k)
        for row in range(start, tree.stop[cell]):
            radius = _squared_radius(tree, summaries, cell, start, row)
            positions[count], bounds[count] = row, factor * np.sqrt(radius + summaries.variance[cell])
            count += bounds[count] >= cutoff
    return count
