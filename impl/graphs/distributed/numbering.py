"""Numbers the vertices alike on all ranks, with the hubs first, though no rank has a table of all vertices.

Sparse labels are first made dense by their owners, as in a distributed hash table. The owners then add up a
sample of the edges' ends, and all ranks learn the hubs that it shows, in the order of falling degree. Every
other vertex keeps its label, scrambled so that the numbers of any residue have an even share of the edges.
As in `counting.degree_order`, the order affects the speed and never the count.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.routing import Route, by_hash
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.counting.edge_list import EdgeList, are_dense, extremes
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.distributed.vertex_set import VertexSet, place_in, places_in, vertex_set
from twinbench.impl.graphs.hashing import factorize
from twinbench.impl.graphs.indices import Ids, flat, signed
from twinbench.impl.jit.decorators import force_inlined, jitable

MAX_VERTICES = 1 << 30
"""Two numbers and their block must fit in one 64-bit key, with room for the hubs' new numbers."""

MIN_LABELS_PER_ROUND, _ROUNDS = 1 << 14, 16
"""A share of the mean size is renumbered in this many rounds, since hashing takes up to 100 bytes a label."""

_SAMPLE_STRIDE = 7
"""Degrees are estimated from one edge in this many. Few inputs have a period of 7."""

_MIN_HITS, _MAX_HITS = 2, 1 << 12
"""The range of sampled degrees in which the least degree of a hub is chosen."""

_EDGES_PER_HUB, _FREE_HUBS = 8, 1 << 10
"""Every rank holds the list of hubs, so it has one for so many edges of a mean share, and a few more."""

_SCRAMBLED_BITS = 10
"""A label moves only within its run of ``2**_SCRAMBLED_BITS``, so the range of labels hardly grows."""


class Numbering(NamedTuple):
    """What `number_of` needs. The numbers are in ``range(vertices)``, and some are unused."""

    hubs: VertexSet
    """By their labels, less the lowest."""
    hub_numbers: Ids
    """The number of the hub at each `place_in` that set. Place 0 has the first number after the hubs'."""
    vertices: int


def dense_labels_on_ranks(edges: Ints, total: int, ranks: Ranks, limits: Thresholds) -> EdgeList:
    """Return this rank's `edges`, of the `total` of all ranks, renumbered if their labels are sparse."""
    ends = flat(edges)
    if not total:
        return EdgeList(ends, 0, 0)
    lowest, highest = extremes(ends)
    flipped, highest = ranks.max(np.array([~lowest, highest])).tolist()
    if are_dense(~flipped, highest, total, limits) and highest - ~flipped < MAX_VERTICES:
        return EdgeList(ends, ~flipped, highest - ~flipped + 1)
    numbers, owned = np.empty(len(ends), np.int64), ends[:0]
    for part in _rounds(len(ends), 2 * total, ranks):
        labels, places = factorize(ends[part])
        route = by_hash(labels, ranks)
        earlier = len(owned)  # Labels are numbered as they first occur, so these keep their numbers.
        owned, places_at_owner = factorize(np.concatenate([owned, route.send(labels)]))
        numbers[part] = route.reply(places_at_owner[earlier:] * ranks.size + ranks.rank).take(places)
    span = int(ranks.max(np.array([len(owned)]))[0]) * ranks.size
    with ranks.checking():
        if span > MAX_VERTICES:
            raise ValueError(f"the graph has about {span:,} vertices. On ranks the limit is {MAX_VERTICES:,}")
    return EdgeList(flat(numbers), 0, span)


def _rounds(length: int, total: int, ranks: Ranks) -> Iterator[slice]:
    """Cut ``range(length)`` into parts. All ranks get equally many, so some may be empty."""
    step = max(MIN_LABELS_PER_ROUND, total // (_ROUNDS * ranks.size) + 1)
    longest = int(ranks.max(np.array([length]))[0])
    return (slice(start, start + step) for start in range(0, longest, step))


def hubs_first(edges: EdgeList, total: int, ranks: Ranks) -> Numbering:
    labels, hits = _sampled_degrees(edges, ranks)
    at_least = ranks.sum(np.bincount(np.minimum(hits, _MAX_HITS), minlength=_MAX_HITS + 1))[::-1].cumsum()
    room = total // (_EDGES_PER_HUB * ranks.size) + _FREE_HUBS
    is_hub = hits >= np.clip(np.count_nonzero(at_least > room), _MIN_HITS, _MAX_HITS)
    by_degree = np.sort(ranks.concatenate(labels[is_hub] - (hits[is_hub] << 32))).astype(np.uint32)
    hubs = vertex_set(by_degree, edges.span)
    numbers = np.full(hubs.size + 1, hubs.size, np.uint32)
    numbers[places_in(hubs, by_degree)] = np.arange(hubs.size)
    return Numbering(hubs, numbers, hubs.size + (edges.span - 1 | (1 << _SCRAMBLED_BITS) - 1) + 1)


def _sampled_degrees(edges: EdgeList, ranks: Ranks) -> tuple[Ints, Ints]:
    """Return the labels that this rank owns, less the lowest, and how often each is in the ranks' sample."""
    sample = edges.ends.reshape(-1, 2)[::_SAMPLE_STRIDE] - edges.lowest
    labels, hits = np.unique_counts(sample.astype(np.uint32))
    scrambled, totals = sums_at_owners(_scrambled(labels.astype(np.int64)), hits, ranks)
    return _scrambled(scrambled), totals


def sums_at_owners(vertices: Ints | Ids, amounts: Ints, ranks: Ranks) -> tuple[Ints, Ints]:
    """Add up all ranks' `amounts` for each vertex. Return this rank's that have any, and their sums."""
    places, owners = np.divmod(vertices.astype(np.uint32), np.uint32(ranks.size))
    received = Route(owners, ranks).send(np.column_stack([places, amounts.astype(np.uint32)]))
    sums = np.bincount(received[:, 0], received[:, 1])
    found = np.flatnonzero(sums > 0)
    return found * ranks.size + ranks.rank, sums[found].astype(np.int64)


@jitable
def _scrambled(label: Any) -> Any:
    """XOR the low bits with a Fibonacci hash of the others. To do so twice gives the label back."""
    return (
        label ^ ((label >> _SCRAMBLED_BITS) * 0x9E3779B1 >> 32 - _SCRAMBLED_BITS) & (1 << _SCRAMBLED_BITS) - 1
    )


@force_inlined
def number_of(numbering: Numbering, label: int) -> int:
    """`label` is less the lowest."""
    place = place_in(numbering.hubs, label)
    number: int = signed(numbering.hub_numbers[np.uint64(place)]) + _scrambled(label) * (place == 0)
    return number
