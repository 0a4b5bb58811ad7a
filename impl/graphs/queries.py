"""Chooses the vertices to query, and finds the pairs with most common neighbours without trying all pairs.

A pair has no more common neighbours than either end has neighbours. So the search starts at the hubs, and the
count to beat soon rules out all but a few vertices.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.twin import Graph
from twinbench.impl.graphs.adjacency import Adjacency, adjacency, first_from
from twinbench.impl.kernels import kernel

LONG = 256
"""A list of this length is searched for each candidate in less time than it is read."""


class Search(NamedTuple):
    """Which pairs are wanted, and room to work in."""

    eligible: Bools
    open_only: bool
    common: Ints
    touched: Ints
    found: Ints
    """Rows of (−common neighbours, lower name, higher name), so that the closest pair sorts first."""


def choose(graph: Graph, budget: int, by_pairs: bool) -> Ints:
    in_turn = np.argsort(-np.bincount(graph.edges.ravel(), minlength=graph.vertices), kind="stable")[:budget]
    if by_pairs and budget >= 3 and graph.vertices:
        wanted = min(budget // 3, graph.vertices**2)
        in_turn = np.concatenate([_closest_in_order(adjacency(graph), wanted)[:, 1:].ravel(), in_turn])
    return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])][:budget]


def closest_open_pair(graph: Graph, eligible: Bools, least: int) -> int:
    if np.count_nonzero(np.bincount(graph.edges.ravel(), minlength=graph.vertices)[eligible] >= least) < 2:
        return 0
    lists = adjacency(graph)
    return -int(_closest(lists, _search(eligible[lists.names], True, 1), 1, least)[:, 0].sum())


def _search(eligible: Bools, open_only: bool, room: int) -> Search:
    vertices = len(eligible)
    scratch = np.zeros(vertices, np.int64), np.empty(vertices + 1, np.int64)
    return Search(eligible, open_only, *scratch, np.empty((room + vertices, 3), np.int64))


def _closest(lists: Adjacency, search: Search, wanted: int, least: int) -> Ints:
    """The `wanted` closest pairs, with ties broken anyhow."""
    turns = np.arange(len(lists.names))
    best, sources = search.found[:0], turns
    while len(sources):
        used, made = _pairs_from(lists, search, sources, turns, least, wanted)
        best, sources = (
            np.unique(np.concatenate([best, search.found[:made]]), axis=0)[:wanted],
            sources[used:],
        )
        least = 1 - int(best[-1, 0]) if len(best) == wanted else least
    return best


def _closest_in_order(lists: Adjacency, wanted: int) -> Ints:
    """The `wanted` closest pairs, with ties to the lower names: a second search, by name, finds the first tied."""
    search = _search(np.ones(len(lists.names), bool), False, wanted)
    best = _closest(lists, search, wanted, 1)
    if len(best) == wanted:
        _, made = _pairs_from(lists, search, np.argsort(lists.names), lists.names, -int(best[-1, 0]), wanted)
        best = np.unique(np.concatenate([best, search.found[:made]]), axis=0)[:wanted]
    return best


@kernel
def _pairs_from(
    lists: Adjacency, search: Search, sources: Ints, turns: Ints, least: int, enough: int
) -> tuple[int, int]:
    """Pair each of `sources` with the vertices of later `turns` that share at least `least` neighbours with it.

    Stops once `enough` are found, and returns how many sources were used and how many pairs were found.
    """
    starts, _, targets, _, names = lists
    eligible, open_only, common, touched, found = search
    made = 0
    for used in range(len(sources)):
        u = sources[used]
        if made >= enough:
            return used, made
        if not eligible[u] or starts[u + 1] - starts[u] < least:
            continue
        # A pair cannot owe all its common neighbours to the first few, so their long lists need not be read.
        unread = starts[u]
        while (
            unread < starts[u] + least // 2 and starts[targets[unread] + 1] - starts[targets[unread]] >= LONG
        ):
            unread += 1
        candidates = 0
        for place in range(unread, starts[u + 1]):
            for other in range(starts[targets[place]], starts[targets[place] + 1]):
                w = targets[other]
                if starts[w + 1] - starts[w] < least:
                    break
                touched[candidates] = w
                candidates += common[w] == 0
                common[w] += 1
        for w in touched[:candidates]:
            shared, common[w] = common[w], 0
            if turns[w] > turns[u] and eligible[w] and shared + unread - starts[u] >= least:
                for place in range(starts[u], unread):
                    shared += _joined(lists, w, np.int64(targets[place]))
                if shared >= least and not (open_only and _joined(lists, w, u)):
                    found[made, 0], found[made, 1], found[made, 2] = (
                        -shared,
                        min(names[u], names[w]),
                        max(names[u], names[w]),
                    )
                    made += 1
    return len(sources), made


@kernel
def _joined(lists: Adjacency, u: int, v: int) -> bool:
    place = first_from(lists.targets, lists.starts[u], lists.starts[u + 1], v)
    return bool(place < lists.starts[u + 1] and lists.targets[place] == v)
