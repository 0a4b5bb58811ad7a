"""Candidates for structure-learner."""

import math
from functools import cache
from itertools import combinations, permutations

import numpy as np
from _fresh_counts import _loglik, _size


def _search(data, orders, most_parents=2):
    width = data.shape[1]
    seen = [len(np.unique(column)) for column in data.T]

    @cache
    def score(child, parents):
        cost = _size(seen, parents) * (seen[child] - 1) * math.log(len(data) + 1)
        return _loglik(data, child, parents) - cost - 1e-3 * len(parents)

    def best(child, earlier):
        pool = sorted(sorted(earlier, key=lambda parent: -score(child, (parent,)))[:4])
        options = (parents for size in range(most_parents + 1) for parents in combinations(pool, size))
        return max(options, key=lambda parents: score(child, parents))

    networks = ([(child, best(child, order[:at])) for at, child in enumerate(order)] for order in orders)
    dag = np.zeros((width, width), dtype=bool)
    for child, parents in max(networks, key=lambda network: sum(score(*family) for family in network)):
        dag[list(parents), child] = True
    return dag


def _orders(width, seed=0):
    rng = np.random.default_rng(seed)
    if width <= 4:
        return permutations(rng.permutation(width).tolist())
    return [rng.permutation(width).tolist() for _ in range(3)]


def right_random_orders(data, states, seed=0):
    """Searches orders under twice the BIC penalty; which of the equivalent DAGs wins varies by seed."""
    return _search(data, _orders(data.shape[1], seed)).tolist()


def wrong_columns_taken_as_causal_order(data, states):
    """Tries only the column order and its reverse, so it misses a collider in the middle column."""
    order = list(range(data.shape[1]))
    return _search(data, [order, order[::-1]])


def wrong_parent_limit_off_by_one(data, states):
    """Stops one short of its limit of two parents, so it can only learn forests."""
    return _search(data, _orders(data.shape[1]), most_parents=1)
