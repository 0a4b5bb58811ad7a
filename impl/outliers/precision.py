"""Shifts and rescales the points so that the kernels' float64 arithmetic loses no difference between them.

Two things would lose differences: integers beyond 2⁵³ are rounded, and the square of a difference can
underflow or overflow. One shift of the origin and one scaling by a power of two mend both for most data, and
ordinary data needs neither. Where they leave a weight in doubt, the row is weighed again, from an origin and
in a unit that suit it. The reference gets the same answers by scaling each pair of points.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from twinbench.core.arrays import Bools, Floats
from twinbench.core.outliers.points import NARROWEST_EXPONENT, WHOLE, WIDEST_EXPONENT, Points
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers import all_weights
from twinbench.impl.outliers.distributed import all_weights as distributed

TOLERANCE = 1e-10
"""The share of a weight by which the rounding of large integers may move it."""

_LEAST_DISTANCE = 2.0**-511
"""The square of any smaller distance underflows."""

_SAFE_EXPONENT = -470
"""Terms that underflow are therefore negligible in a distance above 2**-470."""

_TINY_EXPONENT = -400
"""Values above 2**-400 are equal, or else more than 2**-470 apart."""

_ALONE = Ranks()


def weights(points: Points, among: Points, k: int) -> Floats:
    """Every row's weight, with neighbours from `among`, which may be `points` itself."""
    given = [points] if among is points else [points, among]
    centred, columns = _centred(given, _ALONE)
    found = _scaled_weights(centred, k, unrounded=given if len(columns) else ())
    if not len(columns):
        return found
    pending = np.flatnonzero(_rounding_matters(centred[0].values[:, columns], found, k))
    while len(pending):
        origin = np.where(np.isin(np.arange(points.values.shape[1]), columns), points.values[pending[0]], 0)
        near = _within(points.values[pending], origin, columns, WHOLE / 4)
        rows, pending = pending[near], pending[~near]
        reach = WHOLE / 2 + 2 * (found[rows].max() + np.abs(np.spacing(origin)).max())
        reached = _within(among.values, origin, columns, reach)
        parts = [points.take(rows).less(origin), among.take(reached).less(origin)]
        found[rows] = _scaled_weights(parts, k)
    return found


def weights_on_ranks(points: Points, among: Points, k: int, ranks: Ranks) -> Floats:
    """The same for this rank's `points`, among all ranks' rows. If any is in doubt, each gets them all."""
    centred, columns = _centred([points] if among is points else [points, among], ranks)
    values, exponent = _rescaled(centred, ranks)
    found = distributed.weights(values[0], values[-1], k, ranks)
    underflowed, found = _underflow_matters(found, k), np.ldexp(found, exponent)
    if among is points:
        doubtful = _rounding_matters(centred[0].values[:, columns], found, k).any()
        doubtful |= _has_tiny(centred[0].values[underflowed], k, exponent)
    else:  # Rounding could also make a point equal to a neighbour, which it then leaves out.
        doubtful = np.bool_(len(columns) or any(_has_tiny(part.values, k, exponent) for part in centred))
    return weights(points, _gathered(among, ranks), k) if ranks.any(doubtful) else found


def _gathered(share: Points, ranks: Ranks) -> Points:
    remainders = ranks.concatenate(share.all_remainders)
    return Points(ranks.concatenate(share.values), None, False, remainders if remainders.any() else None)


def top(method: Callable[[Floats, Search, Ranks], Top], share: Points, search: Search, ranks: Ranks) -> Top:
    """The top outliers by `method`. If even the n-th weight is in doubt, each rank weighs all rows."""
    (centred,), columns = _centred([share], ranks)
    (values,), exponent = _rescaled([centred], ranks)
    found = method(values, search, ranks)
    underflowed = _underflow_matters(found.weights[-1:], search.k).any()
    found = replace(found, weights=np.ldexp(found.weights, exponent))
    if not underflowed and not len(columns):
        return found
    # A row that was not reported weighs no more than the last that was.
    bounds, own = np.full(len(values), found.weights[-1]), found.rows - sum(search.shares[: ranks.rank])
    ours = (own >= 0) & (own < len(values))
    bounds[own[ours]] = found.weights[ours]
    rounded_off = _rounding_matters(centred.values[:, columns], bounds, search.k).any()
    lost = underflowed and _a_square_underflows(centred.values, search.k, exponent, ranks)
    if not ranks.any(rounded_off or lost):
        return found
    whole = _gathered(share, ranks)
    exact = weights(whole, whole, search.k)
    rows = np.argsort(-exact, kind="stable")[: search.n]
    return Top(rows, exact[rows], None if found.solving_set is None else np.arange(search.rows), found.stats)


def _centred(parts: Sequence[Points], ranks: Ranks) -> tuple[Sequence[Points], np.ndarray]:
    """Centre the columns that have rounded integers on the median of the last of `parts`.

    Returns the shifted parts, and those columns.
    """
    if not ranks.any(any(part.remainders is not None for part in parts)):
        return parts, np.empty(0, np.int64)
    rounded = ranks.sum(np.sum([part.all_remainders.any(axis=0) for part in parts], axis=0)) > 0
    last = parts[-1].values
    middles = ranks.concatenate(np.quantile(last, [0.5], axis=0, method="lower") if len(last) else last)
    origin = np.where(rounded, np.quantile(middles, 0.5, axis=0, method="lower"), 0)
    return [part.less(origin) for part in parts], np.flatnonzero(rounded)


def _rounding_matters(centred: Floats, found: Floats, k: int) -> Bools:
    """Which rows lie so far from the origin that rounding them and their neighbours could matter."""
    offsets = np.abs(centred).max(axis=1, initial=0)
    rounded_off: Bools = (offsets > WHOLE / 2) & (2 * k * offsets / WHOLE > TOLERANCE * found)
    return rounded_off


def _within(values: Floats, origin: Floats, columns: np.ndarray, reach: float) -> Bools:
    near: Bools = (np.abs(values[:, columns] - origin[columns]) <= reach).all(axis=1)
    return near


def _scaled_weights(parts: Sequence[Points], k: int, unrounded: Sequence[Points] = ()) -> Floats:
    """The weights of the first of `parts`, among the second if there is one."""
    values, exponent = _rescaled(parts, _ALONE)
    if len(parts) == 1:
        found = all_weights.weights(values[0], k)
        has_tiny = _has_tiny(parts[0].values[_underflow_matters(found, k)], k, exponent)
    else:
        has_tiny = any(_has_tiny(part.values, k, exponent) for part in parts)
        if has_tiny or unrounded:
            values = _kept_apart(values, unrounded or parts)
        found = all_weights.weights_among(values[0], values[1], k)
    underflowed, found = _underflow_matters(found, k), np.ldexp(found, exponent)
    if has_tiny and underflowed.any() and any((part.values != parts[0].values[0]).any() for part in parts):
        # These rows equal their neighbours in every value that is not tiny. So such values can give way to
        # their ranks, as tiny multiples, and then all can be scaled up.
        both, tiny = np.concatenate([parts[0].values[underflowed], parts[-1].values]), _tiny(k, exponent)
        places = np.unique(both, return_inverse=True)[1].reshape(both.shape)
        close = np.where(np.abs(both) < tiny, both, (places + 2) * tiny)
        closer = [Points(each, None, False) for each in np.split(close, [underflowed.sum()])]
        found[underflowed] = _scaled_weights(closer, k)
    return found


def _kept_apart(values: list[Floats], unrounded: Sequence[Points]) -> list[Floats]:
    """The points and their neighbours, with a column that sets each point that equals none slightly aside.

    A point leaves out one neighbour at distance 0, which must not be one that only rounding has put there.
    """
    rows = np.concatenate([np.hstack([part.values, part.all_remainders]) for part in unrounded])
    ours, theirs = np.split(np.unique(rows, axis=0, return_inverse=True)[1].ravel(), [len(values[0])])
    aside = np.where(np.isin(ours, theirs), 0.0, _LEAST_DISTANCE), np.zeros(len(theirs))
    return [np.column_stack(pair) for pair in zip(values, aside, strict=True)]


def _underflow_matters(scaled: Floats, k: int) -> Bools:
    """Which of the `scaled` weights are so small that underflow could have changed them."""
    return scaled < math.ldexp(k, _SAFE_EXPONENT)


def _tiny(k: int, exponent: int) -> float:
    """The size under which unequal coordinates, once scaled, could give such a weight."""
    return math.ldexp(k, _TINY_EXPONENT + exponent)


def _has_tiny(values: Floats, k: int, exponent: int) -> bool:
    tiny = _tiny(k, exponent)
    return bool(np.count_nonzero((values < tiny) & (values > -tiny)) > np.count_nonzero(values == 0))


def _a_square_underflows(values: Floats, k: int, exponent: int, ranks: Ranks) -> bool:
    """Whether two values in some column, on any ranks, differ by too little to square once scaled."""
    if not ranks.any(_has_tiny(values, k, exponent)):
        return False
    rows, columns = np.nonzero(np.abs(values) < _tiny(k, exponent))
    own = np.unique(np.column_stack([columns, values[rows, columns]]), axis=0)
    other_column, gaps = np.diff(np.unique(ranks.concatenate(own), axis=0), axis=0).T
    return bool(np.any((other_column == 0) & (gaps < math.ldexp(_LEAST_DISTANCE, exponent))))


def _rescaled(parts: Sequence[Points], ranks: Ranks) -> tuple[list[Floats], int]:
    """The values of `parts` over 2**exponent, and that exponent, such that squared distances stay in range.

    A power of two changes no digit of any result.
    """
    values = [part.values for part in parts]
    if ranks.all(all(part.ordinary for part in parts)):
        return values, 0
    corners = [pick(axis=0) for own in values if len(own) for pick in (own.min, own.max)]
    spans = np.ptp(ranks.concatenate(np.reshape(corners, (-1, values[0].shape[1]))), axis=0)
    _, exponent = math.frexp(spans.max())
    if NARROWEST_EXPONENT <= exponent <= WIDEST_EXPONENT:
        return values, 0
    exponent -= WIDEST_EXPONENT
    return [np.ldexp(np.where(spans > 0, own, 0.0), -exponent) for own in values], exponent
