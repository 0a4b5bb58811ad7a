"""The first step of a count: makes a user's integer labels usable as indices into tables.

Labels that lie in a narrow range are used as they are, less the lowest, so the edges are not even copied.
Sparse labels are renumbered by hashing. Loops and repeated edges stay until `orientation` drops them.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.hashing import factorize
from twinbench.impl.graphs.indices import flat, unsigned
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.partition import WorkPartition

_FREE_LABELS = 1 << 15
"""A table with this many entries costs less than the call that would renumber the labels."""


class EdgeList(NamedTuple):
    """One rank's edges. On all ranks, each label less `lowest` is in ``range(span)``."""

    ends: Ints
    """A flat array, with two labels for each edge."""
    lowest: int
    span: int


def with_dense_labels(edges: Ints, partition: WorkPartition, limits: Thresholds) -> EdgeList:
    """Return one process's `edges` as they are, or renumbered if their labels are sparse."""
    ends = flat(edges)
    if not partition.size:
        return EdgeList(ends, 0, 0)
    lows, highs = zip(
        *partition.split(lambda start, stop: extremes(ends[start:stop]), len(ends)), strict=True
    )
    lowest, highest = min(lows), max(highs)
    if are_dense(lowest, highest, partition.size, limits):
        return EdgeList(ends, lowest, highest - lowest + 1)
    labels, numbers = factorize(ends)
    return EdgeList(flat(numbers), 0, len(labels))


@jitable
def are_dense(lowest: int, highest: int, edges: int, limits: Thresholds) -> bool:
    """Return whether labels can serve as indices. Their difference may not fit in 64 bits."""
    fits = float(highest) - float(lowest) < 2.0**62
    return fits and highest - lowest < limits.max_labels_per_edge * (edges + _FREE_LABELS // 2)


@kernel
def extremes(ends: Ints) -> tuple[int, int]:
    lowest, highest = 2**63 - 1, -(2**63)
    for i in range(len(ends)):
        lowest, highest = min(lowest, ends[i]), max(highest, ends[i])
    return lowest, highest


def count_vertices(edges: EdgeList, ranks: Ranks) -> int:
    """Return the number of labels that occur on any rank."""
    occurs = np.zeros(edges.span // 64 + 1, np.uint64)
    _mark(edges, occurs)
    return int(np.bitwise_count(ranks.bitwise_or(occurs)).sum())


@kernel
def _mark(edges: EdgeList, occurs: Words) -> None:
    for label in edges.ends:
        offset = unsigned(label - edges.lowest)
        occurs[offset >> unsigned(6)] |= unsigned(1) << (offset & unsigned(63))
