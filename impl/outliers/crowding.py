"""A quick proof that a row is light, with no sorting: k others lie nearer than the cutoff over k."""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import LANES, lane, splat, where
from twinbench.impl.outliers.nearest import fill_tile, four_squares
from twinbench.impl.outliers.tree import Tree
from twinbench.impl.outliers.walk import Walk, begin, next_leaf, walk_for

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
"""Times k, this covers the rounding of a sum of k distances."""


def crowded(tree: Tree, points: Floats, k: int, cutoff: float, scanned: Ints) -> Bools:
    """Which of `points`, all rows of `tree`, are so shown to be light. It fills in the rows `scanned`."""
    light, reach = np.empty(len(points), bool), (cutoff / k * (1 - k * _ROUNDING)) ** 2

    def count(start: int, stop: int) -> None:
        part = slice(start, stop)
        _count(tree, walk_for(tree), points[part], float(k), reach, light[part], scanned[part])

    WorkPartition(points.size * k).split(count, len(points), step=LANES)
    return light


@py_callable
def _count(
    tree: Tree, walk: Walk, points: Floats, k: float, reach: float, light: Bools, scanned: Ints
) -> None:
    zero, one = splat(0.0), splat(1.0)
    for first in range(0, len(points), LANES):
        checkpoint()
        fill_tile(walk.tile, points, first)
        begin(walk)
        seen, counts, wanted = 0, zero, splat(reach)
        while True:
            start, stop = next_leaf(tree, walk, wanted)
            if start == stop:
                break
            leaf = tree.points[start:stop]
            # Skipping the odd rows at the end only lowers a count.
            for row in range(0, len(leaf) - 3, 4):
                a, b, c, d = four_squares(walk.tile, leaf, row)
                pair = where(a < wanted, one, zero) + where(b < wanted, one, zero)
                counts = counts + (pair + (where(c < wanted, one, zero) + where(d < wanted, one, zero)))
            seen += len(leaf) // 4 * 4
            wanted = where(splat(k) < counts, splat(-1.0), wanted)
        for place in range(min(LANES, len(points) - first)):
            light[first + place], scanned[first + place] = lane(counts, place) > k, seen
