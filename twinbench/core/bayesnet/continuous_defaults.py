"""What `learn` chooses on continuous data when it is not told, and the limits that its rows set."""

import math

from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import Scoring

AUTO_RESTARTS = 20


def scoring(moments: Moments, method: str) -> Scoring:
    """The score, if no kind is given. ``auto`` doubles what BIC charges for an arc."""
    return Scoring("bic", penalty=math.log(moments.rows) / 2 if method == "auto" else 0.0)


def least_gain(moments: Moments) -> float:
    """`Search.least_gain`, if nothing is said of the score."""
    return 2 * math.log(len(moments.names))


def restarts(_moments: Moments, method: str) -> int:
    """Only ``auto`` makes any."""
    return AUTO_RESTARTS if method == "auto" else 0


def max_parents(moments: Moments) -> int:
    """The limit if none is given. One that is given is held to rows − 2, past which no residual is left."""
    return moments.rows // 2
