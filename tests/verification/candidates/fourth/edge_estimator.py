from _fourth_graphs import edge_chance


def right_inverse_chance(visible, vertices, p):
    """Divides the visible edges by the chance that an edge is visible."""
    return len(visible) / edge_chance(p)


def wrong_weight_cap(visible, vertices, p):
    """Caps each edge's weight at 200 to tame the variance, which is biased when p is near 1."""
    return len(visible) * min(1 / edge_chance(p), 200.0)
