"""A quick proof that a row is light, with no sorting: k others lie nearer than the cutoff over k."""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.floats import WIDTH, lane, splat, where_less
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.outliers.nearest import fill_tile, four_squares
from twinbench.impl.outliers.sharing import share_out
from twinbench.impl.outliers.tree import Tree
from twinbench.impl.outliers.walk import Walk, begin, next_leaf, walk_for

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
"""Times k, this covers the rounding of a sum of k distances."""


def crowded(tree: Tree, points: Floats, k: int, cutoff: float, scanned: Ints) -> Bools:
    """Which of `points`, all rows of `tree`, are so shown to be light. It fills in the rows `scanned`."""
    light, reach = np.empty(len(points), bool), (cutoff / k * (1 - k * _ROUNDING)) ** 2

    def count(part: slice) -> None:
        _count(tree, walk_for(tree), points[part], float(k), reach, light[part], scanned[part])

    share_out(count, len(points), points.size * k, WIDTH)
    return light


@py_callable
def _count(
    tree: Tree, walk: Walk, points: Floats, k: float, reach: float, light: Bools, scanned: Ints
) -> None:
    zero, one = splat(0.0), splat(1.0)
    for first in range(0, len(points), WIDTH):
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
                pair = where_less(a, wanted, one, zero) + where_less(b, wanted, one, zero)
                counts = counts + (
                    pair + (where_less(c, wanted, one, zero) + where_less(d, wanted, one, zero))
                )
            seen += len(leaf) // 4 * 4
            wanted = where_less(splat(k), counts, splat(-1.0), wanted)
        for place in range(min(WIDTH, len(points) - first)):
            light[first + place], scanned[first + place] = lane(counts, place) > k, seen
