"""Best-first traversal of a k-d tree for a tile of queries.

A priority queue holds the cells that are yet to be visited, keyed by the least distance from any query to the
cell's box. Visiting near leaves first shrinks the search radii early, and a cell is skipped if it lies
outside the radius of every query. The kernels serve float64 and float32 trees.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import (
    Vector,
    Vectors,
    any_lane,
    empty_doubles,
    empty_singles,
    least_across,
    load,
    maximum,
    splat_at,
    splat_for,
    store,
    where,
)
from twinbench.impl.outliers.kdtree.construction import ROOT, Tree
from twinbench.impl.outliers.knn.distances import add_square


class Traversal(NamedTuple):
    """A tile, and a binary heap of the cells that it has yet to visit."""

    tile: Vectors
    cells: Ints
    """``cells[0]`` is the size of the heap, which starts at place 1."""
    keys: Floats
    """The key of each entry of the heap: the least gap of any lane that needed the cell."""
    gaps: Vectors
    """For each cell, the squared distance from each lane to its box."""


def traversal_for(tree: Tree) -> Traversal:
    """Memory for one traversal at a time. Its tile has the same precision as the tree's boxes."""
    cells, vectors = len(tree.left), empty_singles if tree.low.dtype == np.float32 else empty_doubles
    return Traversal(
        vectors(tree.points.shape[1]), np.empty(cells, np.int64), np.empty(cells), vectors(cells)
    )


@force_inlined
def restart(traversal: Traversal) -> None:
    """Go back to the root, for a new tile."""
    traversal.cells[0], traversal.cells[1], traversal.keys[1] = 1, ROOT, 0.0
    store(traversal.gaps, ROOT, splat_for(traversal.tile, 0.0))


@jit_only
def next_leaf(tree: Tree, traversal: Traversal, radius: Vector) -> tuple[int, int]:
    """The span of rows of the next leaf within the squared `radius` of some lane. It is empty at the end.

    From the nearest cell in the heap, it descends by the nearer child each time, and pushes the other.
    """
    far = splat_for(traversal.tile, np.inf)
    while traversal.cells[0] and any_lane(splat_for(traversal.tile, traversal.keys[1]) < radius):
        cell = _pop(traversal)
        wanted = any_lane(load(traversal.gaps, cell) < radius)
        while wanted:
            left = tree.left[cell]
            if not left:
                return tree.start[cell], tree.stop[cell]
            first, second = _measure_gaps(tree, traversal, left)
            one = least_across(where(first < radius, first, far))
            other = least_across(where(second < radius, second, far))
            cell, wanted = left + (other < one), min(one, other) < np.inf
            if max(one, other) < np.inf:
                traversal.cells[0] += 1
                _sift_up(traversal, traversal.cells[0], max(one, other), cell ^ 1)
    return 0, 0


@force_inlined
def _gap(tree: Tree, cell: int, column: int, ours: Vector) -> Vector:
    below, above = splat_at(tree.low, cell, column) - ours, ours - splat_at(tree.high, cell, column)
    return maximum(maximum(below, above), splat_for(tree.low, 0.0))


@force_inlined
def _measure_gaps(tree: Tree, traversal: Traversal, left: int) -> tuple[Vector, Vector]:
    """The squared distances from the tile to the boxes of the cell `left` and its sibling.

    Each is summed like a distance, so it rounds to no more than the distance to any row in the box.
    """
    first = second = splat_for(traversal.tile, 0.0)
    for column in range(len(traversal.tile)):
        no_unroll()
        ours = load(traversal.tile, column)
        first = add_square(first, _gap(tree, left, column, ours))
        second = add_square(second, _gap(tree, left + 1, column, ours))
    store(traversal.gaps, left, first)
    store(traversal.gaps, left + 1, second)
    return first, second


@force_inlined
def _sift_up(traversal: Traversal, place: int, key: float, cell: int) -> None:
    """Put a cell in the heap's vacant `place`, or as far above it as it belongs."""
    while place > 1 and key < traversal.keys[place >> 1]:
        traversal.keys[place], traversal.cells[place] = (
            traversal.keys[place >> 1],
            traversal.cells[place >> 1],
        )
        place >>= 1
    traversal.keys[place], traversal.cells[place] = key, cell


@force_inlined
def _pop(traversal: Traversal) -> int:
    size, nearest, hole = traversal.cells[0], traversal.cells[1], 1
    while 2 * hole < size:
        child = 2 * hole + (traversal.keys[2 * hole + 1] < traversal.keys[2 * hole])
        traversal.keys[hole], traversal.cells[hole], hole = (
            traversal.keys[child],
            traversal.cells[child],
            child,
        )
    _sift_up(traversal, hole, traversal.keys[size], traversal.cells[size])
    traversal.cells[0] = size - 1
    return int(nearest)
