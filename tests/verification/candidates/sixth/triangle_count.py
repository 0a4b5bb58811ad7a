import numpy as np
from _sixth_graphs import count_triangles, look_up, sorted_arcs, wedges


def right_oriented_product(edges, vertices):
    """Orient the edges by degree, and count closed two-step paths with a dense or a blocked product."""
    return count_triangles(edges)


def wrong_single_precision_total(edges, vertices):
    """The dense path adds up in float32, which rounds once there are over 2^24 triangles."""
    return count_triangles(edges, dense_sum=np.float32)


def wrong_narrow_edge_keys(edges, vertices):
    """Edge keys are cut to 32 bits, so with large ids an open wedge can match another edge."""
    low, high, ids = sorted_arcs(edges)
    keys = np.sort((ids[low] * vertices + ids[high]).astype(np.uint32))
    total = 0
    for one, two in wedges(low):
        wanted = (ids[high[one]] * vertices + ids[high[two]]).astype(np.uint32)
        total += int(look_up(keys, wanted)[1].sum())
    return total
