"""Chooses the vertices to query, and finds the pairs with most common neighbours without trying all pairs.

A pair has no more common neighbours than either end has neighbours. So the search starts at the hubs, and the
count to beat soon rules out all but a few vertices.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.impl.graphs.adjacency import Adjacency, adjacency, by_degree, joined
from twinbench.impl.graphs.indices import signed
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint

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


def choose(graph: Graph, most: int, pairs: int) -> Ints:
    degrees = graph.degrees
    in_turn = by_degree(degrees)[: min(most, np.count_nonzero(degrees))]
    if pairs and graph.vertices:
        closest = _closest(
            graph, np.ones(graph.vertices, bool), min(pairs, graph.vertices**2), 1, open_only=False
        )
        in_turn = np.concatenate([closest[:, 1:].ravel(), in_turn])
        return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])][:most]
    return in_turn


def open_pairs(graph: Graph, eligible: Bools, most: int, least: int) -> Ints:
    if np.count_nonzero(graph.degrees[eligible] >= least) < 2:
        return np.empty((0, 3), np.int64)
    return _closest(graph, eligible, most, least, open_only=True)


def _closest(graph: Graph, eligible: Bools, most: int, least: int, open_only: bool) -> Ints:
    """A search from the hubs finds how close the last pair is. A second, by name, finds who wins that tie."""
    lists, vertices = adjacency(graph), graph.vertices
    scratch = (
        np.zeros(vertices, np.int64),
        np.empty(vertices + 1, np.int64),
        np.empty((most + vertices, 3), np.int64),
    )
    search = Search(eligible[lists.names], open_only, *scratch)
    best, sources = search.found[:0], np.arange(vertices)
    turns = sources.copy()

    def merged(made: int) -> Ints:
        return np.unique(np.concatenate([best, search.found[:made]]), axis=0)[:most]

    while len(sources):
        used, made = _pairs_from(lists, search, sources, turns, least, most)
        best, sources = merged(made), sources[used:]
        least = 1 - int(best[-1, 0]) if len(best) == most else least
    if len(best) == most:
        best = merged(_pairs_from(lists, search, np.argsort(lists.names), lists.names, least - 1, most)[1])
    best[:, 0] *= -1
    return best


@kernel
def _pairs_from(
    lists: Adjacency, search: Search, sources: Ints, turns: Ints, least: int, enough: int
) -> tuple[int, int]:
    """Pair each of `sources` with the vertices of later `turns` that share `least` neighbours or more.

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
        checkpoint()
        # A pair cannot owe all its common neighbours to the first few, so their long lists need not be read.
        unread = starts[u]
        while (
            unread < starts[u] + least // 2 and starts[targets[unread] + 1] - starts[targets[unread]] >= LONG
        ):
            unread += 1
        candidates = 0
        for place in range(unread, starts[u + 1]):
            for other in range(starts[targets[place]], starts[targets[place] + 1]):
                no_unroll()
                w = targets[other]
                if starts[w + 1] - starts[w] < least:
                    break
                touched[candidates] = w
                candidates += common[w] == 0
                common[w] += 1
        for w in touched[:candidates]:
            no_unroll()
            shared, common[w] = common[w], 0
            if turns[w] > turns[u] and eligible[w] and shared + unread - starts[u] >= least:
                for place in range(starts[u], unread):
                    shared += joined(lists, w, signed(targets[place]))
                if shared >= least and not (open_only and joined(lists, w, u)):
                    found[made, 0], found[made, 1], found[made, 2] = (
                        -shared,
                        min(names[u], names[w]),
                        max(names[u], names[w]),
                    )
                    made += 1
    return len(sources), made
