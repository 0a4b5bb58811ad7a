"""Drops the connected components of a learned graph that outliers or clusters alone could explain.

A Gaussian score takes two columns for dependent if their outliers happen to share a row. So on data with
outliers, a component needs one arc whose ends are correlated beyond chance in any distribution. Bennett's
inequality shows that for a strong arc, from the moments and each column's farthest value. Only for the other
components are rows read, two columns at a time, for Spearman's correlation of their ranks.
"""

import functools

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.continuous_defaults import MOST_RANK_PRODUCT, RANK_ROUNDING
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, farthest
from twinbench.impl.bayesnet.separation import components

RANKED_CELLS = 2**23
"""The ranks of the latest columns are kept, up to this many numbers."""


def confirmed_arcs(data: Measurements, moments: Moments, arcs: Bools, least: float) -> Bools:
    """Return the `arcs` of the components in which one has `least` nats of evidence."""
    (parents, children), labels, rows = np.nonzero(arcs), components(arcs), data.rows
    sizes, reach = np.abs(moments.correlations[parents, children]), farthest(data, moments)
    bennett = _bennett(rows, sizes, reach[parents] * reach[children])
    is_confirmed = np.zeros(len(arcs), bool)
    is_confirmed[labels[children[bennett >= least]]] = True

    @functools.lru_cache(RANKED_CELLS // rows)
    def ranked(variable: int) -> Floats:
        return _unit_ranks(data.ranks.concatenate(data.values[:, variable]))

    for arc in np.argsort(-sizes, kind="stable"):
        if not is_confirmed[label := labels[children[arc]]]:
            is_confirmed[label] = _rank_evidence(ranked(parents[arc]), ranked(children[arc])) >= least
    kept: Bools = arcs & is_confirmed[labels]
    return kept


def _bennett(rows: int, sizes: Floats, largest: Floats) -> Floats:
    """Return −ln of the bound on correlations of these `sizes`, if no product of a row passes `largest`."""
    scaled = largest * sizes
    return rows / largest**2 * ((1 + scaled) * np.log1p(scaled) - scaled)


def _rank_evidence(first: Floats, second: Floats) -> float:
    """Return about −ln of the p-value of Spearman's correlation."""
    rows, size = len(first), np.abs(first @ second)
    if (largest := rows * np.abs(first).max() * np.abs(second).max()) > MOST_RANK_PRODUCT:
        return float(_bennett(rows, size, largest))
    return float(-(rows - 2) / 2 * np.log(1 - size**2 + (RANK_ROUNDING / rows) ** 2))


def _unit_ranks(column: Floats) -> Floats:
    """Return the ranks, centred and of length 1. Equal values share the mean of theirs."""
    _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
    centred: Floats = (counts.cumsum() - (counts + len(column)) / 2)[places]
    return centred / np.sqrt(centred @ centred)
