"""The public functions that have no contract, and the other forms that data and graphs may take."""

import tempfile
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet import call_peers, models
from twinbench.benchmarks.calls import call_benchmark
from twinbench.core.bayesnet.network import Network
from twinbench.core.bayesnet.results import Learned
from twinbench.reference import bayesnet as reference
from twinbench.verification.problem import Case

_COLUMNS, _ROWS = 12, 2_000
"""Of a table that grows the other way."""

_STEPS = 20
"""Of a sequence."""

_FORMS: dict[str, Callable[[Any], Any]] = {
    "categories": lambda frame: frame,
    "strings": lambda frame: frame.astype(str),
    "sorted": lambda frame: frame.sort_values(list(frame)),
    "codes": call_peers.codes,
    "fortran": lambda frame: np.asfortranarray(call_peers.codes(frame), np.int8),
    "floats": lambda frame: call_peers.codes(frame).astype(np.float32),
}


def _network(variables: int, seed: int) -> Network:
    return reference.random_network(variables, seed=seed + 100)


def _long(rows: int, seed: int, form: str = "categories") -> Case:
    network = _network(_COLUMNS, seed)
    return _FORMS[form](network.sample(rows, seed)), network


def _wide(variables: int, seed: int) -> Case:
    network = _network(variables, seed)
    return network.sample(_ROWS, seed), network


def _unrelated(rows: int, seed: int) -> Case:
    """Independent columns, whose p-values do not underflow."""
    network = reference.random_network(_COLUMNS, max_parents=0, seed=seed)
    return network.sample(rows, seed), network


def _sparse(rows: int, seed: int) -> Case:
    """Two columns of codes that lie far apart, and each occur about three times."""
    labels = np.random.default_rng(seed).integers(rows // 3, size=(rows, 2))
    return (labels * (2**31 // rows),)


def _graphs(variables: int, seed: int) -> Case:
    """A DAG as a networkx graph, an equivalent one, and their CPDAG."""
    network = _network(variables, seed)
    cpdag = bayesnet.cpdag(network)
    others = (Learned(network.names, each, each).to_networkx() for each in (bayesnet.extend(cpdag), cpdag))
    return network.to_networkx(), *others


def _matrices(variables: int, seed: int) -> Case:
    network = _network(variables, seed)
    return network.adjacency, bayesnet.extend(bayesnet.cpdag(network))


def _networks(variables: int, seed: int) -> Case:
    """A network, and its estimate from a sample."""
    data, network = _wide(variables, seed)
    return network, reference.fit(data, network)


@cache
def _folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory()


def _file(variables: int, seed: int, states: tuple[int, int] = (2, 4)) -> Case:
    network, path = (
        reference.random_network(variables, states=states, seed=seed),
        Path(_folder().name, "net.bif"),
    )
    network.save(path)
    return network, path


def _sequences(count: int, seed: int) -> Case:
    """Sequences, the graphs that they are drawn from, and the dynamic network fitted to them."""
    noise = np.random.default_rng(seed).integers(3, size=(50, _STEPS, _COLUMNS))
    initial = _network(_COLUMNS, seed).adjacency
    graphs = (
        initial,
        np.block([[np.zeros_like(initial), np.eye(_COLUMNS)], [np.zeros_like(initial), initial]]),
    )
    network = reference.dynamic.fit(noise.cumsum(axis=1) // 4 % 3, graphs)
    return network.sample(count, _STEPS, seed), graphs, network


def _chains(steps: int, seed: int) -> Case:
    """Two dynamic networks that are narrow enough for exact inference, and the steps to compare them over."""
    noise = np.random.default_rng(seed).integers(3, size=(50, _STEPS, 6)).cumsum(axis=1) // 4 % 3
    graphs = reference.dynamic.learn(noise, method="hill-climb")
    return reference.dynamic.fit(noise, graphs), reference.dynamic.fit(noise[:20], graphs), steps


def _own(api: Any, network: Network) -> Any:
    """The network, with the sampler of the twin `api`."""
    return Network(network.names, network.labels, network.model, sampler=api.random_network(1).sampler)


def _saved(_api: Any, network: Network, path: Path) -> Path:
    network.save(path)
    return path


def _dynamic_sample(api: Any, data: Any, _graphs: Any, network: Any) -> Any:
    return api.dynamic.load(_own(api, network.initial), network.transition).sample(
        len(data) // _STEPS, _STEPS
    )


_call = partial(call_benchmark, "bayesnet")
_long_call = partial(
    _call, make=_long, sizes=(1_000, 1_000_000), unit=f"rows of {_COLUMNS} categorical columns"
)
_wide_call = partial(_call, make=_wide, sizes=(20, 1_000), unit=f"categorical columns of {_ROWS:,} rows")
_graph_call = partial(_call, make=_graphs, sizes=(30, 10_000), unit="variables in a networkx graph")
_file_call = partial(_call, numbers=call_peers.probabilities, tolerance=1e-5)  # pyAgrum keeps 6 digits.
_sequence_call = partial(_call, make=_sequences, sizes=(50, 10_000), unit=f"sequences of {_STEPS} steps")

_X, _Y, *_GIVEN = call_peers.QUESTION

CALLS = (
    *(
        _long_call(
            f"mutual-information-{form}",
            make=partial(_long, form=form),
            solve=lambda api, data, _: api.mutual_information(data, 0, 1),
            unit=f"rows of {_COLUMNS} columns ({form})",
            peers={"scikit-learn": call_peers.mutual_information},
        )
        for form in ("categories", "strings", "codes")
    ),
    _call(
        "mutual-information-sparse",
        _sparse,
        lambda api, data: api.mutual_information(data, 0, 1),
        (1_000, 300_000),
        "rows of scattered codes",
        {"scikit-learn": call_peers.mutual_information},
    ),
    _long_call(
        "entropy", solve=lambda api, data, _: api.entropy(data, [_X, _Y]), peers={"scipy": call_peers.entropy}
    ),
    _long_call(
        "chi2",
        solve=lambda api, data, _: api.ci_test(data, _X, _Y, kind="chi2").statistic,
        peers={"scipy": call_peers.chi2},
    ),
    _long_call(
        "chi2-given",
        make=_unrelated,
        solve=lambda api, data, _: api.ci_test(data, _X, _Y, _GIVEN, kind="chi2").p_value,
        peers={"pybnesian": call_peers.chi2_given},
        sizes=(1_000, 40_000),  # On 300,000 rows, PyBNesian's p-value is wrong.
        tolerance=1e-6,
    ),
    _long_call(
        "bayes-test", solve=lambda api, data, _: api.ci_test(data, _X, _Y, _GIVEN, kind="bayes").statistic
    ),
    _long_call("expected-entropy", solve=lambda api, data, _: api.expected_entropy(data, _X, _GIVEN)),
    _long_call("marginal-likelihood", solve=lambda api, data, _: api.marginal_likelihood(data, range(8))),
    *(
        _long_call(
            f"score-{form}",
            make=partial(_long, form=form),
            solve=lambda api, data, network: api.score(data, network.adjacency),
            unit=f"rows of {_COLUMNS} columns ({form})",
            peers={"pybnesian": call_peers.score},
        )
        for form in _FORMS
    ),
    _wide_call(
        "score-wide", solve=lambda api, *case: api.score(*case), peers={"pybnesian": call_peers.score}
    ),
    *(
        _wide_call(f"score-{kind}", solve=partial(lambda kind, api, *case: api.score(*case, kind=kind), kind))
        for kind in ("bic", "qnml", "bdm")
    ),
    _wide_call("score-bd", solve=lambda api, *case: api.score(*case, kind="bd", alpha=0.5)),
    _wide_call(
        "score-bde",
        solve=lambda api, data, network: api.score(data, network, kind="bde", prior=network),
        sizes=(10, 40),
    ),
    *(
        call(
            name,
            solve=lambda api, *case: api.fit(*case, ess=0),
            peers={"pybnesian": models.fit_pybnesian},
            numbers=call_peers.probabilities,
        )
        for name, call in (("fit", _long_call), ("fit-wide", _wide_call))
    ),
    _wide_call(
        "max-entropy-violations",
        solve=lambda api, data, network: len(
            api.max_entropy_violations(data, network, 0 * network.adjacency)
        ),
    ),
    *(
        _call(
            name,
            make,
            lambda api, network, rows: _own(api, network).sample(rows),
            sizes,
            unit,
            {"pybnesian": call_peers.sample},
            call_peers.shares,
            tolerance=0.1,  # Each contender draws its own rows.
        )
        for name, make, sizes, unit in (
            ("sample", lambda rows, seed: (_network(_COLUMNS, seed), rows), (5_000, 1_000_000), "rows"),
            ("sample-wide", lambda size, seed: (_network(size, seed), 5_000), (20, 500), "variables"),
        )
    ),
    _call("kl", _networks, lambda api, p, q: api.kl(p, q), (6, 11), "variables", {"pyagrum": call_peers.kl}),
    _call("kl-wide", _networks, lambda api, p, q: api.kl(p, q), (20, 45), "variables"),
    _file_call(
        "load",
        _file,
        lambda api, _, path: api.load(path),
        (20, 2_000),
        "variables",
        {"pyagrum": call_peers.load},
    ),
    _file_call(
        "load-tables",
        partial(_file, states=(8, 12)),
        lambda api, _, path: api.load(path),
        (5, 60),
        "variables of about 10 states",
        {"pyagrum": call_peers.load},
    ),
    _file_call("save", _file, _saved, (20, 2_000), "variables", {"pyagrum": call_peers.save}),
    _graph_call(
        "d-separated",
        solve=lambda api, dag, *_: api.d_separated(dag, _X, _Y, _GIVEN),
        peers={"networkx": call_peers.d_separated},
    ),
    _graph_call(
        "markov-blanket",
        solve=lambda api, dag, *_: len(api.markov_blanket(dag, _X)),
        sizes=(30, 1_000),
    ),
    _graph_call(
        "cpdag", solve=lambda api, dag, *_: api.cpdag(dag), sizes=(30, 1_000), numbers=call_peers.arcs
    ),
    _graph_call(
        "extend",
        solve=lambda api, _, __, cpdag: api.extend(cpdag),
        peers={"pybnesian": call_peers.extend},
        numbers=call_peers.skeleton,
    ),
    _graph_call(
        "equivalent",
        solve=lambda api, dag, other, _: api.equivalent(dag, other),
        peers={"pybnesian": call_peers.equivalent},
    ),
    _call("shd", _matrices, lambda api, a, b: api.shd(a, b.T), (30, 1_000), "variables in a matrix"),
    _call(
        "covered-reversals",
        _matrices,
        lambda api, a, b: api.covered_reversals(a, b),
        (30, 1_000),
        "variables in a matrix",
    ),
    _sequence_call(
        "dynamic-learn",
        solve=lambda api, data, *_: api.dynamic.learn(data, method="hill-climb")[1].adjacency,
        sizes=(10, 200),
    ),
    _sequence_call("dynamic-score", solve=lambda api, data, graphs, _: api.dynamic.score(data, graphs)),
    _sequence_call(
        "dynamic-fit",
        solve=lambda api, data, graphs, _: api.dynamic.fit(data, graphs).transition,
        numbers=call_peers.probabilities,
    ),
    _sequence_call("dynamic-sample", solve=_dynamic_sample, numbers=call_peers.shares),
    _call("dynamic-kl", _chains, lambda api, *case: api.dynamic.kl(*case), (5, 100), "steps of 6 variables"),
    _sequence_call(
        "dynamic-shd", solve=lambda api, _, graphs, __: api.dynamic.shd(graphs, graphs), sizes=(1,)
    ),
)
