"""Counts each pattern without listing its copies. Ranks and threads take turns at stretches of vertices."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import EDGE, SQUARE, TRIANGLE, VERTEX, WEDGE, Pattern
from twinbench.core.ranks import Ranks
from twinbench.impl import threads
from twinbench.impl.bits import lowest_bit, popcount
from twinbench.impl.graphs import bit_matrix
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.orient import Ids, Oriented, compact, orient
from twinbench.impl.graphs.triangles import hubs_of, triangles_from
from twinbench.impl.kernels import kernel

STRETCHES = 4
"""For each thread. Stretches have equal edges but not equal work, so a few of them even the load."""

FEWEST_SHARED = 1 << 15
"""Fewer edges than this are counted before a second thread is of use."""


def counts(edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
    raw = compact(edges)
    if patterns == [TRIANGLE] and bit_matrix.suits(raw):
        count_from = partial(bit_matrix.triangles_from, bit_matrix.fill(raw))
        if len(edges) < FEWEST_SHARED:
            return [count_from(0, raw.span)]
        parts = _parts(len(edges), ranks)
        return [_share_out(count_from, [int(raw.span * (i / parts) ** 0.5) for i in range(parts + 1)], ranks)]
    graph = orient(raw)
    return [_count(graph, pattern, ranks) for pattern in patterns]


def _count(graph: Oriented, pattern: Pattern, ranks: Ranks) -> int:
    if pattern == VERTEX:
        return len(graph.bounds)
    if pattern == EDGE:
        return int(graph.lengths.sum())
    if pattern == WEDGE:
        degrees = _simple(graph).degrees
        return int((degrees * (degrees - 1) // 2).sum())
    if pattern == SQUARE:
        lists = adjacency(_simple(graph))
        return _share_out(partial(_squares_from, lists), _cuts(lists.starts[:-1], ranks), ranks)
    work = (
        partial(triangles_from, graph, hubs_of(graph))
        if pattern == TRIANGLE
        else partial(_cliques_from, graph)
    )
    return _share_out(work, _cuts(graph.bounds[:, 0], ranks), ranks)


def _parts(edges: int, ranks: Ranks) -> int:
    """How many stretches to cut."""
    return 1 if edges < FEWEST_SHARED else STRETCHES * sum(ranks.allgather(threads.count()))


def _cuts(starts: np.ndarray, ranks: Ranks) -> list[int]:
    """Where to cut the vertices whose lists begin at `starts`, for stretches of equal edges."""
    edges = int(starts[-1]) if len(starts) else 0
    parts = _parts(edges, ranks)
    shares = np.array([edges * part // parts for part in range(1, parts)], starts.dtype)
    return [0, *starts.searchsorted(shares).tolist(), len(starts)]


def _share_out(work: Callable[[int, int], int], cuts: list[int], ranks: Ranks) -> int:
    """The sum of ``work(first, last)`` over the stretches between `cuts`."""
    mine = list(pairwise(cuts))[ranks.rank :: ranks.size]
    return sum(ranks.allgather(sum(threads.each(lambda stretch: work(*stretch), mine))))


def _squares_from(lists: Adjacency, first: int, last: int) -> int:
    return _squares(lists, first, last, np.zeros(len(lists.names), np.uint32))


def _cliques_from(graph: Oriented, first: int, last: int) -> int:
    longest = int(graph.lengths[first:last].max(initial=0))
    return _cliques(
        graph, first, last, np.zeros(last, np.uint32), np.zeros((longest, longest // 64 + 1), np.uint64)
    )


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
    """Pairs of paths u, v, w with the same ends, u of the highest degree (Chiba and Nishizeki 1985)."""
    starts, middles, targets = lists.starts, lists.middles, lists.targets
    found = 0
    for u in range(first, last):
        for counting in (1, 0):
            for place in range(middles[u], starts[u + 1]):
                other = starts[targets[place] + 1] - 1
                while targets[other] != u:
                    w = targets[other]
                    found += counting * paths[w]
                    paths[w] = counting * (paths[w] + 1)
                    other -= 1
    return found


@kernel
def _cliques(graph: Oriented, first: int, last: int, slots: Ids, rows: Words) -> int:
    """The 4-cliques that end in u are the triangles within its list, which fits in a bit matrix."""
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
