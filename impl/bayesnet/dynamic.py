"""Dynamic Bayesian networks, as an initial network and a two-slice transition network (a 2-TBN).

Each job is reduced to the static code, in a few whole-array operations. A transition has the earlier slice as
its first V variables and the later slice as its last V, and no arc may enter the earlier slice.
A pickled network names `unroll`, so that function must stay in this module.
"""

import math

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Codes, Table
from twinbench.impl.bayesnet.equivalence import cpdag
from twinbench.impl.bayesnet.scores.single_family import local_scores


def split_sequences(codes: Codes, follows: Bools) -> tuple[Codes, Codes]:
    """Return the first row of each sequence, and each later row stacked under the row before it."""
    earlier, later = (part.compress(follows, axis=1) for part in (codes[:, :-1], codes[:, 1:]))
    return codes.compress(np.append(True, ~follows)[: codes.shape[1]], axis=1), np.vstack([earlier, later])


def unroll(initial: Model, transition: Model, steps: int) -> Model:
    """Return the static network of so many slices. All slices after the first share their tables."""
    size = len(initial.parents)
    later_parents = tuple(
        tuple(parent + shift for parent in family)
        for shift in range(0, (steps - 1) * size, size)
        for family in transition.parents[size:]
    )
    return Model(initial.parents + later_parents, initial.tables + transition.tables[size:] * (steps - 1))


def dynamic_score(
    first: Table, pairs: Table, initial: Parents, transition: Parents, scoring: Scoring
) -> float:
    """Return the initial DAG's score on the `first` rows, plus the later slice's on the `pairs`."""
    scores = local_scores(first, [((child,), parents) for child, parents in enumerate(initial)], scoring)
    later = [((child,), transition[child]) for child in range(len(initial), len(transition))]
    return math.fsum(scores + (local_scores(pairs, later, scoring) if pairs.rows else []))


def transition_cpdag(transition: Arcs) -> Arcs:
    """Return the CPDAG of a transition, in which time directs every arc out of the earlier slice.

    The earlier slice is given two extra parents that are not adjacent. That compels all its arcs, so the
    static algorithm does the rest.
    """
    size, earlier = transition.size, np.arange(transition.size // 2)
    parents = np.concatenate([transition.parents, np.repeat([size, size + 1], len(earlier))])
    found = cpdag(Arcs.between(parents, np.concatenate([transition.children, earlier, earlier]), size + 2))
    kept = np.maximum(found.parents, found.children) < size
    return Arcs.between(found.parents[kept], found.children[kept], size)
