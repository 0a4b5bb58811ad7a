"""Distance outliers as a scikit-learn outlier estimator. Importing this module imports scikit-learn."""

import functools
import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from twinbench.core import arguments
from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.api import Outliers
from twinbench.core.outliers.points import Points, as_points


class Detector(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """Calls a point an outlier if its weight among the training rows reaches that of the n-th outlier.

    A point that ties with the n-th is flagged only if that flags at most n training rows.

    Parameters
    ----------
    n, k, m, seed : int
        As for ``top``. Like scikit-learn's ``LocalOutlierFactor``, `fit` warns and lowers an `n` or a `k`
        that is too large for the data.
    compact : bool
        Keep only the solving set, and weigh points among it alone, as the thesis does. That misses no
        outlier, but it can flag many more than n rows, and flags every tie.

    Attributes
    ----------
    rows_, weights_ : arrays
        The top outliers of the training data.
    solving_set_, solving_points_ : arrays
        The rows of the solving set, and their coordinates.
    k_ : int
        The `k` in use.
    offset_ : float
        Scores below it are outliers. It is minus the n-th weight, or the next float up if ties are flagged.

    Examples
    --------
    >>> from twinbench import outliers
    >>> detector = outliers.Detector(n=1, k=2).fit([[0], [1], [3], [10]])
    >>> detector.predict([[2], [10], [-30]]).tolist()
    [1, -1, -1]
    """

    _api: ClassVar[Outliers]

    def __init__(
        self, n: int = 10, k: int = 50, *, m: int = 100, seed: int = 0, compact: bool = False
    ) -> None:
        self.n = n
        self.k = k
        self.m = m
        self.seed = seed
        self.compact = compact

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "compact" not in state:  # It was pickled by version 0.3.0, whose detectors were all compact.
            self.compact = True
            if "solving_points_" in state:
                self._solving = self._neighbours = as_points(state["solving_points_"])

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the top outliers of `X` and a solving set. `y` is ignored."""
        points = self._checked(X, reset=True, ensure_min_samples=2)
        rows, compact = len(points.values), arguments.flag("compact", self.compact)
        n, self.k_ = _at_most("n", self.n, rows), _at_most("k", self.k, rows - 1)
        wanted = n if compact else min(n + 1, rows)  # One more shows whether the n-th has a tie below it.
        found = self._api.top(points, wanted, self.k_, method="solving-set", m=self.m, seed=self.seed)
        assert found.solving_set is not None
        self.rows_, self.weights_, self.solving_set_ = found.rows[:n], found.weights[:n], found.solving_set
        self._solving = points.take(found.solving_set)
        self.solving_points_ = self._solving.values
        self._neighbours = self._solving if compact else points.take(np.arange(rows))
        last = self.weights_[-1]
        self.offset_ = float(-last if last in found.weights[n:] else np.nextafter(-last, np.inf))
        return self

    def score_samples(self, X: Any) -> Floats:
        """Minus each point's weight: the lower, the more abnormal."""
        check_is_fitted(self)
        return -self._api.weights(self._checked(X, reset=False), self.k_, among=self._neighbours)

    def decision_function(self, X: Any) -> Floats:
        """Negative for outliers."""
        return self.score_samples(X) - self.offset_

    def predict(self, X: Any) -> Ints:
        """-1 for an outlier, and 1 for any other point."""
        check_is_fitted(self)
        points = self._checked(X, reset=False)
        heavy = self._api.twin.exceeds_limit(points, self._neighbours, self._solving, self.k_, -self.offset_)
        return np.where(heavy, -1, 1)

    def _checked(self, X: Any, **rules: Any) -> Points:
        # scikit-learn's copy would lack the mask and round large integers. Our check also names a bad cell.
        validate_data(self, X, ensure_all_finite=False, **rules)
        return as_points(X, "X")


@functools.cache
def bound_to(api: Outliers, module: str) -> type[Detector]:
    """A `Detector` that calls `api`, and pickles as a member of `module`."""
    return type("Detector", (Detector,), {"_api": api, "__module__": module, "__doc__": Detector.__doc__})


def _at_most(name: str, value: int, most: int) -> int:
    if arguments.integer(name, value, least=1) > most:
        warnings.warn(f"{name}={value} is too large for the data, so {most} is used", stacklevel=3)
    return min(value, most)
