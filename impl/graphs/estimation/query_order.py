"""Ranks the vertices for queries, and finds the pairs with most common neighbours without trying all pairs.

That is a top-k set-similarity join with a length filter. A pair has no more common neighbours than either end
has neighbours. So the search starts at the hubs, and the count to beat soon rules out all but a few vertices.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.graphs.labels import Graph
from twinbench.impl.graphs.adjacency import Adjacency, adjacency, are_adjacent, by_falling_degree
from twinbench.impl.graphs.distributed.close_pairs import closest_on_ranks
from twinbench.impl.graphs.indices import signed
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint

MIN_UNREAD_LIST = 32
"""From this length, a neighbour's list is not read in full if a binary search for each candidate will do
instead (a prefix filter). Otherwise a wheel would take time in proportion to the square of its spokes."""


class _Search(NamedTuple):
    """Which pairs are wanted, and room to work in."""

    eligible: Bools
    non_edges_only: bool
    min_unread_list: int
    common: Ints
    touched: Ints
    found: Ints
    """Rows of (−common neighbours, lower end, higher end) in original numbers. The best sorts first."""


def query_order(graph: Graph, most: int, pairs: int = 0) -> Ints:
    """Return the ends of the `pairs` pairs with most common neighbours, then all with an edge, by degree."""
    degrees = graph.degrees
    in_turn = by_falling_degree(degrees)[: min(most, np.count_nonzero(degrees))]
    if pairs and graph.vertices:
        closest = _closest(
            graph, np.ones(graph.vertices, bool), min(pairs, graph.vertices**2), 1, non_edges_only=False
        )
        in_turn = np.concatenate([closest[:, 1:].ravel(), in_turn])
        return in_turn[np.sort(np.unique(in_turn, return_index=True)[1])][:most]
    return in_turn


def likeliest_missing_edges(graph: Graph, eligible: Bools, most: int, least: int) -> Ints:
    """Return rows (common neighbours, u, w) for the closest `eligible` pairs that have no edge."""
    if np.count_nonzero(graph.degrees[eligible] >= least) < 2:
        return np.empty((0, 3), np.int64)
    return _closest(graph, eligible, most, least, non_edges_only=True)


def _closest(graph: Graph, eligible: Bools, most: int, least: int, non_edges_only: bool) -> Ints:
    """A search from the hubs finds how close the last pair is. A second, in order, breaks the ties for it."""
    if graph.ranks.size > 1:
        return closest_on_ranks(
            graph, eligible, most, least, partial(_closest, non_edges_only=non_edges_only)
        )
    lists, vertices = adjacency(graph), graph.vertices
    scratch = (
        np.zeros(vertices, np.int64),
        np.empty(vertices + 1, np.int64),
        np.empty((most + vertices, 3), np.int64),
    )
    search = _Search(eligible[lists.originals], non_edges_only, MIN_UNREAD_LIST, *scratch)
    best, sources = search.found[:0], np.arange(vertices)
    visit_order = sources.copy()

    def merged(made: int) -> Ints:
        return np.unique(np.concatenate([best, search.found[:made]]), axis=0)[:most]

    while len(sources):
        used, made = _pairs_from(lists, search, sources, visit_order, least, most)
        best, sources = merged(made), sources[used:]
        least = 1 - int(best[-1, 0]) if len(best) == most else least
    if len(best) == most:
        best = merged(
            _pairs_from(lists, search, np.argsort(lists.originals), lists.originals, least - 1, most)[1]
        )
    best[:, 0] *= -1
    return best


@kernel
def _pairs_from(
    lists: Adjacency, search: _Search, sources: Ints, visit_order: Ints, least: int, enough: int
) -> tuple[int, int]:
    """Pair each of `sources` with the vertices later in `visit_order` that share `least` neighbours or more.

    Stop once `enough` are found. Return how many sources were used and how many pairs were found.
    """
    starts, _, targets, _, originals = lists
    eligible, non_edges_only, min_unread_list, common, touched, found = search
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
            unread < starts[u] + least // 2
            and starts[targets[unread] + 1] - starts[targets[unread]] >= min_unread_list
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
            if visit_order[w] > visit_order[u] and eligible[w] and shared + unread - starts[u] >= least:
                for place in range(starts[u], unread):
                    shared += are_adjacent(lists, w, signed(targets[place]))
                if shared >= least and not (non_edges_only and are_adjacent(lists, w, u)):
                    found[made, 0], found[made, 1], found[made, 2] = (
                        -shared,
                        min(originals[u], originals[w]),
                        max(originals[u], originals[w]),
                    )
                    made += 1
    return len(sources), made
