"""Learners that rest on tests of independence: PC, grow-shrink, and the max-min search for neighbours."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import chdtrc

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import ROWS_PER_DEGREE, STRENGTH_STEPS, Constraints
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Group
from twinbench.reference.bayesnet.counts import configurations, representatives
from twinbench.reference.bayesnet.gaussian_scores import fisher_z
from twinbench.reference.bayesnet.information import information
from twinbench.reference.bayesnet.structure import cpdag, direct, force_dag, meek

Test = Callable[[int, int, Group], float]
"""``test(x, y, given)`` is 0 if it finds independence, and else grows as its p-value falls."""

Separators = dict[frozenset[int], Group]


def g2_test(table: Table, alpha: float, most_cells: float = math.inf) -> Test:
    """G², with degrees of freedom for just the states that occur in each configuration.

    A test whose table has more than `most_cells` finds no dependence.
    """

    @functools.cache
    def test(x: int, y: int, given: Group) -> float:
        if math.prod(table.widths[[x, y, *given]].tolist()) > most_cells:
            return 0.0
        z = configurations(table, given)
        x_states, y_states = (np.bincount(z[representatives(table, (*given, each))]) for each in (x, y))
        dof = int((x_states - 1) @ (y_states - 1))
        statistic = 2 * table.rows * information(table, (x,), (y,), given)
        trusted = 0 < dof <= table.rows / ROWS_PER_DEGREE
        return _strength(statistic, dof) if trusted and chdtrc(dof, statistic) < alpha else 0.0

    return lambda x, y, given: test(min(x, y), max(x, y), tuple(sorted(given)))


def _strength(statistic: float, dof: int) -> float:
    """The cube root of χ² / dof is nearly normal (Wilson and Hilferty). Its z, plus 1, in whole steps."""
    mean, variance = 1 - 2 / (9 * dof), 2 / (9 * dof)
    z = (math.cbrt(statistic / dof) - mean) / math.sqrt(variance)
    return max(1, math.floor((z + 1) * STRENGTH_STEPS))


def fisher_z_test(moments: Moments, alpha: float) -> Test:
    """Fisher's z, whose size is the strength. A test that has no degree of freedom finds no dependence."""

    @functools.cache
    def test(x: int, y: int, given: Group) -> float:
        if moments.rows - len(given) - 3 <= 0:
            return 0.0
        z, _, p_value = fisher_z(moments, x, y, given)
        return max(1, math.floor(abs(z) * STRENGTH_STEPS)) if p_value < alpha else 0.0

    return lambda x, y, given: test(min(x, y), max(x, y), tuple(sorted(given)))


def associations(test: Test, size: int) -> Floats:
    """Each pair's test given nothing."""
    return np.array([[test(x, y, ()) if x != y else 0.0 for y in range(size)] for x in range(size)])


def pc(test: Test, constraints: Constraints, max_given: int) -> tuple[Bools, Bools]:
    """PC-stable (Colombo and Maathuis 2014): each size draws on the neighbours that it began with."""
    (skeleton, fixed), separators = constraints.edges(), Separators()
    for size in range(min(max_given, len(skeleton)) + 1):
        neighbours = parents_of(skeleton)
        for x, y in np.argwhere(skeleton & ~fixed).tolist():
            _cut(test, x, y, _subsets(neighbours[x], y, [size]), skeleton, separators)
    return _orient(skeleton, separators, associations(test, len(skeleton)), constraints)


def blankets(test: Test, marginal: Floats) -> Bools:
    """The pairs of which either is left in the other's Markov blanket (Margaritis and Thrun 1999)."""
    found = []
    for x in range(len(marginal)):
        waiting = [y for y in np.argsort(-marginal[x], kind="stable").tolist() if y != x]
        members, turned_down = list[int](), 0
        while turned_down < len(waiting):
            y = waiting.pop(0)
            dependent = test(x, y, tuple(members))
            (members if dependent else waiting).append(y)
            turned_down = 0 if dependent else turned_down + 1
        for y in members.copy():
            if not test(x, y, tuple(z for z in members if z != y)):
                members.remove(y)
        found.append(members)
    return adjacency_of(found) | adjacency_of(found).T


def grow_shrink(
    test: Test, marginal: Floats, blankets: Bools, constraints: Constraints, max_given: int
) -> tuple[Bools, Bools]:
    """Neighbours are in each other's blankets, and no subset of the smaller blanket separates them."""
    possible, fixed = constraints.edges()
    pools, skeleton, separators = parents_of(blankets), blankets & possible | fixed, Separators()
    for x, y in np.argwhere(np.triu(skeleton & ~fixed)).tolist():
        x, y = (x, y) if len(pools[x]) <= len(pools[y]) else (y, x)
        _cut(test, x, y, _subsets(pools[x], y, range(max_given + 1)), skeleton, separators)
    return _orient(skeleton, separators, marginal, constraints)


def max_min_neighbours(test: Test, size: int, max_given: int) -> Bools:
    """MMPC (Tsamardinos, Brown and Aliferis 2006): admit the variable whose weakest test is strongest."""

    def weakest(x: int, y: int, members: list[int]) -> float:
        return min(test(x, y, given) for given in _subsets(members, y, range(max_given + 1)))

    found = []
    for x in range(size):
        others, members = [y for y in range(size) if y != x], list[int]()
        while others := [y for y in others if y not in members and weakest(x, y, members)]:
            members.append(others[int(np.argmax([weakest(x, y, members) for y in others]))])
        for y in members.copy():
            if not weakest(x, y, members):
                members.remove(y)
        found.append(members)
    return adjacency_of(found) & adjacency_of(found).T


def _subsets(pool: Sequence[int], without: int, sizes: Sequence[int]) -> Iterator[Group]:
    for size in sizes:
        yield from itertools.combinations([each for each in pool if each != without], size)


def _cut(test: Test, x: int, y: int, sets: Iterator[Group], skeleton: Bools, separators: Separators) -> None:
    """Remove the edge if it is still there and one of `sets` separates its ends."""
    for given in sets:
        if skeleton[x, y] and not test(x, y, given):
            skeleton[x, y] = skeleton[y, x] = False
            separators[frozenset((x, y))] = given


def _orient(
    skeleton: Bools, separators: Separators, marginal: Floats, constraints: Constraints
) -> tuple[Bools, Bools]:
    """Direct what is known, then the colliders, strongest first, then what Meek's rules compel.

    Tests err, so the result may be no DAG's class. It is replaced by the class of a DAG that comes close.
    """
    pdag = skeleton & ~constraints.required.T
    for a, b in np.argwhere(skeleton & ~constraints.allowed.T):
        direct(pdag, a, b)
    colliders = [
        (-min(marginal[x, z], marginal[y, z]), z, x, y)
        for (x, y), given in ((sorted(pair), given) for pair, given in separators.items())
        for z in np.flatnonzero(skeleton[x] & skeleton[y]).tolist()
        if z not in given
    ]
    for _, z, x, y in sorted(colliders):
        if pdag[x, z] and pdag[y, z]:
            direct(pdag, x, z)
            direct(pdag, y, z)
    dag = force_dag(meek(pdag)) & constraints.allowed
    ranking = np.argsort(
        np.where(constraints.required, -np.inf, np.where(dag, -marginal, np.inf)), axis=0, kind="stable"
    )
    np.put_along_axis(dag, ranking[constraints.max_parents :], False, axis=0)
    known = dag & (constraints.required | ~constraints.allowed.T)
    return meek(cpdag(dag) & ~known.T), dag
