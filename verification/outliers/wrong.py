"""Known-wrong contenders: slips that are easy to make, each with the properties that must catch it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.reference import outliers as reference
from twinbench.reference.outliers.definitions import distances, smallest
from twinbench.verification.outliers import properties as claims
from twinbench.verification.problem import Claim, Contender, Mode, known_wrong

Ranked = tuple[Ints, Floats]
Solved = tuple[Ints, Floats, Ints]

MOST_ROWS = 400
"""These show their faults on small inputs, and skip the rest."""


def _weights(points: Floats, k: int) -> Floats:
    if len(points) > MOST_ROWS:
        raise NotImplementedError("too large for a known-wrong contender")
    return reference.weights(points, k)


def _ranked(weights: Floats, n: int) -> Ranked:
    rows = np.argsort(-weights, kind="stable")[:n]
    return rows, weights[rows]


def own_neighbour(points: Floats, n: int, k: int) -> Ranked:
    """The thesis's pseudo-code: a row counts among its own k neighbours."""
    return _ranked(_weights(points, k - 1) if k > 1 else np.zeros(len(points)), n)


def squared_distances(points: Floats, n: int, k: int) -> Ranked:
    return _ranked((smallest(k + 1, distances(points[:MOST_ROWS], points)) ** 2).sum(axis=1), n)


def uncentred_products(points: Floats, n: int, k: int) -> Ranked:
    """|p|² + |q|² − 2 p·q, in single precision."""
    single = points[:MOST_ROWS].astype(np.float32)
    with np.errstate(all="ignore"):
        norms = (single**2).sum(axis=1)
        squares = np.maximum(norms[:, None] + norms - 2 * single @ single.T, 0).astype(np.float64)
    return _ranked(np.sqrt(smallest(k + 1, squares)).sum(axis=1), n)


def earlier_rows_only(points: Floats, n: int, k: int) -> Ranked:
    """Halves the work by symmetry, but credits a distance to only one of its rows, once it has k."""
    matrix = distances(points[:MOST_ROWS], points)
    row, column = np.indices(matrix.shape)
    return _ranked(smallest(k + 1, np.where(column > np.maximum(row, k), np.inf, matrix)).sum(axis=1), n)


def far_from_the_mean(points: Floats, n: int, k: int) -> Ranked:
    """Weighs only the n rows farthest from the mean."""
    shortlist, _ = _ranked(np.linalg.norm(points - points.mean(axis=0), axis=1), n)
    places, weights = _ranked(_weights(points, k)[shortlist], n)
    return shortlist[places], weights


def random_shortlist(points: Floats, n: int, k: int, seed: int = 0) -> Ranked:
    """Weighs only a random half of the rows."""
    shortlist = np.random.default_rng(seed).permutation(len(points))[: max(n, len(points) // 2)]
    places, weights = _ranked(_weights(points, k)[shortlist], n)
    return shortlist[places], weights


def ties_to_the_higher_row(points: Floats, n: int, k: int, *_: int) -> Ranked:
    """Right by the contract, but not what our own methods promise."""
    rows, weights = _ranked(_weights(points, k)[::-1], n)
    return len(points) - 1 - rows, weights


def all_rows_and_late_ties(points: Floats, n: int, k: int, *_: int) -> Solved:
    """All rows are always a solving set, but not the one that the rounds grow."""
    return *ties_to_the_higher_row(points, n, k), np.arange(len(points))


def outliers_alone(points: Floats, n: int, k: int, *_: int) -> Solved:
    rows, weights = _ranked(_weights(points, k), n)
    return rows, weights, rows


def bounds_for_weights(points: Floats, n: int, k: int, *_: int) -> Solved:
    """Reports weights within a sample, as a search does that forgets to merge the nodes' distances."""
    sample = points[: max(k + 1, len(points) // 2)]
    return *_ranked(reference.weights(points[:MOST_ROWS], k, among=sample), n), np.arange(len(points))


def _wrong(solve: Callable[..., Any], *breaks: Claim, **options: Any) -> Contender:
    return known_wrong(solve.__name__.replace("_", " "), solve, *breaks, **options)


TOP = (
    _wrong(squared_distances, claims.reports_the_heaviest_rows, claims.scales_with_the_data),
    _wrong(own_neighbour, claims.never_underweighs_a_row, mode=Mode.APPROXIMATE),
    _wrong(uncentred_products, claims.ignores_translation_and_reflection),
    _wrong(earlier_rows_only, claims.follows_a_permutation_of_the_rows),
    _wrong(far_from_the_mean, claims.top_n_is_a_prefix_of_top_n_plus_one),
    _wrong(random_shortlist, claims.does_not_depend_on_the_seed),
    _wrong(ties_to_the_higher_row, claims.agrees_with_the_reference, method="auto"),
)
_OURS = claims.agrees_with_the_reference, claims.finds_the_solving_set_of_the_reference
SOLVING_SET = (
    _wrong(outliers_alone, claims.meets_the_definition),
    _wrong(bounds_for_weights, claims.reports_the_heaviest_rows, claims.predictor_misses_no_outlier),
    _wrong(all_rows_and_late_ties, *_OURS, method="solving-set"),
)
DISTRIBUTED = (
    _wrong(outliers_alone, claims.meets_the_definition),
    _wrong(bounds_for_weights, claims.reports_the_heaviest_rows),
    _wrong(all_rows_and_late_ties, *_OURS, method="lazy"),
)
