import numpy as np
from _sixth_graphs import simulate


def right_batched_trials(edges, vertices, p, trials, seed=0):
    """Hide the vertices afresh in each trial, and count the triangles with at most one hidden corner."""
    rng = np.random.default_rng(seed)
    return simulate(edges, p, trials, lambda shape: rng.random(shape) < p)


def wrong_generator_per_batch(edges, vertices, p, trials, seed=0):
    """Each batch makes its own generator from the seed, so trials repeat past 2^20 edges times trials."""
    return simulate(edges, p, trials, lambda shape: np.random.default_rng(seed).random(shape) < p)


def wrong_byte_coins_when_large(edges, vertices, p, trials, seed=0):
    """Graphs of over 1000 vertices draw a byte per vertex, which rounds p down to a multiple of 1/256."""
    rng = np.random.default_rng(seed)

    def draw(shape):
        if shape[1] <= 1000:
            return rng.random(shape) < p
        return rng.integers(256, size=shape, dtype=np.uint8) < int(256 * p)

    return simulate(edges, p, trials, draw)
