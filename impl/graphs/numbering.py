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
from twinbench.impl.bits import popcount
from twinbench.impl.graphs.crew import Crew
from twinbench.impl.graphs.hashing import hashed
from twinbench.impl.graphs.lanes import AHEAD, Ids, rolled, signed, unsigned
from twinbench.impl.graphs.windows import WINDOW
from twinbench.impl.kernels import kernel
from twinbench.impl.lowering import prefetch

SPARE_LABELS = 1 << 15
"""Labels serve as numbers while they span no more than this, and two for each edge."""

BITS_PER_EDGE = 64
"""Labels are renumbered through a table of bits while that is at most this large, and else by hashing."""

PILOT_BITS = 2
"""A pilot of some ``2**PILOT_BITS`` times the root of the edges meets any hub that matters many times."""

SAMPLE_BITS = 3
"""If there are hubs, one edge in ``2**SAMPLE_BITS`` is sampled to order them."""

FEWEST_HITS = 2
"""A vertex that is sampled less often has a list of about one window, wherever it stands."""

MOST_HITS = 1 << 12
"""Vertices that are sampled more often are too few for their order to matter."""

_GOLDEN = unsigned(0x9E3779B97F4A7C15)
_HALF = unsigned(32)
_IN_ORDER = np.empty(0, np.uint32)


class Raw(NamedTuple):
    """A rank's edges, with any loops and repeats. All ranks' labels less `lowest` are in ``range(span)``."""

    ends: Ints
    """Flat, two for each edge."""
    lowest: int
    span: int


def flat(edges: Ints) -> Ints:
    ends = edges.ravel()
    ends.setflags(write=False)  # Then kernels are compiled once, whichever kind of array the caller has.
    return ends


def compact(edges: Ints, crew: Crew) -> Raw:
    """`edges` as they are, or renumbered if their labels are sparse."""
    ends = flat(edges)
    if not crew.edges:
        return Raw(ends, 0, 0)
    mine = crew.split(lambda start, stop: extremes(ends[start:stop]), len(ends), crew.stretches)
    lows, highs = zip(*(pair for theirs in crew.ranks.allgather(mine) for pair in theirs), strict=True)
    lowest, highest = min(lows), max(highs)
    raw = Raw(ends, lowest, highest - lowest + 1)
    if raw.span <= 2 * crew.edges + SPARE_LABELS:
        return raw
    if raw.span <= BITS_PER_EDGE * crew.edges:
        occurs, numbers = _occurring(raw, crew.ranks), np.empty(len(ends), np.int64)
        before = np.cumsum(np.append(0, np.bitwise_count(occurs)), dtype=np.int64)
        _renumber(raw, occurs, before, numbers)
        return Raw(flat(numbers), 0, int(before[-1]))
    labels, numbers = hashed(ends)
    if crew.ranks.size > 1:
        everyones = crew.ranks.allgather(labels)
        labels, shared = hashed(flat(np.concatenate(everyones)))
        numbers = shared[sum(map(len, everyones[: crew.ranks.rank])) :][numbers]
    return Raw(flat(numbers), 0, len(labels))


def vertices_of(raw: Raw, ranks: Ranks) -> int:
    return int(np.bitwise_count(_occurring(raw, ranks)).sum())


def _occurring(raw: Raw, ranks: Ranks) -> Words:
    """A bit for each label from the lowest, which is set if any rank has the label."""
    occurs = np.zeros(raw.span // 64 + 1, np.uint64)
    _mark(raw, occurs)
    return functools.reduce(np.bitwise_or, ranks.allgather(occurs))


def hubs_first(raw: Raw, crew: Crew) -> Ids:
    """The number of each label less `raw.lowest`; or nothing, if that is its number."""
    if not _has_hubs(raw, crew):
        return _IN_ORDER

    def tally(start: int, stop: int) -> Ids:
        hits = np.zeros(raw.span, np.uint32)
        _tally(raw.ends[2 * start : 2 * stop], raw.lowest, hits)
        return hits

    edges = len(raw.ends) // 2
    parts = crew.threads if edges >> SAMPLE_BITS > raw.span else 1  # Or the tables cost more than the sample.
    hits = crew.ranks.sum(functools.reduce(operator.iadd, crew.split(tally, edges, parts)))
    most = min(MOST_HITS, crew.edges >> SAMPLE_BITS)
    _number(hits, np.empty(raw.span, np.uint32), np.zeros(most + 2, np.uint32))
    return hits


def _has_hubs(raw: Raw, crew: Crew) -> bool:
    """Whether the end of an edge has, on average, a window of neighbours more than twice a vertex's."""
    bits, ends = max(0, crew.edges.bit_length() // 2 - PILOT_BITS), 2 * crew.edges
    pilot = np.empty(2 * (len(raw.ends) // 2 >> bits), np.int64)
    _take(raw.ends, bits, pilot)
    pilot = crew.ranks.concatenate(pilot)
    pilot.sort()
    return (_equal_pairs(pilot) << 2 * bits) * raw.span > ends * (2 * ends + WINDOW * raw.span)


@kernel
def extremes(ends: Ints) -> tuple[int, int]:
    lowest, highest = 2**63 - 1, -(2**63)
    for i in range(len(ends)):
        lowest, highest = min(lowest, ends[i]), max(highest, ends[i])
    return lowest, highest


@kernel
def _mark(raw: Raw, occurs: Words) -> None:
    for i in range(len(raw.ends)):
        rolled()
        prefetch(raw.ends, i + 8 * AHEAD)
        label = raw.ends[i] - raw.lowest
        occurs[unsigned(label >> 6)] |= unsigned(1) << unsigned(label & 63)


@kernel
def _renumber(raw: Raw, occurs: Words, before: Ints, numbers: Ints) -> None:
    for i in range(len(raw.ends)):
        rolled()
        label = raw.ends[i] - raw.lowest
        below = occurs[unsigned(label >> 6)] & (unsigned(1) << unsigned(label & 63)) - unsigned(1)
        numbers[i] = before[unsigned(label >> 6)] + popcount(below)


@kernel
def _sampled(run: int, bits: int) -> int:
    """The first end of one edge in a run of ``2**bits``, at a place in step with no period of the input."""
    place: int = signed(unsigned(run) * _GOLDEN >> _HALF << unsigned(bits) >> _HALF)
    return 2 * ((run << bits) + place)


@kernel
def _take(ends: Ints, bits: int, sample: Ints) -> None:
    for run in range(len(sample) // 2):
        rolled()
        prefetch(ends, _sampled(run + AHEAD, bits))
        sample[2 * run], sample[2 * run + 1] = ends[_sampled(run, bits)], ends[_sampled(run, bits) + 1]


@kernel
def _equal_pairs(ascending: Ints) -> int:
    """How many ordered pairs of entries are equal."""
    pairs = earlier = 0
    for i in range(1, len(ascending)):
        rolled()
        earlier = (earlier + 1) * (ascending[i] == ascending[i - 1])
        pairs += 2 * earlier
    return pairs


@kernel
def _tally(ends: Ints, lowest: int, hits: Ids) -> None:
    for run in range(len(ends) >> SAMPLE_BITS + 1):
        rolled()
        prefetch(ends, _sampled(run + AHEAD, SAMPLE_BITS))
        end = unsigned(_sampled(run, SAMPLE_BITS))
        hits[unsigned(ends[end] - lowest)] += 1
        hits[unsigned(ends[end + unsigned(1)] - lowest)] += 1


@kernel
def _number(hits: Ids, hubs: Ids, places: Ids) -> None:
    """Replace `hits` by numbers: a counting sort of the hubs from the front, and the rest from the back."""
    found, top = 0, len(places) - 1
    for label in range(len(hits)):
        rolled()
        hubs[unsigned(found)] = label
        is_hub = hits[label] >= FEWEST_HITS
        hits[label] = min(hits[label], top) if is_hub else len(hits) - 1 - label + found
        found += is_hub
    for i in range(found):
        rolled()
        places[hits[hubs[i]]] += 1
    before = 0
    for times in range(top, -1, -1):
        rolled()
        places[times], before = before, before + places[times]
    for i in range(found):
        rolled()
        times = hits[hubs[i]]
        hits[hubs[i]] = places[times]
        places[times] += 1
