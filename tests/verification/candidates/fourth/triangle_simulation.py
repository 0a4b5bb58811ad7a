import numpy as np
from _fourth_graphs import compact, triangle_chance, triangles


def _prepare(edges):
    e, size = compact(edges)
    return np.array(triangles(e), dtype=np.int64).reshape(-1, 3), size


def _visible(hidden, corners):
    return int((hidden[corners].sum(axis=1) <= 1).sum())


def right_listed_triangles(edges, vertices, p, trials, seed):
    """Lists the triangles once, and in each trial counts those with at most one hidden corner."""
    corners, size = _prepare(edges)
    rng = np.random.default_rng(seed)
    return np.array([_visible(rng.random(size) < p, corners) for _ in range(trials)]) / triangle_chance(p)


def wrong_blocks_share_a_stream(edges, vertices, p, trials, seed):
    """Restarts the generator for every block of 3,000 trials, so later blocks repeat the first."""
    corners, size = _prepare(edges)
    counts = []
    for lo in range(0, trials, 3000):
        rng = np.random.default_rng(seed)
        counts += [_visible(rng.random(size) < p, corners) for _ in range(min(3000, trials - lo))]
    return np.array(counts) / triangle_chance(p)


def wrong_fixed_number_hidden(edges, vertices, p, trials, seed):
    """Above 200 vertices, hides the expected number of them each time, which shrinks the variance."""
    corners, size = _prepare(edges)
    rng = np.random.default_rng(seed)
    counts = []
    for _ in range(trials):
        hidden = rng.permutation(size) < int(p * size + rng.random()) if size > 200 else rng.random(size) < p
        counts.append(_visible(hidden, corners))
    return np.array(counts) / triangle_chance(p)
