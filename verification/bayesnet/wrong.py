"""Known-wrong contenders: each has one fault, and names the claims that must catch it."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import chdtrc, gammaln

from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.twin import Group
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.structure import v_structures
from twinbench.verification.bayesnet import contenders, learners, structures
from twinbench.verification.bayesnet import properties as claims
from twinbench.verification.problem import Claim, Contender, known_wrong

_score = partial(contenders.local_score, reference)


def _seen_child_states(kind: str, data: Ints, states: Ints, child: int, *rest: Any) -> float:
    return _score(
        kind, data, np.where(np.arange(len(states)) == child, data.max(axis=0) + 1, states), child, *rest
    )


def _whole_ess(data: Ints, states: Ints, child: int, parents: Group, ess: float) -> float:
    return _score("bdeu", data, states, child, parents, max(1, round(ess)))


def _whole_words(kind: str, data: Ints, *rest: Any) -> float:
    return _score(kind, data[: len(data) // 64 * 64 or None], *rest)


def _wrapping_keys(data: Ints, states: Ints, child: int, parents: Group, ess: float) -> float:
    data = data.copy()
    data[:, list(parents[:-64])] = 0
    return _score("bdeu", data, states, child, parents, ess)


def _one_running_sum(data: Ints, states: Ints, child: int, parents: Group, ess: float) -> float:
    """Starts from −r q lnΓ(α), and adds lnΓ of every cell, so each empty one leaves a rounding error."""
    family = [*parents, child]
    if not 2**16 < (size := math.prod(states[family].tolist())) <= 2**20:
        return _score("bdeu", data, states, child, parents, ess)
    cells = np.bincount(np.ravel_multi_index(tuple(data.T[family]), states[family]), minlength=size)
    n_j, alpha_j = cells.reshape(-1, states[child]).sum(axis=1), ess * states[child] / size
    total = np.cumsum([-size * gammaln(ess / size), *gammaln(cells + ess / size)])[-1]
    return float(total + np.sum(gammaln(alpha_j) - gammaln(n_j + alpha_j)))


def _short_counts(data: Ints) -> Ints:
    """The rows that are left when each count wraps at 2^16."""
    if len(data) < 2**16:
        return data
    _, examples, counts = np.unique(
        data @ 256 ** np.arange(data.shape[1]), return_index=True, return_counts=True
    )
    return data[examples].repeat(np.maximum(1, counts % 2**16), axis=0)


def _in_16_bits(solve: Callable[..., Any], data: Ints, *rest: Any) -> Any:
    return solve(_short_counts(data), *rest)


def _k2_with_empty_configurations(data: Ints, states: Ints, child: int, parents: Group) -> float:
    empty = states[list(parents)].prod(dtype=float) - len(np.unique(data[:, list(parents)], axis=0))
    return float(_score("k2", data, states, child, parents) + empty * gammaln(states[child]))


_REMEMBERED: dict[object, Any] = {}


def _weak_cache(solve: Callable[..., Any], data: Ints, states: Ints, *rest: Any) -> Any:
    """Its key takes each tuple of variables by its length and its sum."""
    short = ((len(each), sum(each)) if isinstance(each, tuple) else each for each in rest)
    key = hash(data.tobytes()), states.tobytes(), *short
    return _REMEMBERED.setdefault(key, solve(data, states, *rest))


_REORDER, _COVERED = (
    claims.the_order_of_rows_states_and_parents_does_not_matter,
    claims.reversing_a_covered_arc_keeps_the_score,
)


def _score_faults(kind: str, definition: Claim, large: Claim) -> tuple[Contender, ...]:
    return (
        known_wrong(
            "only the child's states that occur", partial(_seen_child_states, kind), definition, _REORDER
        ),
        known_wrong("rows past the last full word dropped", partial(_whole_words, kind), definition, large),
        known_wrong("16-bit counts", partial(_in_16_bits, partial(_score, kind)), large),
        known_wrong(
            "a weak cache",
            partial(_weak_cache, partial(_score, kind)),
            claims.a_score_depends_on_its_own_columns_alone,
        ),
    )


BDEU = (
    *_score_faults(
        "bdeu", claims.bdeu_is_the_product_of_its_predictions, claims.bdeu_agrees_with_the_reference
    ),
    known_wrong("BDs", partial(_score, "bds"), claims.bdeu_is_the_product_of_its_predictions, _COVERED),
    known_wrong("ess rounded", _whole_ess, claims.bdeu_is_the_product_of_its_predictions),
    known_wrong("64-bit keys", _wrapping_keys, claims.bdeu_is_the_product_of_its_predictions),
    known_wrong(
        "one running sum over all cells", _one_running_sum, claims.bdeu_is_the_product_of_its_predictions
    ),
)
BDS = (
    *_score_faults("bds", claims.bds_is_the_product_of_its_predictions, claims.bds_agrees_with_the_reference),
    known_wrong("BDeu", partial(_score, "bdeu"), claims.bds_is_the_product_of_its_predictions),
)
K2 = (
    *_score_faults("k2", claims.k2_is_the_product_of_its_predictions, claims.k2_agrees_with_the_reference),
    known_wrong(
        "a term for empty configurations",
        _k2_with_empty_configurations,
        claims.k2_is_the_product_of_its_predictions,
    ),
)
EQUIVALENT_SCORE = (
    known_wrong(
        "a weak cache",
        partial(_weak_cache, partial(_score, "bic")),
        claims.every_covered_arc_of_one_table_keeps_the_score,
    ),
    known_wrong("K2", partial(_score, "k2"), _COVERED),
    known_wrong("BDs", partial(_score, "bds"), _COVERED),
    known_wrong("BDeu on the child's states that occur", partial(_seen_child_states, "bdeu"), _COVERED),
)


def _test(kind: str, data: Ints, states: Ints | None, x: int, y: int, given: Group) -> Any:
    return reference.ci_test(data, x, y, given, kind=kind, states=states)


def _seen_degrees(data: Ints, _states: Ints, *rest: Any) -> Any:
    return _test("g2", data, None, *rest)


def _zero_degrees(*case: Any) -> Any:
    statistic, dof, p_value = _test("g2", *case)
    return statistic, dof, p_value if dof else 0.0


def _lost_tail(*case: Any) -> Any:
    statistic, dof, p_value = _test("g2", *case)
    return statistic, dof, 1 - (1 - p_value)


def _in_bits(*case: Any) -> Any:
    statistic, dof, _ = _test("g2", *case)
    return statistic / np.log(2), dof, chdtrc(float(dof), statistic / np.log(2)) if dof else 1.0


G2_TEST = (
    known_wrong(
        "Pearson's statistic",
        partial(_test, "chi2"),
        claims.g2_meets_its_definition,
        claims.information_is_symmetric_and_obeys_the_chain_rule,
    ),
    known_wrong("degrees of the states that occur", _seen_degrees, claims.g2_meets_its_definition),
    known_wrong("p = 0 at no degrees", _zero_degrees, claims.g2_meets_its_definition),
    known_wrong(
        "a weak cache",
        partial(_weak_cache, partial(_test, "g2")),
        claims.every_test_of_one_table_meets_the_definition,
    ),
    known_wrong(
        "one less the distribution function", _lost_tail, claims.p_values_are_right_far_into_the_tail
    ),
    known_wrong("logs to base 2", _in_bits, claims.g2_meets_its_definition),
    known_wrong(
        "16-bit counts", partial(_in_16_bits, partial(_test, "g2")), claims.g2_agrees_with_the_reference
    ),
)


def _no_rules(dag: Bools) -> Bools:
    return (dag | dag.T) & ~v_structures(dag).T


def _shielded_colliders(dag: Bools) -> Bools:
    directed: Bools = reference.cpdag(dag) & ~(dag & (dag.sum(axis=0) > 1)).T
    return directed


def _one_word_of_variables(dag: Bools) -> Bools:
    graph = dag | dag.T
    graph[:64, :64] = reference.cpdag(dag[:64, :64])
    return graph


_SMALL_CPDAGS = (
    structures.the_cpdag_is_the_union_of_its_class,
    structures.an_edge_is_undirected_if_covered_reversals_can_turn_it,
)
CPDAG = (
    known_wrong("v-structures without Meek's rules", _no_rules, *_SMALL_CPDAGS),
    known_wrong("shielded colliders directed", _shielded_colliders, *_SMALL_CPDAGS),
    known_wrong(
        "64-bit sets of variables", _one_word_of_variables, structures.the_cpdag_agrees_with_the_reference
    ),
)


def _climb(data: Ints, states: Ints, **options: Any) -> Bools:
    return reference.learn(data, method="hill-climb", states=states, **options).adjacency


def _marginal_tests(data: Ints, states: Ints) -> Bools:
    graph = np.zeros((len(states),) * 2, bool)
    for a, b in itertools.combinations(range(len(states)), 2):
        graph[a, b] = _test("g2", data, states, a, b, ()).p_value < 0.05
    return graph


def _skeleton(data: Ints, states: Ints) -> Bools:
    dag = _climb(data, states)
    return dag | dag.T


def _half_directed(data: Ints, states: Ints) -> Bools:
    return _no_rules(reference.learn(data, method="exact", states=states).adjacency)


def _best_parent_of_each(data: Ints, states: Ints) -> Bools:
    graph = np.zeros((len(states),) * 2, bool)
    for child in range(len(states)):
        shared = [reference.mutual_information(data[:, [child, v]], 0, 1) for v in range(len(states))]
        graph[np.argmax(shared), child] = True
    return graph


def _chain(data: Ints, states: Ints) -> Bools:
    return np.eye(len(states), k=1, dtype=bool)


def _on_some_rows(data: Ints, states: Ints) -> Bools:
    return _climb(data[:2_000], states)


def _gives_up(data: Ints, states: Ints) -> Bools:
    return _climb(data, states) if len(states) <= 4 else np.zeros((len(states),) * 2, bool)


_tree = partial(_climb, max_parents=1)

STRUCTURE_LEARNER = (
    known_wrong(
        "a variable as its own best parent",
        _best_parent_of_each,
        learners.the_graph_is_well_formed,
        learners.no_cycle_closes_along_a_long_path,
    ),
    known_wrong(
        "marginal tests only", _marginal_tests, learners.a_chain_a_fork_and_independence_are_recovered
    ),
    known_wrong(
        "no penalty",
        partial(_climb, kind="loglik"),
        learners.a_chain_a_fork_and_independence_are_recovered,
        learners.independent_columns_get_no_arc,
        method="auto",
    ),
    known_wrong("the first 2,000 rows", _on_some_rows, learners.a_weak_edge_is_found_in_enough_rows),
    known_wrong("always a spanning chain", _chain, learners.no_edge_joins_independent_groups),
    known_wrong(
        "nothing above four variables",
        _gives_up,
        learners.an_evident_edge_of_a_forest_is_found,
        learners.a_lone_edge_is_found_in_a_wide_table,
    ),
    known_wrong("v-structures alone directed", _half_directed, learners.a_partly_directed_answer_is_a_cpdag),
    known_wrong("no directions", _skeleton, learners.a_collider_is_recovered),
    known_wrong(
        "a climb with one parent at most",
        _tree,
        learners.a_collider_is_recovered,
        learners.the_twins_learn_the_same_graph,
        learners.hill_climbing_ends_at_a_local_optimum,
        method="hill-climb",
    ),
    known_wrong("a climb called exact", _climb, learners.no_dag_scores_above_the_exact_one, method="exact"),
)
