"""The solving-set algorithm on simulated nodes."""

from functools import partial

import numpy as np

# isort: split
from _third_points import Search, smallest


def _shards(dist, nodes):
    return np.array_split(dist, min(nodes, dist.shape[1]), axis=1)


def _gather(dist, k, nodes):
    return smallest(np.hstack([smallest(part, k) for part in _shards(dist, nodes)]), k)


def _rounds(points, n, k, m, nearest):
    search = Search(points, n, k)
    while len(batch := search.active()[:m]):
        search.add(batch, nearest)
    return search.answer()


def right_merge_local_lists(points, n, k, m, nodes):
    """Each node sends its k nearest distances for each candidate, and the supervisor merges them."""
    return _rounds(points, n, k, m, partial(_gather, nodes=nodes))


def wrong_single_refill(points, n, k, m, nodes):
    """Nodes send their share of k and one refill of 16, too few when k is large and one node has them all."""

    def nearest(dist, k):
        shards = _shards(dist, nodes)
        share = -(-k // len(shards)) + 1
        return smallest(np.hstack([smallest(part, share + 16) for part in shards]), k)

    return _rounds(points, n, k, m, nearest)


def wrong_group_tail(points, n, k, m, nodes):
    """Past 32 working nodes, merges in groups of 8 and forgets the last group if it is not full."""

    def nearest(dist, k):
        lists = [smallest(part, k) for part in _shards(dist, nodes)]
        if len(lists) > 32:
            lists = [smallest(np.hstack(lists[8 * g : 8 * g + 8]), k) for g in range(len(lists) // 8)]
        return smallest(np.hstack(lists), k)

    return _rounds(points, n, k, m, nearest)


def wrong_compressed_messages(points, n, k, m, nodes):
    """Sends messages of over 2048 distances in half precision when there are several nodes."""

    def nearest(dist, k):
        lists = []
        for part in _shards(dist, nodes):
            message = smallest(part, k)
            if nodes > 1 and message.size > 2048:
                scale = message[np.isfinite(message)].max() or 1.0
                message = (message / scale).astype(np.float16).astype(np.float64) * scale
            lists.append(message)
        return smallest(np.hstack(lists), k)

    return _rounds(points, n, k, m, nearest)
