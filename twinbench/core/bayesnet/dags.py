"""Turns matrices, networkx graphs, pgmpy models and our own results into checked graphs."""

from collections.abc import Collection, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.results import NamedMatrix, Structure
from twinbench.core.bayesnet.table import Names, locate
from twinbench.core.lookups import looked_up

Graph = Any
"""A boolean matrix, a list of arcs, a directed networkx graph, a pgmpy model, a `Network` or a `Learned`."""

LARGE_GRAPH = 2_000
"""Variables plus arcs. Below this, Python checks for cycles in a millisecond, and scipy is not imported."""


def parents_of(adjacency: Bools) -> Parents:
    """The parents that a matrix gives."""
    return Arcs.of(adjacency).listed()


def adjacency_of(parents: Sequence[Collection[int]]) -> Bools:
    """The matrix whose ``[a, b]`` says that a is a parent of b."""
    return Arcs.into(parents).matrix()


def causal_order(parents: Sequence[Collection[int]], names: Names = (), what: str = "the graph") -> list[int]:
    """The variables with parents before children, or an error that spells out a cycle.

    Sinks are taken off the end (Kahn 1962), in a fifth of the time that graphlib needs. This is the check for
    cycles in an argument. The tuned twin also uses the order, and the reference finds its own.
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


def read_dag(graph: Graph, names: Names | None = None, what: str = "dag") -> tuple[Parents, Names]:
    """As `read_arcs`, but with the parents of each variable."""
    arcs, names = read_arcs(graph, names, what)
    return arcs.listed(), names


def read_arcs(graph: Graph, names: Names | None = None, what: str = "dag") -> tuple[Arcs, Names]:
    """The arcs of an acyclic `graph` and its variables, in the order of `names` if given."""
    arcs, names = _read(getattr(graph, "dag", graph), names, what)
    _refuse_cycles(arcs, names, what)
    return arcs, names


def read_pdag(graph: Graph, names: Names | None = None, what: str = "graph") -> tuple[Arcs, Names]:
    """As `read_arcs`, but an edge that is set both ways is undirected, and no cycle."""
    arcs, names = _read(graph, names, what)
    _refuse_cycles(arcs.only(~arcs.undirected()), names, what)
    return arcs, names


def matrix_like(graph: Graph, arcs: Arcs) -> Bools:
    """The matrix of `arcs`, which are among the variables of `graph`, under their names if they have any."""
    names = _names(graph)
    return arcs.matrix() if names is None else NamedMatrix.of(arcs.matrix(), names)


def shared_names(a: Graph, b: Graph) -> Names | None:
    """The variables of two graphs, in the order that a bare matrix is taken to have beside a named graph."""
    first, second = _names(a), _names(b)
    if _is_arc_list(a) and _is_arc_list(b):
        return _names([*a, *b])
    if _is_arc_list(a) or _is_arc_list(b):  # A list leaves out the variables that have no arc.
        return _read(b, None, "b")[1] if _is_arc_list(a) else _read(a, None, "a")[1]
    if first is None or _numbered(first):
        return second or first
    if second is not None and not _numbered(second) and set(first) != set(second):
        alone = next(name for name in first + second if (name in first) != (name in second))
        raise ValueError(f"the two graphs must have the same variables, but only one has {alone!r}")
    return first


def _refuse_cycles(arcs: Arcs, names: Names, what: str) -> None:
    if arcs.size + len(arcs.parents) >= LARGE_GRAPH and (arcs.parents != arcs.children).all():
        from scipy.sparse import csgraph, csr_array

        matrix = csr_array((np.ones(len(arcs.parents)), arcs.parents, arcs.starts), (arcs.size, arcs.size))
        if csgraph.connected_components(matrix, connection="strong", return_labels=False) == arcs.size:
            return
    causal_order(arcs.listed(), names, what)


def _numbered(names: Names) -> bool:
    return names == tuple(range(len(names)))


def _is_arc_list(graph: Graph) -> bool:
    """Whether `graph` is a list of pairs (parent, child). Two lists of 0 and 1 are a matrix."""
    if not isinstance(graph, list | tuple | Set):
        return False
    if not all(isinstance(arc, list | tuple) and len(arc) == 2 for arc in graph):
        return False
    ends = list(chain.from_iterable(graph))
    return len(graph) != 2 or not all(end in (0, 1) or isinstance(end, float) for end in ends)


def _names(graph: Graph) -> Names | None:
    if _is_arc_list(graph):
        ends = dict.fromkeys(chain.from_iterable(graph))
        return tuple(range(len(ends)) if ends.keys() == set(range(len(ends))) else ends)
    if hasattr(graph, "is_directed"):
        numbers = range(len(graph))
        return tuple(numbers if all(map(graph.has_node, numbers)) else graph)
    if hasattr(graph, "columns"):
        return tuple(graph.columns)
    return getattr(graph, "names", None)


def _read(graph: Graph, names: Names | None, what: str) -> tuple[Arcs, Names]:
    own = _names(graph)
    if _is_arc_list(graph):
        names = names or own or ()
        ends = np.array(locate(names, chain.from_iterable(graph)), np.int64).reshape(-1, 2)
        sources, targets = np.unique(ends, axis=0).T
        return Arcs.between(sources, targets, len(names)), names
    if hasattr(graph, "is_directed"):
        arcs = _networkx_arcs(graph, own or (), what)
    elif isinstance(graph, Structure):
        arcs = graph.flat()
    else:
        arcs = Arcs.of(_matrix(graph, own, what))
    if names is None:
        return arcs, own or tuple(range(arcs.size))
    if own is None and arcs.size != len(names):
        raise ValueError(f"{what} has {arcs.size} variables, where {len(names)} are expected")
    if own is None or own == names or _matched_by_place(graph, own, names):
        return arcs, names
    places = locate(names, own)
    if len(set(places)) < len(places):
        raise ValueError(f"{what} has one variable twice, by name and by index")
    moved = np.array(places, np.int64)
    return Arcs.between(moved[arcs.parents], moved[arcs.children], len(names)), names


def _matched_by_place(graph: Graph, own: Names, names: Names) -> bool:
    """Whether one side has only the numbers of its variables, and none of them is a name on the other."""
    numbered = _numbered(own) or (isinstance(graph, NamedMatrix) and _numbered(names))
    return numbered and len(own) == len(names) and set(own).isdisjoint(names)


def _networkx_arcs(graph: Graph, names: Names, what: str) -> Arcs:
    if not graph.is_directed():
        raise TypeError(f"{what} must be a directed graph, not an undirected {type(graph).__name__}")
    index_of = dict(zip(names, range(len(names)), strict=True))
    successors = list(map(itemgetter(1), graph.adjacency()))
    order = tuple(map(itemgetter(0), graph.adjacency()))
    sources = np.arange(len(names)) if order == names else looked_up(index_of, list(order))
    parents = sources.repeat(np.fromiter(map(len, successors), np.int64))
    return Arcs.between(parents, looked_up(index_of, list(chain.from_iterable(successors))), len(names))


def _matrix(graph: Graph, names: Names | None, what: str) -> Bools:
    if hasattr(graph, "columns") and tuple(getattr(graph, "index", graph.columns)) != names:
        raise ValueError(f"{what} must have the same variables down its rows as across its columns")
    matrix = np.asarray(graph.adjacency if hasattr(graph, "adjacency") else graph)
    if matrix.dtype.kind not in "biuf":
        raise TypeError(
            f"{what} must be a matrix, a list of arcs, a networkx graph or a model, not {graph!r}"
        )
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{what} must be a square matrix, not of shape {matrix.shape}")
    if matrix.dtype != bool and not np.isin(matrix, (0, 1)).all():
        raise ValueError(f"{what} must be a matrix of booleans, or of 0 and 1")
    return matrix.astype(bool, copy=False)
