"""The public functions on continuous data and Gaussian networks that have no contract."""

from functools import lru_cache, partial
from typing import Any

import numpy as np

from twinbench.benchmarks.calls import call_benchmark
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.reference import bayesnet as reference
from twinbench.verification.problem import Case

_COLUMNS, _ROWS = 12, 2_000
"""Of a table that grows the other way."""


def _sampled(variables: int, rows: int, seed: int) -> Case:
    network = reference.random_gaussian_network(variables, degree=4, seed=seed)
    return network.sample(rows, seed), network


def _networks(variables: int, seed: int) -> Case:
    """A network, and its estimate from a sample."""
    data, network = _sampled(variables, _ROWS, seed)
    return network, reference.fit(data, network)


def _sample(api: Any, network: GaussianNetwork, rows: int) -> Any:
    return GaussianNetwork(network.names, network.model, sampler=api.twin.sample_gaussian).sample(rows)


@lru_cache(maxsize=2)
def _as_pybnesian(network: GaussianNetwork) -> Any:
    """The same network, built once so that it stays off the clock."""
    import pybnesian

    model = pybnesian.GaussianNetwork(list(network.names), network.arcs)
    model.add_cpds(
        [
            pybnesian.LinearGaussianCPD(
                name, [network.names[parent] for parent in parents], [intercept, *coefficients], variance
            )
            for name, parents, coefficients, intercept, variance in zip(
                network.names, *network.model, strict=True
            )
        ]
    )
    return model


def _pybnesian_score(data: Any, network: GaussianNetwork) -> Any:
    import pybnesian

    return pybnesian.BIC(data).score(_as_pybnesian(network))


def _pybnesian_fit(data: Any, network: GaussianNetwork) -> Any:
    import pybnesian

    model = pybnesian.GaussianNetwork(list(network.names), network.arcs)
    model.fit(data)
    return model


def _pybnesian_sample(network: GaussianNetwork, rows: int) -> Any:
    return _as_pybnesian(network).sample(rows, 0, ordered=True)


def _coefficients(fitted: Any) -> Any:
    """All of a network's, with its intercepts, in rising order."""
    if isinstance(fitted, GaussianNetwork):
        return np.sort(np.concatenate([fitted.model.intercepts, *fitted.model.coefficients]))
    return np.sort(np.concatenate([fitted.cpd(name).beta for name in fitted.nodes()]))


_call = partial(call_benchmark, "bayesnet")
_SHAPES: dict[str, dict[str, Any]] = {
    "": {
        "make": partial(_sampled, _COLUMNS),
        "sizes": (1_000, 1_000_000),
        "unit": f"rows of {_COLUMNS} floats",
    },
    "-wide": {
        "make": lambda variables, seed: _sampled(variables, _ROWS, seed),
        "sizes": (20, 1_000),
        "unit": f"continuous columns of {_ROWS:,} rows",
    },
}

GAUSSIAN_CALLS = (
    *(
        _call(
            f"gaussian-score{suffix}",
            solve=lambda api, *case: api.score(*case),
            peers={"pybnesian": _pybnesian_score},
            **shape,
        )
        for suffix, shape in _SHAPES.items()
    ),
    *(
        _call(
            f"gaussian-fit{suffix}",
            solve=lambda api, *case: api.fit(*case),
            peers={"pybnesian": _pybnesian_fit},
            numbers=_coefficients,
            **shape,
        )
        for suffix, shape in _SHAPES.items()
    ),
    _call(
        "gaussian-sample",
        lambda rows, seed: (_sampled(_COLUMNS, 0, seed)[1], rows),
        _sample,
        (5_000, 1_000_000),
        f"rows of {_COLUMNS} floats",
        {"pybnesian": _pybnesian_sample},
        lambda rows: [np.std(np.asarray(rows[f"x{column}"])) for column in range(_COLUMNS)],
        tolerance=0.1,  # Each contender draws its own rows.
    ),
    _call("gaussian-kl", _networks, lambda api, p, q: api.kl(p, q), (20, 1_000), "variables"),
)
