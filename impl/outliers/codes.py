"""Points rounded to int16, whose distances cost a tenth as much and are wrong by a known margin.

A code is a point's offset from a centre, scaled up as far as int16 and int32 allow, and rounded, so products
of codes are exact. Its sketch is its place along a few principal directions, and the length left over.
Lengths are in the unit of a `Frame`, which keeps their squares within float32.

Small whole numbers are their own codes. Distances between those are exact, which matters since so many tie.
So are those between flags that take any two values, whose codes count steps from one to the other.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import (
    LANES,
    Singles,
    any_lane,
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
from twinbench.impl.outliers.nearest import add_square
from twinbench.impl.outliers.products import BLOCK, block_products

PEAK, RADIUS = 32_000.0, 45_000.0
"""No column of a code leaves int16, and by Cauchy and Schwarz no sum of products leaves int32."""

DIRECTIONS = LANES - 1

SAMPLE = 64
"""The rows that choose the centre and the directions."""

SHORTEST, LONGEST = 1e-12, 1e17
"""A shorter offset is coded as zero, and a longer one is cut to this length."""

LONGEST_WHOLE = 2.0**11
"""Between whole offsets up to this length, every step of a squared distance is exact in float32."""

_INEXACT = 1e-30
"""The least squared error of any other code."""

_FLAT = 1e-6
"""A direction with under this share of the first one's variance could be bent by rounding."""

_LEAST_UNIT = 1e-100
"""The square of the shortest offset must not underflow in float64."""


class Frame(NamedTuple):
    centre: Floats
    """``[1, columns]``."""
    unit: float
    """The `grain` times a power of two, near the greatest offset of the sample's inner rows."""
    directions: Singles
    """A tile of codes, with zeros in the lanes from `DIRECTIONS` on."""
    shrink: float
    """Makes them stretch no vector, so that sketches lie no farther apart than their codes."""
    whole: bool
    """Whether the sample holds only small whole numbers. The centre is then rounded."""
    flags: Floats
    """Or else its only two values, if it has no others. The centre then takes those too."""
    grain: float
    """The gap between those two, or 1."""

    def flag_squares(self) -> Floats:
        """The squared distance between rows that differ in 0, 1, 2 ... `flags`, and last infinity."""
        if not len(self.flags):
            return self.flags
        return np.cumsum(np.r_[0.0, np.full(self.centre.size, self.grain * self.grain), np.inf])


class Codes(NamedTuple):
    words: Singles
    """It runs on for `BLOCK` rows past the last."""
    terms: Singles
    """``[rows, 2]``: the squared length of the offset that a code stands for, and the length of its step."""
    sketches: Floats
    """``[rows, LANES]``: the place along each direction, and then the length left over."""
    points: Floats
    rows: NDArray[np.uint32]
    """Which of `points` each code is."""
    error: float
    """No code misses its offset, once cut, by more than `SHORTEST` and this share of it.

    It is 0 only if all are whole numbers or flags, which codes stand for exactly."""


def sample_of(points: Floats, count: int = SAMPLE) -> Floats:
    """So many evenly spaced rows."""
    return points[np.arange(count) * len(points) // count]


def frame_for(points: Floats, sketched: bool = True) -> Frame | None:
    """A frame from a sample's inner rows; None if they are all but equal.

    Unless it is to be `sketched`, it has no directions.
    """
    sample = sample_of(points)
    offsets = sample - sample.mean(axis=0)
    sample = sample[np.argsort(np.vecdot(offsets, offsets))[: SAMPLE * 7 // 8]]
    centre = sample.mean(axis=0, keepdims=True)
    offsets = sample - centre
    greatest = np.sqrt(np.vecdot(offsets, offsets).max())
    if greatest < _LEAST_UNIT:
        return None
    whole = bool(greatest <= LONGEST_WHOLE) and np.array_equal(sample, np.rint(sample))
    low, high, flags, grain = sample.min(), sample.max(), np.empty(0), 1.0
    if whole:
        centre = np.rint(centre)
    elif np.all((sample == low) | (sample == high)):
        centre, flags, grain = (
            np.where(centre - low > high - centre, high, low),
            np.array([low, high]),
            high - low,
        )
    unit = float(grain * 2.0 ** math.frexp(greatest / grain)[1])
    directions = _principal(offsets / unit) if sketched else np.zeros((DIRECTIONS, points.shape[1]))
    tile = empty_singles(-(-points.shape[1] // 2))
    codes = np.zeros((tile.shape[1], 2 * len(tile)), np.int16)
    codes[:DIRECTIONS, : points.shape[1]] = np.rint(directions * PEAK)
    tile[:] = codes.view(np.float32).T
    return Frame(centre, unit, tile, 1 / (PEAK + np.sqrt(directions.size)), whole, flags, float(grain))


def _principal(offsets: Floats) -> Floats:
    """Orthogonal directions near the principal ones. They have length 1, or less where the sample is flat."""
    # A matrix product would wake the threads of BLAS, which then spin on the cores that our own need.
    gram = np.vecdot(offsets[:, None], offsets)
    basis, _ = np.linalg.qr(gram @ gram[:, -DIRECTIONS:])
    spreads, turns = np.linalg.eigh(basis.T @ gram @ basis)
    mixtures = basis @ turns / np.sqrt(np.maximum(spreads, _FLAT * spreads[-1]))
    return np.asarray(np.einsum("ij,ik->jk", mixtures, offsets))


def encode(points: Floats, frame: Frame) -> Codes:
    count, columns = points.shape
    words = np.empty((count + BLOCK, -(-columns // LANES) * LANES // 2), np.float32)
    rows = np.arange(count, dtype=np.uint32)
    codes = Codes(words, np.empty((count, 2), np.float32), empty_doubles(count), points, rows, 0.0)

    def fill(start: int, stop: int) -> float:
        return _encode(frame, codes, start, stop, empty_singles(BLOCK).view(np.int32))

    return codes._replace(error=max(WorkPartition(2 * points.size).split(fill, count, step=BLOCK)))


@force_inlined
def _is_whole(points: Floats, row: int) -> bool:
    fractions = splat(0.0)
    for column in range(0, points.shape[1], LANES):
        no_unroll()
        values = load_columns(points, row, column)
        gaps = values - rint(values)
        fractions = maximum(fractions, maximum(gaps, splat(0.0) - gaps))
    return not any_lane(splat(0.0) < fractions)


@force_inlined
def _is_flags(points: Floats, row: int, flags: Floats) -> bool:
    matches = 0
    for column in range(points.shape[1]):
        matches += (points[row, column] == flags[0]) | (points[row, column] == flags[1])
    return bool(matches == points.shape[1])


@force_inlined
def _encode_row(frame: Frame, codes: Codes, row: int) -> float:
    """Returns the squared relative error. The sketch is left holding the step and the squared length."""
    points, centre = codes.points, frame.centre
    total = greatest = splat(0.0)
    for column in range(0, points.shape[1], LANES):
        prefetch(points, (row + 2) * points.shape[1] + column)
        offset = load_columns(points, row, column) - load_columns(centre, 0, column)
        total, greatest = add_square(total, offset), maximum(greatest, offset * offset)
    length, peak = np.sqrt(sum_across(total)), np.sqrt(-least_across(splat(0.0) - greatest))
    coded = length > SHORTEST * frame.unit
    radius = min(RADIUS, PEAK * length / peak) if coded else RADIUS
    whole = length <= LONGEST_WHOLE * frame.grain and (
        _is_flags(points, row, frame.flags) if len(frame.flags) else frame.whole and _is_whole(points, row)
    )
    scale = splat(1 / frame.grain if whole else radius / length if coded else 0.0)
    norm = error = splat(0.0)
    for column in range(0, points.shape[1], LANES):
        exact = (load_columns(points, row, column) - load_columns(centre, 0, column)) * scale
        rounded = rint(exact)
        shorts = astype(astype(rounded, np.int32), np.int16)
        store_at(codes.words, (row, column // 2), view(shorts, np.float32))
        norm, error = add_square(norm, rounded), add_square(error, exact - rounded)
    step = frame.grain / frame.unit if whole else min(length / frame.unit, LONGEST) / radius
    codes.sketches[row, 0], codes.sketches[row, 1] = step, sum_across(norm) * step * step
    return 0.0 if whole else max(sum_across(error) / (radius * radius), _INEXACT)


@py_callable
def _encode(frame: Frame, codes: Codes, start: int, stop: int, products: NDArray[np.int32]) -> float:
    """Returns the greatest relative error."""
    worst = 0.0
    for first in range(start, stop, BLOCK):
        rows = range(first, min(first + BLOCK, stop))
        for row in rows:
            worst = max(worst, _encode_row(frame, codes, row))
        for index, sums in enumerate(block_products(frame.directions, codes.words, first)):
            store(products, index, sums)
        for row in rows:
            step, rest = codes.sketches[row, 0], codes.sketches[row, 1]
            codes.terms[row, 0], codes.terms[row, 1] = rest, step
            for direction in range(DIRECTIONS):
                place = products[row - first, direction] * step * frame.shrink
                codes.sketches[row, direction], rest = place, rest - place * place
            codes.sketches[row, DIRECTIONS] = np.sqrt(max(rest, 0.0))
    return float(np.sqrt(worst))
