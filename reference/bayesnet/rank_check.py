"""Drops the connected components of a learned graph that outliers alone could explain."""

import math

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.continuous_defaults import RANK_ROUNDING
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, farthest
from twinbench.reference.bayesnet.structure import reached


def confirmed_arcs(data: Measurements, moments: Moments, arcs: Bools, least: float) -> Bools:
    """The `arcs` of the components in which one has `least` nats of evidence, by either measure."""
    n, reach = data.rows, farthest(data, moments)

    def bennett(x: int, y: int) -> float:
        """The exponent in Bennett's bound on a sum of n products of variance 1, none larger than m."""
        m = reach[x] * reach[y]
        u = m * abs(moments.correlations[x, y])
        return float(n / m**2 * ((1 + u) * math.log1p(u) - u))

    def spearman(x: int, y: int) -> float:
        """About −ln of the p-value of the correlation of the ranks."""
        rho = np.corrcoef(_ranks(data.values[:, x]), _ranks(data.values[:, y]))[0, 1]
        return -(n - 2) / 2 * math.log(1 - rho**2 + (RANK_ROUNDING / n) ** 2)

    sure = [y for x, y in np.argwhere(arcs).tolist() if max(bennett(x, y), spearman(x, y)) >= least]
    kept: Bools = arcs & reached(arcs | arcs.T, sure)
    return kept


def _ranks(column: Floats) -> Floats:
    """Equal values share the mean of their ranks."""
    rising = np.sort(column)
    return (rising.searchsorted(column, "left") + rising.searchsorted(column, "right")) / 2
