"""Adds the control variates of `estimation.control_variates` to the estimates of many trials.

One AND finds in which of 64 trials a copy is always seen by one of its vertices. The formulas are those of
that module, and assume edges or triangles.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Words
from twinbench.core.graphs.patterns import Pattern
from twinbench.impl.graphs.adjacency import Adjacency
from twinbench.impl.graphs.estimation.control_variates import shrunk, variate_per_copy
from twinbench.impl.graphs.estimation.copies import copies
from twinbench.impl.graphs.estimation.weights import Rule
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel

Counts = NDArray[np.uint32]

MAX_BYTES_PER_PASS = 1 << 22
"""This bounds the memory of the counts, of which each vertex has one for each trial of a pass."""

_ONE = np.uint64(1)
_HIDES_BY_HALF = np.array([[False, True, False, True], [False, False, True, True]])
_shrunk = kernel(shrunk)


class FoldBits(NamedTuple):
    """Who hides in each half of one fold, who is known to it, and the probability of hiding in each half."""

    first: Words
    second: Words
    known: Words
    p: Floats


def add_control_variates(
    lists: Adjacency, pattern: Pattern, rule: Rule, folds: list[FoldBits], totals: Floats
) -> None:
    """Add each fold's share to ``totals[word, trial]``. All folds have the same always-seen copies."""
    vertices = len(lists.originals)
    per_copy = [
        np.ascontiguousarray(variate_per_copy(rule, pattern, _HIDES_BY_HALF[:, None], fold.p[..., None]))
        for fold in folds
    ]
    step = max(1, MAX_BYTES_PER_PASS // (64 * 4 * max(1, vertices)))
    for start in range(0, len(totals), step):
        some = totals[start : start + step]
        planes = [
            [
                np.broadcast_to(plane[:, start : start + step], (vertices, len(some))).copy()
                for plane in fold[:3]
            ]
            for fold in folds
        ]
        shown, always_seen = ~(planes[0][0] & planes[0][1]), np.zeros((vertices, len(some), 64), np.uint32)
        for rows in copies(lists, pattern):
            _count_always_seen(rows, pattern.size, shown, always_seen)
        for (first, second, known), variate in zip(planes, per_copy, strict=True):
            _add(always_seen, pattern.size, first, second, known, variate, some)


@kernel
def _count_always_seen(rows: Ids, size: int, shown: Words, always_seen: Counts) -> None:
    """A copy is an edge or a triangle, so a vertex's others are the next and the one before."""
    for row in range(len(rows)):
        for i in range(size):
            u, v, w = rows[row, (i + size - 1) % size], rows[row, i], rows[row, (i + 1) % size]
            for word in range(shown.shape[1]):
                both = shown[u, word] & shown[w, word]
                for trial in range(64):
                    always_seen[v, word, trial] += np.uint32(both >> np.uint64(trial) & _ONE)


@kernel
def _add(
    always_seen: Counts,
    size: int,
    first: Words,
    second: Words,
    known: Words,
    per_copy: Floats,
    totals: Floats,
) -> None:
    for v in range(len(always_seen)):
        neither, in_first, in_second, in_both = per_copy[min(v, len(per_copy) - 1)]
        for word in range(len(totals)):
            a, b, is_known = first[v, word], second[v, word], known[v, word]
            for trial in range(64):
                bit = _ONE << np.uint64(trial)
                each = (in_both if b & bit else in_first) if a & bit else (in_second if b & bit else neither)
                added = each * _shrunk(float(always_seen[v, word, trial]), size)
                totals[word, trial] += 0.0 if is_known & bit else added
