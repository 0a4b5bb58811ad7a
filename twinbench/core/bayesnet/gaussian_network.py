"""A linear-Gaussian network with its coefficients."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet import gaussian_json
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.dags import adjacency_of, causal_order
from twinbench.core.bayesnet.gaussian_json import GaussianContents
from twinbench.core.bayesnet.gaussian_model import GaussianModel, Regression, model_of
from twinbench.core.bayesnet.results import Structure
from twinbench.core.bayesnet.table import Names, matching_places

GaussianSampler = Callable[[GaussianModel, int, int], Floats]


@dataclass(frozen=True, eq=False, repr=False)
class GaussianNetwork(Structure):
    """A DAG, and the linear regression of each variable on its parents."""

    names: Names
    model: GaussianModel
    sampler: GaussianSampler = field(kw_only=True)
    continuous = True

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

    def save(self, path: str | PathLike[str]) -> None:
        """Write pgmpy's JSON form, gzipped if the name ends in ``.gz``. Names become text."""
        gaussian_json.write(path, GaussianContents(self.names, self.model))

    def to_pgmpy(self) -> Any:
        """The same network as a pgmpy ``LinearGaussianBayesianNetwork``."""
        from pgmpy.factors.continuous import LinearGaussianCPD

        model = super().to_pgmpy()
        for name, own in zip(self.names, self._regressions(), strict=True):
            beta = [own.intercept, *own.coefficients]
            model.add_cpds(LinearGaussianCPD(name, beta, own.variance**0.5, own.parents))
        return model

    def arranged(self, names: Names, what: str) -> GaussianModel:
        """The model with its variables in the order of `names`."""
        if names == self.names:
            return self.model
        matching_places(self.names, names, what)
        return model_of(names, dict(zip(self.names, self._regressions(), strict=True)))

    def _regressions(self) -> list[Regression]:
        return [
            Regression([self.names[parent] for parent in parents], coefficients, intercept, variance)
            for parents, coefficients, intercept, variance in zip(*self.model, strict=True)
        ]


def checked_gaussian_network(names: Names, model: GaussianModel, sampler: GaussianSampler) -> GaussianNetwork:
    """A network, once it is known to be acyclic and to have a density."""
    causal_order(model.parents, names, "the network")
    are_finite = np.isfinite(np.concatenate([*model.coefficients, model.intercepts])).all()
    for name, _, coefficients, intercept, variance in zip(names, *model, strict=True):
        if not (are_finite or np.isfinite([*coefficients, intercept]).all()):
            raise ValueError(f"the coefficients of {name!r} must be finite")
        if not 0 < variance < np.inf:
            raise ValueError(f"the variance of {name!r} must be positive and finite, not {variance}")
    return GaussianNetwork(names, model, sampler=sampler)


def pgmpy_gaussian_contents(model: Any) -> GaussianContents:
    """The variables and coefficients of a pgmpy ``LinearGaussianBayesianNetwork``."""
    names, regressions = tuple(model.nodes), {}
    for cpd in model.get_cpds():
        beta = np.asarray(cpd.beta, np.float64)
        if set(cpd.evidence) != set(model.get_parents(cpd.variable)) or len(beta) != len(cpd.evidence) + 1:
            raise ValueError(
                f"the coefficients of {cpd.variable!r} do not match its parents in the pgmpy model"
            )
        regressions[cpd.variable] = Regression(cpd.evidence, beta[1:], beta[0], cpd.std**2)
    return GaussianContents(names, model_of(names, regressions))
