"""True distances between all pairs of sparse rows, which hold the usual value in nearly every column.

Such distances tie so often that codes leave most of them in doubt. A column in which two rows agree adds an
exact zero, so to skip it changes no bit of the sum. Rows go in bundles of `LANES`, and two bundles meet only
in the columns where either has an unusual value.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import ZERO
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import LANES, Vector, any_lane, empty_doubles, load, splat, splat_at, store
from twinbench.impl.outliers.answers import Answers, record
from twinbench.impl.outliers.codes import SAMPLE, Codes, sample_of
from twinbench.impl.outliers.differences import Rows
from twinbench.impl.outliers.lists import clear, merge
from twinbench.impl.outliers.nearest import add_square

VOTERS = 5
"""The median of so many rows is taken for the usual value."""

BUFFER = 128
"""The distances that wait for one merge."""


class _Bundles(NamedTuple):
    """A bundle has an entry for each of its columns, rising, and a last one for a column past the end."""

    starts: Ints
    """The first entry of each."""
    columns: Ints
    values: Floats
    """``[entries, LANES]``. The first entries are no bundle's, and hold the usual value of each column."""
    rows: int


def usual_values(points: Floats) -> Floats:
    """For each column, a value that is likely to be the one that nearly all rows share, if there is one."""
    return np.asarray(np.sort(sample_of(points, VOTERS), axis=0)[VOTERS // 2])


def unusual_per_row(points: Floats, usual: Floats) -> float:
    """An estimate."""
    return np.count_nonzero(sample_of(points) != usual) / SAMPLE


def answer_all(
    codes: Codes, queries: Codes, places: Ints, usual: Floats, keep: int, answers: Answers
) -> Answers:
    """Fill in the exact `answers` for the `queries` at `places`, among the rows behind `codes`."""
    asking = queries.rows[places]
    ours = theirs = _bundled(codes.points, codes.rows, usual)
    if queries is not codes or not np.array_equal(asking, codes.rows):
        ours = _bundled(queries.points, asking, usual)

    def work(start: int, stop: int) -> None:
        _answer(theirs, ours, start, stop, answers, empty_doubles(keep), empty_doubles(BUFFER))

    cost = len(ours.starts) * theirs.values.size + len(theirs.starts) * ours.values.size
    WorkPartition(cost).split(work, len(ours.starts))
    answers.scanned[:] = theirs.rows
    return answers


def _bundled(points: Floats, rows: Rows, usual: Floats) -> _Bundles:
    width, bundles = len(usual), np.arange(-(-len(rows) // LANES))
    places, columns = np.divmod(np.flatnonzero((points != usual)[rows]), width)
    keys = np.append(places // LANES * (width + 1) + columns, bundles * (width + 1) + width)
    keys, entries = np.unique(keys, return_inverse=True)
    listed = np.append(np.arange(width), keys % (width + 1))
    values = empty_doubles(len(listed))
    values[:] = usual.take(listed, mode="clip")[:, None]
    values[width + entries[: len(places)], places % LANES] = points[rows[places], columns]
    return _Bundles(width + keys.searchsorted(bundles * (width + 1)), listed, values, len(rows))


@force_inlined
def _squares(queries: _Bundles, ours: np.uint64, rows: _Bundles, theirs: np.uint64) -> tuple[Vector, ...]:
    """From the bundle of queries that starts at `ours` to each row of the one that starts at `theirs`."""
    a = b = c = d = e = f = g = h = splat(0.0)
    while True:
        our_column, their_column = queries.columns[ours], rows.columns[theirs]
        column = np.uint64(min(our_column, their_column))
        if column == np.uint64(rows.starts[0]):
            return a, b, c, d, e, f, g, h
        in_ours, in_theirs = our_column <= their_column, their_column <= our_column
        tile, at = load(queries.values, ours if in_ours else column), theirs if in_theirs else column
        a = add_square(a, tile - splat_at(rows.values, at, 0))
        b = add_square(b, tile - splat_at(rows.values, at, 1))
        c = add_square(c, tile - splat_at(rows.values, at, 2))
        d = add_square(d, tile - splat_at(rows.values, at, 3))
        e = add_square(e, tile - splat_at(rows.values, at, 4))
        f = add_square(f, tile - splat_at(rows.values, at, 5))
        g = add_square(g, tile - splat_at(rows.values, at, 6))
        h = add_square(h, tile - splat_at(rows.values, at, 7))
        ours, theirs = ours + np.uint64(in_ours), theirs + np.uint64(in_theirs)


@py_callable
def _answer(
    rows: _Bundles,
    queries: _Bundles,
    start: int,
    stop: int,
    answers: Answers,
    nearest: Floats,
    buffer: Floats,
) -> None:
    for tile in range(start, stop):
        checkpoint()
        clear(nearest)
        row, waiting = 0, ZERO
        for theirs in rows.starts:
            reach = load(nearest, len(nearest) - 1)
            for squares in _squares(queries, np.uint64(queries.starts[tile]), rows, np.uint64(theirs)):
                store(buffer, waiting, squares)
                row, waiting = row + 1, waiting + (any_lane(squares < reach) & (row < rows.rows))
            if waiting + LANES > len(buffer) or row >= rows.rows:
                merge(nearest, buffer, waiting)
                waiting = ZERO
        record(answers, tile * LANES, nearest, np.uint64((1 << LANES) - 1))
