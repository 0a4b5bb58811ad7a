"""Claims about learned graphs. A learner has no single right answer, but every consistent one keeps these."""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from twinbench.core.arrays import Bools, Ints
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.structure import force_dag
from twinbench.verification.bayesnet.contenders import method_options
from twinbench.verification.bayesnet.learner_inputs import rows_of
from twinbench.verification.bayesnet.structures import acyclic, all_dags, arcs_of
from twinbench.verification.expect import Inconclusive, Mismatch, expect, expect_equal
from twinbench.verification.solver import Solver

SEEDS = 6
"""A random learner must err at so many seeds. One that finds a collider one time in five fails all
18 tries of each at odds of 3e-11."""

_TIE = 1e-6
"""A move that gains less than this is no improvement."""

_TIMES_BIC, _SPARE, _ROWS_PER_CELL = 4, 60, 10
"""An edge is evident if its G² is this many times BIC's penalty and this much more, with this many rows
for each cell. That is also far past what a test at the 0.1% level needs."""

_MOST_NOISE_SAMPLES = 200


def the_graph_is_well_formed(solve: Solver, data: Ints, states: Ints) -> None:
    """On any table, the answer is a square boolean matrix with no loop and no directed cycle."""
    acyclic(solve(data, states))


def no_cycle_closes_along_a_long_path(solve: Solver, data: Ints, states: Ints) -> None:
    """On a long chain whose ends depend on each other, the answer has no directed cycle."""
    the_graph_is_well_formed(solve, data, states)


def a_partly_directed_answer_is_a_cpdag(solve: Solver, data: Ints, states: Ints) -> None:
    """On exact counts, where no test errs, an answer with an undirected edge is the CPDAG of some DAG."""
    expect_dag_or_cpdag(solve(data, states))


def expect_dag_or_cpdag(answer: Bools) -> None:
    graph = acyclic(answer)
    if (graph & graph.T).any():
        expect_equal(f"its {arcs_of(graph)}, as a CPDAG", graph, reference.cpdag(force_dag(graph)))


def a_chain_a_fork_and_independence_are_recovered(solve: Solver, counts: Ints, dag: Bools) -> None:
    """From counts proportional to the distribution, the true class comes back in every column order."""
    data, states, arcs = rows_of(counts), np.array(counts.shape), np.argwhere(dag)
    if not all(_is_evident(data, states, arcs, arc) for arc in arcs):
        raise Inconclusive
    # Where the two edges cancel, the ends look independent, and PC rightly gives a collider.
    if len(arcs) and not _is_evident(data, states, arcs[:0], arcs[:, 1]):
        raise Inconclusive
    for order, graph in _in_every_order(solve, counts, 0):
        expect(
            reference.equivalent(graph, dag),
            f"with the columns in the order {order} it gave {arcs_of(graph)}, "
            f"not the class of {arcs_of(dag)}",
        )


def a_collider_is_recovered(solve: Solver, tables: tuple[Ints, ...]) -> None:
    """Exact counts of a collider give it in some column order, and it or the complete graph in all."""
    collider, complete = np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]], bool), np.tri(3, k=-1, dtype=bool)
    for seed in range(SEEDS if solve.random else 1):
        graphs = [found for counts in tables for found in _in_every_order(solve, counts, seed)]
        for order, graph in graphs:
            expect(
                reference.equivalent(graph, collider) or reference.equivalent(graph, complete),
                f"with the columns in the order {order} it gave {arcs_of(graph)} "
                "for the collider 0 -> 2 <- 1",
            )
        if any(reference.equivalent(graph, collider) for _, graph in graphs):
            return
    raise Mismatch("it never gave the collider 0 -> 2 <- 1, in any order of the columns")


def an_evident_edge_of_a_forest_is_found(solve: Solver, data: Ints, states: Ints, arcs: Ints) -> None:
    """Where each variable has at most one parent, an edge far stronger than BIC needs is found.

    Its strength is taken given the other neighbours of its ends. In a forest, no other set leaves less.
    """
    missed = arcs
    for seed in range(SEEDS if solve.random else 1):
        graph = acyclic(solve(data, states, seed=seed))
        missed = missed[~(graph | graph.T)[tuple(missed.T)]]
        missed = missed[[_is_evident(data, states, arcs, arc) for arc in missed]].reshape(-1, 2)
        if not len(missed):
            break
    expect(not len(missed), f"it missed the evident edges {missed[:5].tolist()}")
    if not any(_is_evident(data, states, arcs, arc) for arc in arcs):
        raise Inconclusive


def a_weak_edge_is_found_in_enough_rows(solve: Solver, data: Ints, states: Ints, arcs: Ints) -> None:
    """An edge that is far stronger than BIC needs is found, however little it shows in each row."""
    an_evident_edge_of_a_forest_is_found(solve, data, states, arcs)


def a_lone_edge_is_found_in_a_wide_table(solve: Solver, data: Ints, states: Ints, arcs: Ints) -> None:
    """An edge that is far stronger than BIC needs is found, however many other variables there are."""
    an_evident_edge_of_a_forest_is_found(solve, data, states, arcs)


def _is_evident(data: Ints, states: Ints, arcs: Ints, arc: Ints) -> bool:
    """Whether the edge stands out even in a family or a test that holds one more variable than it should."""
    given = np.setdiff1d(arcs[np.isin(arcs, arc).any(axis=1)], arc)
    members = [*arc, *given]
    configurations = math.prod(states[given].tolist()) * int(np.delete(states, arc).max(initial=1))
    if _ROWS_PER_CELL * configurations * int(states[arc].prod()) > len(data):
        return False
    cells = np.ravel_multi_index(tuple(data[:, member] for member in members), states[members])
    counts = np.bincount(cells, minlength=states[members].prod()).reshape(*states[arc], -1)
    margins = counts, counts.sum(axis=(0, 1)), counts.sum(axis=0), counts.sum(axis=1)
    statistic = 2 * np.dot([xlogy(each, each).sum() for each in margins], [1, 1, -1, -1])
    return bool(
        statistic >= _TIMES_BIC * (states[arc] - 1).prod() * configurations * math.log(len(data)) + _SPARE
    )


def no_edge_joins_independent_groups(solve: Solver, counts: Ints, groups: Ints) -> None:
    """From counts proportional to the distribution, no edge joins two independent groups of variables."""
    data, states = rows_of(counts), np.array(counts.shape)
    for seed in range(SEEDS if solve.random else 1):
        across = acyclic(solve(data, states, seed=seed)) & (groups[:, None] != groups)
        if not across.any():
            return
    raise Mismatch(f"its {arcs_of(across)} join independent groups")


def independent_columns_get_no_arc(solve: Solver, rows: int, states: Ints, skew: float) -> None:
    """On independent columns, the default learner finds no arc in at least 19 of 20 samples."""
    rng, shape = np.random.default_rng([rows, *states]), (rows, len(states))
    expect_mostly_empty(lambda: solve((rng.random(shape) ** skew * states).astype(np.int64), states))


def expect_mostly_empty(learn_from_noise: Callable[[], Bools]) -> None:
    with_arcs = 0
    for samples in range(1, _MOST_NOISE_SAMPLES + 1):
        with_arcs += bool(learn_from_noise().any())
        if samples >= 20 and 20 * with_arcs <= samples:
            return
    raise Mismatch(f"it found arcs in {with_arcs} of {_MOST_NOISE_SAMPLES} samples")


def the_twins_learn_the_same_graph(solve: Solver, data: Ints, states: Ints) -> None:
    """Each of our methods gives the graph that its reference gives, whatever the order of the rows."""
    wanted = reference.learn(data, states=states, **method_options(solve.method)).adjacency
    expect_equal("the graph from the rows reversed", solve(data[::-1].copy(), states), wanted)


def hill_climbing_ends_at_a_local_optimum(solve: Solver, data: Ints, states: Ints) -> None:
    """No addition, removal or reversal of one arc raises the BDeu of the DAG that hill climbing returns."""
    expect_local_optimum(solve(data, states), functools.partial(reference.local_score, data, states=states))


def no_dag_scores_above_the_exact_one(solve: Solver, data: Ints, states: Ints) -> None:
    """Of all DAGs on up to four variables, none has a higher BDeu than the one that exact search returns."""
    expect_optimum(solve(data, states), functools.partial(reference.local_score, data, states=states))


def expect_local_optimum(dag: Bools, local_score: Callable[[int, Ints], float]) -> None:
    neighbours = []
    for a, b in itertools.permutations(range(len(dag)), 2):
        other = dag.copy()
        other[a, b], other[b, a] = not dag[a, b], False
        if not np.linalg.matrix_power(other, len(dag)).any():
            neighbours.append(other)
    _expect_none_better(dag, neighbours, local_score)


def expect_optimum(dag: Bools, local_score: Callable[[int, Ints], float]) -> None:
    _expect_none_better(dag, list(all_dags(len(dag))), local_score)


def _expect_none_better(dag: Bools, others: list[Bools], local_score: Callable[[int, Ints], float]) -> None:
    @functools.cache
    def family(child: int, *is_parent: bool) -> float:
        return local_score(child, np.flatnonzero(is_parent))

    def score(dag: Bools) -> float:
        return sum(family(child, *column) for child, column in enumerate(dag.T.tolist()))

    best = max(others, key=score)
    gain = score(best) - score(dag)
    expect(gain <= _TIE, f"{arcs_of(best)} scores {gain:.6g} more than its {arcs_of(dag)}")


def _in_every_order(solve: Solver, counts: Ints, seed: int) -> list[tuple[tuple[int, ...], Bools]]:
    """The graph for each order of the columns, put back in the first order."""
    data, states, graphs = rows_of(counts), np.array(counts.shape), []
    for turn, order in enumerate(itertools.permutations(range(3))):
        graph = acyclic(solve(np.take(data, order, axis=1), np.take(states, order), seed=6 * seed + turn))
        graphs.append((order, graph[np.ix_(np.argsort(order), np.argsort(order))]))
    return graphs
