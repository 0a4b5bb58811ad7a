"""The problems of the outliers family."""

from twinbench.core.outliers.results import DISTRIBUTED, METHODS
from twinbench.verification.outliers import properties as claims
from twinbench.verification.outliers import wrong
from twinbench.verification.outliers.answers import accept_solving_set, accept_top
from twinbench.verification.outliers.contenders import twin
from twinbench.verification.outliers.inputs import HARD, LARGE, NEAR_TIES, on_nodes
from twinbench.verification.outliers.strategies import cases, distributed_cases
from twinbench.verification.problem import Mode, Problem, Property, Role

_POINTS = (
    "points is float64 [N, d], with 1 ≤ k < N and 1 ≤ n ≤ N. Coordinates that differ do so by between "
    "1e-150 and 1e150. A row's weight is the sum of the Euclidean distances to its k nearest other rows; a "
    "duplicate is a neighbour at distance 0. "
)
_SOLVING_SET = (
    "Return (rows, weights, solving_rows): the n heaviest rows and their weights, heaviest first with ties "
    "in any order, and a set of rows that holds them, such that no row outside it weighs more than the n-th "
    "weight with neighbours from the set alone (with fewer than k of them, it weighs infinity)."
)
_TWINS = Role.REFERENCE, Role.TUNED
_SMALL_SHARES = on_nodes(HARD, m=16, nodes=5) + on_nodes(HARD[1:3], m=100, nodes=200)

TOP_OUTLIERS = Problem(
    name="top-outliers",
    family="outliers",
    parameters=("points", "n", "k"),
    contract=_POINTS
    + "Return (rows, weights): the n heaviest rows, distinct and heaviest first, with ties in any order.",
    accept=accept_top,
    properties=(
        Property(claims.reports_the_heaviest_rows, cases(), HARD + NEAR_TIES + LARGE, examples=100),
        Property(claims.does_not_depend_on_the_seed, cases(), examples=20),
        Property(claims.follows_a_permutation_of_the_rows, cases(), examples=20),
        Property(claims.ignores_translation_and_reflection, cases(), examples=20),
        Property(claims.scales_with_the_data, cases(), examples=20),
        Property(claims.top_n_is_a_prefix_of_top_n_plus_one, cases(), examples=20),
        Property(claims.agrees_with_the_reference, cases(), HARD, examples=30, methods=METHODS),
        Property(claims.never_underweighs_a_row, cases(), HARD + LARGE, modes=(Mode.APPROXIMATE,)),
    ),
    contenders=(
        twin(Role.REFERENCE, "nested-loop", "reference"),
        twin(Role.TUNED, "auto"),
        twin(Role.TUNED, "nested-loop"),
        *wrong.TOP,
    ),
)

SOLVING_SET = Problem(
    name="solving-set",
    family="outliers",
    parameters=("points", "n", "k"),
    contract=_POINTS + _SOLVING_SET,
    accept=accept_solving_set,
    properties=(
        Property(claims.reports_the_heaviest_rows, cases(), examples=40),
        Property(claims.meets_the_definition, cases(), HARD + NEAR_TIES + LARGE, examples=80),
        Property(claims.predictor_misses_no_outlier, cases(), examples=25),
        Property(claims.agrees_with_the_reference, cases(), HARD, examples=15, methods=METHODS),
        Property(claims.finds_the_solving_set_of_the_reference, cases(), HARD, examples=15, methods=METHODS),
    ),
    contenders=(
        twin(Role.REFERENCE, "solving-set", "reference"),
        twin(Role.TUNED, "solving-set"),
        *wrong.SOLVING_SET,
    ),
)

DISTRIBUTED_SOLVING_SET = Problem(
    name="distributed-solving-set",
    family="outliers",
    parameters=("points", "n", "k", "m", "nodes"),
    contract=_POINTS
    + "Work in rounds of m candidates on so many nodes, which may outnumber the rows. "
    + _SOLVING_SET,
    accept=accept_solving_set,
    properties=(
        Property(
            claims.reports_the_heaviest_rows, distributed_cases(), on_nodes(LARGE[4:5], 100, 31), examples=15
        ),
        Property(claims.meets_the_definition, distributed_cases(), examples=15),
        Property(claims.agrees_with_the_reference, None, _SMALL_SHARES, methods=METHODS),
        Property(
            claims.finds_the_solving_set_of_the_reference, distributed_cases(), examples=15, methods=METHODS
        ),
    ),
    contenders=(*(twin(role, method) for role in _TWINS for method in DISTRIBUTED), *wrong.DISTRIBUTED),
)

PROBLEMS = TOP_OUTLIERS, SOLVING_SET, DISTRIBUTED_SOLVING_SET
