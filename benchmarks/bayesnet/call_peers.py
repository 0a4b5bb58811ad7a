"""What other libraries do in place of our public functions, and the numbers by which answers are compared."""

from pathlib import Path
from typing import Any

import numpy as np

from twinbench.benchmarks.bayesnet.models import (
    as_pyagrum,
    as_pybnesian,
    as_pybnesian_dag,
    as_pybnesian_pdag,
    fitted_pybnesian,
)
from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.network import Network
from twinbench.reference import bayesnet as reference

QUESTION = "x0", "x1", "x2", "x3"
"""Two variables to test, and those that are given."""


def codes(frame: Any) -> Ints:
    return np.column_stack([column.cat.codes for _, column in frame.items()]).astype(np.int64)


def _first_two(data: Any) -> list[Any]:
    """In the form that is quickest to count."""
    if isinstance(data, np.ndarray):
        return [data[:, 0], data[:, 1]]
    return [data[name].astype("category").cat.codes.to_numpy() for name in QUESTION[:2]]


def _as_categories(data: Any, network: Network) -> Any:
    import pandas as pd

    if not isinstance(data, np.ndarray):
        return data.astype("category")
    columns = map(pd.Categorical.from_codes, data.T.astype(np.int8), network.labels)
    return pd.DataFrame(dict(zip(network.names, columns, strict=True)))


def mutual_information(data: Any, *_: Any) -> Any:
    from sklearn.metrics import mutual_info_score

    return mutual_info_score(*_first_two(data))


def entropy(data: Any, _network: Network) -> Any:
    from scipy import stats

    return stats.entropy(stats.contingency.crosstab(*_first_two(data)).count.ravel())


def chi2(data: Any, _network: Network) -> Any:
    from scipy import stats

    return stats.chi2_contingency(stats.contingency.crosstab(*_first_two(data)).count, correction=False)[0]


def chi2_given(data: Any, _network: Network) -> Any:
    import pybnesian

    return pybnesian.ChiSquare(data[list(QUESTION)]).pvalue(*QUESTION[:2], list(QUESTION[2:]))


def score(data: Any, network: Network) -> Any:
    import pybnesian

    return pybnesian.BDe(_as_categories(data, network)).score(as_pybnesian(network))


def sample(network: Network, rows: int) -> Any:
    return fitted_pybnesian(network).sample(rows, 0, ordered=True).to_pandas()


def kl(p: Network, q: Network) -> Any:
    import pyagrum

    return pyagrum.ExactBNdistance(as_pyagrum(p), as_pyagrum(q)).compute()["klPQ"] * np.log(2)


def load(_network: Network, path: Path) -> Any:
    import pyagrum

    return pyagrum.loadBN(str(path))


def save(network: Network, path: Path) -> Path:
    as_pyagrum(network).saveBIF(str(path))
    return path


def d_separated(dag: Any, *_: Any) -> Any:
    import networkx

    return networkx.is_d_separator(dag, *QUESTION[:2], set(QUESTION[2:]))


def extend(_dag: Any, _other: Any, cpdag: Any) -> Any:
    return as_pybnesian_pdag(cpdag).to_dag()


def equivalent(dag: Any, other: Any, _cpdag: Any) -> bool:
    a, b = (as_pybnesian_dag(each).to_pdag() for each in (dag, other))
    return set(a.arcs()) == set(b.arcs()) and set(map(frozenset, a.edges())) == set(map(frozenset, b.edges()))


def skeleton(dag: Any) -> Ints:
    """Many DAGs extend a CPDAG, and all have these pairs."""
    return np.unique(np.sort(arcs(dag)), axis=0)


def arcs(graph: Any) -> Ints:
    """The pairs of a matrix or of PyBNesian's graph, in order, with an undirected edge both ways."""
    if isinstance(graph, np.ndarray):
        return np.argwhere(graph)
    edges = graph.edges() if hasattr(graph, "edges") else []
    pairs = [*graph.arcs(), *edges, *(edge[::-1] for edge in edges)]
    return np.array(sorted((graph.index(a), graph.index(b)) for a, b in pairs))


def probabilities(model: Any) -> Floats:
    """Those of a network, a BIF file, or pyAgrum's or PyBNesian's model, sorted within each table."""
    if hasattr(model, "cpt"):
        tables = [model.cpt(node).toarray() for node in sorted(model.nodes())]
    elif hasattr(model, "cpd"):
        tables = [np.exp(model.cpd(name).__getstate__()[-1]) for name in model.nodes()]
    else:
        tables = list(reference.load(model).model.tables)
    return np.concatenate([np.sort(table, None) for table in tables])


def shares(frame: Any) -> Floats:
    """How often each column is in its first state."""
    return np.asarray(np.mean(codes(frame) == 0, axis=0))
