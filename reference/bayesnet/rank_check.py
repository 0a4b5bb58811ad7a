"""Drops the connected components of a learned graph that outliers or clusters alone could explain."""

import math

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.continuous_defaults import MOST_RANK_PRODUCT, RANK_ROUNDING
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, farthest
from twinbench.reference.bayesnet.structure import reached


def confirmed_arcs(data: Measurements, moments: Moments, arcs: Bools, least: float) -> Bools:
    """The `arcs` of the components in which one has `least` nats of evidence."""
    n, reach = data.rows, farthest(data, moments)

    def bennett(r: float, m: float) -> float:
        """The exponent in Bennett's bound on a mean r of n products of variance 1, none larger than m."""
        return n / m**2 * ((1 + m * abs(r)) * math.log1p(m * abs(r)) - m * abs(r))

    def evidence(x: int, y: int) -> float:
        """About −ln of a p-value: that of the correlation of the values, or of the ranks if it is less."""
        a, b = _ranks(data.values[:, x]), _ranks(data.values[:, y])
        rho, m = float(np.mean(a * b)), np.abs(a).max() * np.abs(b).max()
        spearman = -(n - 2) / 2 * math.log(1 - rho**2 + (RANK_ROUNDING / n) ** 2)
        of_values = bennett(moments.correlations[x, y], reach[x] * reach[y])
        return max(of_values, bennett(rho, m) if m > MOST_RANK_PRODUCT else spearman)

    sure = [y for x, y in np.argwhere(arcs).tolist() if evidence(x, y) >= least]
    kept: Bools = arcs & reached(arcs | arcs.T, sure)
    return kept


def _ranks(column: Floats) -> Floats:
    """They are standardised, and equal values share the mean of theirs."""
    rising = np.sort(column)
    ranks = (rising.searchsorted(column, "left") + rising.searchsorted(column, "right")) / 2
    standard: Floats = (ranks - ranks.mean()) / ranks.std()
    return standard
