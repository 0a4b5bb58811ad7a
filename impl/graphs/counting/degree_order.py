"""Renumbers the vertices by falling degree, so that the hubs come first (Chiba and Nishizeki 1985).

An edge is then stored at its end of lower degree, and no list is long, however large the hubs are. The order
affects the speed and never the count. So it is fast to find: degrees are estimated from a sample of the edges
and sorted by a counting sort, and a graph in which a small pilot sample shows no hubs is not renumbered.
"""

import functools
import operator

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.impl.graphs.counting.edge_list import EdgeList
from twinbench.impl.graphs.counting.thresholds import Thresholds
from twinbench.impl.graphs.indices import PREFETCH_DISTANCE, Ids, signed, unsigned
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.partition import WorkPartition

_PILOT_FACTOR = 4
"""The pilot has at least this many times √edges edges. It then meets any hub that matters many times."""

_SAMPLE_BITS = 3
"""Degrees are estimated from one edge in ``2**_SAMPLE_BITS``."""

_MIN_HITS, _MAX_HITS = 2, 1 << 12
"""Only degrees in this range of the sample are told apart. A vertex that is sampled less often has a short
list wherever it stands, and those that are sampled more often are too few for their order to matter."""

_GOLDEN_RATIO = unsigned(0x9E3779B97F4A7C15)
_32 = unsigned(32)


def degree_order(edges: EdgeList, partition: WorkPartition, limits: Thresholds) -> Ids:
    """Return the new number of each label less `edges.lowest`, or an empty array if there are no hubs."""
    ranks, size = partition.ranks, len(edges.ends) // 2
    if not _has_hubs(ranks.concatenate(_pilot(edges, partition.size)), edges.span, partition.size, limits):
        return np.empty(0, np.uint32)
    # On a smaller sample, each thread's table would cost more than its share of the sample.
    chunks = partition.threads if size >> _SAMPLE_BITS > edges.span else 1
    hits = functools.reduce(operator.iadd, partition.split(functools.partial(_hits, edges), size, chunks))
    return _sorted_by_hits(ranks.sum(hits), partition.size)


@jitable
def serial_degree_order(edges: EdgeList, limits: Thresholds) -> Ids:
    """Do as `degree_order` does, on one thread and inside a kernel."""
    size = len(edges.ends) // 2
    if not _has_hubs(_pilot(edges, size), edges.span, size, limits):
        return np.empty(0, np.uint32)
    return _sorted_by_hits(_hits(edges, signed(0), size), size)


@jitable
def _pilot(edges: EdgeList, edges_of_all_ranks: int) -> Ids:
    """Return the ends of this rank's share of the pilot sample."""
    bits = 0
    while _PILOT_FACTOR**2 << 2 * bits + 2 <= edges_of_all_ranks:
        bits += 1
    pilot = np.empty(2 * (len(edges.ends) // 2 >> bits), np.uint32)
    _fill_pilot(edges.ends, edges.lowest, bits, pilot)
    return pilot


@jitable
def _has_hubs(pilot: Ids, vertices: int, edges: int, limits: Thresholds) -> bool:
    """The collisions in the pilot estimate the sum of squared degrees, and so the mean degree of an end."""
    collisions = _collisions(pilot, np.zeros(vertices, np.uint32))
    least = 4.0 * edges + limits.min_excess_degree * float(vertices)
    return 2.0 * edges * collisions * vertices > len(pilot) * len(pilot) * least


@jitable
def _hits(edges: EdgeList, first: int, last: int) -> Ids:
    """Return how often each label occurs in a sample of the edges in ``range(first, last)``."""
    hits = np.zeros(edges.span, np.uint32)
    _count_hits(edges.ends[2 * first : 2 * last], edges.lowest, hits)
    return hits


@jitable
def _sorted_by_hits(hits: Ids, edges: int) -> Ids:
    places = np.zeros(min(_MAX_HITS, edges >> _SAMPLE_BITS) + 2, np.uint32)
    _counting_sort(hits, np.empty(len(hits), np.uint32), places)
    return hits


@kernel
def _sampled_end(stratum: int, bits: int) -> int:
    """Pick one of ``2**bits`` consecutive edges. Fibonacci hashing keeps clear of any period in the input."""
    place: int = signed(unsigned(stratum) * _GOLDEN_RATIO >> _32 << unsigned(bits) >> _32)
    return 2 * ((stratum << bits) + place)


@kernel
def _fill_pilot(ends: Ints, lowest: int, bits: int, pilot: Ids) -> None:
    for stratum in range(len(pilot) // 2):
        no_unroll()
        prefetch(ends, _sampled_end(stratum + PREFETCH_DISTANCE, bits))
        end = _sampled_end(stratum, bits)
        pilot[2 * stratum], pilot[2 * stratum + 1] = ends[end] - lowest, ends[end + 1] - lowest


@kernel
def _collisions(pilot: Ids, hits: Ids) -> int:
    """Return how many ordered pairs of entries are equal."""
    pairs = 0
    for label in pilot:
        no_unroll()
        pairs += 2 * signed(hits[label])
        hits[label] += 1
    return pairs


@kernel
def _count_hits(ends: Ints, lowest: int, hits: Ids) -> None:
    strata = len(ends) >> _SAMPLE_BITS + 1
    for stratum in range(strata):
        no_unroll()
        prefetch(ends, _sampled_end(stratum + PREFETCH_DISTANCE, _SAMPLE_BITS))
        soon = unsigned(_sampled_end(min(stratum + PREFETCH_DISTANCE // 4, strata - 1), _SAMPLE_BITS))
        prefetch(hits, ends[soon] - lowest)
        prefetch(hits, ends[soon + unsigned(1)] - lowest)
        end = unsigned(_sampled_end(stratum, _SAMPLE_BITS))
        hits[unsigned(ends[end] - lowest)] += 1
        hits[unsigned(ends[end + unsigned(1)] - lowest)] += 1


@kernel
def _counting_sort(hits: Ids, frequent: Ids, places: Ids) -> None:
    """Replace `hits` by new numbers: the frequent labels sorted from the front, the rest from the back."""
    found, top = 0, len(places) - 1
    for label in range(len(hits)):
        no_unroll()
        frequent[unsigned(found)] = label
        is_frequent = hits[label] >= _MIN_HITS
        hits[label] = min(hits[label], top) if is_frequent else len(hits) - 1 - label + found
        found += is_frequent
    for i in range(found):
        no_unroll()
        places[hits[frequent[i]]] += 1
    before = 0
    for times in range(top, -1, -1):
        no_unroll()
        places[times], before = before, before + places[times]
    for i in range(found):
        no_unroll()
        times = hits[frequent[i]]
        hits[frequent[i]] = places[times]
        places[times] += 1
