"""A linear-Gaussian network with its coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.dags import adjacency_of, causal_order
from twinbench.core.bayesnet.results import Structure
from twinbench.core.bayesnet.table import Names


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


GaussianSampler = Callable[[GaussianModel, int, int], Floats]


@dataclass(frozen=True, eq=False, repr=False)
class GaussianNetwork(Structure):
    """A DAG, and the linear regression of each variable on its parents."""

    names: Names
    model: GaussianModel
    sampler: GaussianSampler = field(kw_only=True)

    def __repr__(self) -> str:
        arcs = sum(map(len, self.model.parents))
        return f"<GaussianNetwork of {len(self.names)} variables and {arcs} arcs>"

    @cached_property
    def adjacency(self) -> Bools:  # type: ignore[override]
        """``[a, b]`` means a → b."""
        return adjacency_of(self.model.parents)

    def flat(self) -> Arcs:
        return Arcs.into(self.model.parents)

    def sample(self, rows: int, seed: int = 0) -> Any:
        """Independent rows, as a DataFrame of floats. A longer sample begins with the shorter one."""
        import pandas as pd

        values = self.sampler(self.model, arguments.integer("rows", rows), arguments.seed(seed))
        return pd.DataFrame(values.T, columns=list(self.names), copy=False)


def checked_gaussian_network(names: Names, model: GaussianModel, sampler: GaussianSampler) -> GaussianNetwork:
    """A network, once it is known to be acyclic and to have a density."""
    causal_order(model.parents, names, "the network")
    for name, _, coefficients, intercept, variance in zip(names, *model, strict=True):
        if not np.isfinite([*coefficients, intercept]).all():
            raise ValueError(f"the coefficients of {name!r} must be finite")
        if not 0 < variance < np.inf:
            raise ValueError(f"the variance of {name!r} must be positive and finite, not {variance}")
    return GaussianNetwork(names, model, sampler=sampler)
