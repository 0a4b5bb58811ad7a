"""A node of the solving-set methods, which holds one partition of the rows.

In each round it does two things. It finds each candidate's nearest rows in its partition, through an index.
And it compares its active rows with the candidates, to lower their bounds.

In many columns the node keeps only an interval around each bound, from quantized distances. It recomputes a
bound exactly, by a query of all members, when the interval leaves a decision open. If many are open, it first
recomputes those at the edge of its offer, which decides most others. If that comes to cost more exact
distances than the intervals have saved, the node keeps exact bounds from then on.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import LANES, empty_doubles
from twinbench.impl.outliers.dispatch import index_for
from twinbench.impl.outliers.knn.selection import buffer_for
from twinbench.impl.outliers.quantized.encoding import encode
from twinbench.impl.outliers.quantized.index import QuantizedIndex
from twinbench.impl.outliers.ranking import TopN, heaviest, row_sums
from twinbench.impl.outliers.solving_set.exact_bounds import (
    INACTIVE,
    ExactBounds,
    Round,
    exact_bounds_for,
    tighten_bounds,
)
from twinbench.impl.outliers.solving_set.interval_bounds import IntervalBounds

MIN_INTERVAL_ROWS = 1_000
"""A smaller node would soon spend more on the exact bounds of the rows that it offers than intervals save."""

_REFINED_COST = 2
"""An exact distance to one of a query's scattered neighbours costs as much as this many in a tile."""


class Candidates(NamedTuple):
    """Rows that join the solving set in a round, or that a node offers for the next one."""

    rows: Ints
    bounds: Floats
    points: Floats


class Node:
    def __init__(self, points: Floats, first_row: int, k: int, is_only_node: bool) -> None:
        """Take charge of `points`, which are the rows from number `first_row` on."""
        index = index_for(points)
        self._points, self._index, self._first_row, self._k = points, index, first_row, k
        self._positions = np.empty(len(points), np.uint32)
        self._positions[index.rows] = np.arange(len(points), dtype=np.uint32)
        self._rows, self._bounds = index.rows.astype(np.float64) + first_row, np.full(len(points), np.inf)
        """Both are in the index's order. Row numbers are floats so that a kernel can compare vectors."""
        self._scratch = per_thread(lambda columns: (empty_doubles(columns), buffer_for(k)))
        self._is_first_round, self._saved_distances = True, 0
        self._state: ExactBounds | IntervalBounds
        if isinstance(index, QuantizedIndex) and len(points) >= MIN_INTERVAL_ROWS:
            self._state = IntervalBounds(index, k, self._bounds, is_only_node)
        else:
            self._switch_to_exact_bounds()
        self.active = len(points)
        """How many rows are active."""
        self.held = points.nbytes + 8 * k * len(points)
        """The bytes of rows and distances that the node keeps."""

    @property
    def needs_all_members(self) -> bool:
        """Whether `compare` must be given the earlier members of the solving set too."""
        return isinstance(self._state, IntervalBounds)

    def deactivate_own(self, candidates: Ints) -> Ints:
        """Deactivate this node's own rows among `candidates`, and return their indices in `candidates`."""
        rows = candidates - self._first_row
        (own,) = (rows.view(np.uint64) < len(self._positions)).nonzero()
        self._bounds[self._positions[rows[own]]] = INACTIVE
        self.active -= len(own)
        return own

    def compare(self, members: Floats, own: Ints, top: TopN, quota: int, nearest: Floats) -> int:
        """Compare the rows with the candidates, which end the `padded` `members`, and deactivate light rows.

        Each candidate's k nearest distances on this node go in `nearest`, but its search stops once it is
        seen to be light. The node can then `offer` up to `quota` rows. Returns the number of distances
        computed.
        """
        candidates, state = members[-len(nearest) :], self._state
        current = Round.of(top, self._is_first_round)
        if isinstance(state, IntervalBounds):
            codes = encode(candidates, state.index.quantizer)
            found = state.index.query_codes(codes, self._k + 1, top.cutoff)
            computed = state.update(codes, current, self.active)
            self._saved_distances += self.active * len(candidates)
            computed += self._recompute(state, members, top, quota)
        else:
            found = self._index.query(candidates, self._k + 1, top.cutoff)
            computed = self._tighten(state, candidates, current) if self.active else 0
        nearest[:], nearest[own] = found.distances[:, :-1], found.distances[own, 1:]
        self._is_first_round, self.active = False, int(np.count_nonzero(self._bounds != INACTIVE))
        return computed + int(found.scanned.sum())

    def offer(self, quota: int) -> Candidates:
        """The `quota` active rows of greatest bound."""
        best = heaviest(quota, self._rows, self._bounds)
        rows = self._rows[best].astype(np.int64)
        return Candidates(rows, self._bounds[best], self._points.take(rows - self._first_row, axis=0))

    def _recompute(self, intervals: IntervalBounds, members: Floats, top: TopN, quota: int) -> int:
        """Make the undecided bounds exact, or all bounds for good if the intervals no longer pay."""
        positions = intervals.undecided(top.cutoff, quota)
        self._saved_distances -= intervals.cost_to_recompute(positions, len(members))
        if self._saved_distances < 0:
            return self._tighten(self._switch_to_exact_bounds(), members, Round.of(top, is_first=True))
        if not len(positions):
            return 0
        index = QuantizedIndex(members, intervals.index.quantizer)

        def make_exact(chosen: Ints) -> int:
            found = index.query_codes_at(intervals.index.codes, chosen, self._k, 0.0)
            bounds = row_sums(found.distances)
            intervals.set_exact(chosen, np.where(top.admits(self._rows[chosen], bounds), bounds, INACTIVE))
            return int(found.scanned.sum())

        scanned = make_exact(intervals.first_stage(positions, quota))
        scanned += make_exact(intervals.undecided(top.cutoff, quota))
        self._saved_distances -= index.refined * _REFINED_COST
        return scanned

    def _switch_to_exact_bounds(self) -> ExactBounds:
        count = len(self._positions)
        points = self._index.points_at(np.arange(count))
        exact = self._state = exact_bounds_for(points, self._rows, self._bounds, self._k)
        self._rows, self._bounds = exact.rows.ravel()[:count], exact.bounds.ravel()[:count]
        return exact

    def _tighten(self, exact: ExactBounds, members: Floats, current: Round) -> int:
        """Run `tighten_bounds` on all threads, and return the number of distances computed."""

        def work(start: int, stop: int) -> int:
            return tighten_bounds(exact, start, stop, current, members, *self._scratch(members.shape[1]))

        partition = WorkPartition(self.active * members.size // LANES)
        return sum(partition.split(work, len(exact.bounds))) * len(members)
