"""Points rounded to int16, whose distances cost a tenth as much and are wrong by a known margin.

A code is a point's offset from a centre, scaled to length `RADIUS` and rounded. Products of codes are exact
in int32. Each code also has a sketch: its place along a few principal directions, and the length left over.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.lowering import prefetch
from twinbench.impl.outliers.compiling import entry, routine
from twinbench.impl.outliers.lanes import (
    WIDTH,
    add_products,
    aligned,
    finish_products,
    load,
    load_columns,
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
"""The codes whose products are summed at once. Arrays of words run on for so many rows past the last."""

DIRECTIONS = WIDTH - 1

SAMPLE = 64
"""The rows that choose the centre and the directions."""

SHORTEST = 1e-120
"""A shorter offset is coded as zero, so that no product of two units underflows."""

_SLACK = 1e-7
"""Added to the relative error, for float64's own: a square that cancels leaves √ε of the lengths."""

_FINE = 30
"""Codes serve where a sample's rows lie at least this many margins from their neighbours."""


class Frame(NamedTuple):
    centre: Floats
    """``[1, columns]``."""
    directions: Floats
    """A tile of codes, one to a lane, and zeros in the last."""
    scale: float
    """Makes them stretch no vector, so that sketches lie no farther apart than their codes."""


class Codes(NamedTuple):
    words: Floats
    """Four int16 to a cell."""
    terms: Floats
    """``[rows, 2]``: the squared length of the offset that a code stands for, and the length of its unit."""
    sketches: Floats
    """``[rows, WIDTH]``: the place along each direction, and then the length left over."""
    points: Floats
    rows: NDArray[np.uint32]
    """Which of `points` each code is."""
    error: float
    """No code misses its point by more than `SHORTEST` and this share of the offset."""

    def take(self, places: Ints | NDArray[np.uint32]) -> "Codes":
        words = self.words.take(np.concatenate([places, np.zeros(BLOCK, places.dtype)]), axis=0)
        terms, sketches = self.terms.take(places, axis=0), self.sketches.take(places, axis=0)
        return Codes(words, terms, sketches, self.points, self.rows[places], self.error)


def frame_for(points: Floats) -> Frame | None:
    """A frame from a sample's inner rows; None if codes would be too coarse, as for far, tight clusters."""
    sample = points[np.arange(SAMPLE) * len(points) // SAMPLE]
    offsets = sample - sample.mean(axis=0)
    sample = sample[np.argsort(np.einsum("ij,ij->i", offsets, offsets))[: SAMPLE * 7 // 8]]
    centre = sample.mean(axis=0, keepdims=True)
    offsets = sample - centre
    gram = offsets @ offsets.T
    lengths = gram.diagonal()
    to_neighbour = np.partition(lengths + lengths[:, None] - 2 * gram, 2)[:, 2]
    # Rounding to whole numbers errs by 0.3 a column.
    error = 0.3 * np.sqrt(points.shape[1]) / RADIUS
    if np.count_nonzero(to_neighbour > (_FINE * error) ** 2 * lengths + np.sqrt(SHORTEST)) < SAMPLE // 2:
        return None
    gram /= lengths.max()
    # Two steps of the power method come near enough to the principal directions.
    directions, _ = np.linalg.qr(offsets.T @ (gram @ gram[:, -DIRECTIONS:]))
    codes = np.zeros((WIDTH, _words(points) * 4), np.int16)
    codes[:DIRECTIONS, : points.shape[1]] = np.rint(directions.T * RADIUS)
    tile = aligned(_words(points))
    tile[:] = codes.view(np.float64).T
    return Frame(centre, tile, 1 / (RADIUS + np.sqrt(codes.size)))


def encode(points: Floats, frame: Frame) -> Codes:
    count = len(points)
    words, terms, sketches = np.empty((count + BLOCK, _words(points))), np.empty((count, 2)), aligned(count)
    codes = Codes(words, terms, sketches, points, np.arange(count, dtype=np.uint32), 0.0)
    errors = share_out(
        lambda part: _encode(frame, codes, part.start, part.stop, aligned(BLOCK)), count, points.size, BLOCK
    )
    return codes._replace(error=max(errors) + _SLACK)


def _words(points: Floats) -> int:
    return len(range(0, points.shape[1], WIDTH)) * WIDTH // 4


@routine
def block_products(tile: Floats, words: Floats, row: int, products: Floats) -> None:
    """Put in `products` those of a tile of codes with the `BLOCK` codes from `row` on."""
    a = b = c = d = e = f = g = h = splat(0.0)
    for word in range(len(tile)):
        prefetch(words, (row + 2 * BLOCK) * words.shape[1] + BLOCK * word)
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


@routine
def _encode_row(centre: Floats, codes: Codes, row: int) -> float:
    """Returns the squared error, in units."""
    points, total = codes.points, splat(0.0)
    for column in range(0, points.shape[1], WIDTH):
        prefetch(points, (row + 1) * points.shape[1] + column)
        total = add_square(total, load_columns(points, row, column) - load_columns(centre, 0, column))
    length = np.sqrt(sum_across(total))
    scale, unit = splat(RADIUS / length if length > SHORTEST else 0.0), length / RADIUS
    norm = error = splat(0.0)
    for column in range(0, points.shape[1], WIDTH):
        exact = (load_columns(points, row, column) - load_columns(centre, 0, column)) * scale
        rounded = rint(exact)
        store_shorts(codes.words, row, column // 4, rounded)
        norm, error = add_square(norm, rounded), add_square(error, exact - rounded)
    codes.terms[row, 0], codes.terms[row, 1] = sum_across(norm) * unit * unit, unit
    return sum_across(error)


@entry
def _encode(frame: Frame, codes: Codes, start: int, stop: int, products: Floats) -> float:
    """Returns the greatest relative error."""
    worst = 0.0
    for first in range(start, stop, BLOCK):
        rows = range(first, min(first + BLOCK, stop))
        for row in rows:
            worst = max(worst, _encode_row(frame.centre, codes, row))
        block_products(frame.directions, codes.words, first, products)
        for row in rows:
            sketch = load(products, row - first) * splat(codes.terms[row, 1] * frame.scale)
            store(codes.sketches, row, sketch)
            codes.sketches[row, DIRECTIONS] = np.sqrt(
                max(codes.terms[row, 0] - sum_across(sketch * sketch), 0.0)
            )
    return float(np.sqrt(worst) / RADIUS)
