"""Simulated estimates of the number of triangles."""

import numpy as np

# isort: split
from _third_graphs import compact, triangle_chance, triangle_list


def _prepare(edges):
    edges, count = compact(edges)
    return triangle_list(edges), count


def _visible(hidden, corners):
    out = np.zeros(len(hidden))
    step = max(1, 2**20 // len(hidden))
    for start in range(0, len(corners), step):
        a, b, c = (hidden[:, column] for column in corners[start : start + step].T)
        out += (~((a & b) | (c & (a | b)))).sum(axis=1)
    return out


def right_one_stream(edges, vertices, p, trials, seed):
    """Lists the triangles once and hides vertices, block by block, from one random stream."""
    corners, count = _prepare(edges)
    rng = np.random.default_rng(seed)
    blocks = [_visible(rng.random((min(256, trials - i), count)) < p, corners) for i in range(0, trials, 256)]
    return np.concatenate(blocks) / triangle_chance(p)


def wrong_reseeded_blocks(edges, vertices, p, trials, seed):
    """Gives each block of 4096 trials the same seed, so longer runs repeat themselves."""
    corners, count = _prepare(edges)

    def block(size):
        return _visible(np.random.default_rng(seed).random((size, count)) < p, corners)

    return np.concatenate([block(min(4096, trials - i)) for i in range(0, trials, 4096)]) / triangle_chance(p)


def wrong_byte_coins(edges, vertices, p, trials, seed):
    """Past 64 vertices in use, draws one byte for each coin, which rounds p to 256ths."""
    corners, count = _prepare(edges)
    rng = np.random.default_rng(seed)
    if count > 64:
        hidden = rng.integers(0, 256, (trials, count), dtype=np.uint8) < round(p * 256)
    else:
        hidden = rng.random((trials, count)) < p
    return _visible(hidden, corners) / triangle_chance(p)


def wrong_fresh_coins_by_chunk(edges, vertices, p, trials, seed):
    """Redraws the hidden vertices for each 2000 triangles: the mean is right and the spread too small."""
    corners, count = _prepare(edges)
    rng = np.random.default_rng(seed)
    total = np.zeros(trials)
    for start in range(0, len(corners), 2000):
        total += _visible(rng.random((trials, count)) < p, corners[start : start + 2000])
    return total / triangle_chance(p)
