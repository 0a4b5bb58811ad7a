"""Chooses the vertices to query, and finds the pairs with most common neighbours."""

from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.crawl import Halves
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import EDGE, TRIANGLE, Pattern
from twinbench.reference.graphs.copies import Arcs, both_ways

CANDIDATES_PER_QUERY = 4
"""``auto`` considers this many vertices for each query, since most of them turn out to need none."""


def spend_queries(
    halves: Halves, pattern: Pattern, method: Method, query_degree: Callable[[int], int]
) -> list[Ints]:
    if not method.budget:
        return [np.empty(0, np.int64)]
    if method.name == "auto":
        budgets = (method.budget + 1) // 2, method.budget // 2
        return [
            _known_to_auto(halves, half, pattern, method._replace(budget=budget), query_degree)
            for half, budget in enumerate(budgets)
        ]
    chosen = _candidates(halves, 0, method, method.budget)
    for vertex in chosen:
        query_degree(vertex)
    return [np.array(chosen, np.int64)]


def _candidates(halves: Halves, half: int, method: Method, most: int) -> list[int]:
    """Return vertices in `query_order`, and then any that the half names only in a loop."""
    pairs = method.budget // 3 if method.by_pairs else 0
    in_order = query_order(halves.graph.edge_subgraph(halves.seen[half]), most, pairs).tolist()
    return list(dict.fromkeys(in_order + np.flatnonzero(halves.named[half])[: 2 * most].tolist()))[:most]


def _known_to_auto(
    halves: Halves, half: int, pattern: Pattern, method: Method, query_degree: Callable[[int], int]
) -> Ints:
    """Go through the candidates in turn, and query those that are not yet proved to show in this `half`.

    A vertex that shows has all its edges in the half. An answer with more edges than the half has proves that
    the vertex hides there, and so that its neighbours there show.
    """
    sample = halves.graph.edge_subgraph(halves.seen[half])
    degrees, arcs = sample.degrees, Arcs.of(both_ways(sample), sample.vertices)
    candidates = _candidates(halves, half, method, CANDIDATES_PER_QUERY * method.budget)
    shows = np.zeros(sample.vertices, bool) if halves.hidden is None else ~halves.hidden[half]
    queries, lost_edges, lost_none, over_budget = 0, [], [], []
    for vertex in candidates:
        if not shows[vertex] and queries == method.budget:
            over_budget.append(vertex)
            continue
        queries += not shows[vertex]
        if shows[vertex] or query_degree(vertex) <= degrees[vertex]:
            lost_none.append(vertex)
        else:
            lost_edges.append(vertex)
            shows[arcs.of_vertex(vertex)] = True
    if lost_none and (halves.hidden is None or pattern in (EDGE, TRIANGLE)):
        # The weights ignore who hides. Such a vertex then adds only noise, unless the other fold would still
        # rank it high enough to query it if it hid there.
        cutoff = degrees[(over_budget or candidates[::-1])[0]]
        degrees_if_hidden = (1 - halves.p[half]) * degrees
        lost_none = [vertex for vertex in lost_none if degrees_if_hidden[vertex] >= cutoff]
    return np.array(lost_edges + lost_none, np.int64)


def query_order(graph: Graph, most: int, pairs: int = 0) -> Ints:
    """Return the ends of the `pairs` pairs with most common neighbours, then all with an edge, by degree."""
    everyone = np.ones(graph.vertices, bool)
    ends = _closest(graph, everyone, pairs, 1, non_edges_only=False)[:, 1:].ravel().tolist() if pairs else []
    by_degree = np.argsort(-graph.degrees, kind="stable")[: np.count_nonzero(graph.degrees)]
    return np.array(list(dict.fromkeys([*ends, *by_degree]))[:most], np.int64)


def likeliest_missing_edges(graph: Graph, eligible: Bools, most: int, least: int) -> Ints:
    """Return rows (common neighbours, u, w) for the closest `eligible` pairs that have no edge."""
    return _closest(graph, eligible, most, least, non_edges_only=True)


def _closest(graph: Graph, eligible: Bools, most: int, least: int, non_edges_only: bool) -> Ints:
    arcs, degrees = Arcs.of(both_ways(graph), graph.vertices), graph.degrees
    best = np.empty((0, 3), np.int64)
    for u in np.flatnonzero(eligible).tolist():
        if degrees[u] < least:
            continue
        others, common = np.unique_counts(arcs.leaving(arcs.of_vertex(u))[1])
        keep = (
            (others > u)
            & eligible[others]
            & (common >= least)
            & ~(non_edges_only & np.isin(others, arcs.of_vertex(u)))
        )
        best = np.vstack([best, np.column_stack([common, np.full(len(others), u), others])[keep]])
        best = best[np.argsort(-best[:, 0], kind="stable")[:most]]
        if len(best) == most:
            least = best[-1, 0] + 1  # A later pair loses a tie.
    return best
