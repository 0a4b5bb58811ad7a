import numpy as np
from _fifth_graphs import as_edges, relabel, triangle_chance, triangles


def right_inverse_chance(visible, vertices, p):
    """Divides the visible triangles by the chance that at most one of three corners hides."""
    return triangles(visible) / triangle_chance(p)


def right_thinned_edges(visible, vertices, p, seed=0):
    """Keeps each edge with a chance of 0.6, and scales up the triangles that remain."""
    edges = as_edges(visible)
    kept = np.random.default_rng(seed).random(len(edges)) < 0.6
    return triangles(edges[kept]) / 0.6**3 / triangle_chance(p)


def right_sampled_edges(visible, vertices, p, seed=0):
    """Picks up to 32 edges uniformly, and scales up the common neighbours of their ends."""
    pairs, size = relabel(visible)
    if not size:
        return 0.0
    picks = np.random.default_rng(seed).choice(len(pairs), min(32, (len(pairs) + 1) // 2), replace=False)
    arcs = np.vstack([pairs, pairs[:, ::-1]])
    heads = arcs[np.argsort(arcs[:, 0]), 1]
    starts = np.concatenate([[0], np.bincount(arcs[:, 0]).cumsum()])
    common = 0
    for a, b in pairs[picks]:
        left, right = heads[starts[a] : starts[a + 1]], heads[starts[b] : starts[b + 1]]
        common += len(np.intersect1d(left, right, assume_unique=True))
    return common * len(pairs) / (3 * len(picks)) / triangle_chance(p)


def wrong_recount_when_none_survive(visible, vertices, p, seed=0):
    """Past 400 edges it thins the graph, but recounts in full when no triangle survives, which adds bias."""
    edges = as_edges(visible)
    if len(edges) > 400:
        found = triangles(edges[np.random.default_rng(seed).random(len(edges)) < 0.3])
        if found:
            return found / 0.3**3 / triangle_chance(p)
    return triangles(edges) / triangle_chance(p)


def wrong_colours_from_low_bits(visible, vertices, p, seed=0):
    """It keeps edges within a colour, drawn from a table of 4096, so ids that far apart always match."""
    edges = as_edges(visible)
    colours = np.random.default_rng(seed).integers(2, size=min(vertices, 4096))[edges % 4096]
    return 4 * triangles(edges[colours[:, 0] == colours[:, 1]]) / triangle_chance(p)


def wrong_floor_on_the_chance(visible, vertices, p):
    """It floors the chance of being visible at 1e-7 against division by zero, a bias for p past 0.9998."""
    return triangles(visible) / max(triangle_chance(p), 1e-7)
