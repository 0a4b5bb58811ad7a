"""Turns matrices, networkx graphs, pgmpy models and our own results into checked lists of parents."""

from collections.abc import Collection, Hashable, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from typing import Any

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.table import Names, locate

Graph = Any
"""A boolean matrix, a directed networkx graph, a pgmpy model, a `Network` or a `Learned`."""

Parents = tuple[tuple[int, ...], ...]
"""The parents of each variable, in rising order. Each end of an undirected edge is a parent of the other."""


def parents_of(adjacency: Bools) -> Parents:
    """The parents that a matrix gives."""
    found: list[list[int]] = [[] for _ in range(len(adjacency))]
    for arc in np.flatnonzero(adjacency).tolist():
        parent, child = divmod(arc, len(adjacency))
        found[child].append(parent)
    return tuple(map(tuple, found))


def adjacency_of(parents: Sequence[Collection[int]]) -> Bools:
    """The matrix whose ``[a, b]`` says that a is a parent of b."""
    adjacency = np.zeros((len(parents), len(parents)), bool)
    children = np.arange(len(parents)).repeat(list(map(len, parents)))
    adjacency[np.fromiter(chain.from_iterable(parents), np.int64), children] = True
    return adjacency


def causal_order(parents: Sequence[Collection[int]], names: Names = (), what: str = "the graph") -> list[int]:
    """The variables with parents before children, or an error that spells out a cycle.

    Sinks are taken off the end (Kahn 1962), in a fifth of the time that graphlib needs.
    """
    children = [0] * len(parents)
    for parent in chain.from_iterable(parents):
        children[parent] += 1
    order = [variable for variable in reversed(range(len(parents))) if not children[variable]]
    for sink in order:
        for parent in parents[sink]:
            children[parent] -= 1
            if not children[parent]:
                order.append(parent)
    try:
        if len(order) < len(parents):
            TopologicalSorter(dict(enumerate(parents))).prepare()
    except CycleError as error:
        cycle = [str(names[variable] if names else variable) for variable in error.args[1]]
        hint = "; if that is an undirected edge, extend() gives a DAG" if len(cycle) == 3 else ""
        raise ValueError(f"{what} has a cycle: {' -> '.join(cycle)}{hint}") from None
    return order[::-1]


def directed_part(parents: Parents) -> Parents:
    """Without the undirected edges."""
    sets, directed = list(map(frozenset, parents)), list(parents)
    for child, own in enumerate(parents):
        for parent in own:
            if child in sets[parent]:
                directed[child] = tuple(each for each in own if child not in sets[each] or each == child)
                break
    return tuple(directed)


def read_dag(graph: Graph, names: Names | None = None, what: str = "dag") -> tuple[Parents, Names]:
    """The parents in an acyclic `graph` and its variables, in the order of `names` if given."""
    parents, names = _read(getattr(graph, "dag", graph), names, what)
    causal_order(parents, names, what)
    return parents, names


def read_pdag(graph: Graph, names: Names | None = None, what: str = "graph") -> tuple[Parents, Names]:
    """As `read_dag`, but an edge that is set both ways is undirected, and no cycle."""
    parents, names = _read(graph, names, what)
    causal_order(directed_part(parents), names, what)
    return parents, names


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
        return tuple(numbers if all(map(graph.has_node, numbers)) else graph)
    if hasattr(graph, "columns"):
        return tuple(graph.columns)
    return getattr(graph, "names", None)


def _read(graph: Graph, names: Names | None, what: str) -> tuple[Parents, Names]:
    own = _names(graph)
    if hasattr(graph, "is_directed"):
        parents = _predecessors(graph, own or (), what)
    else:
        parents = parents_of(_matrix(graph, own, what))
    if names is None:
        return parents, own or tuple(range(len(parents)))
    if own is None and len(parents) != len(names):
        raise ValueError(f"{what} has {len(parents)} variables, where {len(names)} are expected")
    if own is None or own == names:
        return parents, names
    places = locate(names, own)
    if len(set(places)) < len(places):
        raise ValueError(f"{what} has one variable twice, by name and by index")
    moved = {
        place: sorted(places[parent] for parent in each) for place, each in zip(places, parents, strict=True)
    }
    return tuple(tuple(moved.get(place, ())) for place in range(len(names))), names


def _predecessors(graph: Graph, names: Names, what: str) -> Parents:
    if not graph.is_directed():
        raise TypeError(f"{what} must be a directed graph, not an undirected {type(graph).__name__}")
    found: dict[Hashable, list[int]] = {name: [] for name in names}
    for parent, children in enumerate(map(dict(graph.adjacency()).__getitem__, names)):
        for child in children:
            found[child].append(parent)
    return tuple(map(tuple, found.values()))


def _matrix(graph: Graph, names: Names | None, what: str) -> Bools:
    if hasattr(graph, "columns") and tuple(graph.index) != names:
        raise ValueError(f"{what} must have the same variables down its rows as across its columns")
    matrix = np.asarray(graph.adjacency if hasattr(graph, "adjacency") else graph)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"{what} must be a boolean matrix, a networkx graph or a pgmpy model, not {graph!r}")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{what} must be a square matrix, not of shape {matrix.shape}")
    if matrix.dtype != bool and not np.isin(matrix, (0, 1)).all():
        raise ValueError(f"{what} must be a matrix of booleans, or of 0 and 1")
    return matrix.astype(bool, copy=False)
