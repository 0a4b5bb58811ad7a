"""Chooses the vertices to query, and finds the pairs with most common neighbours."""

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.reference.graphs.copies import Arcs, both_ways


def choose(graph: Graph, most: int, pairs: int) -> Ints:
    everyone = np.ones(graph.vertices, bool)
    ends = _closest(graph, everyone, pairs, 1, open_only=False)[:, 1:].ravel().tolist() if pairs else []
    by_degree = np.argsort(-graph.degrees, kind="stable")[: np.count_nonzero(graph.degrees)]
    return np.array(list(dict.fromkeys([*ends, *by_degree]))[:most], np.int64)


def open_pairs(graph: Graph, eligible: Bools, most: int, least: int) -> Ints:
    return _closest(graph, eligible, most, least, open_only=True)


def _closest(graph: Graph, eligible: Bools, most: int, least: int, open_only: bool) -> Ints:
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
            & ~(open_only & np.isin(others, arcs.of_vertex(u)))
        )
        best = np.vstack([best, np.column_stack([common, np.full(len(others), u), others])[keep]])
        best = best[np.argsort(-best[:, 0], kind="stable")[:most]]
        if len(best) == most:
            least = best[-1, 0] + 1  # A later pair loses a tie.
    return best
