"""Learners that rest on tests: PC, grow-shrink, and the max-min search for neighbours."""

import itertools
from dataclasses import replace

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.dags import parents_of
from twinbench.core.bayesnet.settings import Constraints
from twinbench.impl.bayesnet.independence import Tester
from twinbench.impl.bayesnet.pdag import Pdag
from twinbench.impl.bayesnet.separation import BLANKETS, CUTS, NEIGHBOURS, PAIRS, Job, search
from twinbench.impl.bayesnet.structure import complete, cpdag

_MOST_CALLS, _CELLS_PER_CALL = 256, 2**24
"""The variables are dealt into calls that outlast the waking of a thread."""


def associations(tester: Tester) -> Floats:
    """The strength of each pair's test given nothing."""
    asked = ~np.tri(tester.counter.variables, dtype=bool)
    strengths = _run(tester, _job(PAIRS, asked, np.where(asked, np.inf, 0))).weakest
    return np.add(strengths, strengths.T, order="C")


def pc(tester: Tester, constraints: Constraints, max_given: int) -> tuple[Bools, Bools]:
    """PC-stable: at each size, separators are drawn from the neighbours that the size began with."""
    (possible, fixed), marginal = constraints.edges(), associations(tester)
    job, skeleton = _job(CUTS, possible, marginal.copy()), possible & (marginal > 0) | fixed
    for size in range(1, max_given + 1):
        if skeleton.sum(axis=1).max() <= size:
            break
        separators = np.concatenate([job.separators, np.zeros((1, *skeleton.shape), np.uint16)])
        job = replace(
            job, least=size, most=size, pools=skeleton, asked=skeleton & ~fixed, separators=separators
        )
        skeleton = _left(skeleton, _run(tester, job))
    return _orient(skeleton, possible & ~skeleton, job, marginal, constraints)


def blankets(tester: Tester, marginal: Floats) -> Bools:
    """The pairs of which either is left in the other's Markov blanket by growing and shrinking."""
    keys, others = -marginal, ~np.eye(len(marginal), dtype=bool)
    keys[~others] = np.inf
    orders = np.array([np.argsort(row, kind="stable")[:-1] for row in keys])  # Ctrl-C is heard between rows.
    found = _run(tester, replace(_job(BLANKETS, others, keys), orders=orders)).pools
    return found | found.T


def grow_shrink(
    tester: Tester, marginal: Floats, blankets: Bools, constraints: Constraints, max_given: int
) -> tuple[Bools, Bools]:
    """Neighbours are in each other's blankets, and no subset of the smaller blanket separates them."""
    possible, fixed = constraints.edges()
    sizes, joined = blankets.sum(axis=1), blankets & possible | fixed
    ranks, most = sizes * len(sizes) + np.arange(len(sizes)), min(max_given, int(sizes.max()))
    job = _job(CUTS, joined & ~fixed & (ranks[:, None] < ranks), np.ones(joined.shape))
    job = replace(job, most=most, pools=blankets, separators=np.zeros((most, *joined.shape), np.uint16))
    skeleton = _left(joined, _run(tester, job))
    return _orient(skeleton, joined & ~skeleton, job, marginal, constraints)


def max_min_neighbours(tester: Tester, max_given: int) -> Bools:
    """MMPC: the pairs of which each is left among the other's candidate parents and children."""
    marginal = associations(tester)
    found = _run(tester, replace(_job(NEIGHBOURS, marginal > 0, marginal), most=max_given)).pools
    return found & found.T


def _job(kind: int, asked: Bools, weakest: Floats) -> Job:
    unused = np.zeros((0, *asked.shape), np.uint16), np.empty((0, 0), np.int64)
    return Job(kind, 0, 0, weakest, np.zeros(asked.shape, bool), asked, *unused)


def _run(tester: Tester, job: Job) -> Job:
    """The variables with the most tests ahead of them go first."""
    counter, asked = tester.counter, job.asked.sum(axis=1, dtype=float)
    work = asked * (job.pools.sum(axis=1) ** float(min(job.most, 4)) if job.search <= CUTS else asked)
    order = np.argsort(-work, kind="stable")
    calls = max(1, min(len(order), int(work.sum() * counter.rows.total / _CELLS_PER_CALL), _MOST_CALLS))
    counter.each(lambda first: search(tester.tests, job, order[first::calls].copy()), range(calls))
    return job


def _left(skeleton: Bools, job: Job) -> Bools:
    """The edges that the job has not cut."""
    cut: Bools = job.asked & (job.weakest == 0)
    return skeleton & ~(cut | cut.T)


def _colliders(skeleton: Bools, separated: Bools, job: Job, marginal: Floats) -> list[list[int]]:
    """The triples (z, x, y) in which z joins x and y, and is not in their separator; strongest first."""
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


def _orient(
    skeleton: Bools, separated: Bools, job: Job, marginal: Floats, constraints: Constraints
) -> tuple[Bools, Bools]:
    """Direct what is known, then the colliders, strongest first; then make the result a class of DAGs."""
    graph = Pdag(parents_of(skeleton & ~constraints.required.T))
    for a, b in np.argwhere(skeleton & ~constraints.allowed.T).tolist():
        graph.direct(a, b)
    for z, x, y in _colliders(skeleton, separated, job, marginal):
        if x not in graph.children[z] and y not in graph.children[z]:
            graph.direct(x, z)
            graph.direct(y, z)
    graph.close()
    dag = complete(Arcs.of(graph.matrix()))[0].matrix() & constraints.allowed
    for child in np.flatnonzero(dag.sum(axis=0) > constraints.max_parents):
        ranked = sorted(
            np.flatnonzero(dag[:, child]),
            key=lambda p: (not constraints.required[p, child], -marginal[p, child]),
        )
        dag[ranked[constraints.max_parents :], child] = False
    found, known = cpdag(Arcs.of(dag)).matrix(), dag & (constraints.required | ~constraints.allowed.T)
    if known.any():
        graph = Pdag(parents_of(found & ~known.T))
        graph.close()
        found = graph.matrix()
    return found, dag
