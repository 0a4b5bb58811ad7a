"""Claims about CPDAGs and learned graphs."""

import functools
import itertools
from collections import defaultdict

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.dags import read_pdag
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.structure import force_dag
from twinbench.verification.bayesnet.inputs import rows_of
from twinbench.verification.expect import Mismatch, expect, expect_equal
from twinbench.verification.solver import Solver

_SEEDS = 6
"""Of 18 tries each. A random learner that finds a collider one time in five fails all at odds of 3e-11."""

_TIE = 1e-6
"""A move that gains less than this is no improvement."""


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
            expect_equal(f"the CPDAG of {_arcs(dag)}", solve(dag), np.any(members, axis=0))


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
    """On large DAGs, the CPDAG is what Meek's rules give from the v-structures."""
    expect_equal("the CPDAG", solve(dag), reference.cpdag(dag))


def acyclic(graph: Bools) -> Bools:
    """`graph`, unless it has a loop or a directed cycle."""
    try:
        return read_pdag(graph, what="the answer")[0].matrix()
    except ValueError as error:
        raise Mismatch(str(error)) from None


def the_graph_is_well_formed(solve: Solver, data: Ints, states: Ints) -> None:
    """On any table, the answer is a square boolean matrix with no loop and no directed cycle."""
    acyclic(solve(data, states))


def a_partly_directed_answer_is_a_cpdag(solve: Solver, data: Ints, states: Ints) -> None:
    """On exact counts, where no test errs, an answer with an undirected edge is the CPDAG of some DAG."""
    graph = acyclic(solve(data, states))
    if (graph & graph.T).any():
        expect_equal(f"its {_arcs(graph)}, as a CPDAG", graph, reference.cpdag(force_dag(graph)))


def a_chain_a_fork_and_independence_are_recovered(solve: Solver, counts: Ints, dag: Bools) -> None:
    """From counts proportional to the distribution, the true class comes back in every column order."""
    for order, graph in _in_every_order(solve, counts, 0):
        expect(
            reference.equivalent(graph, dag),
            f"with the columns in the order {order} it gave {_arcs(graph)}, not the class of {_arcs(dag)}",
        )


def a_collider_is_recovered(solve: Solver, tables: tuple[Ints, ...]) -> None:
    """Exact counts of a collider give it in some column order, and it or the complete graph in all."""
    collider, complete = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]], bool), np.tri(3, k=-1, dtype=bool)
    for seed in range(_SEEDS if solve.random else 1):
        graphs = [found for counts in tables for found in _in_every_order(solve, counts, seed)]
        for order, graph in graphs:
            expect(
                reference.equivalent(graph, collider) or reference.equivalent(graph, complete),
                f"with the columns in the order {order} it gave {_arcs(graph)} for the collider 0 -> 2 <- 1",
            )
        if any(reference.equivalent(graph, collider) for _, graph in graphs):
            return
    raise Mismatch("it never gave the collider 0 -> 2 <- 1, in any order of the columns")


def the_twins_learn_the_same_graph(solve: Solver, data: Ints, states: Ints) -> None:
    """Each of our methods gives the graph that its reference gives, whatever the order of the rows."""
    wanted = reference.learn(data, method=solve.method, states=states).adjacency
    expect_equal("the graph from the rows reversed", solve(data[::-1].copy(), states), wanted)


def hill_climbing_ends_at_a_local_optimum(solve: Solver, data: Ints, states: Ints) -> None:
    """No addition, removal or reversal of one arc raises the BDeu of the DAG that hill climbing returns."""
    dag = solve(data, states)
    score = reference.score(data, dag, states=states)
    for a, b in itertools.permutations(range(len(dag)), 2):
        other = dag.copy()
        other[a, b], other[b, a] = not dag[a, b], False
        if not np.linalg.matrix_power(other, len(dag)).any():
            gain = reference.score(data, other, states=states) - score
            expect(gain <= _TIE, f"{_arcs(other)} scores {gain:.6g} more than its {_arcs(dag)}")


def no_dag_scores_above_the_exact_one(solve: Solver, data: Ints, states: Ints) -> None:
    """Of all DAGs on up to four variables, none has a higher BDeu than the one that exact search returns."""

    @functools.cache
    def family(child: int, *is_parent: bool) -> float:
        return reference.local_score(data, child, np.flatnonzero(is_parent), states=states)

    def score(dag: Bools) -> float:
        return sum(family(child, *column) for child, column in enumerate(dag.T.tolist()))

    dag, best = solve(data, states), max(all_dags(len(states)), key=score)
    gain = score(best) - score(dag)
    expect(gain <= _TIE, f"{_arcs(best)} scores {gain:.6g} more than its {_arcs(dag)}")


def _in_every_order(solve: Solver, counts: Ints, seed: int) -> list[tuple[tuple[int, ...], Bools]]:
    """The graph for each order of the columns, put back in the first order."""
    data, states, graphs = rows_of(counts), np.array(counts.shape), []
    for turn, order in enumerate(itertools.permutations(range(3))):
        graph = acyclic(solve(np.take(data, order, axis=1), np.take(states, order), seed=6 * seed + turn))
        graphs.append((order, graph[np.ix_(np.argsort(order), np.argsort(order))]))
    return graphs


def _arcs(graph: Bools) -> str:
    return "{" + ", ".join(f"{a} -> {b}" for a, b in np.argwhere(graph)) + "}"
