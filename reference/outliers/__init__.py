"""Exact top-n distance outliers, on the reference twin."""

from twinbench.core.facade import one_process
from twinbench.core.outliers import generators
from twinbench.core.outliers.api import Outliers
from twinbench.core.outliers.results import METHODS, Top
from twinbench.core.outliers.stats import Stats
from twinbench.reference.outliers import twin

__all__ = ["METHODS", "Detector", "Stats", "Top", "generators", "top", "weights"]

_api = Outliers(twin)
top = one_process(_api.top, __name__)
weights = one_process(_api.weights, __name__)
Detector: type


def __getattr__(name: str) -> type:
    return _api.lazy_member(__name__, name)
