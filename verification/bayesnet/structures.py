"""Claims about CPDAGs."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.sparse.csgraph import connected_components

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.dags import read_pdag
from twinbench.reference import bayesnet as reference
from twinbench.verification.expect import Mismatch, expect_equal
from twinbench.verification.solver import Solver

_MOST_FOR_MEEK = 24
"""The reference applies Meek's rules in rounds, which takes minutes on a long chain."""

_TRIES_FOR_A_VARIABLE = 100
"""A class that is nearly a forest takes a few. One with large cliques could take exponentially many."""


@functools.cache
def all_dags(size: int) -> Bools:
    """Every DAG on `size` variables: each is triangular in some order."""
    pairs = np.triu_indices(size, 1)
    triangular = np.zeros((2 ** len(pairs[0]), size, size), bool)
    triangular[:, *pairs] = list(itertools.product([False, True], repeat=len(pairs[0])))
    orders = map(list, itertools.permutations(range(size)))
    return np.unique(np.concatenate([triangular[:, order][:, :, order] for order in orders]), axis=0)


def pattern(dag: Bools) -> tuple[bytes, bytes]:
    """The skeleton and the v-structures, which equivalent DAGs share (Verma and Pearl 1990)."""
    apart = ~(dag | dag.T | np.eye(len(dag), dtype=bool))
    return apart.tobytes(), (dag[:, None, :] & dag[None, :, :] & apart[:, :, None]).tobytes()


def the_cpdag_is_the_union_of_its_class(solve: Solver, size: int) -> None:
    """For every DAG of a size, the CPDAG has just the arcs of the DAGs with its skeleton and v-structures."""
    classes = defaultdict(list)
    for dag in all_dags(size):
        classes[pattern(dag)].append(dag)
    for members in classes.values():
        for dag in members:
            expect_equal(f"the CPDAG of {arcs_of(dag)}", solve(dag), np.any(members, axis=0))


def an_edge_is_undirected_if_covered_reversals_can_turn_it(solve: Solver, dag: Bools) -> None:
    """The CPDAG has just the arcs of the DAGs that reversals of covered arcs lead to (Chickering 1995)."""
    members, pending = {dag.tobytes(): dag}, [dag]
    while pending:
        member = pending.pop()
        for a, b in np.argwhere(member):
            if (member[:, a] != member[:, b]).sum() == 1:
                turned = member.copy()
                turned[a, b], turned[b, a] = False, True
                if members.setdefault(turned.tobytes(), turned) is turned:
                    pending.append(turned)
    expect_equal("the CPDAG", solve(dag), np.any(list(members.values()), axis=0))


def the_cpdag_agrees_with_the_reference(solve: Solver, dag: Bools) -> None:
    """On DAGs of any size, the CPDAG is what Meek's rules give from the v-structures."""
    got = solve(dag)
    expect_equal("the CPDAG", got, reference.cpdag(dag) if len(dag) <= _MOST_FOR_MEEK else by_labelling(dag))


def by_labelling(dag: Bools) -> Bools:
    """The CPDAG by Chickering's (1995) labelling: the compelled parents follow from the last parent's."""
    parents, waiting = np.ascontiguousarray(dag.T), dag.sum(axis=0)
    compelled, ready = np.zeros_like(parents), np.flatnonzero(waiting == 0).tolist()
    for (
        last
    ) in ready:  # It grows in a causal order, so `last` is the last parent of those that it makes ready.
        waiting -= dag[last]
        for child in np.flatnonzero(dag[last] & (waiting == 0)):
            own = parents[child]
            forced = (compelled[last] & ~own).any() or np.count_nonzero(own & ~parents[last]) > 1
            compelled[child] = own if forced else compelled[last]
            ready.append(int(child))
    return dag | (parents & ~compelled)


def has_member(cpdag: Bools, is_allowed: Callable[[int, Ints], bool]) -> bool:
    """Whether some DAG of the class has only allowed families, each a child with its parents.

    Each DAG directs the undirected edges in the order of some maximum cardinality search (Wienöbst, Bannach
    and Liśkiewicz 2021). Once a variable has its place, the parts that it leaves are directed separately.
    """
    edges, tries = cpdag & cpdag.T, itertools.count()

    def parts(variables: Ints) -> list[tuple[int, ...]]:
        count, part = connected_components(edges[np.ix_(variables, variables)], directed=False)
        return [tuple(variables[part == each].tolist()) for each in range(count)]

    @functools.cache
    def can_direct(part: tuple[int, ...]) -> bool:
        left = np.array(part)
        parents = cpdag[:, left]
        parents[left] = False
        placed = (parents & edges[:, left]).sum(axis=0)
        for at in np.flatnonzero(placed == placed.max()):
            if next(tries) > _TRIES_FOR_A_VARIABLE * len(cpdag):
                break
            if is_allowed(part[at], np.flatnonzero(parents[:, at])) and all(
                map(can_direct, parts(np.delete(left, at)))
            ):
                return True
        return False

    return all(map(can_direct, parts(np.arange(len(cpdag)))))


def acyclic(graph: Bools) -> Bools:
    """`graph`, unless it has a loop or a directed cycle."""
    try:
        return read_pdag(graph, what="the answer")[0].matrix()
    except ValueError as error:
        raise Mismatch(str(error)) from None


def arcs_of(graph: Bools) -> str:
    return "{" + ", ".join(f"{a} -> {b}" for a, b in np.argwhere(graph)) + "}"
