"""Learners that rest on tests: PC, grow-shrink, and the max-min search for neighbours.

Each variable's tests are its own job, so threads take a variable at a time.
"""

import itertools

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.settings import Constraints
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.bayesnet.independence import Tester
from twinbench.impl.bayesnet.structure import Pdag, cpdag

Separators = dict[tuple[int, int], Group]
"""For pairs (x, y) with x < y, a set that makes them independent."""

_FIRST_FEW = 4
"""Variables come by strength, so the next member of a blanket is most often among the next few."""


def associations(tester: Tester) -> Floats:
    """The strength of each pair's test given nothing."""
    size = tester.variables
    strengths = np.zeros((size, size))

    def fill(x: int) -> None:
        strengths[x, x + 1 :] = tester.screen(x, np.arange(x + 1, size), ()).strengths

    tester.each(fill, range(size))
    return strengths + strengths.T


def pc(tester: Tester, constraints: Constraints, max_given: int) -> tuple[Bools, Bools]:
    """PC-stable: at each size, separators are drawn from the neighbours that the size began with."""
    (possible, fixed), marginal = constraints.edges(), associations(tester)
    skeleton, separators = possible & (marginal > 0) | fixed, Separators()
    for size in range(1, max_given + 1):
        neighbours = parents_of(skeleton)
        jobs = [
            (x, [y for y in pool if not fixed[x, y]], pool)
            for x, pool in enumerate(neighbours)
            if len(pool) > size
        ]
        if not jobs:
            break
        _cut(tester, jobs, range(size, size + 1), skeleton, separators)
    return _orient(skeleton, separators, possible & (marginal == 0), marginal, constraints)


def blankets(tester: Tester, marginal: Floats) -> Bools:
    """The pairs of which either is left in the other's Markov blanket by growing and shrinking."""

    def blanket(x: int) -> list[int]:
        others, members = np.argsort(-marginal[x], kind="stable"), list[int]()
        others = others[others != x]
        dependent = marginal[x, others] > 0
        while dependent.any():
            first = int(dependent.argmax())
            members.append(int(others[first]))
            others = np.concatenate([others[first + 1 :], others[:first]])
            dependent = tester.screen(x, others[:_FIRST_FEW], tuple(members)).strengths > 0
            if not dependent.any():
                dependent = tester.screen(x, others, tuple(members)).strengths > 0
        for y in members.copy():
            if not tester.screen(x, [y], tuple(z for z in members if z != y)).strengths[0]:
                members.remove(y)
        return members

    found = adjacency_of(tester.each(blanket, range(tester.variables)))
    return found | found.T


def grow_shrink(
    tester: Tester, marginal: Floats, blankets: Bools, constraints: Constraints, max_given: int
) -> tuple[Bools, Bools]:
    """Neighbours are in each other's blankets, and no subset of the smaller blanket separates them."""
    possible, fixed = constraints.edges()
    pools, skeleton, separators = parents_of(blankets), blankets & possible | fixed, Separators()
    jobs = [
        (
            x,
            [y for y in pool if skeleton[x, y] and not fixed[x, y] and (len(pool), x) < (len(pools[y]), y)],
            pool,
        )
        for x, pool in enumerate(pools)
    ]
    _cut(tester, jobs, range(max_given + 1), skeleton, separators)
    return _orient(skeleton, separators, np.zeros_like(skeleton), marginal, constraints)


def max_min_neighbours(tester: Tester, max_given: int) -> Bools:
    """MMPC: the pairs of which each is left among the other's candidate parents and children."""
    marginal = associations(tester)

    def neighbours(x: int) -> list[int]:
        others = np.flatnonzero(marginal[x])
        weakest, members = marginal[x, others], list[int]()
        while len(others):
            best = int(weakest.argmax())
            newest, weakest[best] = int(others[best]), 0
            others, weakest = others[weakest > 0], weakest[weakest > 0]
            weakest = np.minimum(
                weakest, tester.screen(x, others, (newest,), tuple(members), range(max_given)).strengths
            )
            others, weakest = others[weakest > 0], weakest[weakest > 0]
            members.append(newest)
        for y in members[:-1]:  # The last one has met every subset of the others.
            if not tester.screen(
                x, [y], (), tuple(z for z in members if z != y), range(1, max_given + 1)
            ).strengths[0]:
                members.remove(y)
        return members

    found = adjacency_of(tester.each(neighbours, range(tester.variables)))
    return found & found.T


def _cut(
    tester: Tester,
    jobs: list[tuple[int, list[int], Group]],
    sizes: range,
    skeleton: Bools,
    separators: Separators,
) -> None:
    """For each job (x, candidates, pool), cut x from the candidates that part of the pool separates."""
    screens = tester.each(lambda job: tester.screen(job[0], job[1], (), job[2], sizes), jobs)
    for (x, candidates, pool), screen in zip(jobs, screens, strict=True):
        for place in np.flatnonzero(screen.strengths == 0).tolist():
            y = candidates[place]
            skeleton[x, y] = skeleton[y, x] = False
            separators.setdefault(
                (min(x, y), max(x, y)), tuple(itertools.compress(pool, screen.separators[place]))
            )


def _orient(
    skeleton: Bools, separators: Separators, unrelated: Bools, marginal: Floats, constraints: Constraints
) -> tuple[Bools, Bools]:
    """Direct what is known, then the colliders, strongest first; then make the result a class of DAGs."""
    colliders = [
        (-min(marginal[x, z], marginal[y, z]), z, x, y)
        for z, around in enumerate(parents_of(skeleton))
        for x, y in itertools.combinations(around, 2)
        if not skeleton[x, y] and (unrelated[x, y] or z not in separators.get((x, y), (z,)))
    ]
    graph = Pdag(skeleton & ~constraints.required.T)
    for a, b in np.argwhere(skeleton & ~constraints.allowed.T).tolist():
        graph.direct(a, b)
    for _, z, x, y in sorted(colliders):
        if graph.matrix[x, z] and graph.matrix[y, z]:
            graph.direct(x, z)
            graph.direct(y, z)
    graph.close()
    graph.complete()
    dag = graph.matrix & constraints.allowed
    for child in np.flatnonzero(dag.sum(axis=0) > constraints.max_parents):
        ranked = sorted(
            np.flatnonzero(dag[:, child]),
            key=lambda p: (not constraints.required[p, child], -marginal[p, child]),
        )
        dag[ranked[constraints.max_parents :], child] = False
    known = dag & (constraints.required | ~constraints.allowed.T)
    return Pdag(cpdag(dag) & ~known.T).close(), dag
