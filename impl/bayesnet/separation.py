"""d-separation, Markov blankets and connected components in a DAG. Only the last takes a matrix."""

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.jit.decorators import kernel


def d_separated(dag: Arcs, x: Group, y: Group, given: Group) -> bool:
    """Run Shachter's Bayes ball. It passes a variable that is not given, and bounces up from one that is."""
    blocked, seen = np.zeros(dag.size, bool), np.zeros((dag.size, 2), bool)
    blocked[list(given)] = True
    _bounce(dag, Arcs.between(dag.children, dag.parents, dag.size), np.array(x, np.int64), blocked, seen)
    return not seen[list(y)].any()


@kernel(no_cfunc_wrapper=True)
def _bounce(dag: Arcs, reversed_dag: Arcs, sources: Ints, blocked: Bools, seen: Bools) -> None:
    """Set ``seen[v, 1]`` if the ball reaches v from a child, and ``seen[v, 0]`` if from a parent."""
    pending = [2 * source + 1 for source in sources]
    while pending:
        variable, from_below = divmod(pending.pop(), 2)
        if seen[variable, from_below]:
            continue
        seen[variable, from_below] = True
        if not blocked[variable]:
            for arc in range(reversed_dag.starts[variable], reversed_dag.starts[variable + 1]):
                pending.append(2 * reversed_dag.parents[arc])
        if from_below != blocked[variable]:
            for arc in range(dag.starts[variable], dag.starts[variable + 1]):
                pending.append(2 * dag.parents[arc] + 1)


def markov_blanket(dag: Arcs, variable: int) -> Group:
    """Return the other members of the families that `variable` is in."""
    members = np.zeros(dag.size, bool)
    members[dag.children[dag.parents == variable]] = members[variable] = True
    members[dag.parents[members[dag.children]]] = True
    members[variable] = False
    return tuple(np.flatnonzero(members).tolist())


def components(arcs: Bools) -> Ints:
    """Return a label for each variable, which is the same throughout a connected component."""
    labels, ends = np.arange(len(arcs)), np.nonzero(arcs)
    while (labels[ends[0]] != labels[ends[1]]).any():
        for end, other in (ends, ends[::-1]):
            np.minimum.at(labels, labels[end], labels[other])
        labels = labels[labels]
    return labels
