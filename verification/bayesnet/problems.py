"""The problems on discrete data: four scores, a test, the CPDAG and the learner."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from twinbench.verification.bayesnet import (
    contenders,
    learner_inputs,
    learners,
    properties,
    structures,
    wrong,
)
from twinbench.verification.bayesnet.answers import TEST_RESULT, accept_graph, accept_test
from twinbench.verification.bayesnet.inputs import (
    DEPENDENT_PAIRS,
    ONE_TABLE,
    families,
    questions,
    row_by_row,
    with_ess,
)
from twinbench.verification.bayesnet.learner_inputs import any_tables
from twinbench.verification.expect import accept_number
from twinbench.verification.inputs import Inputs, dags
from twinbench.verification.problem import Claim, Input, Problem, Property
from twinbench.verification.runners.forms import (
    BOOLEAN_MATRIX,
    INTEGER,
    INTEGER_MATRIX,
    INTEGER_TUPLE,
    INTEGERS,
    REAL,
    Types,
)
from twinbench.verification.runners.split_property import same_on_any_split

_TABLE = (
    "data is int64 [rows, variables], with at least one row. states is int64 [variables]: the declared "
    "number of states of each variable, at most 2^20, which may exceed what occurs. "
)
_FAMILY = (
    f"{_TABLE}child is a column, and parents a tuple of other columns, which may be empty, and may have more "
    "than 2^64 configurations, though under 2^900. "
)
_ESS = "ess is any real number above 0. It is tried from 1e-12 to 1e9; plain differences of lnΓ will do. "
_FAMILY_PARAMETERS = ("data", "states", "child", "parents")
_TABLE_TYPES = INTEGER_MATRIX, INTEGERS
_SCORE_TYPES = Types((*_TABLE_TYPES, INTEGER, INTEGER_TUPLE), REAL)
_SCORE_TYPES_WITH_ESS = Types((*_SCORE_TYPES.parameters, REAL), REAL)


def _size_of_terms(data: np.ndarray, states: np.ndarray, *_case: Any) -> float:
    """Of a score: the logarithm of the factorial of the rows and the states."""
    return math.lgamma(len(data) + states.max() + 2)


def _score_properties(
    definition: Claim, large: Claim, extended: Callable[[Inputs], Inputs]
) -> tuple[Property, ...]:
    return (
        Property(definition, extended(row_by_row(families())), budget=1.5e6),
        Property(
            properties.the_order_of_rows_states_and_parents_does_not_matter, extended(families()), budget=2e5
        ),
        Property(properties.a_score_depends_on_its_own_columns_alone, extended(ONE_TABLE), budget=2e5),
        Property(large, extended(families()), budget=30e6),
    )


BDEU = Problem(
    "bdeu",
    "bayesnet",
    (*_FAMILY_PARAMETERS, "ess"),
    f"{_FAMILY}{_ESS}Return the family's BDeu score in natural logs: the Dirichlet "
    "marginal likelihood with ess / (r q) in each cell, for r states of the child and q configurations.",
    accept_number,
    (
        *_score_properties(
            properties.bdeu_is_the_product_of_its_predictions,
            properties.bdeu_agrees_with_the_reference,
            with_ess,
        ),
        Property(properties.reversing_a_covered_arc_keeps_the_score, with_ess(families(1)), budget=3e5),
    ),
    (*contenders.twins(contenders.local_score, "bdeu"), *wrong.BDEU),
    _SCORE_TYPES_WITH_ESS,
)

BDS = Problem(
    "bds",
    "bayesnet",
    (*_FAMILY_PARAMETERS, "ess"),
    f"{_FAMILY}{_ESS}Return the family's BDs score in natural logs: as BDeu, but "
    "with q the number of the parents' configurations that occur.",
    accept_number,
    _score_properties(
        properties.bds_is_the_product_of_its_predictions, properties.bds_agrees_with_the_reference, with_ess
    ),
    (*contenders.twins(contenders.local_score, "bds"), *wrong.BDS),
    _SCORE_TYPES_WITH_ESS,
)

K2 = Problem(
    "k2",
    "bayesnet",
    _FAMILY_PARAMETERS,
    f"{_FAMILY}Return the family's K2 score in natural logs: the Dirichlet marginal likelihood with 1 in "
    "each cell.",
    accept_number,
    _score_properties(
        properties.k2_is_the_product_of_its_predictions,
        properties.k2_agrees_with_the_reference,
        lambda inputs: inputs,
    ),
    (*contenders.twins(contenders.local_score, "k2"), *wrong.K2),
    _SCORE_TYPES,
)

EQUIVALENT_SCORE = Problem(
    "equivalent-score",
    "bayesnet",
    _FAMILY_PARAMETERS,
    f"{_FAMILY}Return any local score whose sum over a DAG's families is the same for equivalent DAGs.",
    accept_number,
    (
        Property(properties.reversing_a_covered_arc_keeps_the_score, families(1), budget=30e6),
        Property(properties.every_covered_arc_of_one_table_keeps_the_score, ONE_TABLE, budget=4e5),
    ),
    (*contenders.twins_of_each(contenders.local_score, ("bdeu", "bic", "qnml")), *wrong.EQUIVALENT_SCORE),
    _SCORE_TYPES,
    on_ranks=(same_on_any_split(_FAMILY_PARAMETERS, families(), _size_of_terms),),
)

G2_TEST = Problem(
    "g2-test",
    "bayesnet",
    ("data", "states", "x", "y", "given"),
    f"{_TABLE}x and y are two columns, and given a tuple of other columns, which may be empty. Return "
    "(statistic, dof, p_value) of the G² test of their independence. The degrees of freedom count declared "
    "states, and may pass 2^64; at 0 degrees the p-value is 1. A small p-value must be right to 6 digits, "
    "down to 1e-200.",
    accept_test,
    (
        Property(properties.g2_meets_its_definition, row_by_row(questions()), budget=1.5e6),
        Property(properties.information_is_symmetric_and_obeys_the_chain_rule, questions(1), budget=2e5),
        Property(properties.every_test_of_one_table_meets_the_definition, row_by_row(ONE_TABLE), budget=3e5),
        Property(properties.p_values_are_right_far_into_the_tail, DEPENDENT_PAIRS, budget=1e6),
        Property(properties.g2_agrees_with_the_reference, questions(), budget=28e6),
    ),
    (*contenders.twins(contenders.ci_test), *wrong.G2_TEST),
    Types((*_TABLE_TYPES, INTEGER, INTEGER, INTEGER_TUPLE), TEST_RESULT),
)

CPDAG = Problem(
    "cpdag",
    "bayesnet",
    ("dag",),
    "dag is bool [V, V], where [a, b] means a -> b, with its variables in any order. Return its CPDAG as "
    "bool [V, V]: an arc that every equivalent DAG has stays as it is, and any other edge is set both ways.",
    accept_graph,
    (
        Property(structures.an_edge_is_undirected_if_covered_reversals_can_turn_it, dags(6), budget=3e5),
        Property(
            structures.the_cpdag_is_the_union_of_its_class,
            fixed=(Input("all 543 DAGs of 4 variables", lambda: (4,)),),
        ),
        Property(structures.the_cpdag_agrees_with_the_reference, dags(), budget=26e6),
    ),
    (*contenders.twins(contenders.cpdag), *wrong.CPDAG),
    Types((BOOLEAN_MATRIX,), BOOLEAN_MATRIX),
    split=(),
)

_LEARNERS = tuple(
    each
    for each in contenders.twins_of_each(contenders.learn, contenders.LEARNERS)
    if each.name != "reference xges"
)
"""That reference is slow. A property holds it to its tuned twin."""

STRUCTURE_LEARNER = Problem(
    "structure-learner",
    "bayesnet",
    ("data", "states"),
    f"{_TABLE}Return the graph that you learn as bool [V, V], where [a, b] means a -> b: a DAG, or a CPDAG "
    "whose undirected edges are set both ways. It has no directed cycle, on any table. From thousands of "
    "rows in the proportions of a distribution, a chain, a fork and three independent variables must come "
    "back in every order of the columns, and no edge may join independent groups of variables. A collider "
    "must come back in some order, and it or the complete graph in all. In a sample of a network where each "
    "variable has at most one parent, an edge must be found if its dependence, given the other neighbours "
    "of its ends, is several times what BIC needs, however weak it is in each row and whether or not it is "
    "monotone.",
    accept_graph,
    (
        Property(learners.the_graph_is_well_formed, any_tables(), budget=3e6),
        Property(learners.no_cycle_closes_along_a_long_path, learner_inputs.LONG_CHAINS, budget=4e6),
        Property(
            learners.a_chain_a_fork_and_independence_are_recovered, learner_inputs.THREE_VARIABLES, budget=1e6
        ),
        Property(learners.a_partly_directed_answer_is_a_cpdag, fixed=(learner_inputs.COLLIDER_WITH_A_CHILD,)),
        Property(learners.a_collider_is_recovered, learner_inputs.COLLIDERS, budget=2e5),
        Property(learners.no_edge_joins_independent_groups, learner_inputs.INDEPENDENT_GROUPS, budget=2e6),
        Property(learners.an_evident_edge_of_a_forest_is_found, learner_inputs.FORESTS, budget=18e6),
        Property(learners.a_weak_edge_is_found_in_enough_rows, learner_inputs.WEAK_PAIRS, budget=10e6),
        Property(learners.a_lone_edge_is_found_in_a_wide_table, learner_inputs.WIDE_WEAK_PAIRS, budget=6e6),
        Property(
            learners.independent_columns_get_no_arc, learner_inputs.NOISE, budget=1e6, methods=("auto",)
        ),
        Property(
            learners.the_twins_learn_the_same_graph,
            any_tables(2000, (1, 6), 40),
            budget=1e5,
            methods=contenders.LEARNERS,
        ),
        Property(
            learners.hill_climbing_ends_at_a_local_optimum,
            any_tables(2000, (2, 5), 40),
            budget=1e5,
            methods=("hill-climb",),
        ),
        Property(
            learners.no_dag_scores_above_the_exact_one,
            any_tables(2000, (2, 4), 40),
            (learner_inputs.PARITY,),
            budget=1e5,
            methods=("exact",),
        ),
    ),
    (*_LEARNERS, *wrong.STRUCTURE_LEARNER),
    Types(_TABLE_TYPES, BOOLEAN_MATRIX),
    on_ranks=(same_on_any_split(("data", "states"), any_tables(2000, (1, 6), 40)),),
)

PROBLEMS = (BDEU, BDS, K2, EQUIVALENT_SCORE, G2_TEST, CPDAG, STRUCTURE_LEARNER)
