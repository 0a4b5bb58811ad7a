import numpy as np
from _fifth_graphs import simulate


def right_batched_trials(edges, vertices, p, trials, seed=0):
    """Draws the hidden vertices for batches of trials, and counts triangles with at most one hidden."""
    rng = np.random.default_rng(seed)
    return simulate(edges, p, trials, lambda count, size: rng.random((count, size)) < p)


def wrong_each_batch_restarts(edges, vertices, p, trials, seed=0):
    """It makes a new generator for each batch, so trials repeat once trials times triangles pass 2^22."""

    def draw(count, size):
        return np.random.default_rng(seed).random((count, size)) < p

    return simulate(edges, p, trials, draw)


def wrong_byte_draws_on_large_graphs(edges, vertices, p, trials, seed=0):
    """Past 1000 vertices in use it draws bytes, which rounds p down to a multiple of 1 / 256."""
    rng = np.random.default_rng(seed)

    def draw(count, size):
        if size > 1000:
            return rng.integers(256, size=(count, size), dtype=np.uint8) < int(p * 256)
        return rng.random((count, size)) < p

    return simulate(edges, p, trials, draw)
