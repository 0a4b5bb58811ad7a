"""Sorted adjacency lists in compressed sparse rows (CSR), with each edge at both its ends.

Squares and everything in `estimation` use these. Triangles and 4-cliques are counted in the cheaper lists of
`counting.orientation`. The graph must be simple. Its lists are built by two counting sorts, in linear time.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import Graph
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch

_EDGES_AHEAD = 24
"""Places in the lists are prefetched this many edges early."""


class Adjacency(NamedTuple):
    """The vertices are renumbered by falling degree, so hubs come first. Ties keep their original order."""

    starts: Ints
    """The neighbours of u are ``targets[starts[u] : starts[u + 1]]``, in ascending order."""
    middles: Ints
    """Where in `targets` the neighbours above u begin."""
    targets: Ids
    edges: Ids
    """For each of `targets`, the place of its edge in the graph's list."""
    originals: Ints
    """The number that each vertex has in the `Graph`."""


def by_falling_degree(degrees: Ints) -> Ints:
    """Return the vertices by falling degree, with ties in order. Sorting keys is faster than ``argsort``."""
    keys = np.arange(len(degrees)) - (degrees << 32)
    keys.sort()
    return keys & 0xFFFFFFFF


def adjacency(graph: Graph) -> Adjacency:
    degrees = graph.degrees
    originals = by_falling_degree(degrees)
    starts = np.concatenate([[0], np.cumsum(degrees[originals])])
    arcs = 2 * len(graph.edges)
    lists = Adjacency(
        starts, starts[:-1].copy(), np.empty(arcs, np.uint32), np.empty(arcs, np.uint32), originals
    )
    ranks = np.empty_like(originals)
    ranks[originals] = np.arange(graph.vertices)
    _fill(ranks.take(graph.edges), lists, starts.copy(), np.empty((arcs, 2), np.uint32))
    return lists


@kernel
def _fill(edges: Ints, lists: Adjacency, ends: Ints, unsorted: Ids) -> None:
    """Gather the lists in any order, and then transpose them, which sorts them."""
    starts = lists.starts
    for edge in range(len(edges)):
        for end in range(2):
            prefetch(ends, edges[min(edge + 2 * _EDGES_AHEAD, len(edges) - 1), end])
            prefetch(unsorted, 2 * ends[edges[min(edge + _EDGES_AHEAD, len(edges) - 1), end]])
            u = edges[edge, end]
            unsorted[ends[u], 0], unsorted[ends[u], 1] = edges[edge, 1 - end], edge
            ends[u] += 1
    for u in range(len(starts)):
        ends[u] = starts[u]
    for u in range(len(starts) - 1):
        lists.middles[u] = ends[u]
        for place in range(starts[u], starts[u + 1]):
            no_unroll()
            prefetch(ends, unsorted[min(place + 2 * _EDGES_AHEAD, len(unsorted) - 1), 0])
            soon = ends[unsorted[min(place + _EDGES_AHEAD, len(unsorted) - 1), 0]]
            prefetch(lists.targets, soon)
            prefetch(lists.edges, soon)
            v = unsorted[place, 0]
            lists.targets[ends[v]], lists.edges[ends[v]] = u, unsorted[place, 1]
            ends[v] += 1


@kernel
def lower_bound(targets: Ids, start: int, stop: int, least: int) -> int:
    """Return the first place in the sorted ``targets[start:stop]`` that holds at least `least`, or `stop`."""
    while start < stop:
        middle = (start + stop) >> 1
        if targets[middle] < least:
            start = middle + 1
        else:
            stop = middle
    return start


@kernel
def are_adjacent(lists: Adjacency, u: int, v: int) -> bool:
    place = lower_bound(lists.targets, lists.starts[u], lists.starts[u + 1], v)
    return bool(place < lists.starts[u + 1] and lists.targets[place] == v)
