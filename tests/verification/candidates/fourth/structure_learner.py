import math
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
from _fourth_tables import configurations, likelihood


def _learn(data, allowed=None):
    size = data.shape[1]
    seen = [len(np.unique(column)) for column in data.T]

    @cache
    def score(v, parents):
        if allowed is not None and not all(allowed[u, v] for u in parents):
            return -math.inf
        free = configurations(seen, parents) * (seen[v] - 1)
        return likelihood(data, v, sorted(parents)) - math.log(len(data)) / 2 * free - 1e-6 * len(parents)

    @cache
    def best(group):
        if not group:
            return 0.0, ()
        options = []
        for v in group:
            rest = group - {v}
            total, arcs = best(rest)
            for count in range(len(group)):
                options += [
                    (total + score(v, frozenset(c)), arcs + tuple((u, v) for u in c))
                    for c in combinations(rest, count)
                ]
        return max(options)

    graph = nx.empty_graph(size, create_using=nx.DiGraph)
    if size <= 4:
        graph.add_edges_from(best(frozenset(range(size)))[1])
    else:
        gains = nx.empty_graph(size)
        for u, v in combinations(range(size), 2):
            gain = score(v, frozenset([u])) - score(v, frozenset())
            if gain > 0:
                gains.add_edge(u, v, weight=gain)
        graph.add_edges_from(nx.dfs_edges(nx.maximum_spanning_tree(gains)))
        while True:
            moves = []
            for v in range(size):
                parents = frozenset(graph.pred[v])
                barred = nx.descendants(graph, v) | {v}
                moves += [
                    (score(v, parents ^ {u}) - score(v, parents), u, v)
                    for u in range(size)
                    if u not in barred
                ]
            gain, u, v = max(moves)
            if gain <= 1e-7:
                break
            (graph.remove_edge if graph.has_edge(u, v) else graph.add_edge)(u, v)
    return nx.to_numpy_array(graph, nodelist=range(size)) > 0


def right_exact_or_forest_climb(data, states):
    """Maximises BIC exactly for four variables or fewer, and else climbs from the best forest."""
    return _learn(data)


def wrong_thins_long_tables(data, states):
    """Learns from about 15,000 rows at most, and so misses weak edges that a long table shows."""
    if len(data) > 15_000:
        data = data[np.random.default_rng(0).choice(len(data), 15_000, replace=False)]
    return _learn(data)


def wrong_correlation_screen_when_wide(data, states):
    """Above 14 variables, screens pairs by correlation, which misses dependence that is not monotone."""
    if data.shape[1] <= 14:
        return _learn(data)
    x = data - data.mean(axis=0)
    x /= np.maximum(np.linalg.norm(x, axis=0), 1e-12)
    return _learn(data, np.abs(x.T @ x) * math.sqrt(len(data)) > 2)
