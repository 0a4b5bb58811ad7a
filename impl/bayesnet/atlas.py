"""The families that a search over orders has met, as a graph.

A node is a family, with the changes that would raise its score, best first. Stepwise selection of parents for
any order is then a walk, which counts nothing. A step is counted only once some walk would take it.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import STEP_GRID
from twinbench.impl.bayesnet.gains import Scorer
from twinbench.impl.jit.decorators import jit_only, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.structs import Struct

Family = tuple[int, tuple[int, ...]]

_PASSES = 4
"""A candidate of a family here takes as long as this many plain passes: its cells are many."""


@dataclass(frozen=True)
class Steps(Struct):
    """The graph. Node v is the variable v with its required parents alone."""

    scores: Floats
    spans: Ints
    """``[node]``: where its parents start in `entries`, where its steps start, and where they end."""
    entries: Ints
    """``[slot]``: a parent, or a step; and for a step, the node that it leads to, or −1 until it is taken.
    A step is a variable to add, or the complement ``~v`` of one to remove."""
    offered: Bools
    """``[a, b]``: a family of a or of b has a step that adds the other. Else their order changes nothing."""
    required: Bools
    """``[a, b]``: one is a required parent of the other."""
    untaken: Ints
    """How many steps the last walks could not take, and then rows of (slot, its node, its variable)."""


class Atlas:
    """Grows the `Steps`."""

    def __init__(self, scorer: Scorer) -> None:
        required, size = scorer.constraints.required, scorer.counter.variables
        self.families: list[Family] = list(enumerate(parents_of(required)))
        self._scorer, self._nodes = scorer, {family: node for node, family in enumerate(self.families)}
        tables = np.empty(0), np.empty((0, 3), np.int64), np.empty((0, 2), np.int64)
        bonds, self._filled = required | required.T, 0
        self.steps = Steps(*tables, bonds.copy(), bonds, np.zeros((2 * size + 2, 3), np.int64))
        self._count(range(size))

    def take_steps(self) -> None:
        """Count the families that the untaken steps lead to."""
        known, untaken = len(self.families), self.steps.untaken
        for slot, node, variable in untaken[1 : 1 + untaken[0, 0]].tolist():
            child, parents = self.families[node]
            family = child, tuple(sorted({variable}.symmetric_difference(parents)))
            self.steps.entries[slot, 1] = target = self._nodes.setdefault(family, len(self.families))
            if target == len(self.families):
                self.families.append(family)
        untaken[0, 0] = 0
        self._count(range(known, len(self.families)))

    def _count(self, nodes: range) -> None:
        counter = self._scorer.counter
        gains = counter.each(
            partial(self._gains, len(nodes) > 1), nodes, _PASSES * len(nodes) * counter.variables
        )
        for node, found in zip(nodes, gains, strict=True):
            if self._filled + 2 * counter.variables > len(self.steps.entries):
                entries = np.resize(self.steps.entries, (2 * (self._filled + counter.variables), 2))
                self.steps = replace(self.steps, entries=entries)
            if node == len(self.steps.scores):
                scores = np.resize(self.steps.scores, 2 * nodes.stop)
                self.steps = replace(
                    self.steps, scores=scores, spans=np.resize(self.steps.spans, (len(scores), 3))
                )
            self._filled = _file(self.steps, node, self._filled, *found, self._scorer.tie)

    def _gains(self, alone: bool, node: int) -> tuple[int, Bools, Floats, float]:
        (child, members), size = self.families[node], self._scorer.counter.variables
        parents, gains = np.zeros(size, bool), np.empty(size)
        for member in members:
            parents[member] = True
        return child, parents, gains, self._scorer.gains(child, parents, gains, alone=alone, least_gain=0.0)


@py_callable
def _file(
    steps: Steps, node: int, start: int, child: int, parents: Bools, gains: Floats, score: float, tie: float
) -> int:
    """Write a node's entries from `start`, and return where they end."""
    end = start
    for variable in range(len(parents)):
        no_unroll()
        steps.entries[end, 0] = variable
        end += parents[variable]
    middle = end
    for variable in range(len(gains)):
        if gains[variable] > tie:
            steps.offered[child, variable] = steps.offered[variable, child] = True
            steps.entries[end, 0], steps.entries[end, 1] = (
                variable,
                np.rint(gains[variable] / (STEP_GRID * tie)),
            )
            end += 1
    _sort(steps.entries, middle, end)
    for slot in range(middle, end):
        no_unroll()
        variable = steps.entries[slot, 0]
        steps.entries[slot, 0], steps.entries[slot, 1] = ~variable if parents[variable] else variable, -1
    steps.scores[node], steps.spans[node, 0], steps.spans[node, 1], steps.spans[node, 2] = (
        score,
        start,
        middle,
        end,
    )
    return end


@jit_only
def _sort(pairs: Ints, start: int, stop: int) -> None:
    """Shell's sort of rows (variable, gain), by falling gain and then by variable."""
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
def select(steps: Steps, places: Ints, child: int, before: int, mover: int, place: int) -> int:
    """The node for `child`, from the variables placed `before`, as if `mover` stood at `place`.

    If the walk meets an untaken step, it notes that and stops.
    """
    node, slot = child, np.uint64(steps.spans[child, 1])
    end, untaken = np.uint64(steps.spans[child, 2]), steps.untaken
    while slot < end:
        step = steps.entries[slot, 0]
        if step < 0 or (place if step == mover else places[np.uint64(step)]) < before:
            if steps.entries[slot, 1] < 0:
                if untaken[untaken[0, 0], 0] != slot or untaken[0, 0] == 0:
                    last = untaken[0, 0] = untaken[0, 0] + 1
                    untaken[last, 0], untaken[last, 1], untaken[last, 2] = slot, node, max(step, ~step)
                break
            node = steps.entries[slot, 1]
            slot, end = np.uint64(steps.spans[node, 1]), np.uint64(steps.spans[node, 2])
        else:
            slot += np.uint64(1)
    return node
