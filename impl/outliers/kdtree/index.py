"""Exact k-nearest-neighbour queries on a k-d tree, with early termination under the cutoff.

Eight queries walk the tree together, so they share each box test and each row that is loaded. That is fast
only if the eight lie close together, which rows in the tree's own order do.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import LANES, empty_doubles, splat
from twinbench.impl.outliers.kdtree.construction import Tree, full_tree
from twinbench.impl.outliers.kdtree.range_counting import proved_light
from twinbench.impl.outliers.kdtree.traversal import Traversal, next_leaf, restart, traversal_for
from twinbench.impl.outliers.knn.bitonic import clear
from twinbench.impl.outliers.knn.distances import fill_tile
from twinbench.impl.outliers.knn.results import Neighbours, store_results
from twinbench.impl.outliers.knn.selection import buffer_for, empty_queue, flush, scan

MAX_COUNTING_COLUMNS = 5
"""In more columns, the distances cost more than the merges that `range_counting` saves."""

MIN_COUNTING_ROWS = 512
"""A smaller batch would hardly repay the trial of `range_counting`."""

TRIAL_ROWS = 4 * LANES
"""Four tiles give the share of light rows to about a tenth, and are a sixteenth of the smallest batch."""

MIN_LIGHT_SHARE = 0.6
"""A batch is counted if a count shows this share of its `TRIAL_ROWS` to be light. The rest cost twice."""


class KDTreeIndex:
    """The `knn.index.Index` on a tree of the points themselves. The tree may grow between queries."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.rows = tree, tree.rows
        self._scratch = per_thread(lambda keep: (traversal_for(tree), empty_doubles(keep), buffer_for(keep)))

    def points_at(self, positions: Ints) -> Floats:
        points = self.tree.points
        return points if len(positions) == len(points) else points.take(positions, axis=0)

    def query_rows(self, positions: Ints, keep: int, cutoff: float) -> Neighbours:
        points = self.points_at(positions)
        if not self._counting_is_faster(points, keep - 1, cutoff):
            return self._query(points, keep, cutoff, with_distances=False)
        light, scanned = proved_light(self.tree, points, keep - 1, cutoff)
        weights, (heavy,) = np.full(len(points), np.nextafter(cutoff, 0)), (~light).nonzero()
        found = self._query(points[heavy], keep, cutoff, with_distances=False)
        weights[heavy] = found.weights
        scanned[heavy] += found.scanned
        return Neighbours(weights, np.empty((len(points), 0)), scanned)

    def query(self, points: Floats, keep: int, cutoff: float) -> Neighbours:
        return self._query(points, keep, cutoff, with_distances=True)

    def weights_of(self, points: Floats, keep: int) -> Floats:
        ordered, weights = full_tree(points), np.empty(len(points))
        weights[ordered.rows] = self._query(ordered.points, keep, 0.0, with_distances=False).weights
        return weights

    def _counting_is_faster(self, points: Floats, k: int, cutoff: float) -> bool:
        if not cutoff or len(points) < MIN_COUNTING_ROWS or points.shape[1] > MAX_COUNTING_COLUMNS:
            return False
        light, _ = proved_light(self.tree, points[:: len(points) // TRIAL_ROWS + 1].copy(), k, cutoff)
        return bool(light.mean() >= MIN_LIGHT_SHARE)

    def _query(self, points: Floats, keep: int, cutoff: float, with_distances: bool) -> Neighbours:
        results = Neighbours.empty(len(points), keep if with_distances else 0)

        def search(start: int, stop: int) -> None:
            _search(self.tree, points, start, stop, cutoff, *self._scratch(keep), results)

        WorkPartition(len(points) * self.tree.points.size // LANES).split(search, len(points), step=LANES)
        return results


@py_callable
def _search(
    tree: Tree,
    points: Floats,
    start: int,
    stop: int,
    cutoff: float,
    traversal: Traversal,
    nearest: Floats,
    buffer: Floats,
    results: Neighbours,
) -> None:
    """Answer the queries ``points[start:stop]``, a tile at a time."""
    for first in range(start, stop, LANES):
        checkpoint()
        fill_tile(traversal.tile, points, first)
        clear(nearest)
        restart(traversal)
        queue, scanned, next_check = empty_queue(splat(np.inf)), 0, len(nearest)
        while True:
            leaf_start, leaf_stop = next_leaf(tree, traversal, queue.radius)
            if leaf_start == leaf_stop:
                break
            queue = scan(queue, traversal.tile, tree.points[leaf_start:leaf_stop], nearest, buffer)
            scanned += leaf_stop - leaf_start
            # To test the cutoff takes a merge, so test it less often as the scan grows.
            if cutoff > 0 and scanned >= next_check:
                queue, next_check = flush(queue, splat(cutoff), nearest, buffer), scanned + scanned // 2
        flush(queue, splat(0.0), nearest, buffer)
        store_results(results, first, nearest, ~np.uint64(0))
        for query in range(first, min(first + LANES, stop)):
            results.scanned[query] = scanned
