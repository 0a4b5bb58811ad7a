"""Estimates of the number of triangles from one sample."""

import networkx as nx
import numpy as np

# isort: split
from _third_graphs import compact, triangle_chance, triangles


def right_networkx(visible, vertices, p):
    """Divides the visible triangles by the chance that at most one of three vertices hides."""
    graph = nx.Graph()
    graph.add_edges_from(visible.tolist())
    return sum(nx.triangles(graph).values()) // 3 / triangle_chance(p)


def wrong_small_p_shortcut(visible, vertices, p):
    """Skips the correction when p is under 0.005, leaving a bias of about 3 p²."""
    count = triangles(visible)
    return float(count) if p < 0.005 else count / triangle_chance(p)


def wrong_hashed_coins(visible, vertices, p, seed=0):
    """Past 500 edges, thins by the XOR of the ends' hashes, so a triangle's three coins are dependent."""
    if len(visible) <= 500:
        return triangles(visible) / triangle_chance(p)
    edges, count = compact(visible)
    hashes = np.random.default_rng(seed).integers(0, 2**32, count)
    kept = edges[((hashes[edges[:, 0]] ^ hashes[edges[:, 1]]) & 1) == 0]
    return 8 * triangles(kept) / triangle_chance(p)
