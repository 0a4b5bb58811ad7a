"""The problems of the family: four scores, a test, the CPDAG and the learner."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from twinbench import bayesnet as tuned
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.settings import METHODS
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet import contenders, inputs, properties, strategies, structures, wrong
from twinbench.verification.bayesnet.inputs import HARD_FAMILIES, LARGE_FAMILIES, with_ess
from twinbench.verification.expect import accept_number, expect
from twinbench.verification.problem import Claim, Contender, Input, Problem, Property, Role, changed

_TABLE = (
    "data is int64 [rows, variables], with at least one row. states is int64 [variables]: the declared "
    "number of states of each variable, which may exceed what occurs. "
)
_FAMILY = (
    f"{_TABLE}child is a column, and parents a tuple of other columns, which may be empty, and may have more "
    "than 2^64 configurations. "
)
_ESS = "ess is any real number above 0. It is tried from 1e-12 to 1e9; plain differences of lnΓ will do. "
_FAMILY_PARAMETERS = ("data", "states", "child", "parents")


def _test_result(answer: Any, *_case: Any) -> tuple[float, ...]:
    parts = "the statistic", "the degrees of freedom", "the p-value"
    expect(
        hasattr(answer, "__len__") and len(answer) == 3, f"expected (statistic, dof, p_value), not {answer!r}"
    )
    return tuple(accept_number(value, what=part) for value, part in zip(answer, parts, strict=True))


def _graph(answer: Any, first: np.ndarray, *_case: Any) -> Bools:
    shape = (first.shape[1],) * 2
    expect(np.shape(answer) == shape, f"expected a matrix of shape {shape}, not {np.shape(answer)}")
    expect(np.isin(answer, (0, 1)).all(), "expected a matrix of booleans, or of 0 and 1")
    return np.array(answer, bool)


def _twins(solve: Callable[..., Any], *arguments: str) -> tuple[Contender, ...]:
    return (
        Contender("reference", Role.REFERENCE, partial(solve, reference, *arguments)),
        Contender("tuned", Role.TUNED, partial(solve, tuned, *arguments)),
    )


def _twins_of_each(solve: Callable[..., Any], methods: tuple[str, ...]) -> tuple[Contender, ...]:
    return tuple(
        replace(twin, name=f"reference {method}" if twin.role is Role.REFERENCE else method, method=method)
        for method in methods
        for twin in _twins(solve, method)
    )


def _ess_properties(definition: Claim, large: Claim) -> tuple[Property, ...]:
    small = strategies.with_ess(strategies.families())
    extreme = (each for power in range(-12, 9) for each in with_ess(HARD_FAMILIES[1:4], 2.5 * 10.0**power))
    return (
        Property(definition, small, (*with_ess(HARD_FAMILIES, 1.0), *extreme), examples=100),
        Property(properties.the_order_of_rows_states_and_parents_does_not_matter, small),
        Property(properties.a_score_depends_on_its_own_columns_alone, fixed=with_ess(inputs.ONE_TABLE, 1.0)),
        Property(large, fixed=with_ess(LARGE_FAMILIES, 0.7)),
    )


BDEU = Problem(
    "bdeu",
    "bayesnet",
    (*_FAMILY_PARAMETERS, "ess"),
    f"{_FAMILY}{_ESS}Return the family's BDeu score in natural logs: the Dirichlet "
    "marginal likelihood with ess / (r q) in each cell, for r states of the child and q configurations.",
    accept_number,
    (
        *_ess_properties(
            properties.bdeu_is_the_product_of_its_predictions, properties.bdeu_agrees_with_the_reference
        ),
        Property(
            properties.reversing_a_covered_arc_keeps_the_score,
            strategies.with_ess(strategies.families(1)),
            with_ess(HARD_FAMILIES, 1.0),
        ),
    ),
    (*_twins(contenders.local_score, "bdeu"), *wrong.BDEU),
)

BDS = Problem(
    "bds",
    "bayesnet",
    (*_FAMILY_PARAMETERS, "ess"),
    f"{_FAMILY}{_ESS}Return the family's BDs score in natural logs: as BDeu, but "
    "with q the number of the parents' configurations that occur.",
    accept_number,
    _ess_properties(
        properties.bds_is_the_product_of_its_predictions, properties.bds_agrees_with_the_reference
    ),
    (*_twins(contenders.local_score, "bds"), *wrong.BDS),
)

K2 = Problem(
    "k2",
    "bayesnet",
    _FAMILY_PARAMETERS,
    f"{_FAMILY}Return the family's K2 score in natural logs: the Dirichlet marginal likelihood with 1 in "
    "each cell.",
    accept_number,
    (
        Property(properties.k2_is_the_product_of_its_predictions, strategies.families(), HARD_FAMILIES, 100),
        Property(properties.the_order_of_rows_states_and_parents_does_not_matter, strategies.families()),
        Property(properties.a_score_depends_on_its_own_columns_alone, fixed=inputs.ONE_TABLE),
        Property(properties.k2_agrees_with_the_reference, fixed=LARGE_FAMILIES),
    ),
    (*_twins(contenders.local_score, "k2"), *wrong.K2),
)

EQUIVALENT_SCORE = Problem(
    "equivalent-score",
    "bayesnet",
    _FAMILY_PARAMETERS,
    f"{_FAMILY}Return any local score whose sum over a DAG's families is the same for equivalent DAGs.",
    accept_number,
    (
        Property(
            properties.reversing_a_covered_arc_keeps_the_score,
            strategies.families(1),
            (*HARD_FAMILIES, *LARGE_FAMILIES[:2]),
        ),
        Property(properties.every_covered_arc_of_one_table_keeps_the_score, fixed=inputs.ONE_TABLE),
    ),
    (*_twins_of_each(contenders.local_score, ("bdeu", "bic", "qnml")), *wrong.EQUIVALENT_SCORE),
)

G2_TEST = Problem(
    "g2-test",
    "bayesnet",
    ("data", "states", "x", "y", "given"),
    f"{_TABLE}x and y are columns, and given a tuple of other columns, which may be empty. Return "
    "(statistic, dof, p_value) of the G² test of their independence. The degrees of freedom count declared "
    "states, and may pass 2^64; at 0 degrees the p-value is 1. A small p-value must be right to 6 digits, "
    "down to 1e-200.",
    _test_result,
    (
        Property(
            properties.g2_meets_its_definition,
            strategies.questions(),
            changed(HARD_FAMILIES, strategies.as_test),
            100,
        ),
        Property(properties.information_is_symmetric_and_obeys_the_chain_rule, strategies.questions(1)),
        Property(properties.every_test_of_one_table_meets_the_definition, fixed=inputs.WIDER_TABLE),
        Property(properties.g2_agrees_with_the_reference, fixed=changed(LARGE_FAMILIES, strategies.as_test)),
    ),
    (*_twins(contenders.ci_test), *wrong.G2_TEST),
)

CPDAG = Problem(
    "cpdag",
    "bayesnet",
    ("dag",),
    "dag is bool [V, V], where [a, b] means a -> b, with its variables in any order. Return its CPDAG as "
    "bool [V, V]: an arc that every equivalent DAG has stays as it is, and any other edge is set both ways.",
    _graph,
    (
        Property(
            structures.an_edge_is_undirected_if_covered_reversals_can_turn_it,
            strategies.dags().map(lambda dag: (dag,)),
            inputs.HARD_DAGS,
            examples=150,
        ),
        Property(
            structures.the_cpdag_is_the_union_of_its_class,
            fixed=(Input("all 543 DAGs of 4 variables", lambda: (4,)),),
        ),
        Property(structures.the_cpdag_agrees_with_the_reference, fixed=inputs.LARGE_DAGS),
    ),
    (*_twins(contenders.cpdag), *wrong.CPDAG),
)

STRUCTURE_LEARNER = Problem(
    "structure-learner",
    "bayesnet",
    ("data", "states"),
    f"{_TABLE}Return the graph that you learn as bool [V, V], where [a, b] means a -> b: a DAG, or a CPDAG "
    "whose undirected edges are set both ways. From thousands of rows in the proportions of a "
    "distribution, a chain, a fork and independent variables must come back in every order of the columns. "
    "A collider must come back in some order, and it or the complete graph in all.",
    _graph,
    (
        Property(
            structures.the_graph_is_well_formed, strategies.tables(1, 4), inputs.HARD_TABLES, examples=10
        ),
        Property(structures.a_chain_a_fork_and_independence_are_recovered, fixed=inputs.THREE_VARIABLES),
        Property(structures.a_partly_directed_answer_is_a_cpdag, fixed=inputs.TAILED_COLLIDER),
        Property(structures.a_collider_is_recovered, fixed=inputs.COLLIDERS),
        Property(structures.the_twins_learn_the_same_graph, fixed=inputs.SAMPLED_TABLES, methods=METHODS),
        Property(
            structures.hill_climbing_ends_at_a_local_optimum,
            strategies.tables(2, 4),
            inputs.SAMPLED_TABLES,
            10,
            ("hill-climb",),
        ),
        Property(
            structures.no_dag_scores_above_the_exact_one,
            strategies.tables(2, 4),
            (inputs.PARITY,),
            10,
            ("exact",),
        ),
    ),
    (*_twins_of_each(contenders.learn, METHODS), *wrong.STRUCTURE_LEARNER),
)

PROBLEMS = (BDEU, BDS, K2, EQUIVALENT_SCORE, G2_TEST, CPDAG, STRUCTURE_LEARNER)
