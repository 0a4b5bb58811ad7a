"""The best DAG: it has a sink, which takes its best parents from the rest, and the rest is a best DAG too."""

import functools

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import Constraints
from twinbench.reference.bayesnet.scores import FamilyScore


def exact(score: FamilyScore, constraints: Constraints, tie: float) -> Bools:
    """The best DAG. In a tie, each subset ends in its first variable that can, with few parents."""
    required, allowed = parents_of(constraints.required), parents_of(constraints.allowed)

    @functools.cache
    def family(child: int, pool: frozenset[int]) -> float:
        legal = set(required[child]) <= pool <= set(allowed[child]) and len(pool) <= constraints.max_parents
        return max(
            [score(child, pool) if legal else -np.inf, *(family(child, pool - {each}) for each in pool)]
        )

    def ending_in(sink: int, variables: frozenset[int]) -> float:
        return network(variables - {sink}) + family(sink, variables - {sink})

    @functools.cache
    def network(variables: frozenset[int]) -> float:
        return max((ending_in(sink, variables) for sink in variables), default=0.0)

    dag, left = np.zeros_like(constraints.allowed), frozenset(range(len(allowed)))
    while left:
        sink = min(each for each in left if ending_in(each, left) >= network(left) - tie)
        parents = left = left - {sink}
        for parent in sorted(left):
            if family(sink, parents - {parent}) >= family(sink, left) - tie:
                parents -= {parent}
        dag[list(parents), sink] = True
    return dag
