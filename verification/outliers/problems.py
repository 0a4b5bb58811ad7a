"""The problems of the outliers family."""

from twinbench.core.outliers.results import DISTRIBUTED, METHODS
from twinbench.verification.outliers import properties as claims
from twinbench.verification.outliers import wrong
from twinbench.verification.outliers.answers import accept_solving_set, accept_top
from twinbench.verification.outliers.contenders import twin
from twinbench.verification.outliers.inputs import ANY, FOR_THE_REFERENCE, ON_A_GRID, on_nodes
from twinbench.verification.problem import Mode, Problem, Property, Role
from twinbench.verification.runners.forms import INTEGER, INTEGERS, REAL_MATRIX, REALS, Record, Types

_POINTS = (
    "`points` is a float64 array of shape [N, d], with 1 ≤ k < N and 1 ≤ n ≤ N. If two coordinates differ, "
    "they differ by between 1e-150 and 1e150. A row's weight is the sum of the Euclidean distances to its k "
    "nearest other rows. A duplicate row counts as a neighbour at distance 0. "
)
_SOLVING_SET = (
    "Return (rows, weights, solving_rows). The first two are the indices and weights of the n heaviest rows, "
    "heaviest first, with ties in any order. `solving_rows` is a set of rows that includes those n. Every "
    "row outside the set must weigh at most the n-th weight, even when its neighbours are taken from the set "
    "alone. (With fewer than k neighbours, a weight is infinite.)"
)
_TWINS = Role.REFERENCE, Role.TUNED
_TAKES = REAL_MATRIX, INTEGER, INTEGER
_TOP = Record({"rows": INTEGERS, "weights": REALS})
_TOP_AND_SET = Record({**_TOP.fields, "solving_set": INTEGERS})

TOP_OUTLIERS = Problem(
    name="top-outliers",
    family="outliers",
    parameters=("points", "n", "k"),
    contract=_POINTS
    + "Return (rows, weights): the indices of the n heaviest rows, and their weights. List each row once, "
    "heaviest first, with ties in any order.",
    accept=accept_top,
    types=Types(_TAKES, _TOP),
    properties=(
        Property(claims.reports_the_heaviest_rows, ANY, budget=32e6),
        Property(claims.does_not_depend_on_the_seed, ANY, budget=4e5),
        Property(claims.follows_a_permutation_of_the_rows, ANY, budget=2e5),
        Property(claims.ignores_translation_and_reflection, ON_A_GRID, budget=2e5),
        Property(claims.scales_with_the_data, ON_A_GRID, budget=2e5),
        Property(claims.top_n_is_a_prefix_of_top_n_plus_one, ANY, budget=2e5),
        Property(claims.agrees_with_the_reference, FOR_THE_REFERENCE, budget=2e6, methods=METHODS),
        Property(claims.never_underweighs_a_row, ANY, budget=32e6, modes=(Mode.APPROXIMATE,)),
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
    types=Types(_TAKES, _TOP_AND_SET),
    accept=accept_solving_set,
    properties=(
        Property(claims.reports_the_heaviest_rows, ANY, budget=3e5),
        Property(claims.meets_the_definition, ANY, budget=28e6),
        Property(claims.predictor_misses_no_outlier, ON_A_GRID, budget=2e5),
        Property(claims.agrees_with_the_reference, FOR_THE_REFERENCE, budget=1e6, methods=METHODS),
        Property(
            claims.finds_the_solving_set_of_the_reference, FOR_THE_REFERENCE, budget=1e6, methods=METHODS
        ),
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
    + "Divide the rows among `nodes` nodes, and add m candidate rows to the solving set in each round. "
    "There may be more nodes than rows. " + _SOLVING_SET,
    types=Types((*_TAKES, INTEGER, INTEGER), _TOP_AND_SET),
    accept=accept_solving_set,
    properties=(
        Property(claims.reports_the_heaviest_rows, on_nodes(ANY), budget=3e5),
        Property(claims.meets_the_definition, on_nodes(ANY), budget=28e6),
        Property(claims.agrees_with_the_reference, on_nodes(FOR_THE_REFERENCE), budget=1e6, methods=METHODS),
        Property(
            claims.finds_the_solving_set_of_the_reference,
            on_nodes(FOR_THE_REFERENCE),
            budget=1e6,
            methods=METHODS,
        ),
    ),
    contenders=(*(twin(role, method) for role in _TWINS for method in DISTRIBUTED), *wrong.DISTRIBUTED),
)

PROBLEMS = TOP_OUTLIERS, SOLVING_SET, DISTRIBUTED_SOLVING_SET
