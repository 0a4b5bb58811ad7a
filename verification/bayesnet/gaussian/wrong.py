"""Known-wrong contenders on continuous data: each has one fault, and names the claims that must catch it."""

import itertools
import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import ndtr

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.bayesnet.twin import Group
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.structure import v_structures
from twinbench.verification.bayesnet.gaussian import contenders, learners
from twinbench.verification.bayesnet.gaussian import properties as claims
from twinbench.verification.bayesnet.gaussian.regression import bic_of, gain_of_ml_variance
from twinbench.verification.problem import Contender, known_wrong

_TINY = 1e-300
"""A floor that keeps a wrong answer finite."""


def _centred(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    return np.asarray(centred.T @ centred)


def _one_pass(columns: Floats) -> Floats:
    return np.asarray(columns.T @ columns - np.outer(*[columns.sum(axis=0)] * 2) / len(columns))


def _in_whole_blocks(columns: Floats) -> Floats:
    return _centred(columns[: len(columns) // 4096 * 4096 or None])


def _blocks_centred_apart(columns: Floats) -> Floats:
    return np.asarray(sum(_centred(columns[at : at + 2**14]) for at in range(0, len(columns), 2**14)))


def _partial(scatter: Callable[[Floats], Floats], data: Floats, targets: Group, given: Group) -> Floats:
    """The sums of products of the targets' residuals."""
    sums, count = scatter(data[:, [*given, *targets]]), len(given)
    scales = np.outer(*[np.sqrt(np.diag(sums).clip(_TINY))] * 2)
    sums = sums / scales
    weights = np.linalg.lstsq(sums[:count, :count], sums[:count, count:])[0]
    return np.asarray((sums[count:, count:] - sums[count:, :count] @ weights) * scales[count:, count:])


def _bic_from(scatter: Callable[[Floats], Floats], data: Floats, child: int, parents: Group) -> float:
    rss = max(_partial(scatter, data, (child,), parents).item(), _TINY)
    return bic_of(math.sqrt(rss), len(data), len(parents))


def _test_from(scatter: Callable[[Floats], Floats], data: Floats, x: int, y: int, given: Group) -> Any:
    (xx, xy), (_, yy) = _partial(scatter, data, (x, y), given)
    return _test_of(xy / math.sqrt(max(xx * yy, _TINY)), len(data) - len(given) - 3)


def _test_of(correlation: float, dof: int) -> tuple[float, int, float]:
    z = math.sqrt(dof) * math.atanh(np.clip(correlation, -1 + 1e-16, 1 - 1e-16))
    return z, dof, 2 * ndtr(-abs(z))


_SCATTERS: dict[str, Callable[[Floats], Floats]] = {
    "no intercept": lambda columns: columns.T @ columns,
    "a covariance in one pass": _one_pass,
    "a covariance in float32": lambda columns: _centred(columns).astype(np.float32).astype(float),
    "a ridge of 1e-10 on the correlations": lambda columns: (
        _centred(columns) * (1 + 1e-10 * np.eye(len(columns.T)))
    ),
    "rows past the last full block dropped": _in_whole_blocks,
    "each block centred on its own mean": _blocks_centred_apart,
}


def _with_floor(columns: Floats) -> Floats:
    return _centred(columns) + 1e-40 * np.eye(columns.shape[1])


_REMEMBERED: dict[object, Any] = {}


def _cached_by_shape(solve: Callable[..., Any], data: Floats, *rest: Any) -> Any:
    return _REMEMBERED.setdefault((solve, data.shape, *rest), solve(data, *rest))


def _weak_cache(solve: Callable[..., Any], data: Floats, *rest: Any) -> Any:
    """Its key takes each tuple of variables by its length and its sum."""
    short = ((len(each), sum(each)) if isinstance(each, tuple) else each for each in rest)
    return _REMEMBERED.setdefault((hash(data.tobytes()), *short), solve(data, *rest))


_bic, _test = partial(contenders.local_score, reference, "bic"), partial(contenders.ci_test, reference)


def _bic_with(term: Callable[[int, int], float], data: Floats, child: int, parents: Group) -> float:
    return _bic(data, child, parents) + term(len(data), len(parents))


def _one_less(rows: int, parents: int) -> float:
    return gain_of_ml_variance(rows, parents) - gain_of_ml_variance(rows, 0)


def _first_parents(data: Floats, child: int, parents: Group) -> float:
    return _bic(data, child, parents[:64])


_BIC = claims.bic_meets_its_definition
GAUSSIAN_BIC: tuple[Contender, ...] = (
    *(known_wrong(name, partial(_bic_from, scatter), _BIC) for name, scatter in _SCATTERS.items()),
    known_wrong("RSS over n", partial(_bic_with, gain_of_ml_variance), _BIC),
    known_wrong("RSS over n − 1", partial(_bic_with, _one_less), _BIC),
    known_wrong("the variance not counted", partial(_bic_with, lambda rows, _: math.log(rows) / 2), _BIC),
    known_wrong("64 parents at most", _first_parents, _BIC),
    known_wrong("a cache by shape", partial(_cached_by_shape, _bic), _BIC),
    known_wrong(
        "a weak cache", partial(_weak_cache, _bic), claims.every_family_of_one_table_meets_the_definition
    ),
    known_wrong(
        "1e-40 added to each variance",
        partial(_bic_from, _with_floor),
        claims.the_child_may_have_any_unit_and_origin,
    ),
)


def _mean_square(data: Floats, child: int, parents: Group) -> float:
    """The loss of NOTEARS, which takes all noise variances to be equal."""
    return -float(_partial(_centred, data, (child,), parents).item()) / len(data)


GAUSSIAN_EQUIVALENT_SCORE = (
    known_wrong("the mean squared residual", _mean_square, claims.reversing_a_covered_arc_keeps_the_score),
    known_wrong("BIC called BGe", _bic, claims.the_twins_give_the_same_score, method="bge"),
)


def _test_with(change: Callable[[float, int, float], Any], *case: Any) -> Any:
    return change(*_test(*case))


def _without_given(data: Floats, x: int, y: int, given: Group) -> Any:
    z, dof, _ = _test(data, x, y, given)
    return _test_of(math.tanh(z / math.sqrt(dof)), len(data) - 3)


def _clipped(z: float, dof: int, _p_value: float) -> Any:
    return _test_of(np.clip(math.tanh(z / math.sqrt(dof)), -0.999999, 0.999999), dof)


_Z, _TAIL = claims.z_meets_its_definition, claims.p_values_are_right_far_into_the_tail
FISHER_Z_TEST = (
    *(known_wrong(name, partial(_test_from, scatter), _Z) for name, scatter in _SCATTERS.items()),
    known_wrong("the given columns not counted", _without_given, _Z),
    known_wrong("no sign", partial(_test_with, lambda z, dof, p: (abs(z), dof, p)), _Z),
    known_wrong("a one-sided p-value", partial(_test_with, lambda z, dof, p: (z, dof, p / 2)), _Z, _TAIL),
    known_wrong(
        "one less the distribution function",
        partial(_test_with, lambda z, dof, p: (z, dof, 1 - (1 - p))),
        _TAIL,
    ),
    known_wrong("the correlation clipped", partial(_test_with, _clipped), _Z),
    known_wrong("a cache by shape", partial(_cached_by_shape, _test), _Z),
    known_wrong(
        "a weak cache", partial(_weak_cache, _test), claims.every_test_of_one_table_meets_the_definition
    ),
    known_wrong(
        "1e-40 added to each variance",
        partial(_test_from, _with_floor),
        claims.the_pair_may_have_any_units_and_origins,
    ),
)


_climb = partial(contenders.learn, reference, "hill-climb")
_best = partial(contenders.learn, reference, "exact")


def _complete(data: Floats) -> Bools:
    return np.tri(data.shape[1], k=-1, dtype=bool)


def _empty(data: Floats) -> Bools:
    return np.zeros_like(_complete(data))


def _correlated(data: Floats) -> Bools:
    return _complete(data) & (np.abs(np.corrcoef(data.T)) > 3 / math.sqrt(len(data)))


def _ring(data: Floats) -> Bools:
    """Through the variables in the order of their correlations with the first."""
    graph, order = _empty(data), np.argsort(np.atleast_2d(np.corrcoef(data.T))[0])
    graph[order, np.roll(order, 1)] = len(order) > 2
    return graph


def _in_order(key: Callable[[Floats], Floats | Ints], data: Floats) -> Bools:
    """Each variable takes as parents those before it that the others before it do not separate from it."""
    graph, order = _empty(data), np.argsort(key(data)).tolist()
    for first, second in itertools.combinations(range(len(order)), 2):
        given = (*order[:first], *order[first + 1 : second])
        graph[order[first], order[second]] = _test(data, order[first], order[second], given).p_value < 0.01
    return graph


def _skeleton(data: Floats) -> Bools:
    dag: Bools = _climb(data)
    return dag | dag.T


def _half_directed(data: Floats) -> Bools:
    dag: Bools = _best(data)
    return (dag | dag.T) & ~v_structures(dag).T


def _positive_only(data: Floats) -> Bools:
    return np.asarray(_climb(data) & (np.corrcoef(data.T) > 0))


def _screened(data: Floats) -> Bools:
    return np.asarray(_climb(data) & (np.abs(np.corrcoef(data.T)) > 0.1))


def _without_near_copies(data: Floats) -> Bools:
    return np.asarray(_climb(data) & (np.abs(np.corrcoef(data.T)) < 0.999))


def _with_a_least_variance(data: Floats) -> Bools:
    return np.asarray(_climb(data) & (data.var(axis=0) > 1e-8))


def _up_to_four(otherwise: Callable[[Floats], Bools], data: Floats) -> Any:
    return _climb(data) if data.shape[1] <= 4 else otherwise(data)


_TRIPLES, _COLLIDERS = learners.each_independent_triple_is_recovered, learners.some_collider_is_recovered
_FORESTS, _GROUPS = learners.an_evident_edge_of_a_forest_is_found, learners.no_edge_joins_independent_groups
GAUSSIAN_STRUCTURE_LEARNER = (
    known_wrong("the empty graph", _empty, _TRIPLES, _FORESTS),
    known_wrong("the complete graph", _complete, _TRIPLES, _GROUPS),
    known_wrong("a ring", _ring, learners.the_graph_is_well_formed),
    known_wrong("the matrix transposed", lambda data: _best(data).T, _TRIPLES, _COLLIDERS),
    known_wrong("marginal correlations only", _correlated, _TRIPLES, learners.no_arc_is_superfluous),
    known_wrong(
        "the order of the columns", partial(_in_order, lambda data: np.arange(len(data.T))), _TRIPLES
    ),
    known_wrong("the order of the variances", partial(_in_order, lambda data: data.var(axis=0)), _TRIPLES),
    known_wrong(
        "a variance under 1e-8 taken for 0", _with_a_least_variance, learners.units_and_origins_do_not_matter
    ),
    known_wrong("no directions", _skeleton, _COLLIDERS),
    known_wrong("v-structures alone directed", _half_directed, learners.a_partly_directed_answer_is_a_cpdag),
    known_wrong("positive correlations only", _positive_only, _FORESTS),
    known_wrong("correlations under 0.1 left out", _screened, learners.a_lone_weak_edge_is_found),
    known_wrong("near copies left apart", _without_near_copies, learners.such_a_pair_is_joined_in_any_table),
    known_wrong("nothing above four variables", partial(_up_to_four, _empty), _FORESTS),
    known_wrong("everything above four variables", partial(_up_to_four, _complete), _GROUPS),
    known_wrong(
        "no penalty",
        partial(_climb, kind="loglik"),
        _TRIPLES,
        learners.independent_columns_get_no_arc,
        method="auto",
    ),
    known_wrong(
        "a climb with one parent at most",
        partial(_climb, max_parents=1),
        learners.a_pair_that_no_set_separates_is_joined,
        learners.the_twins_learn_the_same_class,
        learners.hill_climbing_ends_at_a_local_optimum,
        method="hill-climb",
    ),
    known_wrong("a climb called exact", _climb, learners.no_dag_scores_above_the_exact_one, method="exact"),
)
