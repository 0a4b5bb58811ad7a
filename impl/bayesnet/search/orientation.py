"""Directs the skeleton that PC or grow-shrink has found: first the colliders, and then Meek's rules.

Tests make errors, so colliders may conflict, and the result may be the class of no DAG. The strongest
colliders therefore go first, and the graph is then completed to a DAG, whose CPDAG is returned. This runs in
Python, on sets of neighbours, since its work follows the edges and not the rows.
"""

import itertools

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import Constraints
from twinbench.impl.bayesnet.equivalence import complete
from twinbench.impl.bayesnet.search.pdag import Pdag, constrained_class
from twinbench.impl.bayesnet.search.separating_sets import Job


def orient(
    skeleton: Bools, separated: Bools, job: Job, marginal: Floats, constraints: Constraints
) -> tuple[Bools, Bools]:
    """Return the CPDAG, directed further by the constraints, and a DAG that extends it.

    `job` holds a separating set for each pair in `separated`.
    """
    graph = Pdag(parents_of(skeleton & ~constraints.required.T))
    for a, b in np.argwhere(skeleton & ~constraints.allowed.T).tolist():
        graph.direct(a, b)
    for z, x, y in _colliders(skeleton, separated, job, marginal):
        if x not in graph.children[z] and y not in graph.children[z]:
            graph.direct(x, z)
            graph.direct(y, z)
    graph.apply_meek_rules()
    dag = complete(Arcs.of(graph.matrix()))[0].matrix() & constraints.allowed
    for child in np.flatnonzero(dag.sum(axis=0) > constraints.max_parents):
        ranked = sorted(
            np.flatnonzero(dag[:, child]),
            key=lambda p: (not constraints.required[p, child], -marginal[p, child]),
        )
        dag[ranked[constraints.max_parents :], child] = False
    return constrained_class(dag, constraints), dag


def _colliders(skeleton: Bools, separated: Bools, job: Job, marginal: Floats) -> list[list[int]]:
    """Return the triples (z, x, y) where z joins x and y but is not in their separator, strongest first."""
    triples = [
        (z, *ends)
        for z, around in enumerate(parents_of(skeleton))
        for ends in itertools.combinations(around, 2)
    ]
    found: Ints = np.array(triples, np.int64).reshape(-1, 3)
    z, x, y = found.T
    separators = np.where(job.weakest[x, y] == 0, job.separators[:, x, y], job.separators[:, y, x])
    order = np.argsort(-np.minimum(marginal[x, z], marginal[y, z]), kind="stable")
    colliding = separated[x, y] & (separators != 1 + z).all(axis=0)
    return list(found[order[colliding[order]]].tolist())
