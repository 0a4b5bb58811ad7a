"""Finds the vertices that are known to a fold after its queries, in each of many trials.

It makes the same choices as `estimation.query_budget`, but builds no samples. A vertex's degree in 64 samples
comes from the bits of who hides, and only the vertices of highest true degree can rank first in a sample.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.core.graphs.labels import Graph
from twinbench.impl.graphs.adjacency import Adjacency, are_adjacent
from twinbench.impl.graphs.estimation.folds import Fold
from twinbench.impl.graphs.estimation.query_order import query_order
from twinbench.impl.jit.decorators import kernel
from twinbench.impl.jit.interrupts import checkpoint

_ONE = np.uint64(1)


class _Policy(NamedTuple):
    budget: int
    skips_known_visible: bool
    knows_hidden: bool
    has_degree_cutoff: bool
    """Whether a vertex that lost no edge must pass the cutoff of `Fold.has_degree_cutoff`."""
    shows: Floats
    """Each vertex's probability of showing in the first half, or one for all."""


def known_words(
    graph: Graph, lists: Adjacency, fold: Fold, knows_hidden: bool, hidden: Words, p: Floats, trials: int
) -> Words:
    """Return who is known, in the form of `hidden`, which says who hides in the fold's first half at `p`."""
    known = np.zeros(hidden.shape, np.uint64)
    wanted = min(fold.candidates, graph.vertices)
    if wanted:
        ranking = _ByPairs(graph, lists, wanted, fold.pairs) if fold.pairs else _ByDegree(lists, wanted)
        policy = _Policy(
            min(fold.budget, wanted),
            fold.skips_known_visible,
            knows_hidden,
            fold.has_degree_cutoff(knows_hidden),
            1 - p,
        )
        for word in range(-(-trials // 64)):
            checkpoint()
            hides, known_bits = hidden[:, word].copy(), np.zeros(graph.vertices, np.uint64)
            candidates = ranking.candidates(hides, min(64, trials - 64 * word))
            _spend(lists, hides, candidates, policy, np.empty((2, wanted), np.int64), known_bits)
            known[candidates, word] = known_bits[candidates]
    return known


class _ByDegree:
    """Ranks the first vertices only, and doubles their number until the next one's true degree is too low."""

    def __init__(self, lists: Adjacency, wanted: int) -> None:
        self._lists, self._wanted, self._ranked = lists, wanted, wanted
        self._degrees = np.append(np.diff(lists.starts), 0)

    def candidates(self, hides: Words, trials: int) -> Ints:
        """Return ``[trial, turn]``, with −1 where the vertices that have an edge run out."""
        while True:
            seen = np.zeros((self._ranked, 64), np.int64)
            _seen_degrees(self._lists, hides, seen)
            # A key sorts by falling degree and then by original number, which its lower half encodes.
            in_original_order = np.argsort(self._lists.originals[: self._ranked])
            keys = np.arange(self._ranked) - (seen[in_original_order].T[:trials] << 32)
            best = np.sort(np.partition(keys, self._wanted - 1)[:, : self._wanted])
            if self._degrees[self._ranked] < max(1, -(best[:, -1].max() >> 32)):
                return np.ascontiguousarray(np.where(best < 0, in_original_order[best & 0xFFFFFFFF], -1))
            self._ranked = min(2 * self._ranked, len(hides))


class _ByPairs:
    """Common neighbours have no bit-parallel form, so each trial's sample is built and searched."""

    def __init__(self, graph: Graph, lists: Adjacency, wanted: int, pairs: int) -> None:
        self._graph, self._wanted, self._pairs = graph, wanted, pairs
        self._ranks = np.argsort(lists.originals)

    def candidates(self, hides: Words, trials: int) -> Ints:
        lost = np.bitwise_and(*hides[self._ranks[self._graph.edges.T]])
        found = np.full((trials, self._wanted), -1)
        for trial, row in enumerate(found):
            sample = self._graph.edge_subgraph(lost >> np.uint64(trial) & _ONE == 0)
            chosen = query_order(sample, self._wanted, self._pairs)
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
def _spend(
    lists: Adjacency, hides: Words, candidates: Ints, policy: _Policy, room: Ints, known_bits: Words
) -> None:
    """Go through each trial's candidates as `query_budget` does, and set the trial's bit in those known."""
    lost_edges, lost_none = room[0], room[1]
    for trial in range(len(candidates)):
        bit, left, hiding, intact, cutoff = _ONE << np.uint64(trial), policy.budget, 0, 0, 0
        is_over_budget = False
        for v in candidates[trial]:
            if v < 0:
                break
            free = False
            if policy.skips_known_visible and not hides[v] & bit:
                free = policy.knows_hidden
                for each in range(hiding):
                    free = free or are_adjacent(lists, v, lost_edges[each])
            lost = 0
            if not is_over_budget:
                lost = _count_lost_edges(lists, hides, v, bit) if policy.skips_known_visible else 0
                cutoff = lists.starts[v + 1] - lists.starts[v] - lost
            if not (free or left):
                is_over_budget = True
                continue
            left -= not free
            if lost:
                lost_edges[hiding] = v
                hiding += 1
                known_bits[v] |= bit
            else:
                lost_none[intact] = v
                intact += 1
        for v in lost_none[:intact]:
            kept = policy.shows[min(v, len(policy.shows) - 1)] * (lists.starts[v + 1] - lists.starts[v])
            if kept >= cutoff or not policy.has_degree_cutoff:
                known_bits[v] |= bit


@kernel
def _count_lost_edges(lists: Adjacency, hides: Words, v: int, bit: np.uint64) -> int:
    lost = 0
    if hides[v] & bit:
        for place in range(lists.starts[v], lists.starts[v + 1]):
            lost += hides[lists.targets[place]] & bit != 0
    return lost
