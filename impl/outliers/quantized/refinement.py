"""The refine step of a query: exact answers for a tile, from the rows that passed the filter.

It is fast while few more than k rows pass for each query. If the rounding error exceeds the gaps between
neighbours, or many distances tie, it becomes brute force.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Singles,
    Vector,
    empty_doubles,
    empty_singles,
    load,
    to_bits,
)
from twinbench.impl.outliers.knn.bitonic import clear, merge
from twinbench.impl.outliers.knn.results import Neighbours, store_results
from twinbench.impl.outliers.quantized.encoding import QuantizedPoints
from twinbench.impl.outliers.quantized.pair_distances import (
    MAX_PENDING_PAIRS,
    Pairs,
    Rows,
    add_pairs,
    compute_distances,
    finish_lists,
    pairs_for,
    set_query,
)


class Shortlist(NamedTuple):
    """The rows that may be among the nearest of some query in a tile."""

    query_rows: Rows
    """The row of each lane's query."""
    positions: Rows
    """The codes that were within the radius of some lane when they were scanned."""
    squares: Singles
    """Their squared distances from the tile's codes."""
    lanes: Rows
    """For each of them after `trim`, a bit for each lane whose final radius it is within."""
    pairs: Pairs
    nearest: Floats


def shortlist_for(count: int, columns: int, keep: int) -> Shortlist:
    positions, lanes = np.empty((2, count), np.uint32)
    query_rows, pairs = np.empty(SINGLE_LANES, np.uint32), pairs_for(count, columns)
    return Shortlist(query_rows, positions, empty_singles(count), lanes, pairs, empty_doubles(keep))


@jit_only
def trim(shortlist: Shortlist, listed: int, radius: Vector, wanted: np.uint64) -> tuple[int, int]:
    """Keep the rows within the final `radius` of a `wanted` lane. Returns how many, and how many pairs."""
    kept, pairs = ZERO, 0
    for index in range(listed):
        no_unroll()
        lanes, at = to_bits(load(shortlist.squares, index) < radius) & wanted, np.uint64(kept)
        shortlist.positions[at], shortlist.lanes[at] = shortlist.positions[index], lanes
        kept, pairs = kept + (lanes != 0), pairs + popcount(lanes)
    return kept, pairs


@jit_only
def refine(
    shortlist: Shortlist,
    listed: int,
    wanted: np.uint64,
    codes: QuantizedPoints,
    queries: Floats,
    results: Neighbours,
    first: int,
) -> None:
    """Store the exact results of the `wanted` lanes, from `first` on, given a trimmed shortlist."""
    pairs, pending = shortlist.pairs, ZERO
    for place in range(SINGLE_LANES):
        set_query(pairs, place, queries, shortlist.query_rows[place])
    for index in range(listed):
        row, lanes = codes.rows[shortlist.positions[index]], np.uint64(shortlist.lanes[index])
        pending = add_pairs(pairs, pending, row, lanes)
        if pending >= MAX_PENDING_PAIRS or index + 1 == listed:
            compute_distances(pairs, pending, codes.points)
            pending = ZERO
    for group in range(SINGLE_LANES // LANES):
        length = finish_lists(pairs, group)
        if length:
            clear(shortlist.nearest)
            merge(shortlist.nearest, pairs.squares[group], length)
            store_results(
                results, first + group * LANES, shortlist.nearest, wanted >> np.uint64(group * LANES)
            )
