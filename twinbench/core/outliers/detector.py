"""The solving set as a scikit-learn outlier estimator. Importing this module imports scikit-learn."""

import functools
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from twinbench.core import arguments
from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.api import Outliers
from twinbench.core.outliers.points import as_points


class Detector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """Calls a point an outlier if its weight among the solving set reaches that of the n-th outlier.

    Neighbours from the solving set are no nearer than those from all the data, so no outlier is missed.

    Parameters
    ----------
    n, k, m, seed : int
        As for ``top``. Like scikit-learn's ``LocalOutlierFactor``, `fit` warns and lowers an `n` or a `k`
        that is too large for the data.

    Attributes
    ----------
    rows_, weights_ : arrays
        The top outliers of the training data.
    solving_set_, solving_points_ : arrays
        The rows of the solving set, and their coordinates: all that prediction keeps of the data.
    k_ : int
        The `k` in use.
    offset_ : float
        The next float above minus the n-th weight. Scores below it are outliers.

    Examples
    --------
    >>> from twinbench import outliers
    >>> detector = outliers.Detector(n=1, k=2).fit([[0], [1], [3], [10]])
    >>> detector.predict([[2], [10], [-30]]).tolist()
    [1, -1, -1]
    """

    _api: ClassVar[Outliers]

    def __init__(self, n: int = 10, k: int = 50, *, m: int = 100, seed: int = 0) -> None:
        self.n = n
        self.k = k
        self.m = m
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the top outliers of `X` and a solving set. `y` is ignored."""
        points = self._checked(X, reset=True, ensure_min_samples=2)
        n, self.k_ = _at_most("n", self.n, len(points)), _at_most("k", self.k, len(points) - 1)
        found = self._api.top(points, n, self.k_, method="solving-set", m=self.m, seed=self.seed)
        self.rows_, self.weights_, self.solving_set_ = found.rows, found.weights, found.solving_set
        self.solving_points_ = points[found.solving_set]
        self.offset_ = float(np.nextafter(-found.weights[-1], np.inf))
        return self

    def score_samples(self, X: Any) -> Floats:
        """Minus each point's weight among the solving set: the lower, the more abnormal."""
        check_is_fitted(self)
        return -self._api.weights(self._checked(X, reset=False), self.k_, among=self.solving_points_)

    def decision_function(self, X: Any) -> Floats:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Ints:
        """-1 for an outlier, and 1 for any other point."""
        return np.where(self.decision_function(X) < 0, -1, 1)

    def _checked(self, X: Any, **rules: Any) -> Floats:
        # Values that are not finite are left to our own check, which names their row and column.
        return as_points(validate_data(self, X, ensure_all_finite=False, **rules), "X").values


@functools.cache
def bound_to(api: Outliers, module: str) -> type[Detector]:
    """A `Detector` that calls `api`, and pickles as a member of `module`."""
    return type("Detector", (Detector,), {"_api": api, "__module__": module, "__doc__": Detector.__doc__})


def _at_most(name: str, value: int, most: int) -> int:
    if arguments.integer(name, value, least=1) > most:
        warnings.warn(f"{name}={value} is too large for the data, so {most} is used", stacklevel=3)
    return min(value, most)
