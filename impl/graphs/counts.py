"""Counts each pattern without listing its copies. Ranks and threads take turns at stretches of vertices."""

from functools import partial

import numpy as np
from numba import types

from twinbench.core.arrays import Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.patterns import EDGE, SQUARE, TRIANGLE, VERTEX, WEDGE, Pattern
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs import bit_matrix
from twinbench.impl.graphs.adjacency import Adjacency, adjacency
from twinbench.impl.graphs.indices import Ids, signed
from twinbench.impl.graphs.long_lists import hubs_of, triangles_from_long
from twinbench.impl.graphs.numbering import Raw, are_dense, compact, extremes, vertices_of
from twinbench.impl.graphs.orient import Oriented, orient, orient_alone
from twinbench.impl.graphs.triangles import triangles, triangles_from_short
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import kernel, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition

BUILDING_GRAIN, COUNTING_GRAIN = 1 << 18, 1 << 16
"""The fewest edges for a thread. Waking it takes up to 0.3 ms, and building wakes it four times."""

MOST_ALONE = 1 << 18
"""Up to this many edges, threads gain little, and the Python between kernels would take much of the time."""


def counts(edges: Ints, patterns: list[Pattern], ranks: Ranks) -> list[int]:
    only_triangles = patterns == [TRIANGLE]
    if only_triangles and ranks.size == 1 and 0 < len(edges) <= MOST_ALONE:
        found = _triangles_alone(edges if edges.flags.carray else edges.copy())
        if found >= 0:
            return [found]
    builders, counters = (
        WorkPartition(len(edges), grain, ranks) for grain in (BUILDING_GRAIN, COUNTING_GRAIN)
    )
    raw = compact(edges, builders)
    if only_triangles and bit_matrix.suits(raw.span, builders.size):
        cuts = [
            int(raw.span * (part / counters.all_chunks) ** 0.5) for part in range(counters.all_chunks + 1)
        ]
        return [counters.total(partial(bit_matrix.triangles_from, bit_matrix.of(raw, builders)), cuts)]
    graph = orient(raw, builders)
    return [
        vertices_of(raw, ranks) if pattern == VERTEX else _count(graph, pattern, counters)
        for pattern in patterns
    ]


def _count(graph: Oriented, pattern: Pattern, partition: WorkPartition) -> int:
    if pattern == TRIANGLE:
        return triangles(graph, partition)
    if pattern == EDGE:
        return int(graph.lengths.sum())
    if pattern == WEDGE:
        return _wedges(graph, graph.lengths)
    if pattern == SQUARE:
        lists = adjacency(_simple(graph))
        return partition.total(partial(_squares_from, lists), partition.cuts(lists.starts[:-1]))
    return partition.total(partial(_cliques_from, graph), partition.cuts(graph.bounds["start"]))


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


@kernel(locals={"ends": types.Array(types.int64, 1, "C", readonly=True)})  # As `flat` gives them.
def _triangles_alone(edges: Ints) -> int:
    """The whole count in one call, or −1 if the labels need renumbering."""
    ends, first = edges.reshape(edges.size), signed(0)
    lowest, highest = extremes(ends)
    if not are_dense(lowest, highest, len(edges)):
        return -1
    raw = Raw(ends, lowest, highest - lowest + 1)
    if bit_matrix.suits(raw.span, len(edges)):
        return bit_matrix.triangles_from(bit_matrix.filled(raw, first, len(edges)), first, raw.span)
    graph = orient_alone(raw)
    hubs = hubs_of(graph)
    found, long = triangles_from_short(graph, hubs, first, raw.span)
    return found + triangles_from_long(graph, hubs, long.astype(np.uint32), first, len(long))


@kernel
def _list_edges(graph: Oriented, edges: Ints) -> None:
    edge = 0
    for u in range(len(graph.bounds)):
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            edges[edge, 0], edges[edge, 1] = graph.targets[place], u
            edge += 1


@kernel
def _wedges(graph: Oriented, degrees: Ids) -> int:
    """`degrees` comes with the lengths of the lists."""
    for u in range(len(degrees)):
        for place in range(graph.bounds[u].start, graph.bounds[u].stop):
            no_unroll()
            degrees[graph.targets[place]] += 1
    found = 0
    for u in range(len(degrees)):
        found += signed(degrees[u]) * (signed(degrees[u]) - 1) // 2
    return found


@py_callable
def _squares(lists: Adjacency, first: int, last: int, paths: Ids) -> int:
    """Pairs of paths u, v, w with the same ends, u of the highest degree (Chiba and Nishizeki 1985)."""
    starts, middles, targets = lists.starts, lists.middles, lists.targets
    found = 0
    for u in range(first, last):
        checkpoint()
        for counting in (1, 0):
            for place in range(middles[u], starts[u + 1]):
                no_unroll()
                other = starts[targets[place] + 1] - 1
                while targets[other] != u:
                    w = targets[other]
                    found += counting * paths[w]
                    paths[w] = counting * (paths[w] + 1)
                    other -= 1
    return found


@py_callable
def _cliques(graph: Oriented, first: int, last: int, slots: Ids, rows: Words) -> int:
    """The 4-cliques that end in u are the triangles within its list, which fits in a bit matrix."""
    bounds, targets = graph
    found = 0
    for u in range(first, last):
        listed = targets[bounds[u].start : bounds[u].stop]
        if len(listed) < 3:
            continue
        words = len(listed) // 64 + 1
        for i in range(len(listed)):
            slots[listed[i]] = i + 1
        for i in range(len(listed)):
            for word in range(words):
                rows[i, word] = 0
            for place in range(bounds[listed[i]].start, bounds[listed[i]].stop):
                slot = np.uint64(slots[targets[place]])
                rows[i, slot >> np.uint64(6)] |= np.uint64(slot != 0) << (slot & np.uint64(63))
        for i in range(len(listed)):
            slots[listed[i]] = 0
            if not i % 64:
                checkpoint()
            for word in range(words):
                rest = rows[i, word]
                while rest:
                    j = 64 * word + lowest_bit(rest) - 1
                    rest &= rest - np.uint64(1)
                    for other in range(words):
                        found += popcount(rows[i, other] & rows[j, other])
    return found
