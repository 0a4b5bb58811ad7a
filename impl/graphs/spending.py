"""Whose neighbours a leg of an estimator gets to know, in each of many trials."""

import numpy as np

from twinbench.core.arrays import Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.core.graphs.legs import Leg
from twinbench.impl.graphs.adjacency import Adjacency, joined
from twinbench.impl.graphs.queries import choose
from twinbench.impl.kernels import kernel

_ONE = np.uint64(1)


def settled_words(graph: Graph, lists: Adjacency, leg: Leg, told: bool, hidden: Words, trials: int) -> Words:
    """`Leg.settle` in the form of `hidden`, which says who hides in the leg's first half."""
    settled = np.zeros(hidden.shape, np.uint64)
    wanted = min(leg.candidates, graph.vertices)
    if wanted:
        ranking = _ByPairs(graph, lists, wanted, leg.pairs) if leg.pairs else _ByDegree(lists, wanted)
        for word in range(-(-trials // 64)):
            hides, marks = hidden[:, word].copy(), np.zeros(graph.vertices, np.uint64)
            budget = min(leg.budget, wanted)
            candidates = ranking.candidates(hides, min(64, trials - 64 * word))
            _settle(lists, hides, candidates, budget, leg.thrifty, told, np.empty(budget, np.int64), marks)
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
        edges, vertices = self._graph
        lost = np.bitwise_and.reduce(hides[self._ranks[edges]], axis=1)
        found = np.full((trials, self._wanted), -1)
        for trial, row in enumerate(found):
            sample = Graph(edges.compress(lost >> np.uint64(trial) & _ONE == 0, axis=0), vertices)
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
    lists: Adjacency,
    hides: Words,
    candidates: Ints,
    budget: int,
    thrifty: bool,
    told: bool,
    caught: Ints,
    marks: Words,
) -> None:
    """`caught` holds the queried vertices whose answers showed that they hide."""
    for trial in range(len(candidates)):
        bit, left, catches = _ONE << np.uint64(trial), budget, 0
        for v in candidates[trial]:
            if v < 0:
                break
            free = False
            if thrifty and not hides[v] & bit:
                free = told
                for catch in range(catches):
                    free = free or joined(lists, v, caught[catch])
            if free or left:
                marks[v] |= bit
            if left and not free:
                left -= 1
                if thrifty and hides[v] & bit and _lost_an_edge(lists, hides, v, bit):
                    caught[catches] = v
                    catches += 1


@kernel
def _lost_an_edge(lists: Adjacency, hides: Words, v: int, bit: np.uint64) -> bool:
    place = lists.starts[v]
    while place < lists.starts[v + 1] and not hides[lists.targets[place]] & bit:
        place += 1
    return bool(place < lists.starts[v + 1])
