"""Bounds on how far a distance between codes can be from the true one. They make the filter exact.

Let codes miss by at most the share δ of their offsets, and let the query's offset have length ρ. By the
triangle inequality, a row at true distance D has a code at a distance within δ (2ρ + D) of D. So a distance t
between codes bounds the true one by (t + 2δρ) / (1 − δ), and the reverse holds too.

If no row's offset is longer than R, the two distances also differ by at most δ (ρ + R). Where all rows lie
about equally far from the centre, as on a sphere, that is the tighter bound: 2δρ in place of 3.4δρ.

The dot product of two codes is exact in each segment, and so is the sum over the segments. It is rounded to
float32 only once, so no error below grows with the columns. δ is measured on the codes themselves.

In float32, t² is found as a sum of two squared lengths less that product, which errs by under 9 ε of that
sum. The other length is at most ρ + t, so that is under ε (27 ρ² + 18 t²). The first part is added to each
t², and the second is covered by a little slack in δ.
"""

from typing import NamedTuple

import numpy as np

from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import (
    Singles,
    Vector,
    load,
    maximum,
    multiply_add,
    splat,
    splat_at,
    sqrt,
    where,
)
from twinbench.impl.outliers.knn.bitonic import weigh
from twinbench.impl.outliers.quantized.encoding import MAX_OFFSET, MIN_OFFSET, QuantizedPoints

EPSILON = 2.0**-24
"""The relative error of one rounding to float32."""

_SLACK = 100 * EPSILON
"""Added to δ, it covers every rounding that is relative: in t, in the projections and in these formulas."""

_MAX_LENGTH_RATIO = 1.25
"""A query takes the bound δ (ρ + R) if R is under this many times ρ. It is then at most an eighth wider than
δ (2ρ + D), and narrower for every distance over ρ / 4."""


class Margin(NamedTuple):
    """The error bounds for each lane of a tile. A true distance is at most (t + `offset`) × `factor`."""

    square_error: Vector
    """The most that float32 arithmetic can move a squared distance between codes, beyond a relative error."""
    offset: Vector
    factor: Vector
    unclipped: Vector
    """No code that is nearer than this has been clipped. Farther ones give no upper bound."""


@force_inlined
def single(value: float) -> Vector:
    """`value` in every lane of a float32 vector."""
    return splat(np.float32(value))


@force_inlined
def code_squares(sums: Vector, codes: QuantizedPoints, row: int, norms: Vector, steps: Vector) -> Vector:
    """The squared distances from a tile of codes to one code, as |p|² + |q|² − 2 p·q.

    `sums` are the dot products, `norms` the tile's squared lengths, and `steps` its steps times −2.
    """
    products = sums * splat_at(codes.scales, row, 1)
    return multiply_add(products, steps, norms + splat_at(codes.scales, row, 0))


@force_inlined
def margin_for(norms: Vector, error: float, longest: float) -> Margin:
    """The margin for queries whose codes have the squared lengths `norms`, among codes up to `longest`.

    ρ and R are not known, but δ / (1 − δ) of a code's length is at least δ times that of its offset.
    """
    factor, lengths = 1 / (1 - error - _SLACK), sqrt(norms)
    is_far_out = single(longest) < lengths * single(_MAX_LENGTH_RATIO)
    both_lengths = lengths + where(is_far_out, single(longest), lengths)
    offset = both_lengths * single(factor - 1) + single(4 * MIN_OFFSET)
    factors = where(is_far_out, single(1 / (1 - _SLACK)), single(factor))
    square_error = norms * single(32 * EPSILON)
    return Margin(square_error, offset, factors, single(MAX_OFFSET / 2) - lengths)


@force_inlined
def upper_bound(total: Vector, count: int, margin: Margin) -> Vector:
    """A bound on the sum of `count` true distances, from the `total` of those between codes."""
    bound = (total + single(count) * margin.offset) * margin.factor
    return where(total < margin.unclipped, bound, single(np.inf))


@force_inlined
def _rounding(count: int) -> Vector:
    """A factor that covers the rounding of a sum of `count` distances."""
    return single(1 + 2 * EPSILON * (count + 4))


@force_inlined
def weight_bounds(nearest: Singles, margin: Margin) -> Vector:
    """Upper bounds on the weights, from squared distances to which `Margin.square_error` has been added."""
    return upper_bound(weigh(nearest), len(nearest), margin) * _rounding(len(nearest))


@force_inlined
def weight_intervals(nearest: Singles, margin: Margin) -> tuple[Vector, Vector]:
    """Lower and upper bounds on the weights, from the very least squared distances, with nothing added."""
    low = high = zero = single(0.0)
    for index in range(len(nearest)):
        no_unroll()
        squares = load(nearest, index)
        low, high = (
            low + sqrt(maximum(squares - margin.square_error, zero)),
            high + sqrt(squares + margin.square_error),
        )
    rounding = _rounding(len(nearest))
    floor = low / (margin.factor * rounding) - single(len(nearest)) * margin.offset * rounding
    return floor, upper_bound(high, len(nearest), margin) * rounding


@force_inlined
def search_radius(square: Vector, margin: Margin) -> Vector:
    """The squared distance between codes past which no row can truly be as near as a row at `square`."""
    distance = (upper_bound(sqrt(square), 1, margin) + margin.offset) * margin.factor
    return distance * distance + margin.square_error + margin.square_error
