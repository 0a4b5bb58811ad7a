"""Counts each pattern without listing its copies. Ranks and threads take turns at stretches of vertices."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.graphs.patterns import EDGE, SQUARE, TRIANGLE, VERTEX, WEDGE, Pattern
from twinbench.core.graphs.twin import Graph
from twinbench.core.ranks import Ranks
from twinbench.impl import threads
from twinbench.impl.bits import lowest_bit, popcount
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.orient import GRAIN, Ids, Oriented, orient
from twinbench.impl.graphs.triangles import hubs_of, triangles_from
from twinbench.impl.kernels import kernel

STRETCHES = 8
"""For each thread. Stretches have equal edges but not equal work, so a few of them even the load."""


def counts(edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
    graph = orient(edges)
    return [_count(graph, pattern, ranks) for pattern in patterns]


def _count(graph: Oriented, pattern: Pattern, ranks: Ranks) -> int:
    starts = graph.bounds[:, 0]
    if pattern == TRIANGLE:
        return _share_out(partial(triangles_from, graph, hubs_of(graph)), starts, ranks)
    if pattern == VERTEX:
        return len(starts)
    if pattern == EDGE:
        return int(graph.lengths.sum())
    if pattern == WEDGE:
        degrees = np.bincount(_simple(graph).edges.ravel())
        return int((degrees * (degrees - 1) // 2).sum())
    if pattern == SQUARE:
        lists = adjacency(_simple(graph))
        return _share_out(
            lambda *span: _squares(lists, *span, np.zeros(len(starts), np.uint32)), lists.starts[:-1], ranks
        )
    longest = int(graph.lengths.max(initial=0))

    def cliques(first: int, last: int) -> int:
        return _cliques(
            graph, first, last, np.zeros(last, np.uint32), np.zeros((longest, longest // 64 + 1), np.uint64)
        )

    return _share_out(cliques, starts, ranks)


def _share_out(work: Callable[[int, int], int], starts: np.ndarray, ranks: Ranks) -> int:
    """The sum of ``work(first, last)`` over stretches of the vertices whose lists begin at `starts`."""
    edges = int(starts[-1]) if len(starts) else 0
    parts = min(STRETCHES * sum(ranks.allgather(threads.count())), edges * 4 // GRAIN + 1)
    cuts = np.searchsorted(starts, (np.arange(1, parts) * edges // parts).astype(starts.dtype))
    mine = list(pairwise([0, *cuts.tolist(), len(starts)]))[ranks.rank :: ranks.size]
    return sum(ranks.allgather(sum(threads.each(lambda stretch: work(*stretch), mine))))


def _simple(graph: Oriented) -> Graph:
    edges = np.empty((int(graph.lengths.sum()), 2), np.int64)
    _list_edges(graph, edges)
    return Graph(edges, len(graph.bounds))


@kernel
def _list_edges(graph: Oriented, edges: Ints) -> None:
    edge = 0
    for u in range(len(graph.bounds)):
        for place in range(graph.bounds[u, 0], graph.bounds[u, 1]):
            edges[edge, 0], edges[edge, 1] = graph.targets[place], u
            edge += 1


@kernel
def _squares(lists: Adjacency, first: int, last: int, paths: Ids) -> int:
    """Pairs of paths u, v, w with the same ends, where u has the highest degree (Chiba and Nishizeki 1985)."""
    starts, middles, targets = lists.starts, lists.middles, lists.targets
    found = 0
    for u in range(first, last):
        for counting in (1, 0):
            for place in range(middles[u], starts[u + 1]):
                other = starts[targets[place] + 1] - 1
                while targets[other] != u:
                    w = targets[other]
                    found += counting * np.int64(paths[w])
                    paths[w] = counting * (paths[w] + 1)
                    other -= 1
    return found


@kernel
def _cliques(graph: Oriented, first: int, last: int, slots: Ids, rows: Words) -> int:
    """The 4-cliques that end in u are the triangles within its list, which is small enough for a bit matrix."""
    bounds, targets = graph
    found = 0
    for u in range(first, last):
        listed = targets[bounds[u, 0] : bounds[u, 1]]
        if len(listed) < 3:
            continue
        words = len(listed) // 64 + 1
        for i in range(len(listed)):
            slots[listed[i]] = i + 1
        for i in range(len(listed)):
            for word in range(words):
                rows[i, word] = 0
            for place in range(bounds[listed[i], 0], bounds[listed[i], 1]):
                slot = np.uint64(slots[targets[place]])
                rows[i, slot >> np.uint64(6)] |= np.uint64(slot != 0) << (slot & np.uint64(63))
        for i in range(len(listed)):
            slots[listed[i]] = 0
            for word in range(words):
                rest = rows[i, word]
                while rest:
                    j = 64 * word + lowest_bit(rest) - 1
                    rest &= rest - np.uint64(1)
                    for other in range(words):
                        found += popcount(rows[i, other] & rows[j, other])
    return found
