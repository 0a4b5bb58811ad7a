"""The parameters of a linear-Gaussian network, as the twins see them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.table import Names, refuse_repeats


class GaussianModel(NamedTuple):
    """A network as the twins see it: each variable is its intercept + coefficients · parents + noise."""

    parents: Parents
    coefficients: tuple[Floats, ...]
    """For each variable, one for each of its parents."""
    intercepts: Floats
    variances: Floats
    """Of each variable's noise, which is normal and independent of all else."""

    @property
    def weights(self) -> Floats:
        """``[parent, child]``: the coefficients, and 0 where there is no arc."""
        matrix = np.zeros((len(self.parents),) * 2)
        for child, parents in enumerate(self.parents):
            matrix[list(parents), child] = self.coefficients[child]
        return matrix


class Regression(NamedTuple):
    """One variable's parameters, with its parents by name and in any order."""

    parents: Sequence[Hashable]
    coefficients: Floats
    intercept: float
    variance: float


def model_of(names: Names, regressions: Mapping[Any, Regression]) -> GaussianModel:
    """The model of `names`, each of which must have one of `regressions`."""
    if not names:
        raise ValueError("the network has no variables")
    refuse_repeats(names, "the variables")
    index_of = {name: index for index, name in enumerate(names)}
    for child, own in regressions.items():
        refuse_repeats(own.parents, f"the parents of {child!r}")
        for name in (name for name in (child, *own.parents) if name not in index_of):
            raise ValueError(f"{name!r} has or is a coefficient, but is not among the variables")
    for name in (name for name in names if name not in regressions):
        raise ValueError(f"the network has no coefficients for {name!r}")
    listed = [regressions[name] for name in names]
    places = [[index_of[parent] for parent in own.parents] for own in listed]
    return GaussianModel(
        tuple(tuple(sorted(own)) for own in places),
        tuple(own.coefficients[np.argsort(at)] for own, at in zip(listed, places, strict=True)),
        np.array([own.intercept for own in listed], np.float64),
        np.array([own.variance for own in listed], np.float64),
    )
