"""Top outliers with a set of rows that proves them."""

import numpy as np

# isort: split
from _third_points import Search


def right_random_start(points, n, k, seed=0):
    """Starts from random rows, then adds those of highest bound until none is above the cutoff."""
    search = Search(points, n, k)
    batch = np.random.default_rng(seed).permutation(len(points))[: max(4, k)]
    while len(batch):
        search.add(batch)
        batch = search.active()[: max(4, k)]
    return search.answer()


def wrong_round_limit(points, n, k):
    """Stops after a fixed number of rounds, too few when many rows have nearly the same weight."""
    search = Search(points, n, k)
    for _ in range(40):
        batch = search.active()[: max(8, n, k)]
        if not len(batch):
            break
        search.add(batch)
    return search.answer()


def wrong_pruning_slack(points, n, k):
    """Prunes rows within five parts in a million above the cutoff, so near ties are settled wrongly."""
    search = Search(points, n, k)
    while len(batch := search.active(search.cutoff() * (1 + 5e-6))[:4]):
        search.add(batch)
    return search.answer()


def wrong_finite_sentinel(points, n, k):
    """Fills empty neighbour slots with 1e30, which is no upper bound when distances are larger."""
    search = Search(points, n, k, far=1e30)
    while len(batch := search.active()[:6]):
        search.add(batch)
    return search.answer()
