"""Greedy equivalence search (GES; Chickering 2002), and its extension XGES (Nazaret and Blei 2024)."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import (
    FORCED_DELETIONS_PER_EDGE,
    MOST_PARENT_SETS,
    STEP_GRID,
    Constraints,
    TooManyParentSetsError,
)
from twinbench.reference.bayesnet.hill_climbing import total
from twinbench.reference.bayesnet.scores import FamilyScore
from twinbench.reference.bayesnet.structure import cpdag, force_dag, meek, reached

DELETE, REVERSE, INSERT = KINDS = range(3)


class Operator(NamedTuple):
    """Take a DAG of the class in which `child` has `parents`, and change the arc from `other` to `child`.

    A reversal turns the compelled arc from `child` to `other`. Operators sort as the search prefers them.
    """

    kind: int
    rank: float
    child: int
    other: int
    parents: tuple[int, ...]
    gain: float


def greedy_equivalence_search(
    score: FamilyScore, constraints: Constraints, extended: bool, tie: float
) -> tuple[Bools, Bools]:
    """The CPDAG, directed further by the constraints, and a DAG that extends it."""

    def climb(graph: Bools, kinds: Collection[int], barred: Collection[int] = ()) -> Bools:
        """Apply the first operator that gains and leaves a class within the constraints, until none does."""
        while True:
            results = (
                _applied(graph, operator)
                for operator in sorted(_operators(score, graph, constraints, tie))
                if operator.kind in kinds
                and operator.gain > tie
                and barred != {operator.child, operator.other}
            )
            found = next((result for result in results if _within(result, constraints) is not None), None)
            if found is None:
                return graph
            graph = found

    def ges(graph: Bools) -> Bools:
        """One forward phase and one backward phase."""
        return climb(climb(graph, [INSERT]), [DELETE])

    def xges(graph: Bools) -> Bools:
        """Force each deletion in turn, climb without that edge, and keep what scores higher."""
        graph, tried = climb(graph, KINDS), list[tuple[set[int], set[int]]]()
        for deletion in sorted(_operators(score, graph, constraints, tie)):
            pair = {deletion.child, deletion.other}
            if deletion.kind != DELETE or (pair, pair.union(deletion.parents)) in tried:
                continue
            if sum(edge == pair for edge, _ in tried) == FORCED_DELETIONS_PER_EDGE:
                continue
            tried.append((pair, pair.union(deletion.parents)))
            if deletion.parents not in _parent_sets(graph, deletion.child, constraints):
                continue
            if _within(trial := _applied(graph, deletion), constraints) is not None:
                trial = climb(trial, KINDS, pair)
                if total(score, force_dag(trial)) > total(score, force_dag(graph)) + tie:
                    graph = climb(trial, KINDS)
        return graph

    graph, before = cpdag(constraints.required), np.zeros(0, bool)
    while not np.array_equal(graph, before):
        graph, before = (xges if extended else ges)(graph), graph
    found = _within(graph, constraints)
    assert found is not None
    return found, force_dag(found)


def _operators(score: FamilyScore, graph: Bools, constraints: Constraints, tie: float) -> Iterator[Operator]:
    """Every deletion, and every insertion and reversal that closes no cycle and whose new arc gains."""
    arcs, free = graph & ~graph.T, constraints.allowed & ~constraints.required

    def change(child: int, parents: Collection[int], other: int) -> float:
        return score(child, frozenset(parents) ^ {other}) - score(child, frozenset(parents))

    for child in range(len(graph)):
        for parents in _parent_sets(graph, child, constraints):
            # Chickering's condition: the parents must block each semi-directed path to the other end.
            below = reached(graph & ~np.isin(range(len(graph)), parents), [child])
            for other in np.flatnonzero(free[:, child]).tolist():
                gain, theirs = change(child, parents, other), np.flatnonzero(arcs[:, other]).tolist()
                if other in parents:
                    kind = DELETE
                elif not gain > tie or len(parents) == constraints.max_parents:
                    continue
                elif not below[other]:
                    kind = INSERT
                elif arcs[child, other] and free[child, other] and below[theirs].sum() == 1:
                    kind, gain = REVERSE, gain + change(other, theirs, child)
                else:
                    continue
                yield Operator(kind, -round(gain / (STEP_GRID * tie), 0), child, other, parents, gain)


def _parent_sets(graph: Bools, child: int, constraints: Constraints) -> Iterator[tuple[int, ...]]:
    """The compelled parents with each clique of neighbours, if they meet the constraints."""
    compelled = np.flatnonzero(graph[:, child] & ~graph[child]).tolist()
    neighbours = np.flatnonzero(graph[:, child] & graph[child]).tolist()
    cliques: list[tuple[int, ...]] = [()]
    for neighbour in neighbours:
        cliques += [(*clique, neighbour) for clique in cliques if graph[neighbour, list(clique)].all()]
        if len(cliques) > MOST_PARENT_SETS:
            raise TooManyParentSetsError
    for clique in cliques:
        parents = np.isin(range(len(graph)), [*compelled, *clique])
        legal = constraints.allowed[:, child] & ~constraints.required[child]
        if legal[parents].all() and parents[constraints.required[:, child]].all():
            yield tuple(np.flatnonzero(parents).tolist())


def _applied(graph: Bools, operator: Operator) -> Bools:
    """Direct the child's edges, extend the graph to a DAG, change the arc, and return the new class."""
    pdag, child, other = graph.copy(), operator.child, operator.other
    parents = np.isin(range(len(graph)), operator.parents)
    pdag[:, child], pdag[child] = parents, graph[child] & ~parents
    if operator.kind == REVERSE:
        pdag[graph[other], other] = False
    dag = force_dag(pdag)
    dag[other, child], dag[child, other] = operator.kind != DELETE, False
    return cpdag(dag)


def _within(graph: Bools, constraints: Constraints) -> Bools | None:
    """The class with what the constraints direct, or None if none of its DAGs meets them (Meek 1995)."""
    for a, b in np.argwhere((graph | graph.T) & (constraints.required | ~constraints.allowed.T)):
        if not graph[a, b]:
            return None
        graph = graph.copy()
        graph[b, a] = False
        graph = meek(graph)
    return graph
