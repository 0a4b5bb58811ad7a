"""Numbers the vertices of raw edges so that the hubs come first.

The order steers the work and never the answer, so degrees are estimated from a sample of the edges, and a
graph without hubs keeps the order of its labels.
"""

import functools
import operator
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.hashing import factorize
from twinbench.impl.graphs.indices import AHEAD, Ids, flat, signed, unsigned
from twinbench.impl.graphs.windows import WINDOW
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import jitable, kernel
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.partition import WorkPartition

SPARE_LABELS = 1 << 15
"""Labels serve as numbers while they span no more than this, and two for each edge."""

BITS_PER_EDGE = 64
"""Labels are renumbered through a table of bits while that is at most this large, and else by hashing."""

PILOT = 4
"""A pilot of at least this many times the root of the edges meets any hub that matters many times."""

SAMPLE_BITS = 3
"""If there are hubs, one edge in ``2**SAMPLE_BITS`` is sampled to order them."""

FEWEST_HITS = 2
"""A vertex that is sampled less often has a list of about one window, wherever it stands."""

MOST_HITS = 1 << 12
"""Vertices that are sampled more often are too few for their order to matter."""

_GOLDEN = unsigned(0x9E3779B97F4A7C15)
_HALF = unsigned(32)


class Raw(NamedTuple):
    """A rank's edges, with any loops and repeats. All ranks' labels less `lowest` are in ``range(span)``."""

    ends: Ints
    """Flat, two for each edge."""
    lowest: int
    span: int


@jitable
def are_dense(lowest: int, highest: int, edges: int) -> bool:
    """Whether labels can serve as numbers. Their difference may not fit in 64 bits."""
    return float(highest) - float(lowest) < 2.0**62 and highest - lowest < 2 * edges + SPARE_LABELS


def compact(edges: Ints, partition: WorkPartition) -> Raw:
    """`edges` as they are, or renumbered if their labels are sparse."""
    ends = flat(edges)
    if not partition.size:
        return Raw(ends, 0, 0)
    mine = partition.split(lambda start, stop: extremes(ends[start:stop]), len(ends), partition.chunks)
    lows, highs = zip(*(pair for theirs in partition.ranks.allgather(mine) for pair in theirs), strict=True)
    lowest, highest = min(lows), max(highs)
    raw = Raw(ends, lowest, highest - lowest + 1)
    if are_dense(lowest, highest, partition.size):
        return raw
    if raw.span <= BITS_PER_EDGE * partition.size:
        occurs, numbers = _occurring(raw, partition.ranks), np.empty(len(ends), np.int64)
        before = np.cumsum(np.append(0, np.bitwise_count(occurs)), dtype=np.int64)
        _renumber(raw, occurs, before, numbers)
        return Raw(flat(numbers), 0, int(before[-1]))
    labels, numbers = factorize(ends)
    if partition.ranks.size > 1:
        everyones = partition.ranks.allgather(labels)
        labels, shared = factorize(np.concatenate(everyones))
        numbers = shared[sum(map(len, everyones[: partition.ranks.rank])) :][numbers]
    return Raw(flat(numbers), 0, len(labels))


def vertices_of(raw: Raw, ranks: Ranks) -> int:
    return int(np.bitwise_count(_occurring(raw, ranks)).sum())


def _occurring(raw: Raw, ranks: Ranks) -> Words:
    """A bit for each label from the lowest, which is set if any rank has the label."""
    occurs = np.zeros(raw.span // 64 + 1, np.uint64)
    _mark(raw, occurs)
    return functools.reduce(np.bitwise_or, ranks.allgather(occurs))


def hubs_first(raw: Raw, partition: WorkPartition) -> Ids:
    """The number of each label less `raw.lowest`; or nothing, if that is its number."""
    if not _shows_hubs(partition.ranks.concatenate(_pilot(raw, partition.size)), raw.span, partition.size):
        return np.empty(0, np.uint32)
    edges = len(raw.ends) // 2
    # On a smaller sample, each thread's table would cost more than its share.
    parts = partition.threads if edges >> SAMPLE_BITS > raw.span else 1
    hits = functools.reduce(operator.iadd, partition.split(functools.partial(_hits, raw), edges, parts))
    return _by_hits(partition.ranks.sum(hits), partition.size)


@jitable
def hubs_first_alone(raw: Raw) -> Ids:
    """`hubs_first` without a partition."""
    edges = len(raw.ends) // 2
    if not _shows_hubs(_pilot(raw, edges), raw.span, edges):
        return np.empty(0, np.uint32)
    return _by_hits(_hits(raw, signed(0), edges), edges)


@jitable
def _pilot(raw: Raw, edges: int) -> Ids:
    """The ends of some of this rank's edges, of `edges` in all."""
    bits = 0
    while PILOT**2 << 2 * bits + 2 <= edges:
        bits += 1
    pilot = np.empty(2 * (len(raw.ends) // 2 >> bits), np.uint32)
    _take(raw.ends, raw.lowest, bits, pilot)
    return pilot


@jitable
def _shows_hubs(pilot: Ids, vertices: int, edges: int) -> bool:
    """Whether the end of an edge has, on average, a window of neighbours more than twice a vertex's."""
    equal = _equal_pairs(pilot, np.zeros(vertices, np.uint32))
    return 2.0 * edges * equal * vertices > len(pilot) * len(pilot) * (4.0 * edges + WINDOW * vertices)


@jitable
def _hits(raw: Raw, first: int, last: int) -> Ids:
    """How often each label occurs in a sample of the edges in ``range(first, last)``."""
    hits = np.zeros(raw.span, np.uint32)
    _tally(raw.ends[2 * first : 2 * last], raw.lowest, hits)
    return hits


@jitable
def _by_hits(hits: Ids, edges: int) -> Ids:
    _number(
        hits, np.empty(len(hits), np.uint32), np.zeros(min(MOST_HITS, edges >> SAMPLE_BITS) + 2, np.uint32)
    )
    return hits


@kernel
def extremes(ends: Ints) -> tuple[int, int]:
    lowest, highest = 2**63 - 1, -(2**63)
    for i in range(len(ends)):
        lowest, highest = min(lowest, ends[i]), max(highest, ends[i])
    return lowest, highest


@kernel
def _mark(raw: Raw, occurs: Words) -> None:
    for i in range(len(raw.ends)):
        no_unroll()
        prefetch(raw.ends, i + 8 * AHEAD)
        label = raw.ends[i] - raw.lowest
        occurs[unsigned(label >> 6)] |= unsigned(1) << unsigned(label & 63)


@kernel
def _renumber(raw: Raw, occurs: Words, before: Ints, numbers: Ints) -> None:
    for i in range(len(raw.ends)):
        no_unroll()
        label = raw.ends[i] - raw.lowest
        below = occurs[unsigned(label >> 6)] & (unsigned(1) << unsigned(label & 63)) - unsigned(1)
        numbers[i] = before[unsigned(label >> 6)] + popcount(below)


@kernel
def _sampled(run: int, bits: int) -> int:
    """The first end of one edge in a run of ``2**bits``, at a place in step with no period of the input."""
    place: int = signed(unsigned(run) * _GOLDEN >> _HALF << unsigned(bits) >> _HALF)
    return 2 * ((run << bits) + place)


@kernel
def _take(ends: Ints, lowest: int, bits: int, pilot: Ids) -> None:
    for run in range(len(pilot) // 2):
        no_unroll()
        prefetch(ends, _sampled(run + AHEAD, bits))
        end = _sampled(run, bits)
        pilot[2 * run], pilot[2 * run + 1] = ends[end] - lowest, ends[end + 1] - lowest


@kernel
def _equal_pairs(pilot: Ids, hits: Ids) -> int:
    """How many ordered pairs of entries are equal."""
    pairs = 0
    for label in pilot:
        no_unroll()
        pairs += 2 * signed(hits[label])
        hits[label] += 1
    return pairs


@kernel
def _tally(ends: Ints, lowest: int, hits: Ids) -> None:
    runs = len(ends) >> SAMPLE_BITS + 1
    for run in range(runs):
        no_unroll()
        prefetch(ends, _sampled(run + AHEAD, SAMPLE_BITS))
        soon = unsigned(_sampled(min(run + AHEAD // 4, runs - 1), SAMPLE_BITS))
        prefetch(hits, ends[soon] - lowest)
        prefetch(hits, ends[soon + unsigned(1)] - lowest)
        end = unsigned(_sampled(run, SAMPLE_BITS))
        hits[unsigned(ends[end] - lowest)] += 1
        hits[unsigned(ends[end + unsigned(1)] - lowest)] += 1


@kernel
def _number(hits: Ids, hubs: Ids, places: Ids) -> None:
    """Replace `hits` by numbers: a counting sort of the hubs from the front, and the rest from the back."""
    found, top = 0, len(places) - 1
    for label in range(len(hits)):
        no_unroll()
        hubs[unsigned(found)] = label
        is_hub = hits[label] >= FEWEST_HITS
        hits[label] = min(hits[label], top) if is_hub else len(hits) - 1 - label + found
        found += is_hub
    for i in range(found):
        no_unroll()
        places[hits[hubs[i]]] += 1
    before = 0
    for times in range(top, -1, -1):
        no_unroll()
        places[times], before = before, before + places[times]
    for i in range(found):
        no_unroll()
        times = hits[hubs[i]]
        hits[hubs[i]] = places[times]
        places[times] += 1
