"""Exact distances between all pairs of sparse rows, in a block-compressed sparse row format.

A sparse row holds its column's default value, usually 0, in nearly every column. Rows that share no entry
often tie, as unit-length word counts do, and then most pairs pass the quantized filter. Dense distances for
all of those would be slower than a matrix product, and this path is here to prevent that.

Rows are grouped into blocks of `LANES`, and two blocks are compared only in the columns where either has an
entry. Any other column would add an exact zero, so to skip it changes no bit of the sum.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import ZERO
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import LANES, Vector, any_lane, empty_doubles, load, splat, splat_at, store
from twinbench.impl.outliers.knn.bitonic import BUFFER_LENGTH, clear, merge
from twinbench.impl.outliers.knn.distances import add_square
from twinbench.impl.outliers.knn.results import Neighbours, store_results
from twinbench.impl.outliers.quantized.encoding import SAMPLE_ROWS, QuantizedPoints, sample_of
from twinbench.impl.outliers.quantized.filtering import Batch
from twinbench.impl.outliers.quantized.pair_distances import Rows

MEDIAN_ROWS = 5
"""The median of this many rows is taken as a column's default. A wrong default costs only time."""


class _Blocks(NamedTuple):
    """A block has an entry for each of its columns, rising, and a last one for a column past the end."""

    starts: Ints
    """The first entry of each block."""
    columns: Ints
    values: Floats
    """``[entries, LANES]``. The first entries belong to no block, and hold the default of each column."""
    rows: int


def default_values(points: Floats) -> Floats:
    """For each column, a value that is likely to be the one that nearly all rows share, if there is one."""
    return np.asarray(np.sort(sample_of(points, MEDIAN_ROWS), axis=0)[MEDIAN_ROWS // 2])


def entries_per_row(points: Floats, defaults: Floats) -> float:
    """Estimate in how many columns a row differs from the `defaults`."""
    return np.count_nonzero(sample_of(points) != defaults) / SAMPLE_ROWS


def search_all(codes: QuantizedPoints, batch: Batch, defaults: Floats, keep: int) -> None:
    """Fill in the exact results of `batch`, by comparing each query with all the rows behind `codes`."""
    query_rows = batch.queries.rows[batch.positions]
    queries = rows = _blocks_of(codes.points, codes.rows, defaults)
    if batch.queries is not codes or not np.array_equal(query_rows, codes.rows):
        queries = _blocks_of(batch.queries.points, query_rows, defaults)

    def work(start: int, stop: int) -> None:
        _search(rows, queries, start, stop, batch.results, empty_doubles(keep), empty_doubles(BUFFER_LENGTH))

    cost = len(queries.starts) * rows.values.size + len(rows.starts) * queries.values.size
    WorkPartition(cost).split(work, len(queries.starts))
    batch.results.scanned[:] = rows.rows


def _blocks_of(points: Floats, rows: Rows, defaults: Floats) -> _Blocks:
    """Convert these `rows` of `points`, in that order."""
    width, blocks = len(defaults), np.arange(-(-len(rows) // LANES))
    places, columns = np.divmod(np.flatnonzero((points != defaults)[rows]), width)
    keys = np.append(places // LANES * (width + 1) + columns, blocks * (width + 1) + width)
    keys, entries = np.unique(keys, return_inverse=True)
    listed = np.append(np.arange(width), keys % (width + 1))
    values = empty_doubles(len(listed))
    values[:] = defaults.take(listed, mode="clip")[:, None]
    values[width + entries[: len(places)], places % LANES] = points[rows[places], columns]
    return _Blocks(width + keys.searchsorted(blocks * (width + 1)), listed, values, len(rows))


@force_inlined
def _squares(queries: _Blocks, ours: np.uint64, rows: _Blocks, theirs: np.uint64) -> tuple[Vector, ...]:
    """The squared distances from the query block at entry `ours` to each row of the block at `theirs`."""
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
def _search(
    rows: _Blocks,
    queries: _Blocks,
    start: int,
    stop: int,
    results: Neighbours,
    nearest: Floats,
    buffer: Floats,
) -> None:
    for tile in range(start, stop):
        checkpoint()
        clear(nearest)
        row, buffered = 0, ZERO
        for theirs in rows.starts:
            radius = load(nearest, len(nearest) - 1)
            for squares in _squares(queries, np.uint64(queries.starts[tile]), rows, np.uint64(theirs)):
                store(buffer, buffered, squares)
                row, buffered = row + 1, buffered + (any_lane(squares < radius) & (row < rows.rows))
            if buffered + LANES > len(buffer) or row >= rows.rows:
                merge(nearest, buffer, buffered)
                buffered = ZERO
        store_results(results, tile * LANES, nearest, np.uint64((1 << LANES) - 1))
