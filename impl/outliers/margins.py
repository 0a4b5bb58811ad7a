"""How far a distance between codes can be from the true one.

Let codes miss by at most the share δ of their offsets, and let the query's offset have length ρ. By the
triangle inequality, a row at true distance D has a code at a distance within δ (2ρ + D) of D. So a distance t
between codes bounds the true one by (t + 2δρ) / (1 − δ), and the reverse holds too.

In float32, t² is found as a sum of two squared lengths less a product, which errs by under 9 ε of that sum.
The other length is at most ρ + t, so that is under ε (27 ρ² + 18 t²). The first part is added to each,
unless the codes are small whole numbers, and exact.
"""

from typing import NamedTuple

import numpy as np

from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import (
    Singles,
    Vector,
    astype,
    load,
    maximum,
    multiply_add,
    splat,
    splat_at,
    sqrt,
    where,
)
from twinbench.impl.outliers.codes import LONGEST, SHORTEST, Codes
from twinbench.impl.outliers.lists import weigh

EPSILON = 2.0**-24
"""The relative error of one rounding to float32."""

_SLACK = 100 * EPSILON
"""Added to δ, it covers every rounding that is relative: in t, in the sketches, and in these formulas."""


class Margin(NamedTuple):
    """For each lane of a tile."""

    blur: Vector
    """What is added to a squared distance between codes."""
    offset: Vector
    factor: Vector
    inside: Vector
    """No code that is nearer than this has been cut."""


@force_inlined
def single(value: float) -> Vector:
    return splat(np.float32(value))


@force_inlined
def code_squares(sums: Vector, codes: Codes, row: int, norms: Vector, steps: Vector) -> Vector:
    """From a tile to a row, given the tile's products with it, squared lengths, and `steps` times −2."""
    products = astype(sums, np.float32) * splat_at(codes.terms, row, 1)
    return multiply_add(products, steps, norms + splat_at(codes.terms, row, 0))


@force_inlined
def margin_for(norms: Vector, error: float) -> Margin:
    """For queries whose codes have the squared lengths `norms`. δ / (1 − δ) of a length is at least δρ."""
    factor, lengths = 1 / (1 - error - _SLACK), sqrt(norms)
    offset = lengths * single(2 * (factor - 1)) + single(4 * SHORTEST)
    blur = norms * single(32 * EPSILON if error else 0.0)
    return Margin(blur, offset, single(factor), single(LONGEST / 2) - lengths)


@force_inlined
def above(total: Vector, count: int, margin: Margin) -> Vector:
    """A bound on the sum of `count` true distances, from the `total` of those between codes."""
    bound = (total + single(count) * margin.offset) * margin.factor
    return where(total < margin.inside, bound, single(np.inf))


@force_inlined
def _rounding(count: int) -> Vector:
    return single(1 + 2 * EPSILON * (count + 4))


@force_inlined
def weight_bounds(nearest: Singles, margin: Margin) -> Vector:
    """Bounds on the weights, with room for the rounding of their sums."""
    return above(weigh(nearest), len(nearest), margin) * _rounding(len(nearest))


@force_inlined
def bracket(nearest: Singles, margin: Margin) -> tuple[Vector, Vector]:
    """The least and the most that the weights can be, from all the least squares between codes, unblurred."""
    low = high = zero = single(0.0)
    for index in range(len(nearest)):
        no_unroll()
        squares = load(nearest, index)
        low, high = low + sqrt(maximum(squares - margin.blur, zero)), high + sqrt(squares + margin.blur)
    rounding = _rounding(len(nearest))
    floor = low / (margin.factor * rounding) - single(len(nearest)) * margin.offset * rounding
    return floor, above(high, len(nearest), margin) * rounding


@force_inlined
def doubt(square: Vector, margin: Margin) -> Vector:
    """The squared distance between codes past which no row is as near as one at `square`."""
    distance = (above(sqrt(square), 1, margin) + margin.offset) * margin.factor
    return distance * distance + margin.blur + margin.blur
