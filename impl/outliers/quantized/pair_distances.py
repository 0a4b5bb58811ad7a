"""Exact squared distances for a list of scattered (row, query) pairs, which `refinement` supplies.

The rows lie all over memory, so each pair's differences are loaded along the row, `LANES` columns at a time.
`LANES` pairs are then transposed, so that each distance is still added column by column, like every other
exact one. The results are appended to a list for each query, laid out as `knn.bitonic.merge` takes them.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.bits import lowest_bit, popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll, prefetch
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Vector,
    empty_doubles,
    load,
    load_at,
    load_columns,
    splat,
    store,
    transposed,
)

Rows = NDArray[np.uint32]

MAX_PENDING_PAIRS = 2048
"""Distances are computed once this many pairs are listed, so that their partial sums stay in the cache."""

STRIP_COLUMNS = 256
"""This many columns are taken at a time, so that those of all the queries stay in the cache."""

PREFETCH_PAIRS = 16
"""Rows are prefetched this many pairs early, which hides the latency of memory."""

_TRUE, _FALSE = cast(bool, np.True_), cast(bool, np.False_)
"""Given Python's own literals, numba would compile the callee once for each."""


class Pairs(NamedTuple):
    """The pending pairs of one tile, and the distances that are already computed."""

    queries: Floats
    """The queries of a tile, padded with zeros to whole vectors."""
    rows: Rows
    """For each pair, its row of the indexed points."""
    owners: Rows
    """For each pair, its row of `queries`."""
    partial: Floats
    """For each pair, the sum over the columns so far."""
    counts: Ints
    """The length of each query's list."""
    squares: Floats
    """The lists, in groups of `LANES` queries: ``[SINGLE_LANES / LANES, distances, LANES]``."""


def pairs_for(points: int, columns: int) -> Pairs:
    rows, owners = np.zeros((2, MAX_PENDING_PAIRS + SINGLE_LANES + PREFETCH_PAIRS + 2 * LANES), np.uint32)
    vectors = -(-columns // LANES) | 1  # Rows that lie a power of two apart would evict each other.
    arrays = (
        empty_doubles(len(rows) // LANES),
        np.zeros(SINGLE_LANES, np.int64),
        empty_doubles(SINGLE_LANES // LANES, points),
    )
    return Pairs(empty_doubles(SINGLE_LANES, vectors).reshape(SINGLE_LANES, -1), rows, owners, *arrays)


@force_inlined
def set_query(pairs: Pairs, query: int, points: Floats, row: int) -> None:
    for column in range(0, points.shape[1], LANES):
        no_unroll()
        store(pairs.queries[query], column // LANES, load_columns(points, row, column))


@force_inlined
def add_pairs(pairs: Pairs, count: int, row: int, lanes: np.uint64) -> int:
    """Pair `row` with the queries whose bits are in `lanes`, and return the new `count`.

    Four pairs are written at a time, needed or not, because a branch on each bit would be mispredicted.
    """
    stop = count + popcount(lanes)
    while True:
        for place in range(4):
            pairs.rows[np.uint64(count + place)] = row
            pairs.owners[np.uint64(count + place)] = lowest_bit(lanes)
            lanes &= lanes - np.uint64(1)
        count += 4
        if count >= stop:
            return stop


@force_inlined
def _squares(points: Floats, queries: Floats, row: int, query: int, column: int, is_last: bool) -> Vector:
    """A pair's squared differences in `LANES` columns. Only the last columns can run past the row's end."""
    values = load_columns(points, row, column) if is_last else load_at(points, (row, column))
    gaps = values - load_at(queries, (query, column))
    return gaps * gaps


@force_inlined
def _add_columns(
    total: Vector, points: Floats, queries: Floats, rows: Rows, owners: Rows, column: int, is_last: bool
) -> Vector:
    """Add to each lane of `total` a pair's squared differences in `LANES` columns, one by one."""
    a, b, c, d, e, f, g, h = transposed(
        (
            _squares(points, queries, rows[0], owners[0], column, is_last),
            _squares(points, queries, rows[1], owners[1], column, is_last),
            _squares(points, queries, rows[2], owners[2], column, is_last),
            _squares(points, queries, rows[3], owners[3], column, is_last),
            _squares(points, queries, rows[4], owners[4], column, is_last),
            _squares(points, queries, rows[5], owners[5], column, is_last),
            _squares(points, queries, rows[6], owners[6], column, is_last),
            _squares(points, queries, rows[7], owners[7], column, is_last),
        )
    )
    return total + a + b + c + d + e + f + g + h


@jit_only
def compute_distances(pairs: Pairs, count: int, points: Floats) -> None:
    """Append the squared distance of each of the first `count` pairs to the list of its query."""
    columns, queries, partial = points.shape[1], pairs.queries, pairs.partial
    for spare in range(count, count + LANES):
        pairs.owners[np.uint64(spare)] = 0
    for first in range(0, columns, STRIP_COLUMNS):
        stop = min(columns, first + STRIP_COLUMNS)
        for pair in range(0, count, LANES):
            rows, owners, column = pairs.rows[pair:], pairs.owners[pair:], first
            total = load(partial, pair >> 3) if first else splat(0.0)
            while column + LANES <= stop:
                for ahead in range(PREFETCH_PAIRS, PREFETCH_PAIRS + LANES):
                    prefetch(points, rows[ahead] * columns + column)
                total = _add_columns(total, points, queries, rows, owners, column, _FALSE)
                column += LANES
            if column < stop:
                total = _add_columns(total, points, queries, rows, owners, column, _TRUE)
            store(partial, pair >> 3, total)
    for pair in range(np.uint64(count)):
        no_unroll()
        owner = np.uint64(pairs.owners[pair])
        group, place = divmod(owner, np.uint64(LANES))
        pairs.squares[group, np.uint64(pairs.counts[owner]), place] = partial[divmod(pair, np.uint64(LANES))]
        pairs.counts[owner] += 1


@jit_only
def finish_lists(pairs: Pairs, group: int) -> int:
    """Pad a group of lists with infinity to one length, return that length, and reset their counts."""
    counts, longest = pairs.counts[group * LANES :], 0
    for place in range(LANES):
        longest = max(longest, counts[place])
    for place in range(LANES):
        for step in range(np.uint64(counts[place]), np.uint64(longest)):
            no_unroll()
            pairs.squares[group, step, place] = np.inf
        counts[place] = 0
    return longest
