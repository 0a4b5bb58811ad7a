"""Dynamic networks. A transition has V variables for the earlier slice, and then V for the later one."""

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Codes, Table
from twinbench.reference.bayesnet.scores import local_score
from twinbench.reference.bayesnet.structure import meek, v_structures


def split_sequences(codes: Codes, follows: Bools) -> tuple[Codes, Codes]:
    """Each row either continues a sequence, and is paired with the row before it, or is the first of one."""
    later = 1 + np.flatnonzero(follows)
    return np.delete(codes, later, axis=1), np.concatenate([codes[:, later - 1], codes[:, later]])


def unroll(initial: Model, transition: Model, steps: int) -> Model:
    """Step 0 is the initial network. Each other is the later slice, with the step before as the earlier."""
    size, parents, tables = len(initial.parents), list(initial.parents), list(initial.tables)
    for step in range(1, steps):
        unrolled = [time * size + variable for time in (step - 1, step) for variable in range(size)]
        for child in range(size, 2 * size):
            parents.append(tuple(unrolled[parent] for parent in transition.parents[child]))
            tables.append(transition.tables[child])
    return Model(tuple(parents), tuple(tables))


def dynamic_score(
    first: Table, pairs: Table, initial: Parents, transition: Parents, scoring: Scoring
) -> float:
    """Each variable has one family at the first step, and another that all the later steps share."""
    total = 0.0
    for variable in range(len(initial)):
        later = len(initial) + variable
        total += local_score(first, (variable,), initial[variable], scoring)
        total += local_score(pairs, (later,), transition[later], scoring) if pairs.rows else 0.0
    return total


def transition_cpdag(dag: Bools) -> Bools:
    """The skeleton, with the v-structures and the arcs between the slices directed, and all that follows."""
    known = v_structures(dag)
    known[: len(dag) // 2] = dag[: len(dag) // 2]
    return meek((dag | dag.T) & ~known.T)
