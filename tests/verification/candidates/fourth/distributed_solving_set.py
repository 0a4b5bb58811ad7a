import math

import numpy as np
from _fourth_points import rounds


def right_round_robin(points, n, k, m, nodes):
    """Deals the rows to the nodes in turn and runs rounds until no row is active."""
    size = len(points)
    return rounds(points, n, k, m, [np.arange(i, size, min(nodes, size)) for i in range(min(nodes, size))])


def wrong_signed_byte_owner(points, n, k, m, nodes):
    """Stores each row's node in a signed byte, so rows on nodes past 127 are never scanned."""
    owner = (np.arange(len(points)) % nodes).astype(np.int8)
    return rounds(points, n, k, m, [np.flatnonzero(owner == i) for i in range(int(owner.max()) + 1)])


def wrong_round_limit(points, n, k, m, nodes):
    """Stops 150 rounds after the top list has filled, even if rows are still active."""
    shards = np.array_split(np.arange(len(points)), min(nodes, len(points)))
    return rounds(points, n, k, m, shards, limit=math.ceil(n / m) + 150)
