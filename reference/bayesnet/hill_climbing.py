"""Hill climbing over DAGs."""

from collections import deque
from collections.abc import Collection, Iterator

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import RESTART_DROPS, Constraints, Search
from twinbench.reference.bayesnet.scores import FamilyScore
from twinbench.reference.bayesnet.structure import reached

Move = tuple[tuple[int, int], ...]
"""The entries of the adjacency matrix to flip: one to add or remove an arc, and two to reverse it."""


def hill_climb(
    score: FamilyScore, start: Bools, constraints: Constraints, search: Search, tie: float
) -> Bools:
    """The best local optimum: from `start`, and then from the best so far with some arcs dropped."""

    def summit(dag: Bools) -> Bools:
        # The best DAG of a tabu search may have had its best move barred, so climb on from it freely.
        return _climb(score, _climb(score, dag, constraints, search.tabu, tie), constraints, 0, tie)

    best = summit(start)
    for turn in range(search.restarts):
        dag = best.copy()
        dag[best] = search.uniform(turn, best.sum()) >= RESTART_DROPS
        dag = summit(dag | constraints.required)
        if total(score, dag) > total(score, best) + tie:
            best = dag
    return best


def total(score: FamilyScore, dag: Bools) -> float:
    """The sum of the families' scores."""
    return sum(score(child, _parents(dag, child)) for child in range(len(dag)))


def _climb(score: FamilyScore, dag: Bools, constraints: Constraints, tabu: int, tie: float) -> Bools:
    """Make the best move, the first of those tied, until more than `tabu` in a row bring no new best."""
    best, stale = dag, 0
    recent: deque[set[int]] = deque(maxlen=tabu)
    while stale <= tabu and (moves := list(_moves(dag, constraints, recent))):
        gains = np.array([sum(_gain(score, dag, *arc) for arc in move) for move in moves])
        move = moves[np.argmax(gains >= gains.max() - tie)]
        dag = dag.copy()
        for arc in move:
            dag[arc] ^= True
        best, stale = (dag, 0) if total(score, dag) > total(score, best) + tie else (best, stale + 1)
        if stale:
            recent.append(set(move[0]))
    return best


def _moves(dag: Bools, constraints: Constraints, barred: Collection[set[int]]) -> Iterator[Move]:
    """Every addition, removal and reversal that leaves a DAG within the constraints."""
    leads = np.array([reached(dag, [variable]) for variable in range(len(dag))])
    open_arcs = constraints.allowed & (dag.sum(axis=0) < constraints.max_parents)
    for child, parent in np.argwhere(constraints.allowed.T & ~constraints.required.T).tolist():
        if {parent, child} in barred:
            continue
        if dag[parent, child]:
            yield ((parent, child),)
            if open_arcs[child, parent] and (leads[parent] & dag[:, child]).sum() == 1:
                yield (parent, child), (child, parent)
        elif open_arcs[parent, child] and not leads[child, parent]:
            yield ((parent, child),)


def _gain(score: FamilyScore, dag: Bools, parent: int, child: int) -> float:
    parents = _parents(dag, child)
    return score(child, parents ^ {parent}) - score(child, parents)


def _parents(dag: Bools, child: int) -> frozenset[int]:
    return frozenset(np.flatnonzero(dag[:, child]).tolist())
