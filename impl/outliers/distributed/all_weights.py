"""The weight of every row on MPI ranks, none of which holds more than a few times its share.

In few columns the ranks first trade rows, so that each has one region of space. A row is weighed among the
rows of its own rank, which gives a ball that holds all its neighbours. It is sent only to the ranks whose
rows that ball reaches, and each returns its least distances. In many columns nearly every ball reaches every
rank, so the rows stay where they are, and only the batches keep the memory small.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.ranks import Ranks, note_work
from twinbench.impl.outliers.all_weights import without_surplus_duplicates
from twinbench.impl.outliers.dispatch import MIN_QUANTIZED_COLUMNS, index_for
from twinbench.impl.outliers.distributed.regions import Regions, regions_of
from twinbench.impl.outliers.kdtree.construction import full_tree
from twinbench.impl.outliers.ranking import row_sums

BATCH_NUMBERS = 1 << 18
"""A rank queries or sends about this many numbers at once."""

_ROUNDING = 1 + 1e-9
"""A ball is widened by this, since a gap is not summed in the order of a distance."""


def weights(points: Floats, among: Floats, k: int, ranks: Ranks) -> Floats:
    """The weights of this rank's `points`, with neighbours from all ranks' `among`, which may be them."""
    if points.shape[1] >= MIN_QUANTIZED_COLUMNS:
        return _Region(among, k, ranks, None).weigh(points)
    shares = ranks.counts(len(among))
    regions = regions_of(among, shares, ranks)
    order, counts = regions.route(among, int(shares[: ranks.rank].sum()))
    queries, incoming = ranks.exchange(among.take(order, axis=0), counts)
    region = _Region(queries, k, ranks, regions)
    if among is not points:
        order, counts = regions.route(points, 0)
        queries, incoming = ranks.exchange(points.take(order, axis=0), counts)
    weighed = region.weigh(queries)
    del region, queries
    found = np.empty(len(points))
    found[order] = ranks.exchange(weighed, incoming)[0]
    return found


class _Region:
    """The rows that one rank searches. All ranks make theirs, and weigh, together."""

    def __init__(self, rows: Floats, k: int, ranks: Ranks, regions: Regions | None) -> None:
        self._rows, self._keep, self._ranks, self._regions = rows, k + 1, ranks, regions
        self._kept = without_surplus_duplicates(rows, self._keep) if len(rows) else slice(None)
        self._index = index_for(rows[self._kept], all_rows=True)
        self._boxes = ranks.stack(
            np.array([rows.min(axis=0, initial=np.inf), rows.max(axis=0, initial=-np.inf)])
        )
        self._step = BATCH_NUMBERS // (self._keep + rows.shape[1]) + 1

    def weigh(self, points: Floats) -> Floats:
        # Close rows are queried together. A duplicate that the index left out weighs 0.
        order = self._index.rows if points is self._rows else full_tree(points).rows
        if points is self._rows and not isinstance(self._kept, slice):
            order = self._kept[order].astype(order.dtype)
        found, radii, unsure = np.zeros(len(points)), [np.empty(0)], [order[:0]]
        for start in range(0, len(order), self._step):
            rows = order[start : start + self._step]
            batch = points.take(rows, axis=0)
            results = self._index.query(batch, self._keep, 0.0)
            note_work(results.scanned.sum())
            found[rows], radius = results.weights, results.distances[:, -1] * _ROUNDING
            leaves = radius > self._depths(batch)
            radii.append(radius[leaves])
            unsure.append(rows[leaves])
        rows, radius = np.concatenate(unsure), np.concatenate(radii)
        step = self._step // self._ranks.size + 1  # Every row might go to every rank.
        for start in range(0, int(self._ranks.max(np.array([len(rows)]))[0]), step):
            part = slice(start, start + step)
            found[rows[part]] = self._weigh_on_all_ranks(points.take(rows[part], axis=0), radius[part])
        return found

    def _depths(self, points: Floats) -> Floats | float:
        """How far `points` lie from the nearest place where another rank can have a row."""
        if self._regions is None:
            return 0.0
        return np.asarray(np.minimum(points - self._regions.low, self._regions.high - points).min(axis=1))

    def _weigh_on_all_ranks(self, points: Floats, radii: Floats) -> Floats:
        """This rank is asked again like any other, which spares keeping the distances of all its rows."""
        targets, rows = self._reached(points, radii)
        counts = np.bincount(targets, minlength=self._ranks.size)
        asked, incoming = self._ranks.exchange(points.take(rows, axis=0), counts)
        results = self._index.query(asked, self._keep, 0.0)
        note_work(results.scanned.sum())
        replies, _ = self._ranks.exchange(results.distances, incoming)
        by_row = np.argsort(rows, kind="stable")
        places = np.arange(len(rows)) - np.searchsorted(rows[by_row], rows[by_row])
        lists = np.full((len(points), places.max(initial=0) + 1, self._keep), np.inf)
        lists[rows[by_row], places] = replies[by_row]
        nearest = np.sort(lists.reshape(len(points), lists.shape[1] * self._keep))[:, : self._keep]
        return row_sums(np.where(nearest[:, :1] == 0, nearest[:, 1:], nearest[:, :-1]))

    def _reached(self, points: Floats, radii: Floats) -> tuple[Ints, ...]:
        """The pairs of a rank and a row whose ball reaches the box of that rank's rows, by rank."""
        low, high = self._boxes[:, :1], self._boxes[:, 1:]
        gaps = np.maximum(np.maximum(low - points, points - high), 0)
        return np.nonzero(np.sqrt(np.vecdot(gaps, gaps)) <= radii)
