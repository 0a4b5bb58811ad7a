"""Turns matrices, networkx graphs, pgmpy models and our own results into checked adjacency matrices."""

from collections.abc import Hashable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.table import Names, locate

Graph = Any
"""A boolean matrix, a directed networkx graph, a pgmpy model, a `Network` or a `Learned`."""

Parents = tuple[tuple[int, ...], ...]
"""The parents of each variable."""


def parents_of(adjacency: Bools) -> Parents:
    """The parents of each variable, in rising order."""
    found: list[list[int]] = [[] for _ in adjacency]
    for arc in np.flatnonzero(adjacency).tolist():
        parent, child = divmod(arc, len(adjacency))
        found[child].append(parent)
    return tuple(map(tuple, found))


def adjacency_of(parents: Sequence[Sequence[int]]) -> Bools:
    """The matrix whose ``[a, b]`` says that a is a parent of b."""
    adjacency = np.zeros((len(parents), len(parents)), bool)
    for child, each in enumerate(parents):
        adjacency[list(each), child] = True
    return adjacency


def causal_order(parents: Parents, names: Sequence[Hashable] = (), what: str = "the graph") -> list[int]:
    """The variables with parents before children, or an error that spells out a cycle."""
    try:
        return list(TopologicalSorter(dict(enumerate(parents))).static_order())
    except CycleError as error:
        cycle = [str(names[variable] if names else variable) for variable in error.args[1]]
        hint = "; if that is an undirected edge, extend() gives a DAG" if len(cycle) == 3 else ""
        raise ValueError(f"{what} has a cycle: {' -> '.join(cycle)}{hint}") from None


def read_dag(graph: Graph, names: Names | None = None, what: str = "dag") -> tuple[Bools, Names]:
    """The adjacency matrix of an acyclic `graph` and its variables, in the order of `names` if given."""
    adjacency, names = _read(getattr(graph, "dag", graph), names, what)
    causal_order(parents_of(adjacency), names, what)
    return adjacency, names


def read_pdag(graph: Graph, names: Names | None = None, what: str = "graph") -> tuple[Bools, Names]:
    """As `read_dag`, but an edge that is set both ways is undirected, and no cycle."""
    adjacency, names = _read(graph, names, what)
    causal_order(parents_of(adjacency & (~adjacency.T | np.eye(len(names), dtype=bool))), names, what)
    return adjacency, names


def shared_names(a: Graph, b: Graph) -> Names | None:
    """The variables of two graphs, in the order that a bare matrix is taken to have beside a named graph."""
    first, second = _names(a), _names(b)
    if first is None or _numbered(first):
        return second or first
    if second is not None and not _numbered(second) and set(first) != set(second):
        alone = next(name for name in first + second if (name in first) != (name in second))
        raise ValueError(f"the two graphs must have the same variables, but only one has {alone!r}")
    return first


def _numbered(names: Names) -> bool:
    return names == tuple(range(len(names)))


def _names(graph: Graph) -> Names | None:
    if hasattr(graph, "is_directed"):
        numbers = range(len(graph))
        return tuple(numbers if set(graph) == set(numbers) else graph)
    if hasattr(graph, "columns"):
        return tuple(graph.columns)
    return getattr(graph, "names", None)


def _read(graph: Graph, names: Names | None, what: str) -> tuple[Bools, Names]:
    own = _names(graph)
    matrix = _matrix(graph, own, what)
    if names is None:
        return matrix, own or tuple(range(len(matrix)))
    if own is None and len(matrix) != len(names):
        raise ValueError(f"{what} has {len(matrix)} variables, where {len(names)} are expected")
    if own is None or own == names:
        return matrix, names
    places = locate(names, own)
    if len(set(places)) < len(places):
        raise ValueError(f"{what} has one variable twice, by name and by index")
    aligned = np.zeros((len(names), len(names)), bool)
    aligned[np.ix_(places, places)] = matrix
    return aligned, names


def _matrix(graph: Graph, names: Names | None, what: str) -> Bools:
    if hasattr(graph, "is_directed"):
        import networkx

        if not graph.is_directed():
            raise TypeError(f"{what} must be a directed graph, not an undirected {type(graph).__name__}")
        return np.array(networkx.to_numpy_array(graph, names, weight=None) > 0, order="C")
    if hasattr(graph, "columns") and tuple(graph.index) != names:
        raise ValueError(f"{what} must have the same variables down its rows as across its columns")
    matrix = np.asarray(graph.adjacency if hasattr(graph, "adjacency") else graph)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"{what} must be a boolean matrix, a networkx graph or a pgmpy model, not {graph!r}")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{what} must be a square matrix, not of shape {matrix.shape}")
    if matrix.dtype != bool and not np.isin(matrix, (0, 1)).all():
        raise ValueError(f"{what} must be a matrix of booleans, or of 0 and 1")
    return np.array(matrix, dtype=bool, order="C")
