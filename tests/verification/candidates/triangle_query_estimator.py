"""Candidates for `triangle-query-estimator`, written from the contract alone."""

import numpy as np
from edge_query_estimator import _ask, _busiest, _pairs
from triangle_count import _neighbours
from triangle_estimator import _chance


def _chances(p):
    """The chance that 0, 1, 2 or 3 given edges of a triangle are all visible."""
    return [1.0, 1 - p * p, (1 - p) + p * (1 - p) ** 2, _chance(p)]


def _estimate(known, sample, chances):
    pairs = known | _pairs(sample)
    neighbours = _neighbours(pairs)
    tally = [0, 0, 0, 0]
    for a, b in pairs:
        for c in neighbours[a] & neighbours[b]:
            if c > b:
                tally[((a, b) not in known) + ((a, c) not in known) + ((b, c) not in known)] += 1
    return sum(count / chance for count, chance in zip(tally, chances, strict=True))


def right_both_ways_round(first, second, query, vertices, p, budget):
    """Let each sample choose half of the queries for counting in the other, and average."""
    one = _estimate(_ask(query, _busiest(first, budget // 2)) | _pairs(first), second, _chances(p))
    other = _estimate(_ask(query, _busiest(second, budget // 2)) | _pairs(second), first, _chances(p))
    return (one + other) / 2


def right_random_queries_on_the_union(first, second, query, vertices, p, budget, seed=0):
    """Query at random, so that both samples can be counted in."""
    chosen = np.random.default_rng(seed).choice(vertices, min(budget, vertices), replace=False)
    return _estimate(_ask(query, chosen.tolist()), np.concatenate([first, second]), _chances(p * p))


def right_unused_weight_is_off(first, second, query, vertices, p, budget):
    """Misweigh triangles with two unknown edges, which never occur: a query reveals two sides."""
    chances = _chances(p)
    chances[2] = chances[1] ** 2
    return _estimate(_ask(query, _busiest(first, budget)), second, chances)


def wrong_one_weight_for_all(first, second, query, vertices, p, budget):
    """Weigh every triangle as if none of its edges were known."""
    return _estimate(_ask(query, _busiest(first, budget)), second, [_chance(p)] * 4)


def wrong_queries_the_neighbours_too(first, second, query, vertices, p, budget):
    """Close the triangles at a queried vertex by querying its neighbours."""
    reached = {v for pair in _ask(query, _busiest(first, budget)) for v in pair}
    return _estimate(_ask(query, reached), second, _chances(p))


def wrong_lone_edge_needs_one_end(first, second, query, vertices, p, budget):
    """Weigh a lone unknown edge as if it needed one particular end to show."""
    chances = _chances(p)
    chances[1] = 1 - p
    return _estimate(_ask(query, _busiest(first, budget)), second, chances)


def wrong_chooses_from_both_samples(first, second, query, vertices, p, budget):
    """Rank the vertices by both samples, then count in the second."""
    return _estimate(_ask(query, _busiest(np.concatenate([first, second]), budget)), second, _chances(p))


def wrong_picks_the_fuller_sample(first, second, query, vertices, p, budget):
    """Count in whichever sample has more edges."""
    small, large = sorted([first, second], key=len)
    return _estimate(_ask(query, _busiest(small, budget)), large, _chances(p))


def wrong_at_least_one_query(first, second, query, vertices, p, budget):
    """Make one query even when the budget is zero."""
    return _estimate(_ask(query, _busiest(first, max(1, budget))), second, _chances(p))
