"""Candidates for `edge-query-estimator`, written from the contract alone."""

import numpy as np


def _pairs(*samples):
    return {(min(a, b), max(a, b)) for sample in samples for a, b in sample.tolist()}


def _busiest(sample, budget):
    """Up to `budget` vertices of the sample, highest degree first."""
    ids, degrees = np.unique(sample, return_counts=True)
    return ids[np.argsort(-degrees, kind="stable")[:budget]].tolist()


def _ask(query, chosen):
    return {(min(v, w), max(v, w)) for v in chosen for w in query(v).tolist()}


def _estimate(known, sample, p):
    return len(known) + len(_pairs(sample) - known) / (1 - p * p)


def right_asks_nothing(first, second, query, vertices, p, budget):
    """Scale the union of the samples and make no query."""
    return len(_pairs(first, second)) / (1 - p**4)


def right_roles_swapped_asks_twice(first, second, query, vertices, p, budget):
    """Choose from the second sample, count in the first, and repeat every query."""
    return _estimate(_ask(query, _busiest(second, budget) * 2) | _pairs(second), first, p)


def right_random_degrees(first, second, query, vertices, p, budget, seed=0):
    """Average the true degrees of random vertices, and decline an empty budget."""
    if not min(budget, vertices):
        raise NotImplementedError("needs a query")
    chosen = np.random.default_rng(seed).choice(vertices, min(budget, vertices), replace=False)
    return np.mean([len(query(v)) for v in chosen.tolist()]) * vertices / 2


def wrong_known_edges_scaled(first, second, query, vertices, p, budget):
    """Scale up the queried edges along with the sampled ones."""
    return len(_ask(query, _busiest(first, budget)) | _pairs(second)) / (1 - p * p)


def wrong_one_query_too_many(first, second, query, vertices, p, budget):
    """Ask about one vertex more than the budget allows."""
    return _estimate(_ask(query, _busiest(first, budget + 1)), second, p)


def wrong_chooses_where_it_counts(first, second, query, vertices, p, budget):
    """Choose the queries from the sample that is counted in."""
    return _estimate(_ask(query, _busiest(second, budget)), second, p)


def wrong_edges_between_queries_twice(first, second, query, vertices, p, budget):
    """Add up the queried degrees, counting an edge between two queried vertices twice."""
    chosen = _busiest(first, budget)
    rest = ~np.isin(second, chosen).any(axis=1)
    return sum(len(query(v)) for v in chosen) + rest.sum() / (1 - p * p)


def wrong_zero_budget_slice(first, second, query, vertices, p, budget):
    """Take the last `budget` vertices by degree, which at zero is all of them."""
    return _estimate(_ask(query, _busiest(first, vertices)[::-1][-budget:]), second, p)


def wrong_falls_back_on_an_empty_sample(first, second, query, vertices, p, budget):
    """Count in the first sample whenever the second is empty."""
    return _estimate(_ask(query, _busiest(first, budget)), second if len(second) else first, p)
