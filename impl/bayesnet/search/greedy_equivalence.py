"""Greedy equivalence search (GES; Chickering 2002), and its extension XGES (Nazaret and Blei 2024).

An operator takes one DAG of the current class, and deletes, reverses or inserts one arc. It is named by a
child, the parents that the child has in that DAG, and the other end of the arc. The score must be equal on
equivalent DAGs.

Three things make the search fast:

- One call of the score gives the gains of all the operators on a family, and they are kept.
- Each variable keeps a bound on its best operator, and a list of the variables whose edges that bound rests
  on. A step renews only the bounds that it may have changed.
- The test for a cycle, which needs a search of the graph, is made only for the operator that would win.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.settings import FORCED_DELETIONS_PER_EDGE, STEP_GRID, Constraints
from twinbench.impl.bayesnet.equivalence import complete
from twinbench.impl.bayesnet.search.equivalence_class import NOBODY, EquivalenceClass, Members
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.bayesnet.search.pdag import constrained_class
from twinbench.impl.jit.interrupts import checkpoint

DELETE, REVERSE, INSERT, NO_KIND = range(4)


class Operator(NamedTuple):
    """Operators sort in the order in which the search prefers them."""

    kind: int
    rank: float
    """Minus the gain, rounded so that equal gains go by the fields that follow."""
    child: int
    other: int
    parents: tuple[int, ...]
    gain: float


_NO_OPERATOR = Operator(NO_KIND, 0.0, -1, -1, (), 0.0)


class _Changes(NamedTuple):
    """The changes to one family, by the parent that they concern, best first."""

    deletions: dict[int, Operator]
    insertions: dict[int, Operator]
    """Only those that gain."""


@dataclass
class _Position:
    """A class that the search has reached."""

    graph: EquivalenceClass
    gain: float
    """Its score less that of the start."""
    bounds: list[Operator]
    """For each child, an operator that none of its valid ones precedes."""
    watched: list[Members]
    """For each child, the variables whose edges must stay as they are for its bound to hold."""
    kinds: tuple[int, ...]
    """The kinds of operator in use."""
    barred: Members = NOBODY
    """A pair that may not be joined."""


def greedy_equivalence_search(
    score: LocalScore, constraints: Constraints, extended: bool
) -> tuple[Bools, Bools]:
    """Return the CPDAG, directed further by the constraints, and a DAG that extends it."""
    search = _Search(score, constraints)
    graph = search.xges() if extended else search.ges()
    families = graph.member(search.arcs, range(len(search.arcs))) or {}
    found = constrained_class(adjacency_of([families[child] for child in sorted(families)]), constraints)
    return found, complete(Arcs.of(found))[0].matrix()


class _Search:
    def __init__(self, score: LocalScore, constraints: Constraints) -> None:
        self.arcs = constraints.allowed & ~constraints.required.T
        """The arcs that a DAG may have."""
        self._score, self._size, self._tie = score, score.data.variables, tie_tolerance(score)
        self._free, self._max_parents = constraints.free(), constraints.max_parents
        self._required = list(map(frozenset, parents_of(constraints.required)))
        self._one_way = bool((self.arcs != self.arcs.T).any())
        """Whether some class may have no DAG that meets the constraints, though its edges are allowed."""
        starts = list(enumerate(self._required))
        found = score.data.workers(self._size**2).each(lambda start: self._scored(*start, False), starts)
        self._known = dict(zip(starts, found, strict=True))

    def ges(self) -> EquivalenceClass:
        """Insert while that gains, then delete while that gains, and repeat until nothing is deleted."""
        graph = EquivalenceClass.of(self._required)
        while True:
            grown = self._climb(self._start(graph, INSERT)).graph
            graph = self._climb(self._start(grown, DELETE)).graph
            if graph is grown:
                return graph

    def xges(self) -> EquivalenceClass:
        """Climb. Then force each deletion in turn, climb without that edge, and keep what scores higher."""
        best, improved = self._climb(self._start(EquivalenceClass.of(self._required), *range(NO_KIND))), True
        while improved:
            improved = False
            for deletion in self._forced_deletions(best.graph):
                if frozenset(deletion.parents) not in best.graph.parent_sets(deletion.child):
                    continue
                if applied := self._applied(best.graph, deletion):
                    pair = frozenset((deletion.child, deletion.other))
                    trial = replace(best, bounds=best.bounds[:], watched=best.watched[:], barred=pair)
                    self._step(trial, deletion, *applied)
                    if self._climb(trial).gain > best.gain + self._tie:
                        trial.barred = NOBODY
                        self._renew_bounds(trial, pair)
                        best, improved = self._climb(trial), True
        return best.graph

    def _forced_deletions(self, graph: EquivalenceClass) -> Iterable[Operator]:
        """Return them best first. An undirected edge can be deleted from either end, with the same result."""
        found = defaultdict[Members, dict[Members, Operator]](dict)
        for deletion in sorted(
            deletion
            for child in range(self._size)
            for parents in self._parent_sets(graph, child)
            for deletion in self._changes(child, parents).deletions.values()
        ):
            pair = frozenset((deletion.child, deletion.other))
            if len(found[pair]) < FORCED_DELETIONS_PER_EDGE:
                found[pair].setdefault(pair.union(deletion.parents), deletion)
        return sorted(deletion for ways in found.values() for deletion in ways.values())

    def _start(self, graph: EquivalenceClass, *kinds: int) -> _Position:
        at = _Position(graph, 0.0, [_NO_OPERATOR] * self._size, [NOBODY] * self._size, kinds)
        self._renew_bounds(at, range(self._size))
        return at

    def _climb(self, at: _Position) -> _Position:
        """Apply the first valid operator that gains, until there is none."""
        while (bound := min(at.bounds)) is not _NO_OPERATOR:
            checkpoint()
            operator, applied = self._first_valid(at, bound.child)
            if applied and (operator == bound or operator is min(at.bounds)):
                self._step(at, operator, *applied)
        return at

    def _step(self, at: _Position, operator: Operator, graph: EquivalenceClass, touched: set[int]) -> None:
        at.graph, at.gain = graph, at.gain + operator.gain
        self._renew_bounds(at, [v for v, watched in enumerate(at.watched) if not touched.isdisjoint(watched)])

    def _renew_bounds(self, at: _Position, children: Iterable[int]) -> None:
        for child in children:
            watched = {child, *at.graph.neighbours[child]}
            at.bounds[child] = next(self._operators(at, child, watched), _NO_OPERATOR)
            at.watched[child] = frozenset(watched)

    def _first_valid(
        self, at: _Position, child: int
    ) -> tuple[Operator, tuple[EquivalenceClass, set[int]] | None]:
        """Make the child's bound exact. Return it, with its result if it is an operator."""
        graph, watched, applied = at.graph, {child, *at.graph.neighbours[child]}, None
        paths: dict[tuple[int, ...], dict[int, int]] = {}
        for operator in self._operators(at, child, watched):
            if operator.kind != DELETE:
                if operator.parents not in paths:
                    paths[operator.parents] = graph.reached(child, frozenset(operator.parents))
                before = paths[operator.parents]
                ends = graph.compelled[operator.other] if operator.kind == REVERSE else (operator.other,)
                if (end := next((v for v in ends if v in before and v != child), child)) != child:
                    while end != child:  # The arc would close a cycle for as long as this path stays.
                        watched.add(end)
                        end = before[end]
                    continue
            if applied := self._applied(graph, operator):
                break
            watched.update(range(self._size))
        else:
            operator = _NO_OPERATOR
        at.bounds[child], at.watched[child] = operator, frozenset(watched)
        return operator, applied

    def _operators(self, at: _Position, child: int, watched: set[int]) -> Iterator[Operator]:
        """Yield in order the child's operators that gain, whether or not they would close a cycle."""
        graph, neighbours, successors = at.graph, at.graph.neighbours[child], at.graph.successors[child]
        families = [self._changes(child, parents) for parents in self._parent_sets(graph, child)]
        if DELETE in at.kinds:
            yield from sorted(
                each for family in families for each in family.deletions.values() if each.gain > self._tie
            )
        if REVERSE in at.kinds:
            reversals, children = [], successors - neighbours
            for family in families:
                for other in family.insertions.keys() & children:
                    watched.add(other)
                    if deletion := self._changes(other, graph.compelled[other]).deletions.get(child):
                        insertion = family.insertions[other]
                        if (gain := insertion.gain + deletion.gain) > self._tie:
                            reversals.append(
                                insertion._replace(kind=REVERSE, rank=self._rank(gain), gain=gain)
                            )
            yield from sorted(reversals)
        if INSERT in at.kinds:
            joined = successors | at.barred if child in at.barred else successors
            lists = [family.insertions.values() for family in families if family.insertions]
            for insertion in lists[0] if len(lists) == 1 else heapq.merge(*lists):
                if insertion.other not in joined:
                    yield insertion

    def _applied(
        self, graph: EquivalenceClass, operator: Operator
    ) -> tuple[EquivalenceClass, set[int]] | None:
        """Return the new class and the variables that it changes, unless it cannot meet the constraints."""
        child, other, parents = operator.child, operator.other, frozenset(operator.parents)
        families = graph.redirected(child, parents) | {child: parents ^ {other}}
        if operator.kind == REVERSE:
            families |= graph.redirected(other, graph.compelled[other])
            families[other] = graph.compelled[other] - {child}
        graph, touched = graph.changed(families)
        return None if self._one_way and graph.member(self.arcs, touched) is None else (graph, touched)

    def _parent_sets(self, graph: EquivalenceClass, child: int) -> list[Members]:
        """Return the child's parents in each DAG of the class where they meet the constraints."""
        found = graph.parent_sets(child)
        if self._one_way:
            barred = {other for other in graph.neighbours[child] if not self.arcs[other, child]}
            return [each for each in found if each >= self._required[child] and barred.isdisjoint(each)]
        return found

    def _changes(self, child: int, parents: Members) -> _Changes:
        if (found := self._known.get((child, parents))) is None:
            found = self._known[child, parents] = self._scored(child, parents, True)
        return found

    def _scored(self, child: int, parents: Members, threaded: bool) -> _Changes:
        members, mask, gains = tuple(sorted(parents)), np.zeros(self._size, bool), np.empty(self._size)
        for member in members:
            mask[member] = True
        self._score.gains(child, mask, self._free[child], self._max_parents, gains, threaded)
        others = np.flatnonzero((gains > self._tie) | (mask & self._free[child]))
        found = _Changes({}, {})
        for rank, other, gain in sorted(
            (self._rank(gain), other, gain)
            for other, gain in zip(others.tolist(), gains[others].tolist(), strict=True)
        ):
            kind, operators = (DELETE, found.deletions) if other in parents else (INSERT, found.insertions)
            operators[other] = Operator(kind, rank, child, other, members, gain)
        return found

    def _rank(self, gain: float) -> float:
        return -round(gain / (STEP_GRID * self._tie), 0)
