"""Whose neighbours a leg of an estimator gets to know, in each of many trials."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.legs import Leg
from twinbench.impl.graphs.adjacency import Adjacency, joined
from twinbench.impl.graphs.queries import choose
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.interrupts import checkpoint

_ONE = np.uint64(1)


class _Terms(NamedTuple):
    budget: int
    thrifty: bool
    told: bool
    choosy: bool
    """Whether a vertex that lost no edge must pass the cutoff."""
    shows: Floats
    """Each vertex's chance to show in the first half, or one chance for all."""


def settled_words(
    graph: Graph, lists: Adjacency, leg: Leg, told: bool, hidden: Words, p: Floats, trials: int
) -> Words:
    """`Leg.settle` in the form of `hidden`, which says who hides in the leg's first half, at `p`."""
    settled = np.zeros(hidden.shape, np.uint64)
    wanted = min(leg.candidates, graph.vertices)
    if wanted:
        ranking = _ByPairs(graph, lists, wanted, leg.pairs) if leg.pairs else _ByDegree(lists, wanted)
        terms = _Terms(min(leg.budget, wanted), leg.thrifty, told, leg.choosy(told), 1 - p)
        for word in range(-(-trials // 64)):
            checkpoint()
            hides, marks = hidden[:, word].copy(), np.zeros(graph.vertices, np.uint64)
            candidates = ranking.candidates(hides, min(64, trials - 64 * word))
            _settle(lists, hides, candidates, terms, np.empty((2, wanted), np.int64), marks)
            settled[candidates, word] = marks[candidates]
    return settled


class _ByDegree:
    """Ranks only the first vertices: as many as it takes for the true degree of the next to be too low."""

    def __init__(self, lists: Adjacency, wanted: int) -> None:
        self._lists, self._wanted, self._ranked = lists, wanted, wanted
        self._degrees = np.append(np.diff(lists.starts), 0)

    def candidates(self, hides: Words, trials: int) -> Ints:
        """``[trial, turn]``, with −1 where the vertices that have an edge run out."""
        while True:
            seen = np.zeros((self._ranked, 64), np.int64)
            _seen_degrees(self._lists, hides, seen)
            # A key sorts by falling degree and then by name, and carries the place of that name.
            by_name = np.argsort(self._lists.names[: self._ranked])
            keys = np.arange(self._ranked) - (seen[by_name].T[:trials] << 32)
            best = np.sort(np.partition(keys, self._wanted - 1)[:, : self._wanted])
            if self._degrees[self._ranked] < max(1, -(best[:, -1].max() >> 32)):
                return np.ascontiguousarray(np.where(best < 0, by_name[best & 0xFFFFFFFF], -1))
            self._ranked = min(2 * self._ranked, len(hides))


class _ByPairs:
    """Common neighbours do not slice into bits, so each trial's sample is built and searched."""

    def __init__(self, graph: Graph, lists: Adjacency, wanted: int, pairs: int) -> None:
        self._graph, self._wanted, self._pairs = graph, wanted, pairs
        self._ranks = np.argsort(lists.names)

    def candidates(self, hides: Words, trials: int) -> Ints:
        lost = np.bitwise_and(*hides[self._ranks[self._graph.edges.T]])
        found = np.full((trials, self._wanted), -1)
        for trial, row in enumerate(found):
            sample = self._graph.only(lost >> np.uint64(trial) & _ONE == 0)
            chosen = choose(sample, self._wanted, self._pairs)
            row[: len(chosen)] = self._ranks[chosen]
        return found


@kernel
def _seen_degrees(lists: Adjacency, hides: Words, seen: Ints) -> None:
    for u in range(len(seen)):
        degrees = seen[u]
        for place in range(lists.starts[u], lists.starts[u + 1]):
            shown = ~(hides[u] & hides[lists.targets[place]])
            for trial in range(64):
                degrees[trial] += np.int64(shown >> np.uint64(trial) & _ONE)


@kernel
def _settle(
    lists: Adjacency, hides: Words, candidates: Ints, terms: _Terms, room: Ints, marks: Words
) -> None:
    """`caught` are the queried vertices whose answers showed that they hide, and `whole` lost no edge."""
    caught, whole = room[0], room[1]
    for trial in range(len(candidates)):
        bit, left, catches, wholes, cutoff = _ONE << np.uint64(trial), terms.budget, 0, 0, 0
        refused = False
        for v in candidates[trial]:
            if v < 0:
                break
            free = False
            if terms.thrifty and not hides[v] & bit:
                free = terms.told
                for catch in range(catches):
                    free = free or joined(lists, v, caught[catch])
            lost = _lost_edges(lists, hides, v, bit) if terms.thrifty and not refused else 0
            if not refused:
                cutoff = lists.starts[v + 1] - lists.starts[v] - lost
            if not (free or left):
                refused = True
                continue
            left -= not free
            if lost:
                caught[catches] = v
                catches += 1
                marks[v] |= bit
            else:
                whole[wholes] = v
                wholes += 1
        for v in whole[:wholes]:
            kept = terms.shows[min(v, len(terms.shows) - 1)] * (lists.starts[v + 1] - lists.starts[v])
            if kept >= cutoff or not terms.choosy:
                marks[v] |= bit


@kernel
def _lost_edges(lists: Adjacency, hides: Words, v: int, bit: np.uint64) -> int:
    lost = 0
    if hides[v] & bit:
        for place in range(lists.starts[v], lists.starts[v + 1]):
            lost += hides[lists.targets[place]] & bit != 0
    return lost
