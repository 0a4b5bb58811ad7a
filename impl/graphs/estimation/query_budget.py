"""Spends each fold's queries on the vertices that `query_order` ranks first.

``thesis`` and ``reuse`` query them in turn. A fold of ``auto`` makes its budget go further: a vertex that
shows has lost no edge, so it needs no query. An answer with more edges than the sample has proves that the
vertex hides there, and so that all its neighbours in the sample show. Only the fold's first half may be used
here.
"""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.crawl import Halves
from twinbench.core.graphs.methods import Method
from twinbench.core.graphs.patterns import Pattern
from twinbench.impl.graphs.estimation.folds import Fold, folds_of
from twinbench.impl.graphs.estimation.query_order import query_order


def spend_queries(
    halves: Halves, pattern: Pattern, method: Method, query_degree: Callable[[int], int]
) -> list[Ints]:
    """Return the vertices that are known to each fold. `query_degree` makes a query."""
    return [_known_vertices(halves, fold, query_degree) for fold in folds_of(method, pattern)]


def _known_vertices(halves: Halves, fold: Fold, query_degree: Callable[[int], int]) -> Ints:
    if not fold.budget:
        return np.empty(0, np.int64)
    half = int(fold.swaps_halves)
    sample = halves.graph.edge_subgraph(halves.seen[half])
    degrees = sample.degrees
    isolated = np.flatnonzero(halves.named[half] & (degrees == 0))
    candidates = np.concatenate([query_order(sample, fold.candidates, fold.pairs), isolated])[
        : fold.candidates
    ]
    neighbours = defaultdict(list)
    among_candidates = sample.edge_subgraph(sample.edges_within(sample.vertex_mask(candidates)))
    for u, v in sample.ranks.concatenate(among_candidates.edges).tolist():
        neighbours[u].append(v)
        neighbours[v].append(u)

    shows = np.zeros(sample.vertices, bool) if halves.hidden is None else ~halves.hidden[half]
    queries_left, lost_edges, lost_none, over_budget = fold.budget, [], [], []
    for v in candidates.tolist():
        if fold.skips_known_visible and shows[v]:
            lost_none.append(v)
        elif not queries_left:
            over_budget.append(v)
        else:
            queries_left -= 1
            if query_degree(v) > degrees[v]:
                lost_edges.append(v)
                shows[neighbours[v]] = True
            else:
                lost_none.append(v)
    if lost_none and fold.has_degree_cutoff(halves.hidden is not None):
        cutoff = degrees[over_budget[0] if over_budget else candidates[-1]]
        lost_none = [v for v in lost_none if (1 - halves.p[half].take(v, mode="clip")) * degrees[v] >= cutoff]
    return np.array(lost_edges + lost_none, np.int64)
