"""Claims about graphs learned from continuous data.

PC keeps them, and so does any search that ends at a local optimum of BIC, with up to four times its penalty.
"""

import functools
import itertools
import math
from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.structure import force_dag
from twinbench.verification.bayesnet import learners as discrete
from twinbench.verification.bayesnet.gaussian import contenders
from twinbench.verification.bayesnet.gaussian.learner_inputs import (
    COLLIDER,
    ROWS_PER_COLUMN,
    evident_statistic,
    sample,
    triples,
)
from twinbench.verification.bayesnet.gaussian.regression import regress
from twinbench.verification.bayesnet.structures import acyclic, arcs_of, has_member, pattern
from twinbench.verification.expect import Inconclusive, Mismatch, expect, expect_equal
from twinbench.verification.solver import Solver

_CHAIN, _COLLIDER = np.eye(3, k=1, dtype=bool), np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]], bool)
_COMPLETE, _EMPTY = np.tri(3, k=-1, dtype=bool), np.zeros((3, 3), bool)

_MOST_COLLIDERS = 120
"""A climb that finds one collider in five misses so many at odds of 2e-12."""

_NO_DEPENDENCE = 0.01
"""Of the likelihood ratio statistic: a p-value of 0.92. On an exact table, independence leaves nothing."""


def _for_some_seed(solve: Solver, data: Floats, check: Callable[[Bools], None]) -> None:
    """A random learner fails only if its graph does at every seed."""
    for seed in reversed(range(discrete.SEEDS if solve.random else 1)):
        graph = acyclic(solve(data, seed=seed))
        try:
            return check(graph)
        except Mismatch:
            if not seed:
                raise
    return None


def _refuse_out_of_scope(solve: Solver, data: Floats) -> None:
    rows, columns = data.shape
    if rows < ROWS_PER_COLUMN * columns:
        raise Inconclusive
    regress(data, (0,), tuple(range(1, columns))).error(solve.tolerance)


def _statistic(correlations: Floats, rows: int, a: int, b: int, given: Ints) -> float:
    """The likelihood ratio statistic of a and b, given some others."""
    members = [a, b, *given]
    precision = np.linalg.inv(correlations[np.ix_(members, members)])
    return -rows * math.log1p(-(precision[0, 1] ** 2) / (precision[0, 0] * precision[1, 1]))


def the_graph_is_well_formed(solve: Solver, data: Floats) -> None:
    """On any table, the answer is a square boolean matrix with no loop and no directed cycle."""
    _refuse_out_of_scope(solve, data)
    acyclic(solve(data))


def a_partly_directed_answer_is_a_cpdag(solve: Solver, data: Floats) -> None:
    """On an exact table, where no test errs, an answer with an undirected edge is the CPDAG of some DAG."""
    correlations, columns = np.atleast_2d(np.corrcoef(data.T)), range(data.shape[1])
    for size in range(2, len(columns) + 1):
        for a, b, *given in itertools.permutations(columns, size):
            statistic = _statistic(correlations, len(data), a, b, np.array(given, np.int64))
            if _NO_DEPENDENCE < statistic < evident_statistic(*data.shape):
                raise Inconclusive("two paths nearly cancel, so a test may err")
    discrete.expect_dag_or_cpdag(solve(data))


def _is_of_class(graph: Bools, triple: Ints, dag: Bools) -> bool:
    return pattern(force_dag(graph[np.ix_(triple, triple)])) == pattern(dag)


def each_independent_triple_is_recovered(
    solve: Solver, data: Floats, chains: Ints, colliders: Ints, independent: Ints
) -> None:
    """On an exact table with its columns in any order, chains, forks and independent variables come back.

    A collider comes back as it is or as the complete graph, which is a local optimum of a climb.
    """
    wanted = (
        ("the chain {} - {} - {}", chains, [_CHAIN]),
        ("the collider {0} -> {2} <- {1}", colliders, [_COLLIDER, _COMPLETE]),
        ("the independent variables {}, {} and {}", independent, [_EMPTY]),
    )

    def check(graph: Bools) -> None:
        for words, members, classes in wanted:
            for triple in members:
                if not any(_is_of_class(graph, triple, dag) for dag in classes):
                    inside = np.isin(np.arange(len(graph)), triple)
                    raise Mismatch(
                        f"it gave {arcs_of(graph & np.outer(inside, inside))} for {words.format(*triple)}"
                    )

    _for_some_seed(solve, data, check)


def units_and_origins_do_not_matter(
    solve: Solver, data: Floats, chains: Ints, colliders: Ints, independent: Ints
) -> None:
    """Chains and forks come back on scales from 1e-9 to 1e9, and up to 1e9 standard deviations from 0."""
    each_independent_triple_is_recovered(solve, data, chains, colliders, independent)


def some_collider_is_recovered(solve: Solver, rows: int, columns: int) -> None:
    """From exact tables of independent colliders, with the columns shuffled, some collider comes back."""
    rng, count = np.random.default_rng([rows, columns]), columns // 3
    for seed in range(-(-_MOST_COLLIDERS // count)):
        weights, order = triples(rng, np.full(count, COLLIDER), rows, columns), rng.permutation(columns)
        graph = acyclic(
            solve(np.ascontiguousarray(sample(rng, rows, weights, exact=True)[:, order]), seed=seed)
        )
        if any(
            _is_of_class(graph, triple, _COLLIDER) for triple in np.argsort(order)[: 3 * count].reshape(-1, 3)
        ):
            return
    raise Mismatch(f"it found none of {_MOST_COLLIDERS} colliders")


def no_edge_joins_independent_groups(solve: Solver, data: Floats, groups: Ints) -> None:
    """On an exact table, no edge joins two groups of variables that are uncorrelated with each other."""

    def check(graph: Bools) -> None:
        across = graph & (groups[:, None] != groups)
        expect(not across.any(), f"its {arcs_of(across)} join independent groups")

    _for_some_seed(solve, data, check)


def no_arc_is_superfluous(solve: Solver, data: Floats) -> None:
    """On an exact table of a forest, no variable is independent of a parent, given its other parents.

    A CPDAG needs only one such DAG in its class, since a climb over DAGs sees only one.
    """
    correlations = np.atleast_2d(np.corrcoef(data.T))

    def superfluous(child: int, parents: Ints) -> list[str]:
        return [
            f"it joins {parent} and {child}, which are independent given {others.tolist()}"
            for parent in parents
            if _statistic(correlations, len(data), parent, child, others := parents[parents != parent])
            <= _NO_DEPENDENCE
        ]

    def check(graph: Bools) -> None:
        for child, parents in enumerate(force_dag(graph).T):
            if faults := superfluous(child, np.flatnonzero(parents)):
                expect(has_member(graph, lambda *family: not superfluous(*family)), faults[0])
                return

    _for_some_seed(solve, data, check)


def _expect_edges(solve: Solver, data: Floats, edges: Ints) -> None:
    def check(graph: Bools) -> None:
        missed = edges[~(graph | graph.T)[tuple(edges.T)]]
        expect(not len(missed), f"it missed the evident edges {missed[:5].tolist()}")

    if not len(edges):
        raise Inconclusive
    _for_some_seed(solve, data, check)


def an_evident_edge_of_a_forest_is_found(solve: Solver, data: Floats, arcs: Ints) -> None:
    """Where each variable has at most one parent, an edge far stronger than BIC needs is found.

    Its strength is taken given the other neighbours of its ends. In a forest, no other set leaves less.
    """
    correlations, needed = np.atleast_2d(np.corrcoef(data.T)), evident_statistic(*data.shape)

    def is_evident(a: int, b: int) -> bool:
        neighbours = np.setdiff1d(arcs[((arcs == a) | (arcs == b)).any(axis=1)], [a, b])
        return _statistic(correlations, len(data), a, b, neighbours) >= needed

    _expect_edges(solve, data, arcs[list(itertools.starmap(is_evident, arcs.tolist()))])


def a_lone_weak_edge_is_found(solve: Solver, data: Floats, arcs: Ints) -> None:
    """An edge far stronger than BIC needs is found, however weak it is and however wide the table."""
    an_evident_edge_of_a_forest_is_found(solve, data, arcs)


def a_pair_that_no_set_separates_is_joined(solve: Solver, data: Floats) -> None:
    """In any network, two variables are joined if their dependence is evident given any of the others."""
    rows, columns = data.shape
    subsets = np.array(list(itertools.product([False, True], repeat=columns)))
    inside = subsets[:, :, None] & subsets[:, None, :]
    precisions = np.linalg.inv(np.where(inside, np.corrcoef(data.T), np.eye(columns)))
    diagonals = np.einsum("sii->si", precisions)
    weakest = np.where(inside, precisions**2 / (diagonals[:, :, None] * diagonals[:, None, :]), 1).min(axis=0)
    is_evident = weakest >= -math.expm1(-evident_statistic(rows, columns) / rows)
    _expect_edges(solve, data, np.argwhere(np.triu(is_evident & _not_from_outliers(data), 1)))


def _not_from_outliers(data: Floats) -> Bools:
    """The pairs whose ranks are correlated too. Independent columns can share the row of an outlier.

    In a column that mostly has one value, the other values are outliers even as ranks.
    """
    ranks, is_spread = np.empty(data.shape[::-1]), np.empty(data.shape[1], bool)
    for place, column in enumerate(data.T):
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        ranks[place] = (counts.cumsum() - counts / 2)[places]
        is_spread[place] = counts.max() <= 0.75 * len(data)
    needed = -math.expm1(-evident_statistic(*data.shape) / 3 / len(data))
    found: Bools = (np.corrcoef(ranks) ** 2 >= needed) & is_spread & is_spread[:, None]
    return found


def such_a_pair_is_joined_in_any_table(solve: Solver, data: Floats) -> None:
    """A pair that no set separates is joined, even if the columns are not normal or are nearly copies."""
    _refuse_out_of_scope(solve, data)
    a_pair_that_no_set_separates_is_joined(solve, data)


def independent_columns_get_no_arc(solve: Solver, rows: int, columns: int) -> None:
    """On independent columns, the default learner finds no arc in at least 19 of 20 samples."""
    rng = np.random.default_rng([rows, columns])
    discrete.expect_mostly_empty(lambda: solve(rng.standard_normal((rows, columns))))


def the_twins_learn_the_same_class(solve: Solver, data: Floats) -> None:
    """Each of our methods gives the class that its reference gives, whatever the order of the rows."""
    wanted, got = contenders.learn(reference, solve.method, data), solve(data[::-1].copy())
    expect_equal("the SHD from the reference's graph, with the rows reversed", reference.shd(got, wanted), 0)


def _bic(data: Floats, child: int, parents: Ints) -> float:
    return regress(data, (child,), tuple(parents.tolist())).bic


def hill_climbing_ends_at_a_local_optimum(solve: Solver, data: Floats) -> None:
    """No addition, removal or reversal of one arc raises the BIC of the DAG that hill climbing returns."""
    discrete.expect_local_optimum(solve(data), functools.partial(_bic, data))


def no_dag_scores_above_the_exact_one(solve: Solver, data: Floats) -> None:
    """Of all DAGs on up to four variables, none has a higher BIC than the one that exact search returns."""
    discrete.expect_optimum(solve(data), functools.partial(_bic, data))
