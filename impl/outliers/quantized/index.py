"""The quantized index: codes, stored in the order of a k-d tree of their projections.

It prepares each batch of queries, splits it among threads, and chooses between `filtering` and `sparse_rows`.
"""

from functools import partial

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import SINGLE_LANES
from twinbench.impl.outliers.kdtree.construction import full_tree
from twinbench.impl.outliers.knn.results import Neighbours
from twinbench.impl.outliers.quantized import sparse_rows
from twinbench.impl.outliers.quantized.dot_products import BLOCK_ROWS
from twinbench.impl.outliers.quantized.encoding import (
    DIRECTIONS,
    SAMPLE_ROWS,
    QuantizedPoints,
    Quantizer,
    encode,
)
from twinbench.impl.outliers.quantized.filtering import Batch, scratch_for, search

LEAF_ROWS = 32
"""Codes are so quick to scan that with smaller leaves most of the time would go to their boxes."""

RESOLUTION = 0.01
"""Rows that are nearer than this share of their distance from the centre are within a few rounding errors."""

MIN_SPARSE_QUERIES = 8 * SINGLE_LANES
"""A smaller batch would not repay the trial for `sparse_rows`, nor the conversion of all rows for it."""

SPARSE_ENTRY_COST = 5
"""In a pair of rows, one entry of a sparse row costs as much as this many columns of an exact distance."""


class QuantizedIndex:
    """The `knn.index.Index` on codes. It can also bound weights from the codes alone."""

    def __init__(self, points: Floats, quantizer: Quantizer, leaf_rows: int = 0) -> None:
        codes = encode(points, quantizer)
        tree = full_tree(codes.projections, max(leaf_rows, LEAF_ROWS))
        self._tree = tree._replace(low=tree.low.astype(np.float32), high=tree.high.astype(np.float32))
        self.quantizer, self.rows = quantizer, tree.rows
        words = codes.words.take(np.concatenate([tree.rows, tree.rows[:BLOCK_ROWS]]), axis=0)
        scales = codes.scales.take(tree.rows, axis=0)
        self.codes = codes._replace(words=words, scales=scales, projections=tree.points, rows=tree.rows)
        self._scratch = per_thread(partial(scratch_for, self._tree, points))
        self.refined = 0
        """How many exact distances its queries have needed so far."""

    def unresolved_share(self) -> float:
        """Estimate the share of rows whose neighbours the codes cannot tell apart, as in tight clusters."""
        positions = np.arange(SAMPLE_ROWS) * (len(self.rows) - 1) // SAMPLE_ROWS
        gaps = self.points_at(positions) - self.points_at(positions + 1)
        lengths = np.sqrt(self.codes.scales[positions, 0], dtype=np.float64) * self.quantizer.unit
        return np.count_nonzero(np.sqrt(np.vecdot(gaps, gaps)) <= RESOLUTION * lengths) / SAMPLE_ROWS

    def points_at(self, positions: Ints) -> Floats:
        return self.codes.points.take(self.rows[positions], axis=0)

    def query_rows(self, positions: Ints, keep: int, cutoff: float) -> Neighbours:
        return self._run(self._batch(self.codes, positions, cutoff), keep)

    def bound_rows(self, positions: Ints, keep: int, cutoff: float, min_scan: int = 1) -> Neighbours:
        """Upper bounds on the rows' weights, most of which are either under `cutoff` or nearly exact.

        Under an infinite cutoff, each row is compared with only `min_scan` buffers of codes.
        """
        batch = self._batch(self.codes, positions, cutoff)
        return self._run(batch._replace(bounds_only=True, min_scan=min_scan), keep)

    def query(self, points: Floats, keep: int, cutoff: float) -> Neighbours:
        return self.query_codes(encode(points, self.quantizer), keep, cutoff)

    def query_codes(self, queries: QuantizedPoints, keep: int, cutoff: float) -> Neighbours:
        """`query` for points that are already encoded."""
        order = queries.projections[:, DIRECTIONS - 1].argsort()  # This is the first principal direction.
        found, back = self.query_codes_at(queries, order, keep, cutoff), order.argsort()
        return Neighbours._make(each.take(back, axis=0) for each in found)

    def query_codes_at(
        self, queries: QuantizedPoints, positions: Ints, keep: int, cutoff: float
    ) -> Neighbours:
        """`query_codes` for those at `positions`, whose order should keep close ones together."""
        return self._run(self._batch(queries, positions, cutoff, keep), keep)

    def weights_of(self, points: Floats, keep: int) -> Floats:
        queries, weights = encode(points, self.quantizer), np.empty(len(points))
        order = full_tree(queries.projections, LEAF_ROWS).rows.astype(np.int64)
        weights[order] = self._run(self._batch(queries, order, 0.0), keep).weights
        return weights

    def _batch(self, queries: QuantizedPoints, positions: Ints, cutoff: float, distances: int = 0) -> Batch:
        results = Neighbours.empty(len(positions), distances)
        return Batch(queries, positions, results, cutoff, self.quantizer.unit)

    def _run(self, batch: Batch, keep: int) -> Neighbours:
        count, words = len(batch.positions), self.codes.words.shape[1]
        if not batch.bounds_only and count >= MIN_SPARSE_QUERIES:
            defaults = sparse_rows.default_values(self.codes.points)
            if self._sparse_is_faster(batch, defaults, keep):
                sparse_rows.search_all(self.codes, batch, defaults, keep)
                self.refined += count * len(self.rows)
                return batch.results

        def work(start: int, stop: int) -> int:
            return search(self._tree, self.codes, batch, start, stop, self._scratch(keep))

        scanned = len(self.rows) if batch.cutoff < np.inf else min(len(self.rows), batch.min_scan * keep)
        cost = count * (scanned + 4 * keep) * (words + 8) // SINGLE_LANES
        self.refined += sum(WorkPartition(cost).split(work, count, step=SINGLE_LANES))
        return batch.results

    def _sparse_is_faster(self, batch: Batch, defaults: Floats, keep: int) -> bool:
        """Whether `sparse_rows` beats `refinement`, given the share of pairs that pass a trial filter."""
        entries = [sparse_rows.entries_per_row(each.points, defaults) for each in (self.codes, batch.queries)]
        break_even_share = SPARSE_ENTRY_COST * sum(entries) / 2 / len(defaults)
        if break_even_share > 1:
            return False
        # The trial takes two runs of queries. A tile of scattered rows would rule out no leaf.
        positions = batch.positions
        tried = np.concatenate(
            [positions[len(positions) * quarter // 4 :][:SINGLE_LANES] for quarter in (1, 3)]
        )
        trial = self._batch(batch.queries, tried, batch.cutoff)._replace(dry_run=True)
        passed = search(self._tree, self.codes, trial, 0, len(tried), self._scratch(keep))
        return passed >= break_even_share * len(tried) * len(self.rows)
