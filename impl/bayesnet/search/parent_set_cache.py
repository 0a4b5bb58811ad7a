"""Scores of the parent sets seen so far, and the best changes to each. It is what makes `order_search` fast.

Given an order, a child's parents are chosen by stepwise selection: add or remove the earlier variable that
gains most, until none gains. The cache is a graph, like the grow-shrink trees of BOSS. A node is a family,
and its *steps* are the changes that would raise its score, best first. Selection for any order is then a walk
from node to node, which reads no data.

A node is scored only when some walk needs it. Kernels cannot call the score, so a walk that reaches such a
step records it as *pending* and stops. Python then calls `ParentSetCache.score_pending`, and the walk is
repeated.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import STEP_GRID, Constraints
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.structs import Struct

Family = tuple[int, tuple[int, ...]]

_PASSES_PER_CANDIDATE = 4
"""These families have parents, so a candidate costs about this many times what it does given nothing."""


@dataclass(frozen=True)
class FamilyGraph(Struct):
    """The cache as kernels see it. Node v is the variable v with only its required parents."""

    scores: Floats
    """The score of each node."""
    spans: Ints
    """For each node: where its parents start in `entries`, where its steps start, and where they end."""
    entries: Ints
    """Rows of (parent, unused), or of (step, the node that it leads to, or −1 if that is not yet known). A
    step is a variable to add, or the complement ``~v`` of one to remove."""
    pending: Ints
    """``pending[0, 0]`` is the number of pending steps. Rows of (entry, its node, its variable) follow."""
    related: Bools
    """``[a, b]``: whether one is a step of any node of the other. If not, their order changes no walk."""


class ParentSetCache:
    """Owns the `FamilyGraph`, and adds nodes to it."""

    def __init__(self, score: LocalScore, constraints: Constraints) -> None:
        size = score.data.variables
        self.families: list[Family] = list(enumerate(parents_of(constraints.required)))
        """The child and the parents of each node."""
        self._score, self._free, self._max_parents = score, constraints.free(), constraints.max_parents
        self._nodes, self._used = {family: node for node, family in enumerate(self.families)}, 0
        tables = np.empty(0), np.empty((0, 3), np.int64), np.empty((0, 2), np.int64)
        self.graph = FamilyGraph(*tables, np.zeros((2 * size + 2, 3), np.int64), np.zeros((size, size), bool))
        self._add_nodes(range(size))

    def score_pending(self) -> None:
        """Link each pending step to its node, and score the nodes that are new."""
        known, pending = len(self.families), self.graph.pending
        for entry, node, variable in pending[1 : 1 + pending[0, 0]].tolist():
            child, parents = self.families[node]
            family = child, tuple(sorted({variable}.symmetric_difference(parents)))
            self.graph.entries[entry, 1] = target = self._nodes.setdefault(family, len(self.families))
            if target == len(self.families):
                self.families.append(family)
        pending[0, 0] = 0
        self._add_nodes(range(known, len(self.families)))

    def _add_nodes(self, nodes: range) -> None:
        """Score the nodes, on threads. A single node shares out its candidates instead."""
        size, tie = self._score.data.variables, tie_tolerance(self._score)
        workers = self._score.data.workers(_PASSES_PER_CANDIDATE * len(nodes) * size)
        for node, found in zip(
            nodes, workers.each(partial(self._gains, len(nodes) == 1), nodes), strict=True
        ):
            if self._used + 2 * size > len(self.graph.entries):
                entries = np.resize(self.graph.entries, (2 * (self._used + size), 2))
                self.graph = replace(self.graph, entries=entries)
            if node == len(self.graph.scores):
                scores = np.resize(self.graph.scores, 2 * nodes.stop)
                spans = np.resize(self.graph.spans, (len(scores), 3))
                self.graph = replace(self.graph, scores=scores, spans=spans)
            self._used = _write_node(self.graph, node, self.families[node][0], self._used, *found, tie)

    def _gains(self, threaded: bool, node: int) -> tuple[Bools, Floats, float]:
        (child, members), size = self.families[node], len(self._free)
        parents, gains = np.zeros(size, bool), np.empty(size)
        for member in members:
            parents[member] = True
        own = self._score.gains(
            child, parents, self._free[child], self._max_parents, gains, threaded, floor=0.0
        )
        return parents, gains, own


@py_callable
def _write_node(
    graph: FamilyGraph,
    node: int,
    child: int,
    start: int,
    parents: Bools,
    gains: Floats,
    score: float,
    tie: float,
) -> int:
    """Write a node's entries from `start`, and return where they end."""
    entries, end = graph.entries, start
    for variable in range(len(parents)):
        no_unroll()
        entries[end, 0] = variable
        end += parents[variable]
    middle = end
    for variable in range(len(gains)):
        if gains[variable] > tie:
            entries[end, 0], entries[end, 1] = variable, np.rint(gains[variable] / (STEP_GRID * tie))
            end += 1
    _sort_by_gain(entries, middle, end)
    for entry in range(middle, end):
        no_unroll()
        variable = entries[entry, 0]
        entries[entry, 0], entries[entry, 1] = ~variable if parents[variable] else variable, -1
        graph.related[child, variable] = graph.related[variable, child] = True
    graph.scores[node] = score
    graph.spans[node, 0], graph.spans[node, 1], graph.spans[node, 2] = start, middle, end
    return end


@jit_only
def _sort_by_gain(pairs: Ints, start: int, stop: int) -> None:
    """Sort rows of (variable, gain) by falling gain and then by variable. Shellsort is quick to compile."""
    gap = stop - start
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for place in range(start + gap, stop):
            variable, gain = pairs[place, 0], pairs[place, 1]
            while place - gap >= start and (pairs[place - gap, 1], variable) < (gain, pairs[place - gap, 0]):
                pairs[place, 0], pairs[place, 1] = pairs[place - gap, 0], pairs[place - gap, 1]
                place -= gap
            pairs[place, 0], pairs[place, 1] = variable, gain


@jit_only
def select_parents(graph: FamilyGraph, places: Ints, child: int, before: int, mover: int, place: int) -> int:
    """Return the node that `child` selects from the variables whose place is less than `before`.

    The variable `mover` is taken to stand at `place`. If the walk stops at a pending step, the result is not
    yet valid.
    """
    node, entry = child, np.uint64(graph.spans[child, 1])
    end, pending = np.uint64(graph.spans[child, 2]), graph.pending
    while entry < end:
        step = graph.entries[entry, 0]
        if step < 0 or (place if step == mover else places[np.uint64(step)]) < before:
            if graph.entries[entry, 1] < 0:
                if pending[pending[0, 0], 0] != entry or pending[0, 0] == 0:
                    last = pending[0, 0] = pending[0, 0] + 1
                    pending[last, 0], pending[last, 1], pending[last, 2] = entry, node, max(step, ~step)
                break
            node = graph.entries[entry, 1]
            entry, end = np.uint64(graph.spans[node, 1]), np.uint64(graph.spans[node, 2])
        else:
            entry += np.uint64(1)
    return node
