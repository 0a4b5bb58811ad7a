"""Scalar quantization of rows to int16, with a measured bound on the error.

A code is a row's offset from a centre, scaled up as far as int16 and int32 allow, and rounded. Each row has
its own scale, so an outlier costs the other rows no precision, and dot products of codes are exact integers.

A code also gets a projection: its coordinates along a few principal directions of a sample, and the length of
the rest. Projections lie no farther apart than their codes, so a k-d tree of them can rule out rows.

Lengths are in the unit of a `Quantizer`, which keeps their squares within float32.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import prefetch
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Singles,
    astype,
    empty_doubles,
    empty_singles,
    least_across,
    load_columns,
    maximum,
    rint,
    splat,
    store,
    store_at,
    sum_across,
    view,
)
from twinbench.impl.outliers.knn.distances import add_square
from twinbench.impl.outliers.quantized.dot_products import BLOCK_ROWS, SEGMENT_COLUMNS, exact_products

MAX_CODE_VALUE, MAX_SEGMENT_LENGTH = 32_000.0, 45_000.0
"""No column overflows int16. Rounding lengthens a segment by at most √`SEGMENT_COLUMNS` / 2, which leaves it
under √2³¹ = 46,340. So by the Cauchy-Schwarz inequality no sum within a segment overflows int32."""

MIN_OFFSET, MAX_OFFSET = 1e-12, 1e17
"""A shorter offset is coded as zero, and a longer one is clipped, so that squares fit in float32."""

DIRECTIONS = LANES - 1
"""With the length of the rest, a projection fills one vector."""

SAMPLE_ROWS = 64
"""The centre and the directions come from this many rows. A poor choice costs time, and never correctness."""

_MIN_VARIANCE_SHARE = 1e-6
"""A direction with under this share of the first one's variance could be bent by rounding."""

_MIN_UNIT = 1e-100
"""The square of the shortest offset must not underflow in float64."""


class Quantizer(NamedTuple):
    """What is fitted to the data once, and then encodes any points."""

    centre: Floats
    """``[1, columns]``."""
    unit: float
    """A power of two near the greatest offset of the sample's inner rows."""
    directions: Singles
    """The principal directions as a tile of codes, with zeros in the lanes from `DIRECTIONS` on."""
    direction_scale: float
    """Scales the rounded directions so that they lengthen no vector."""


class QuantizedPoints(NamedTuple):
    words: Singles
    """The codes, with two int16 in each word. The array runs on for `BLOCK_ROWS` past the last code."""
    scales: Singles
    """``[rows, 2]``: the squared length of the offset that a code stands for, and its quantization step."""
    projections: Floats
    """``[rows, LANES]``: the coordinate along each direction, and then the length of the rest."""
    points: Floats
    """The exact coordinates."""
    rows: NDArray[np.uint32]
    """Which row of `points` each code stands for."""
    error: float
    """No code misses its clipped offset by more than this share of the offset's length, plus `MIN_OFFSET`."""
    longest: float
    """No code stands for a longer offset."""


def sample_of(points: Floats, count: int = SAMPLE_ROWS) -> Floats:
    """This many evenly spaced rows."""
    return points[np.arange(count) * len(points) // count]


def fit_quantizer(points: Floats, projects: bool = True) -> Quantizer | None:
    """Fit a quantizer to a sample, less its outermost rows. Returns None if those left are all but equal.

    Unless it `projects`, it has no directions.
    """
    sample = sample_of(points)
    offsets = sample - sample.mean(axis=0)
    sample = sample[np.argsort(np.vecdot(offsets, offsets))[: SAMPLE_ROWS * 7 // 8]]
    centre = sample.mean(axis=0, keepdims=True)
    offsets = sample - centre
    greatest = np.sqrt(np.vecdot(offsets, offsets).max())
    if greatest < _MIN_UNIT:
        return None
    unit, columns = 2.0 ** math.frexp(greatest)[1], points.shape[1]
    directions = _principal_directions(offsets / unit) if projects else np.zeros((DIRECTIONS, columns))
    tile = empty_singles(-(-columns // 2))
    codes = np.zeros((tile.shape[1], 2 * len(tile)), np.int16)
    codes[:DIRECTIONS, :columns] = np.rint(directions * MAX_CODE_VALUE)
    tile[:] = codes.view(np.float32).T
    return Quantizer(centre, unit, tile, 1 / (MAX_CODE_VALUE + np.sqrt(directions.size)))


def _principal_directions(offsets: Floats) -> Floats:
    """Approximate principal components, by one step of subspace iteration. The greatest comes last.

    They are orthogonal and have length 1, or less where the sample is flat.
    """
    # A matrix product would wake the threads of BLAS, which then spin on the cores that our own need.
    gram = np.vecdot(offsets[:, None], offsets)
    basis, _ = np.linalg.qr(gram @ gram[:, -DIRECTIONS:])
    variances, rotation = np.linalg.eigh(basis.T @ gram @ basis)
    mixtures = basis @ rotation / np.sqrt(np.maximum(variances, _MIN_VARIANCE_SHARE * variances[-1]))
    return np.asarray(np.einsum("ij,ik->jk", mixtures, offsets))


def encode(points: Floats, quantizer: Quantizer) -> QuantizedPoints:
    count, columns = points.shape
    words = np.empty((count + BLOCK_ROWS, -(-columns // LANES) * LANES // 2), np.float32)
    scales, rows = np.empty((count, 2), np.float32), np.arange(count, dtype=np.uint32)
    codes = QuantizedPoints(words, scales, empty_doubles(count), points, rows, 0.0, 0.0)

    def fill(start: int, stop: int) -> float:
        return _encode(quantizer, codes, start, stop, np.empty((BLOCK_ROWS, SINGLE_LANES)))

    error = max(WorkPartition(2 * points.size).split(fill, count, step=BLOCK_ROWS))
    return codes._replace(error=error, longest=math.sqrt(scales[:, 0].max(initial=0)))


@force_inlined
def _encode_row(quantizer: Quantizer, codes: QuantizedPoints, row: int) -> float:
    """Write one code and return its squared relative error.

    The row's projection is left holding its step and its squared length, in full precision.
    """
    points, centre = codes.points, quantizer.centre
    total, longest, greatest = 0.0, 0.0, splat(0.0)
    for first in range(0, points.shape[1], SEGMENT_COLUMNS):
        segment = splat(0.0)
        for column in range(first, min(first + SEGMENT_COLUMNS, points.shape[1]), LANES):
            prefetch(points, (row + 2) * points.shape[1] + column)
            offset = load_columns(points, row, column) - load_columns(centre, 0, column)
            segment, greatest = add_square(segment, offset), maximum(greatest, offset * offset)
        total, longest = total + sum_across(segment), max(longest, sum_across(segment))
    length, peak = np.sqrt(total), np.sqrt(-least_across(splat(0.0) - greatest))
    nonzero = length > MIN_OFFSET * quantizer.unit
    code_length = (
        length * min(MAX_SEGMENT_LENGTH / np.sqrt(longest), MAX_CODE_VALUE / peak) if nonzero else 1.0
    )
    scale = splat(code_length / length if nonzero else 0.0)
    norm = error = splat(0.0)
    for column in range(0, points.shape[1], LANES):
        exact = (load_columns(points, row, column) - load_columns(centre, 0, column)) * scale
        rounded = rint(exact)
        shorts = astype(astype(rounded, np.int32), np.int16)
        store_at(codes.words, (row, column // 2), view(shorts, np.float32))
        norm, error = add_square(norm, rounded), add_square(error, exact - rounded)
    step = min(length / quantizer.unit, MAX_OFFSET) / code_length
    codes.projections[row, 0], codes.projections[row, 1] = step, sum_across(norm) * step * step
    return float(sum_across(error) / (code_length * code_length))


@py_callable
def _encode(quantizer: Quantizer, codes: QuantizedPoints, start: int, stop: int, products: Floats) -> float:
    """Encode and project the rows from `start` to `stop`, and return their greatest relative error."""
    worst = 0.0
    for first in range(start, stop, BLOCK_ROWS):
        rows = range(first, min(first + BLOCK_ROWS, stop))
        for row in rows:
            worst = max(worst, _encode_row(quantizer, codes, row))
        for index, sums in enumerate(exact_products(quantizer.directions, codes.words, first)[:BLOCK_ROWS]):
            store(products, index, sums)
        for row in rows:
            step, rest = codes.projections[row, 0], codes.projections[row, 1]
            codes.scales[row, 0], codes.scales[row, 1] = rest, step
            for direction in range(DIRECTIONS):
                along = products[row - first, direction] * step * quantizer.direction_scale
                codes.projections[row, direction], rest = along, rest - along * along
            codes.projections[row, DIRECTIONS] = np.sqrt(max(rest, 0.0))
    return float(np.sqrt(worst))
