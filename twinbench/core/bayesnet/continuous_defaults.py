"""What `learn` chooses on continuous data when it is not told, and the limits that its rows set."""

import math

import numpy as np

from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, farthest
from twinbench.core.bayesnet.relaxation import MOST_WEIGHTS
from twinbench.core.bayesnet.settings import Constraints, Reordering, Scoring

RESTARTS_PER_VARIABLE, PATIENCE_PER_VARIABLE = 20, 3
"""``auto`` makes at most the first number of restarts, and stops once the second in a row are undone."""

MOST_TUCKS = 4
"""A restart that reverses one arc is the cheapest, and several get a dense network out of deeper optima."""

MOST_LOST_ARCS = 6
"""A variable is swept on until the order has lost as much as this many arcs cost. Few recover from more."""

LEAST_GAIN = 2.0
"""With ln V, what a connected component must gain under the default score."""

FEWEST_CHARGED_ROWS = 50
"""With fewer rows, ``auto`` charges an arc what BIC would with this many. At BIC's own charge, false arcs are
so common that they join into trees, which then pass the least gain."""

OUTLIER_LEVEL = 0.1
"""A bound on the chance that a table of normal columns seems to have outliers, and likewise clusters."""

MOST_CLUSTERED_ROWS = 64
"""With more rows, the clusters of two independent columns match no more often than normal columns do."""

RANK_ROUNDING = math.e
"""Rounding to n ranks is taken to hide (this / n)² of a variance. By Stirling's formula, two columns whose
ranks all agree then get a p-value of about 1 / n!, and not of 0."""

MOST_RANK_PRODUCT = 6.0
"""Standardised ranks without ties have products under 3. Past this, most values of a column are equal and the
rest are outliers even as ranks, so only Bennett's inequality is trusted with their correlation."""

START_DIGITS = 4
"""``auto`` starts from the variables sorted by the logarithms of their partial variances, rounded to this
many decimals. So those that differ only by rounding errors go by index in both twins."""

WIDE_RIDGE = 0.1
"""See `start_ridge`. It is well above the rounding errors, and well below the variances."""


def scoring(moments: Moments, method: str) -> Scoring:
    """The score, if no kind is given. In ``auto``, an arc's prior odds are 1 to the number of variables."""
    if method != "auto":
        return Scoring("bic")
    shortfall = max(0.0, math.log(FEWEST_CHARGED_ROWS / moments.rows) / 2)
    return Scoring("bic", penalty=math.log(len(moments.names)) + shortfall, corrected=True)


def least_gain(moments: Moments) -> float:
    """`Search.least_gain`, if nothing is said of the score.

    With the penalty, a lone arc then needs a p-value under e⁻² / V², whatever the rows. One of the V² / 2
    pairs of independent columns has that with a chance under 7%, which BIC's own charge cuts several times.
    """
    return (LEAST_GAIN + math.log(len(moments.names))) * moments.rows / (moments.rows - 2)


def least_evidence(data: Measurements, moments: Moments) -> float:
    """What some arc of each component must show in any distribution, as −ln of a p-value.

    It is that of `least_gain` if the table has outliers, by Grubbs' test of its farthest value, or clusters.
    Else it is 0.
    """
    rows, variables = moments.rows, len(moments.names)
    has_outliers = _is_beyond_chance(farthest(data, moments).max() ** 2 / (rows - 1), rows, moments)
    return LEAST_GAIN + 2 * math.log(variables) if has_outliers or _has_clusters(data, moments) else 0.0


def _has_clusters(data: Measurements, moments: Moments) -> bool:
    """Whether some column falls into two tight clusters: Grubbs' test, over all 2ⁿ⁻¹ splits of the rows."""
    if (rows := moments.rows) > MOST_CLUSTERED_ROWS:
        return False
    rising = np.sort((data.ranks.concatenate(data.values) - moments.means) / moments.deviations, axis=0)
    below = np.arange(1, rows)[:, None]
    explained = (rising.cumsum(axis=0)[:-1] ** 2 / (below * (rows - below))).max()
    return _is_beyond_chance(explained, 2.0 ** (rows - 1), moments)


def _is_beyond_chance(explained: float, splits: float, moments: Moments) -> bool:
    """Whether the best of so many `splits` of each column explains too much of a normal column's variance."""
    chance = max(0.0, 1 - explained) ** ((moments.rows - 2) / 2)
    return bool(splits * len(moments.names) * chance < OUTLIER_LEVEL)


def restarts(moments: Moments, method: str) -> int:
    """Only ``auto`` makes any."""
    return RESTARTS_PER_VARIABLE * len(moments.names) if method == "auto" else 0


def reordering(moments: Moments, stops_early: bool) -> Reordering:
    """How ``auto`` searches. It makes all the restarts that the caller has asked for."""
    variables = len(moments.names)
    most_loss = MOST_LOST_ARCS * (math.log(variables) + math.log(moments.rows) / 2)
    return Reordering(MOST_TUCKS, False, PATIENCE_PER_VARIABLE * variables if stops_early else 0, most_loss)


def lm_steps(moments: Moments, constraints: Constraints, steps: int) -> int:
    """``blanket-lm`` leaves that stage out if it might weigh more parents than the rows can fit."""
    largest = min(len(moments.names) - 1, MOST_WEIGHTS + constraints.required.sum(axis=0).max())
    return steps if largest <= moments.rows - 2 else 0


def start_ridge(moments: Moments) -> float:
    """What is added to the diagonal for the partial variances. Without it, those of wide data are all 0."""
    return WIDE_RIDGE if moments.is_wide else 0.0


def max_parents(moments: Moments) -> int:
    """The limit if none is given. One that is given is held to rows − 2, past which no residual is left.

    With that many, some family of a wide table is collinear by chance, so the default stays below it.
    """
    return min(moments.rows // 2, moments.rows - 3)
