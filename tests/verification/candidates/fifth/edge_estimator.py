import numpy as np
from _fifth_graphs import as_edges, edge_chance


def right_inverse_chance(visible, vertices, p):
    """Divides the visible edges by the chance that an edge is visible."""
    return len(visible) / edge_chance(p)


def wrong_small_p_is_ignored(visible, vertices, p):
    """It skips the correction when the chance of being visible is close to 1, a bias for p below 0.003."""
    chance = edge_chance(p)
    return float(len(visible)) if np.isclose(chance, 1) else len(visible) / chance


def wrong_degrees_in_16_bits(visible, vertices, p):
    """It halves a sum of 16-bit degrees, which wrap at a hub with 65536 visible edges."""
    degrees = np.unique(as_edges(visible), return_counts=True)[1].astype(np.uint16)
    return int(degrees.sum(dtype=np.int64)) / 2 / edge_chance(p)
