"""Visits the leaves of a tree that lie within a tile's reach, nearest first."""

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
from twinbench.impl.outliers.nearest import add_square
from twinbench.impl.outliers.tree import ROOT, Tree


class Walk(NamedTuple):
    """A tile, and a binary heap of the cells that it has yet to visit."""

    tile: Vectors
    cells: Ints
    """``cells[0]`` is the size of the heap, which starts at place 1."""
    keys: Floats
    """The least gap of any lane that needed the cell."""
    gaps: Vectors
    """By cell: the squared distance from each lane to its box."""


def walk_for(tree: Tree) -> Walk:
    """Its tile has lanes of the same precision as the tree's boxes."""
    cells, vectors = len(tree.left), empty_singles if tree.low.dtype == np.float32 else empty_doubles
    return Walk(vectors(tree.points.shape[1]), np.empty(cells, np.int64), np.empty(cells), vectors(cells))


@force_inlined
def begin(walk: Walk) -> None:
    walk.cells[0], walk.cells[1], walk.keys[1] = 1, ROOT, 0.0
    store(walk.gaps, ROOT, splat_for(walk.tile, 0.0))


@jit_only
def next_leaf(tree: Tree, walk: Walk, reach: Vector) -> tuple[int, int]:
    """The span of rows in the next leaf that is within `reach`; an empty one at the end.

    From the nearest cell that is left, it goes straight down to the nearer child, and saves the other.
    """
    far = splat_for(walk.tile, np.inf)
    while walk.cells[0] and any_lane(splat_for(walk.tile, walk.keys[1]) < reach):
        cell = _pop(walk)
        wanted = any_lane(load(walk.gaps, cell) < reach)
        while wanted:
            left = tree.left[cell]
            if not left:
                return tree.start[cell], tree.stop[cell]
            first, second = _measure_gaps(tree, walk, left)
            one = least_across(where(first < reach, first, far))
            other = least_across(where(second < reach, second, far))
            cell, wanted = left + (other < one), min(one, other) < np.inf
            if max(one, other) < np.inf:
                walk.cells[0] += 1
                _raise(walk, walk.cells[0], max(one, other), cell ^ 1)
    return 0, 0


@force_inlined
def _gap(tree: Tree, cell: int, column: int, ours: Vector) -> Vector:
    below, above = splat_at(tree.low, cell, column) - ours, ours - splat_at(tree.high, cell, column)
    return maximum(maximum(below, above), splat_for(tree.low, 0.0))


@force_inlined
def _measure_gaps(tree: Tree, walk: Walk, left: int) -> tuple[Vector, Vector]:
    """A gap is summed like a distance, so it rounds to no more than that of any row in the box."""
    first = second = splat_for(walk.tile, 0.0)
    for column in range(len(walk.tile)):
        no_unroll()
        ours = load(walk.tile, column)
        first = add_square(first, _gap(tree, left, column, ours))
        second = add_square(second, _gap(tree, left + 1, column, ours))
    store(walk.gaps, left, first)
    store(walk.gaps, left + 1, second)
    return first, second


@force_inlined
def _raise(walk: Walk, place: int, key: float, cell: int) -> None:
    """Put a cell in the heap's vacant `place`, or as far above it as it belongs."""
    while place > 1 and key < walk.keys[place >> 1]:
        walk.keys[place], walk.cells[place] = walk.keys[place >> 1], walk.cells[place >> 1]
        place >>= 1
    walk.keys[place], walk.cells[place] = key, cell


@force_inlined
def _pop(walk: Walk) -> int:
    size, nearest, hole = walk.cells[0], walk.cells[1], 1
    while 2 * hole < size:
        child = 2 * hole + (walk.keys[2 * hole + 1] < walk.keys[2 * hole])
        walk.keys[hole], walk.cells[hole], hole = walk.keys[child], walk.cells[child], child
    _raise(walk, hole, walk.keys[size], walk.cells[size])
    walk.cells[0] = size - 1
    return int(nearest)
