"""Counts each vertex's witnesses in many trials, and adds what they are trusted for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Words
from twinbench.core.graphs import steadying
from twinbench.core.graphs.patterns import Pattern
from twinbench.core.graphs.weights import Rule
from twinbench.impl.graphs.adjacency import Adjacency
from twinbench.impl.graphs.copies import copies
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel

Counts = NDArray[np.uint32]

PASS_BYTES = 1 << 22
"""Of the counts that one pass over the copies fills, so that they stay in the cache."""

_ONE = np.uint64(1)
_FATES = np.array([[False, True, False, True], [False, False, True, True]])
_trusted = kernel(steadying.trusted)


class Luck(NamedTuple):
    """As one leg sees it: who hides in each of its halves, who is settled, and the chances in each half."""

    first: Words
    second: Words
    settled: Words
    p: Floats


def steady(lists: Adjacency, pattern: Pattern, rule: Rule, legs: list[Luck], totals: Floats) -> None:
    """Add each leg's share to ``totals[word, trial]``. All have the same witnesses."""
    vertices = len(lists.names)
    sways = [
        np.ascontiguousarray(steadying.sway(rule, pattern, _FATES[:, None], leg.p[..., None])) for leg in legs
    ]
    step = max(1, PASS_BYTES // (64 * 4 * max(1, vertices)))
    for start in range(0, len(totals), step):
        some = totals[start : start + step]
        planes = [
            [
                np.broadcast_to(plane[:, start : start + step], (vertices, len(some))).copy()
                for plane in leg[:3]
            ]
            for leg in legs
        ]
        shown, witnesses = ~(planes[0][0] & planes[0][1]), np.zeros((vertices, len(some), 64), np.uint32)
        for rows in copies(lists, pattern):
            _count_witnesses(rows, pattern.size, shown, witnesses)
        for (first, second, settled), sway in zip(planes, sways, strict=True):
            _add(witnesses, pattern.size, first, second, settled, sway, some)


@kernel
def _count_witnesses(rows: Ids, size: int, shown: Words, witnesses: Counts) -> None:
    """A copy is an edge or a triangle, so a vertex's others are the next and the one before."""
    for row in range(len(rows)):
        for i in range(size):
            u, v, w = rows[row, (i + size - 1) % size], rows[row, i], rows[row, (i + 1) % size]
            for word in range(shown.shape[1]):
                both = shown[u, word] & shown[w, word]
                for trial in range(64):
                    witnesses[v, word, trial] += np.uint32(both >> np.uint64(trial) & _ONE)


@kernel
def _add(
    witnesses: Counts, size: int, first: Words, second: Words, settled: Words, sways: Floats, totals: Floats
) -> None:
    for v in range(len(witnesses)):
        neither, in_first, in_second, in_both = sways[min(v, len(sways) - 1)]
        for word in range(len(totals)):
            a, b, known = first[v, word], second[v, word], settled[v, word]
            for trial in range(64):
                bit = _ONE << np.uint64(trial)
                sway = (in_both if b & bit else in_first) if a & bit else (in_second if b & bit else neither)
                added = sway * _trusted(float(witnesses[v, word, trial]), size)
                totals[word, trial] += 0.0 if known & bit else added
