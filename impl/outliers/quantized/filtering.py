"""The filter step of a query: scan the codes, and shortlist the rows that may be among the k nearest.

A tile of 32 queries visits the leaves of the tree of projections, nearest first. The scan has no branch on
any distance. Each distance between codes lowers one slot of a buffer, in turn, and from time to time the
buffer is merged into the list of the nearest. If two near rows fall in one slot, one of them is lost. That is
safe, because any k rows give an upper bound on a weight and on the search radius.

Every row within the radius, widened by the quantization error, goes on a shortlist for `refinement`.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.bits import popcount
from twinbench.impl.jit.decorators import force_inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.vectors import (
    LANES,
    SINGLE_LANES,
    Singles,
    Vector,
    any_lane,
    empty_singles,
    lane,
    load,
    minimum,
    sqrt,
    store,
    to_bits,
    where,
)
from twinbench.impl.outliers.kdtree.construction import Tree
from twinbench.impl.outliers.kdtree.traversal import Traversal, next_leaf, restart, traversal_for
from twinbench.impl.outliers.knn.bitonic import clear, merge
from twinbench.impl.outliers.knn.results import Neighbours
from twinbench.impl.outliers.quantized.dot_products import BLOCK_ROWS, block_products
from twinbench.impl.outliers.quantized.encoding import QuantizedPoints
from twinbench.impl.outliers.quantized.error_bounds import (
    EPSILON,
    Margin,
    code_squares,
    margin_for,
    search_radius,
    single,
    upper_bound,
    weight_bounds,
)
from twinbench.impl.outliers.quantized.refinement import Shortlist, refine, shortlist_for, trim

MIN_BUFFER_SLOTS = 16
"""With fewer, the merges would take longer than the scan."""

MAX_STRAGGLERS = 6
"""A scan for bounds ends once only this many lanes are heavy. They cost less later, among heavy rows."""


class Batch(NamedTuple):
    """Some queries, and where their results go."""

    queries: QuantizedPoints
    positions: Ints
    """Which of `queries` to answer, in an order that keeps close ones together."""
    results: Neighbours
    cutoff: float
    unit: float
    """The quantizer's unit of length."""
    bounds_only: bool = False
    """Whether to skip the refinement, and so give upper bounds on the weights."""
    min_scan: int = 1
    """The fewest buffers of codes that a tile scans between two tests of the cutoff."""
    dry_run: bool = False
    """Whether only to count the pairs that pass the filter."""


class Scratch(NamedTuple):
    """The working memory of one thread, which holds one tile of queries at a time."""

    traversal: Traversal
    words: Singles
    scales: Singles
    """The queries' squared lengths plus `Margin.square_error`, and minus twice their steps."""
    nearest: Singles
    buffer: Singles
    """Its length is a power of two."""
    shortlist: Shortlist


def scratch_for(tree: Tree, points: Floats, keep: int) -> Scratch:
    count, columns = points.shape
    lengths = -(-columns // 2), 2, keep, max(MIN_BUFFER_SLOTS, 1 << keep.bit_length())
    words, scales, nearest, buffer = map(empty_singles, lengths)
    return Scratch(traversal_for(tree), words, scales, nearest, buffer, shortlist_for(count, columns, keep))


@force_inlined
def _load_tile(scratch: Scratch, batch: Batch, first: int, stop: int) -> None:
    """Load the queries from `first` on, repeating the last if they run out."""
    queries = batch.queries
    for place in range(SINGLE_LANES):
        row = np.uint64(batch.positions[min(first + place, stop - 1)])
        scratch.shortlist.query_rows[place] = queries.rows[row]
        scratch.scales[0, place] = queries.scales[row, 0]
        scratch.scales[1, place] = -2 * queries.scales[row, 1]
        for word in range(len(scratch.words)):
            no_unroll()
            scratch.words[word, place] = queries.words[row, word]
        for column in range(LANES):
            scratch.traversal.tile[column, place] = queries.projections[row, column]


@force_inlined
def _scan(
    codes: QuantizedPoints, scratch: Scratch, start: int, stop: int, slot: int, radius: Vector, listed: int
) -> int:
    """Compare the tile with the codes from `start` to `stop`, and return the new length of the shortlist."""
    norms, steps, shortlist = load(scratch.scales, 0), load(scratch.scales, 1), scratch.shortlist
    for first in range(start, stop, BLOCK_ROWS):
        row = first
        for sums in block_products(scratch.words, codes.words, first):
            if row < stop:
                squares = code_squares(sums, codes, row, norms, steps)
                at = (slot + row - start) & (len(scratch.buffer) - 1)
                store(scratch.buffer, at, minimum(load(scratch.buffer, at), squares))
                store(shortlist.squares, listed, squares)
                shortlist.positions[np.uint64(listed)] = row
                listed += any_lane(squares < radius)
            row += 1
    return listed


@jit_only
def _filter(
    tree: Tree, codes: QuantizedPoints, scratch: Scratch, margin: Margin, batch: Batch
) -> tuple[Vector, int, int]:
    """Returns the final radius (negative in light lanes), the shortlist's length and the rows scanned."""
    nearest, buffer = scratch.nearest, scratch.buffer
    cutoff = single(batch.cutoff / batch.unit * (1 - 2 * EPSILON))
    clear(nearest)
    restart(scratch.traversal)
    radius, listed, scanned = single(np.inf), ZERO, 0
    start, stop = next_leaf(tree, scratch.traversal, radius)
    while start < stop:
        clear(buffer)
        # Merge the buffer less often as the scan grows.
        taken, quota = ZERO, max(batch.min_scan * len(buffer), scanned // 4)
        while start < stop and taken < quota:
            run = min(stop - start, quota - taken)
            listed = _scan(codes, scratch, start, start + run, taken, radius, listed)
            start, taken = start + run, taken + run
            if start == stop:
                start, stop = next_leaf(tree, scratch.traversal, radius)
        merge(nearest, buffer, min(taken, len(buffer)))
        radius = minimum(radius, search_radius(load(nearest, len(nearest) - 1), margin))
        scanned += taken
        if batch.cutoff > 0:
            radius = where(weight_bounds(nearest, margin) < cutoff, single(-1.0), radius)
            if popcount(to_bits(single(0.0) < radius)) <= MAX_STRAGGLERS * batch.bounds_only:
                break
    return radius, listed, scanned


@py_callable
def search(tree: Tree, codes: QuantizedPoints, batch: Batch, start: int, stop: int, scratch: Scratch) -> int:
    """Answer the queries from `start` to `stop`: first with upper bounds, then exactly where those are heavy.

    Returns the number of pairs that passed the filter.
    """
    results, nearest, error, passed = batch.results, scratch.nearest, max(codes.error, batch.queries.error), 0
    for first in range(start, stop, SINGLE_LANES):
        checkpoint()
        _load_tile(scratch, batch, first, stop)
        margin = margin_for(load(scratch.scales, 0), error, codes.longest)
        store(scratch.scales, 0, load(scratch.scales, 0) + margin.square_error)
        radius, listed, scanned = _filter(tree, codes, scratch, margin, batch)
        used, bounds = min(SINGLE_LANES, stop - first), weight_bounds(nearest, margin)
        for place in range(used):
            no_unroll()
            results.weights[first + place] = lane(bounds, place) * batch.unit
            results.scanned[first + place] = scanned
        for index in range(results.distances.shape[1]):
            bounds = upper_bound(sqrt(load(nearest, index)), 1, margin)
            for place in range(used):
                no_unroll()
                results.distances[first + place, index] = lane(bounds, place) * batch.unit
        heavy = to_bits(single(0.0) < radius) & np.uint64((1 << used) - 1)
        if heavy and not batch.bounds_only:
            listed, pairs = trim(scratch.shortlist, listed, radius, heavy)
            passed += pairs
            if not batch.dry_run:
                refine(scratch.shortlist, listed, heavy, codes, batch.queries.points, results, first)
    return passed
