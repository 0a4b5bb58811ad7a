"""Exact top-n distance outliers, on the tuned twin."""

from twinbench.core.outliers import generators
from twinbench.core.outliers.api import Outliers
from twinbench.core.outliers.results import METHODS, Top
from twinbench.core.outliers.stats import Stats
from twinbench.impl.outliers import twin

__all__ = ["METHODS", "Detector", "Stats", "Top", "generators", "top", "weights"]

_api = Outliers(twin)
top = _api.top
weights = _api.weights
Detector: type


def __getattr__(name: str) -> type:
    return _api.lazy_member(__name__, name)
