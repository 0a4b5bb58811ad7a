"""Sorted lists of all neighbours, for the algorithms that need more than each edge once."""

import weakref
from functools import partial
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import Graph
from twinbench.impl.graphs.indices import Ids
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll, prefetch

_AHEAD = 24
"""Places in the lists are fetched so many edges early."""


class Adjacency(NamedTuple):
    """Vertices are renumbered by falling degree, with ties in their old order."""

    starts: Ints
    """The neighbours of u are ``targets[starts[u] : starts[u + 1]]``, in ascending order."""
    middles: Ints
    """Where in `targets` the neighbours above u begin."""
    targets: Ids
    edges: Ids
    """For each of `targets`, the place of its edge in the graph's list."""
    names: Ints
    """The old number of each vertex."""


_built: dict[tuple[int, int], tuple[Adjacency, object]] = {}


def adjacency(graph: Graph) -> Adjacency:
    """Kept as long as the graph's edges are, since an estimate or a plan goes through a graph many times."""
    key = id(graph.edges), graph.vertices
    if key not in _built:
        # `weakref.finalize` would stop at exit, and a later graph at the same address get these lists.
        _built[key] = _build(graph), weakref.ref(graph.edges, partial(_built.pop, key))
    return _built[key][0]


def by_degree(degrees: Ints) -> Ints:
    """The vertices by falling degree, with ties in order. A plain sort is faster than ``argsort``."""
    keys = np.arange(len(degrees)) - (degrees << 32)
    keys.sort()
    return keys & 0xFFFFFFFF


def _build(graph: Graph) -> Adjacency:
    degrees = graph.degrees
    names = by_degree(degrees)
    starts = np.concatenate([[0], np.cumsum(degrees[names])])
    arcs = 2 * len(graph.edges)
    lists = Adjacency(starts, starts[:-1].copy(), np.empty(arcs, np.uint32), np.empty(arcs, np.uint32), names)
    ranks = np.empty_like(names)
    ranks[names] = np.arange(graph.vertices)
    _fill(ranks.take(graph.edges), lists, starts.copy(), np.empty((arcs, 2), np.uint32))
    return lists


@kernel
def _fill(edges: Ints, lists: Adjacency, ends: Ints, unsorted: Ids) -> None:
    """Gather the lists in any order, and then transpose them, which sorts them."""
    starts = lists.starts
    for edge in range(len(edges)):
        for end in range(2):
            prefetch(ends, edges[min(edge + 2 * _AHEAD, len(edges) - 1), end])
            prefetch(unsorted, 2 * ends[edges[min(edge + _AHEAD, len(edges) - 1), end]])
            u = edges[edge, end]
            unsorted[ends[u], 0], unsorted[ends[u], 1] = edges[edge, 1 - end], edge
            ends[u] += 1
    for u in range(len(starts)):
        ends[u] = starts[u]
    for u in range(len(starts) - 1):
        lists.middles[u] = ends[u]
        for place in range(starts[u], starts[u + 1]):
            no_unroll()
            prefetch(ends, unsorted[min(place + 2 * _AHEAD, len(unsorted) - 1), 0])
            soon = ends[unsorted[min(place + _AHEAD, len(unsorted) - 1), 0]]
            prefetch(lists.targets, soon)
            prefetch(lists.edges, soon)
            v = unsorted[place, 0]
            lists.targets[ends[v]], lists.edges[ends[v]] = u, unsorted[place, 1]
            ends[v] += 1


@kernel
def first_from(targets: Ids, start: int, stop: int, least: int) -> int:
    """The first place in a sorted stretch of `targets` that holds at least `least`, or `stop`."""
    while start < stop:
        middle = (start + stop) >> 1
        if targets[middle] < least:
            start = middle + 1
        else:
            stop = middle
    return start


@kernel
def joined(lists: Adjacency, u: int, v: int) -> bool:
    place = first_from(lists.targets, lists.starts[u], lists.starts[u + 1], v)
    return bool(place < lists.starts[u + 1] and lists.targets[place] == v)
