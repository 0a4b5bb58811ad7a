"""The best DAG, by dynamic programming over subsets (Silander and Myllymäki 2006).

It has three stages: score every set of variables, find each child's best parents within every set, and find
the best sink of every set. Scoring sets in place of families takes V / 2 times less counting, but assumes a
score that is equal on equivalent DAGs. Time and memory grow as V 2^V. A set is a bit mask throughout.
"""

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.settings import Constraints, Search
from twinbench.impl.bayesnet.search.interfaces import LocalScore, tie_tolerance
from twinbench.impl.jit.decorators import py_callable


def exact(score: LocalScore, constraints: Constraints, search: Search) -> Bools:
    """Return the best DAG. In a tie, a set's sink is its first variable that can be, with few parents."""
    size, tie = score.data.variables, tie_tolerance(score)
    best, totals = _best_families(score, constraints, search.scoring.penalty), np.zeros(2**size)
    _best_networks(best, totals)
    dag, left = np.zeros((size, size), bool), 2**size - 1

    def members(subset: int) -> list[int]:
        return [variable for variable in range(size) if subset >> variable & 1]

    def family(child: int, subset: int) -> float:
        return float(best[child, _without(subset, child)])

    while left:
        sink = next(v for v in members(left) if totals[left ^ 1 << v] + family(v, left) >= totals[left] - tie)
        left ^= 1 << sink
        parents = left
        for parent in members(left):
            if family(sink, parents ^ 1 << parent) >= family(sink, left) - tie:
                parents ^= 1 << parent
        dag[members(parents), sink] = True
    return dag


def _best_families(score: LocalScore, constraints: Constraints, penalty: float) -> Floats:
    """Return ``[child, subset of the others]``: the child's best score with parents from that subset."""
    size, set_scores = score.data.variables, score.subset_scores(constraints.max_parents + 1)
    best, subsets = np.empty((size, 2 ** (size - 1))), np.arange(2 ** (size - 1), dtype=np.uint32)
    parents, bits = np.bitwise_count(subsets), 1 << np.arange(size - 1, dtype=np.uint32)

    def fill(child: int) -> None:
        halves = set_scores.reshape(-1, 2, 2**child)  # The middle axis says whether a set holds the child.
        best[child] = (halves[:, 1] - halves[:, 0]).ravel() - penalty * parents
        needed, barred = (
            bits[np.delete(arcs[:, child], child)].sum()
            for arcs in (constraints.required, ~constraints.allowed)
        )
        best[child, (subsets & (needed | barred) != needed) | (parents > constraints.max_parents)] = -np.inf
        _max_over_subsets(best[child])

    score.data.workers(2**size).each(fill, range(size))
    return best


@py_callable
def _max_over_subsets(scores: Floats) -> None:
    """Replace each set's score by the best among its subsets."""
    bit = 1
    while bit < len(scores):
        for subset in range(len(scores)):
            scores[subset] = max(scores[subset], scores[np.uint64(subset & ~bit)])
        bit *= 2


@py_callable
def _best_networks(best: Floats, totals: Floats) -> None:
    """Fill `totals` with the best score of a DAG on each set, by trying each member as its sink."""
    for subset in range(1, len(totals)):
        totals[subset] = -np.inf
        for sink in range(len(best)):
            if subset >> sink & 1:
                totals[subset] = max(
                    totals[subset], totals[subset ^ 1 << sink] + best[sink, _without(subset, sink)]
                )


@py_callable
def _without(subset: int, variable: int) -> int:
    """Return `subset` as a mask over the other variables, with the bit of `variable` cut out."""
    return subset & ((1 << variable) - 1) | subset >> (variable + 1) << variable
