"""Range counting: a row is light if k others lie nearer to it than the cutoff over k.

To count the rows within a fixed radius needs no sorted list, whose merges are most of a query's cost at a
large k. It pays in few columns, where a row's k-th distance is not much greater than the mean of all k, and
where a distance costs little beside a merge. The rows that it cannot show to be light get a full query.
"""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import LANES, lane, splat, where
from twinbench.impl.outliers.kdtree.construction import Tree
from twinbench.impl.outliers.kdtree.traversal import Traversal, next_leaf, restart, traversal_for
from twinbench.impl.outliers.knn.distances import fill_tile, four_squares

_ROUNDING = 4 * float(np.finfo(np.float64).eps)
"""Times k, this covers the rounding of a sum of k distances."""


def proved_light(tree: Tree, points: Floats, k: int, cutoff: float) -> tuple[Bools, Ints]:
    """Which of `points`, all rows of `tree`, a count shows to be light, and how many rows each scanned."""
    light, scanned = np.empty(len(points), bool), np.empty(len(points), np.int64)
    radius = cutoff / k * (1 - k * _ROUNDING)

    def work(start: int, stop: int) -> None:
        part = slice(start, stop)
        _count(tree, traversal_for(tree), points[part], float(k), radius * radius, light[part], scanned[part])

    WorkPartition(points.size * k).split(work, len(points), step=LANES)
    return light, scanned


@py_callable
def _count(
    tree: Tree, traversal: Traversal, points: Floats, k: float, square: float, light: Bools, scanned: Ints
) -> None:
    """`square` is the squared radius. A row counts itself, so it is light once its count exceeds k."""
    zero, one = splat(0.0), splat(1.0)
    for first in range(0, len(points), LANES):
        checkpoint()
        fill_tile(traversal.tile, points, first)
        restart(traversal)
        compared, counts, radius = 0, zero, splat(square)
        while True:
            start, stop = next_leaf(tree, traversal, radius)
            if start == stop:
                break
            leaf = tree.points[start:stop]
            # To skip the last few rows of a leaf only lowers a count.
            for row in range(0, len(leaf) - 3, 4):
                a, b, c, d = four_squares(traversal.tile, leaf, row)
                first_two = where(a < radius, one, zero) + where(b < radius, one, zero)
                counts = counts + (first_two + (where(c < radius, one, zero) + where(d < radius, one, zero)))
            compared += len(leaf) // 4 * 4
            radius = where(counts > k, splat(-1.0), radius)
        for place in range(min(LANES, len(points) - first)):
            light[first + place], scanned[first + place] = lane(counts, place) > k, compared
