"""Centres and spreads of columns whose rows lie on several ranks.

No column is gathered, and how the rows are shared changes no digit.
"""

from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.ranks import Ranks

_DIGIT = 2.0**30
"""A number up to 1 is added as two digits of this base. Their sums are exact for 2**32 rows."""
_BLOCK_VALUES = 1 << 15
"""So many stay in the cache between passes."""


def standard(values: Floats, ranks: Ranks) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation, free of overflow and exactly 0 for a constant."""
    high, low = ranks.max(
        np.array([values.max(axis=0, initial=-np.inf), -values.min(axis=0, initial=np.inf)])
    )
    low, size = -low, np.maximum(np.maximum(low, high), np.finfo(float).tiny)
    mean = _mean(lambda block: block / size, values, ranks)
    reach = np.maximum(np.maximum(high / size - mean, mean - low / size), np.finfo(float).tiny)
    variance = _mean(lambda block: np.square((block / size - mean) / reach), values, ranks)
    return np.where(low == high, low, size * mean), np.where(
        low == high, 0, size * (reach * np.sqrt(variance))
    )


def robust(values: Floats, ranks: Ranks) -> tuple[Floats, Floats]:
    """Each column's median and its interquartile range or, where that is 0, its standard deviation."""
    places = np.array([0.25, 0.5, 0.75]) * (ranks.total(len(values)) - 1)
    around = order_statistics(
        values, np.array([np.floor(places), np.ceil(places)], np.int64).T.ravel(), ranks
    )
    pairs = zip(np.split(around, 3), places % 1, strict=True)
    low, median, high = (np.quantile(pair, fraction, axis=0) for pair, fraction in pairs)
    return median, np.where(high > low, high - low, standard(values, ranks)[1])


def order_statistics(values: Floats, places: Ints, ranks: Ranks) -> Floats:
    """The values at `places` in each sorted column. On ranks they are found bit by bit, by counting."""
    if ranks.size == 1:
        return np.asarray(np.sort(values.T)[:, places].T + 0.0)
    sign, bits = np.uint64(1 << 63), (values.T + 0.0).view(np.uint64)
    keys = np.sort(np.ascontiguousarray(np.where(bits & sign, ~bits, bits | sign)))
    found = np.zeros((len(keys), len(places)), np.uint64)
    for bit in range(64):
        trial = found | sign >> np.uint64(bit)
        below = np.array([column.searchsorted(each) for column, each in zip(keys, trial, strict=True)])
        found = np.where(ranks.sum(below) <= places, trial, found)
    return np.where(found & sign, found ^ sign, ~found).view(np.float64).T


def _mean(term: Callable[[Floats], Floats], values: Floats, ranks: Ranks) -> Floats:
    """Of each column of ``term(values)``, which lie between −1 and 1. Integers add up alike in any order."""
    sums, step = np.zeros((2, values.shape[1]), np.int64), _BLOCK_VALUES // values.shape[1] + 1
    for start in range(0, len(values), step):
        scaled = term(values[start : start + step]) * _DIGIT
        first = np.rint(scaled)
        sums += np.einsum("drc->dc", np.array([first, np.rint((scaled - first) * _DIGIT)])).astype(np.int64)
    first, second = ranks.sum(sums)
    return np.asarray((first + second / _DIGIT) / _DIGIT / ranks.total(len(values)))
