"""Cuts space into a box for each rank, so that most of a row's neighbours can lie on the row's own rank.

The boxes are the leaves of a k-d tree of a common sample, as the buckets of a sample sort are in one column.
Rows that lie on a cut are divided by a hash of their numbers, so the shares stay even however many are equal.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.core.ranks import Ranks
from twinbench.impl.jit.decorators import jitable, py_callable

SAMPLE_ROWS_PER_RANK = 256
"""A share then differs from the mean by about 6%."""

_GOLDEN_RATIO = 0.6180339887498949


class Regions(NamedTuple):
    """Entry r says how the ranks from r on are parted from those before, in the cell that holds both."""

    column: Ints
    cut: Floats
    tie: Floats
    """A row on the cut goes to the later ranks if its hash is at least this."""
    low: Floats
    high: Floats
    """The corners of this rank's box. No row of another rank lies strictly inside it."""

    def route(self, points: Floats, first_row: int) -> tuple[Ints, Ints]:
        """An order by rank of `points`, which are numbered from `first_row`, and each rank's count."""
        owners = np.empty(len(points), np.int32)
        counts = np.zeros(len(self.cut), np.int64)
        _find_owners(self, points, first_row, owners, counts)
        order = np.empty(len(points), np.int64)
        _sort_by_owner(owners, np.cumsum(counts) - counts, order)
        return order, counts


def regions_of(points: Floats, shares: Ints, ranks: Ranks) -> Regions:
    """Boxes that divide the ranks' `points` evenly. `shares` are their lengths."""
    draws = np.minimum(shares, -(-shares * (SAMPLE_ROWS_PER_RANK * ranks.size) // shares.sum()))
    # One row from each of so many equal runs, at a place that does not fall in step with periodic data.
    runs = np.arange(draws[ranks.rank])
    drawn = ((runs + _hash(runs)) * (len(points) / max(1, len(runs)))).astype(np.int64)
    sample = ranks.concatenate(
        np.column_stack([points[drawn], _hash(drawn + shares[: ranks.rank].sum())]), draws
    )
    low, high = np.full(points.shape[1], -np.inf), np.full(points.shape[1], np.inf)
    cuts, first, last = np.zeros((ranks.size, 3)), 0, ranks.size
    # Each rank follows only the path to its own box. Then they tell each other the cuts.
    while last - first > 1:
        middle = (first + last) // 2
        column, cut, tie = _cut(sample, (middle - first) / (last - first))
        is_later = ranks.rank >= middle
        sample = sample[
            ((sample[:, column] > cut) | (sample[:, column] == cut) & (sample[:, -1] >= tie)) == is_later
        ]
        if is_later:
            low[column] = max(low[column], cut)
        else:
            high[column] = min(high[column], cut)
        first, last = (middle, last) if is_later else (first, middle)
        if ranks.rank == middle:
            cuts[middle] = column, cut, tie
    ranks.pool(cuts, np.arange(ranks.size + 1))
    return Regions(cuts[:, 0].astype(np.int64), cuts[:, 1].copy(), cuts[:, 2].copy(), low, high)


def _cut(sample: Floats, share: float) -> tuple[int, float, float]:
    """The column in which `sample` is widest, and the value and hash under which that `share` of it lies."""
    if not len(sample):
        return 0, np.inf, 0.0
    values = sample[:, :-1]
    column = int(np.abs(values - values.mean(axis=0)).mean(axis=0).argmax())
    place = int(share * len(sample))
    row = np.argpartition(values[:, column] + 1j * sample[:, -1], place)[place]  # By real parts first.
    return column, values[row, column], sample[row, -1]


@jitable
def _hash(rows: Ints) -> Floats:
    turns = rows * _GOLDEN_RATIO
    fractions: Floats = turns - np.floor(turns)
    return fractions


@py_callable
def _find_owners(
    regions: Regions, points: Floats, first_row: int, owners: NDArray[np.int32], counts: Ints
) -> None:
    for row in range(len(points)):
        first, last, tie = 0, len(counts), _hash(first_row + row)  # type: ignore[arg-type]
        while last - first > 1:
            middle = (first + last) >> 1
            value, cut = points[row, regions.column[middle]], regions.cut[middle]
            is_later = (value > cut) | (value == cut) & (tie >= regions.tie[middle])
            first, last = first + is_later * (middle - first), middle + is_later * (last - middle)
        owners[row] = first
        counts[first] += 1


@py_callable
def _sort_by_owner(owners: NDArray[np.int32], places: Ints, order: Ints) -> None:
    for row in range(len(owners)):
        order[places[owners[row]]] = row
        places[owners[row]] += 1
