"""The problems on continuous data: BIC, any equivalent score, Fisher's z and the learner."""

from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS
from twinbench.verification.bayesnet.answers import TEST_RESULT, accept_graph, accept_test
from twinbench.verification.bayesnet.contenders import LEARNERS, twins, twins_of_each
from twinbench.verification.bayesnet.gaussian import (
    contenders,
    inputs,
    learner_inputs,
    learners,
    properties,
    wrong,
)
from twinbench.verification.expect import accept_number
from twinbench.verification.problem import Mode, Problem, Property, Role
from twinbench.verification.runners.forms import (
    BOOLEAN_MATRIX,
    INTEGER,
    INTEGER_TUPLE,
    REAL,
    REAL_MATRIX,
    Types,
)

_TABLE = "data is float64 [n rows, variables], finite, and neither centred nor scaled. "
_FAMILY = (
    f"{_TABLE}child is a column, and parents is a tuple of k other columns, which may be empty. "
    "There are at least k + 2 rows. "
)
_SCOPE = (
    "You are not asked about columns of which one is constant, or has 1 − R² under 1e-8 given the others. "
    "The rest of the table may have such columns, and more columns than rows. "
)
_ROUNDING = (
    "The tolerance grows with the condition number of the correlations and with the means, so that QR, least "
    "squares and a centred covariance matrix all pass. Sums of raw squares and a ridge do not."
)
_SCORE_TYPES = Types((REAL_MATRIX, INTEGER, INTEGER_TUPLE), REAL)

GAUSSIAN_BIC = Problem(
    "gaussian-bic",
    "bayesnet",
    ("data", "child", "parents"),
    f"{_FAMILY}Regress the child on its parents and an intercept, with the residual sum of squares RSS. "
    "Return −(n/2) ln(2π RSS / (n − k − 1)) − (n − k − 1)/2 − ((k + 2)/2) ln n, so that higher is better. "
    "That is the log-likelihood at the unbiased variance, less (ln n)/2 for each of the k weights, the "
    "intercept and the variance, as in bnlearn's bic-g. If your score takes the variance RSS / n, add (n/2) "
    f"ln((n − k − 1)/n) + (k + 1)/2 to it. {_SCOPE}{_ROUNDING}",
    accept_number,
    (
        Property(properties.bic_meets_its_definition, inputs.families(), budget=27e6),
        Property(properties.the_child_may_have_any_unit_and_origin, inputs.FAR_CHILDREN, budget=2e6),
        Property(properties.every_family_of_one_table_meets_the_definition, inputs.ONE_TABLE, budget=1e6),
    ),
    (*twins(contenders.local_score, "bic"), *wrong.GAUSSIAN_BIC),
    _SCORE_TYPES,
)

GAUSSIAN_EQUIVALENT_SCORE = Problem(
    "gaussian-equivalent-score",
    "bayesnet",
    ("data", "child", "parents"),
    f"{_FAMILY}Return any local score whose sum over a DAG's families is the same for equivalent DAGs, such "
    f"as BGe, or BIC with any variance estimate and penalty. {_SCOPE}The rounding error of a prior mean of 0 "
    "is allowed for.",
    accept_number,
    (
        Property(properties.reversing_a_covered_arc_keeps_the_score, inputs.families(1), budget=30e6),
        Property(
            properties.the_twins_give_the_same_score, inputs.families(1), budget=1e6, methods=GAUSSIAN_KINDS
        ),
    ),
    (*twins_of_each(contenders.local_score, GAUSSIAN_KINDS), *wrong.GAUSSIAN_EQUIVALENT_SCORE),
    _SCORE_TYPES,
)

FISHER_Z_TEST = Problem(
    "fisher-z-test",
    "bayesnet",
    ("data", "x", "y", "given"),
    f"{_TABLE}x and y are two columns, and given is a tuple of k other columns, which may be empty. There "
    "are at least k + 4 rows. Let r be the correlation of the residuals of x and y, each regressed on the "
    "given columns and an intercept. Return (statistic, dof, p_value), where dof = n − k − 3, the statistic "
    "is √dof × artanh(r) with the sign of r, and the p-value is two-sided, from the standard normal "
    f"distribution. A small p-value must be right to 6 digits, down to 1e-200. {_SCOPE}{_ROUNDING}",
    accept_test,
    (
        Property(properties.z_meets_its_definition, inputs.questions(), budget=26e6),
        Property(properties.the_pair_may_have_any_units_and_origins, inputs.FAR_PAIRS, budget=2e6),
        Property(properties.p_values_are_right_far_into_the_tail, inputs.DEPENDENT_PAIRS, budget=1e6),
        Property(properties.every_test_of_one_table_meets_the_definition, inputs.ONE_TABLE, budget=1e6),
    ),
    (*twins(contenders.ci_test), *wrong.FISHER_Z_TEST),
    Types((REAL_MATRIX, INTEGER, INTEGER, INTEGER_TUPLE), TEST_RESULT),
)

_LEARNERS = tuple(
    each
    for each in twins_of_each(contenders.learn, LEARNERS)
    if each.role is Role.TUNED or each.method in ("auto", "hill-climb", "pc", "ges")
)
"""The other references are slow here. A property holds each of them to its tuned twin."""

_SMALL_NETWORKS = learner_inputs.NETWORKS.narrowed({"rows": (1_000, 5_000), "columns": (3, 6)})

GAUSSIAN_STRUCTURE_LEARNER = Problem(
    "gaussian-structure-learner",
    "bayesnet",
    ("data",),
    f"{_TABLE}There are at least 2 variables, and at least 5 rows for each variable. No column is constant "
    "or has 1 − R² under 1e-8 given the others. Return the linear-Gaussian network's graph as bool [V, V], "
    "where [a, b] means a -> b: a DAG, or a CPDAG whose undirected edges are set both ways. It has no "
    "directed cycle, on any table. The order and the units of the columns say nothing of the graph, so "
    "standardise them if your method needs it. On a table whose covariances are exactly a network's, no "
    "edge may join independent groups of variables, and if the network is a forest, no variable may be "
    "independent of a parent given its other parents. Of independent triples in such a table, each chain or "
    "fork must come back. Each collider must come back as a collider or as the complete graph, and some "
    "must come back as colliders. In any table, two variables must be joined if, given any set of the "
    "others, their partial correlation r has −n ln(1 − r²) over 60 + 8 ln(n V). A pair is exempt if "
    "outliers could be the cause: that is, if the plain correlation of its ranks reaches less than a third "
    "of that bound, or if one of the two has the same value in over three quarters of the rows.",
    accept_graph,
    (
        Property(learners.the_graph_is_well_formed, learner_inputs.any_tables(), budget=3e6),
        Property(learners.each_independent_triple_is_recovered, learner_inputs.TRIPLES, budget=5e6),
        Property(
            learners.units_and_origins_do_not_matter,
            learner_inputs.TRIPLES_IN_ANY_UNITS,
            budget=1e6,
            modes=(Mode.EXACT,),
        ),
        Property(learners.some_collider_is_recovered, learner_inputs.COLLIDERS, budget=1e6),
        Property(learners.a_partly_directed_answer_is_a_cpdag, learner_inputs.NEEDING_MEEK, budget=1e6),
        Property(learners.no_edge_joins_independent_groups, learner_inputs.INDEPENDENT_GROUPS, budget=2e6),
        Property(learners.no_arc_is_superfluous, learner_inputs.EXACT_FORESTS, budget=4e6),
        Property(learners.an_evident_edge_of_a_forest_is_found, learner_inputs.FORESTS, budget=12e6),
        Property(learners.a_lone_weak_edge_is_found, learner_inputs.WEAK_PAIRS, budget=12e6),
        Property(learners.a_pair_that_no_set_separates_is_joined, learner_inputs.NETWORKS, budget=1e6),
        Property(learners.such_a_pair_is_joined_in_any_table, learner_inputs.NARROW_TABLES, budget=3e6),
        Property(
            learners.independent_columns_get_no_arc, learner_inputs.NOISE, budget=1e6, methods=("auto",)
        ),
        Property(learners.the_twins_learn_the_same_class, _SMALL_NETWORKS, budget=1e5, methods=LEARNERS),
        Property(
            learners.hill_climbing_ends_at_a_local_optimum,
            _SMALL_NETWORKS,
            budget=1e5,
            methods=("hill-climb",),
        ),
        Property(
            learners.no_dag_scores_above_the_exact_one,
            _SMALL_NETWORKS.narrowed({"columns": (3, 4)}),
            budget=1e5,
            methods=("exact",),
        ),
    ),
    (*_LEARNERS, *wrong.GAUSSIAN_STRUCTURE_LEARNER),
    Types((REAL_MATRIX,), BOOLEAN_MATRIX),
)

PROBLEMS = (GAUSSIAN_BIC, GAUSSIAN_EQUIVALENT_SCORE, FISHER_Z_TEST, GAUSSIAN_STRUCTURE_LEARNER)
