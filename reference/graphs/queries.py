"""Chooses the vertices to query, and finds the pairs with most common neighbours."""

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.twin import Graph
from twinbench.reference.graphs.copies import Arcs, both_ways, degrees


def choose(graph: Graph, budget: int, by_pairs: bool) -> Ints:
    everyone = np.ones(graph.vertices, bool)
    pairs = _closest(graph, budget // 3, everyone, 1, open_only=False) if by_pairs and budget >= 3 else []
    by_degree = np.argsort(-degrees(graph), kind="stable").tolist()
    in_turn = dict.fromkeys([end for _, *ends in pairs for end in ends] + by_degree)
    return np.array(list(in_turn)[:budget], np.int64)


def closest_open_pair(graph: Graph, eligible: Bools, least: int) -> int:
    return max(
        (-minus_common for minus_common, _, _ in _closest(graph, 1, eligible, least, open_only=True)),
        default=0,
    )


def _closest(
    graph: Graph, wanted: int, eligible: Bools, least: int, open_only: bool
) -> list[tuple[int, int, int]]:
    """The `wanted` first of all (−common neighbours, u, w) with u < w."""
    arcs, degree = Arcs.of(both_ways(graph), graph.vertices), degrees(graph)
    best: list[tuple[int, int, int]] = []
    for u in np.flatnonzero(eligible).tolist():
        if degree[u] < least:
            continue
        _, neighbours = arcs.leaving(np.array([u]))
        others, common = np.unique_counts(arcs.leaving(neighbours)[1])
        keep = (
            (others > u) & eligible[others] & (common >= least) & ~(open_only & np.isin(others, neighbours))
        )
        best += [
            (-count, u, w) for count, w in zip(common[keep].tolist(), others[keep].tolist(), strict=True)
        ]
        best = sorted(best)[:wanted]
        if len(best) == wanted:
            least = 1 - best[-1][0]  # A later pair loses a tie.
    return best
