"""What the tuned twins find on three inputs that are small enough to store and to draw."""

from typing import Any

import numpy as np

from twinbench import bayesnet, graphs, outliers
from twinbench.benchmarks.results import Answers
from twinbench.core.bayesnet.results import Structure
from twinbench.core.graphs.generators import power_law
from twinbench.core.outliers.generators import g3d

_POINTS, _ROWS, _P = 600, 20_000, 0.5
_QUANTILES = np.linspace(0.01, 0.99, 50)
"""Each stands for 2% of the trials."""
_ESTIMATORS: dict[str, dict[str, Any]] = {
    "one sample": {},
    "one sample, told who hides": {"hidden": True},
    "two samples": {"samples": 2},
    "two samples, 10 queries": {"samples": 2, "budget": 10},
}


def answers() -> Answers:
    points = g3d(_POINTS)[:, :2].round(2)
    found = outliers.top(points, n=5, k=5, method="solving-set", m=10)
    assert found.solving_set is not None
    network = bayesnet.random_network(12)
    graph = power_law(300, 1_500)
    trials = {name: graphs.simulate(graph, _P, trials=500, **each) for name, each in _ESTIMATORS.items()}
    return Answers(
        x=points[:, 0].tolist(),
        y=points[:, 1].tolist(),
        outliers=found.rows.tolist(),
        solving_set=found.solving_set.tolist(),
        variables=list(map(str, network.names)),
        rows=_ROWS,
        learned=_parents(bayesnet.learn(network.sample(_ROWS))),
        true=_parents(network),
        triangles=graphs.count(graph),
        p=_P,
        estimates={name: np.quantile(each, _QUANTILES).round(1).tolist() for name, each in trials.items()},
    )


def _parents(dag: Structure) -> dict[str, list[str]]:
    parents: dict[str, list[str]] = {}
    for parent, child in dag.arcs:
        parents.setdefault(str(child), []).append(str(parent))
    return parents
