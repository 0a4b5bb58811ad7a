"""Points rounded to int16, whose distances are ten times as quick and wrong by a known margin.

Points are centred, and scaled so that the farthest lies at `RADIUS`. Products of such codes are exact in int32,
so the distance between two codes is exact. By the triangle inequality, that between their points differs from it
by at most the sum of their two rounding errors, which are measured.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.outliers.compiling import entry, inline, routine
from twinbench.impl.outliers.lanes import (
    WIDTH,
    add_products,
    finish_products,
    load,
    load_columns,
    maximum,
    minimum,
    rint,
    splat,
    splat_at,
    store,
    store_shorts,
    sum_across,
)
from twinbench.impl.outliers.nearest import add_square
from twinbench.impl.outliers.sharing import share_out

RADIUS = 32_000.0
"""Within int16, and so by Cauchy and Schwarz no sum of products leaves int32."""

BLOCK = 8
"""The rows whose products are summed at once."""

_SLACK = 1e-3
"""Added to each error for the rounding of float64, which is at most 2 RADIUS ε for each column."""

_NARROWEST = 1e-100
"""Below this radius, the square of a margin could underflow."""

_CENTRE_SAMPLE = 128


class Codes(NamedTuple):
    words: Floats
    """Four int16 to a cell. The rows run on, in zeros, for a `BLOCK` past the last."""
    norms: Floats
    """The squared length of each code."""
    errors: Floats
    """The distance from each code to its point, or infinity if the code is too long."""
    centre: Floats
    """``[1, columns]``."""
    unit: float
    """The length that a code measures as 1."""


def encode(points: Floats) -> Codes | None:
    """Codes on a scale that fits `points`, unless they all but coincide."""
    centre = points[:: len(points) // _CENTRE_SAMPLE + 1].mean(axis=0, keepdims=True)
    radius = max(share_out(lambda part: _radius(points[part], centre), len(points), points.size))
    return encode_on(points, centre, radius / (RADIUS - 1)) if radius > _NARROWEST else None


def encode_on(points: Floats, centre: Floats, unit: float) -> Codes:
    count, columns = points.shape
    words = np.empty((count + BLOCK, -(-columns // WIDTH) * 2))
    words[count:] = 0
    codes = Codes(words, np.zeros(count + BLOCK), np.empty(count), centre, unit)
    share_out(lambda part: _encode(points, codes, part.start, part.stop), count, points.size)
    return codes


@routine
def _squared_length(points: Floats, row: int, centre: Floats) -> float:
    total = splat(0.0)
    for column in range(0, points.shape[1], WIDTH):
        total = add_square(total, load_columns(points, row, column) - load_columns(centre, 0, column))
    return float(sum_across(total))


@entry
def _radius(points: Floats, centre: Floats) -> float:
    farthest = 0.0
    for row in range(len(points)):
        farthest = max(farthest, _squared_length(points, row, centre))
    return float(np.sqrt(farthest))


@entry
def _encode(points: Floats, codes: Codes, start: int, stop: int) -> None:
    scale, limit = splat(1 / codes.unit), splat(RADIUS)
    for row in range(start, stop):
        norm = error = splat(0.0)
        for column in range(0, points.shape[1], WIDTH):
            exact = (load_columns(points, row, column) - load_columns(codes.centre, 0, column)) * scale
            rounded = rint(maximum(minimum(exact, limit), splat(-RADIUS)))
            store_shorts(codes.words, row, column // 4, rounded)
            norm, error = add_square(norm, rounded), add_square(error, exact - rounded)
        codes.norms[row], codes.errors[row] = sum_across(norm), np.sqrt(sum_across(error)) + _SLACK
        if codes.norms[row] > 2 * RADIUS**2:
            # A query from far outside, whose products may wrap. This norm keeps its distances positive.
            codes.norms[row], codes.errors[row] = 2.0**33, np.inf


@inline
def block_products(tile: Floats, words: Floats, row: int, products: Floats) -> None:
    """Put in `products` those of a tile of codes with the `BLOCK` codes from `row` on."""
    a = b = c = d = e = f = g = h = splat(0.0)
    for word in range(len(tile)):
        ours = load(tile, word)
        a = add_products(a, ours, splat_at(words, row, word))
        b = add_products(b, ours, splat_at(words, row + 1, word))
        c = add_products(c, ours, splat_at(words, row + 2, word))
        d = add_products(d, ours, splat_at(words, row + 3, word))
        e = add_products(e, ours, splat_at(words, row + 4, word))
        f = add_products(f, ours, splat_at(words, row + 5, word))
        g = add_products(g, ours, splat_at(words, row + 6, word))
        h = add_products(h, ours, splat_at(words, row + 7, word))
    for index, total in enumerate((a, b, c, d, e, f, g, h)):
        store(products, index, finish_products(total))
