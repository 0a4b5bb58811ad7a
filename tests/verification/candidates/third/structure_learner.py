"""Structure learning by BIC."""

import math
from functools import cache
from itertools import combinations, permutations

import networkx as nx
import numpy as np

# isort: split
from _third_tables import family, log_likelihood


def _scorer(data):
    seen = [len(np.unique(column)) for column in data.T]

    @cache
    def score(child, parents):
        free = (seen[child] - 1) * math.prod(seen[c] for c in parents)
        fit = log_likelihood(*family(data, child, sorted(parents)))
        return fit - math.log(len(data)) / 2 * free - 1e-4 * len(parents)

    return score


def _gains(score, count):
    gains = np.zeros((count, count))
    for a, b in combinations(range(count), 2):
        gains[a, b] = gains[b, a] = score(b, frozenset([a])) - score(b, frozenset())
    return gains


def _forest(gains):
    tree = nx.maximum_spanning_tree(nx.from_numpy_array(np.maximum(gains, 0)))
    parents = [frozenset()] * len(gains)
    for a, b in nx.dfs_edges(tree):
        parents[b] = frozenset([a])
    return parents


def _descends(parents, node, ancestor, depth):
    front, seen = {node}, set()
    for _ in range(depth):
        front = {p for v in front for p in parents[v]} - seen
        if ancestor in front or not front:
            break
        seen |= front
    return ancestor in front


def _climb(score, parents, allowed=None, depth=None):
    count = len(parents)
    while True:
        best, move = 1e-5, None
        for a, b in permutations(range(count), 2):
            if a in parents[b]:
                options = [{b: parents[b] - {a}}, {b: parents[b] - {a}, a: parents[a] | {b}}]
            else:
                options = [{b: parents[b] | {a}}] if allowed is None or allowed[a, b] else []
            for option in options:
                gain = sum(score(v, new) - score(v, parents[v]) for v, new in option.items())
                if gain > best + 1e-6:
                    trial = [option.get(v, old) for v, old in enumerate(parents)]
                    if not _descends(trial, a, a, depth or count):
                        best, move = gain, trial
        if move is None:
            return parents
        parents = move


def _matrix(parents):
    graph = np.zeros((len(parents), len(parents)), dtype=bool)
    for child, chosen in enumerate(parents):
        graph[list(chosen), child] = True
    return graph


def _exact(score, count):
    @cache
    def best(nodes):
        found = (-math.inf if nodes else 0.0, {})
        for sink in nodes:
            rest = nodes - {sink}
            value, parents = best(rest)
            subsets = [frozenset(s) for k in range(len(rest) + 1) for s in combinations(sorted(rest), k)]
            for chosen in subsets:
                if value + score(sink, chosen) > found[0]:
                    found = (value + score(sink, chosen), {**parents, sink: chosen})
        return found

    parents = best(frozenset(range(count)))[1]
    return [parents[v] for v in range(count)]


def right_exact_or_climb(data, states):
    """Finds the best BIC graph on up to five variables, and otherwise climbs from the best forest."""
    score, count = _scorer(data), len(states)
    return _matrix(_exact(score, count) if count <= 5 else _climb(score, _forest(_gains(score, count))))


def wrong_shallow_cycle_check(data, states):
    """Looks for cycles only eight arcs deep, so it can close a longer ring."""
    score = _scorer(data)
    return _matrix(_climb(score, _forest(_gains(score, len(states))), depth=8))


def wrong_screen_on_subsample(data, states):
    """Screens pairs on at most 10,000 rows, which hides weak edges that the whole table shows."""
    count = len(states)
    sample = data[np.random.default_rng(0).permutation(len(data))[:10_000]]
    allowed = (_gains(_scorer(sample), count) > 0) | (len(sample) == len(data))
    score = _scorer(data)
    return _matrix(_climb(score, _forest(_gains(score, count) * allowed), allowed))


def wrong_mutual_candidates(data, states):
    """Allows an edge only if each end is in the other's ten best, so a big hub loses neighbours."""
    score = _scorer(data)
    gains = _gains(score, len(states))
    np.fill_diagonal(gains, -np.inf)
    listed = np.argsort(np.argsort(-gains, axis=1), axis=1) < 10
    allowed = listed & listed.T
    return _matrix(_climb(score, _forest(np.where(allowed, gains, 0)), allowed))
