"""Upper bounds on all weights from a symmetric scan of all pairs of codes, for data that does not prune.

A query computes each distance once from either end. This scan computes only the lower triangle of the
distance matrix, and uses each entry for both its rows, so it takes half of the products.

A tile is compared with the rows up to its own. As in `filtering`, each distance lowers one slot of the tile's
buffer. It also lowers one of the earlier row's *column minima*: the least entries of that row's column of the
matrix, one for each lane. A second pass merges a row's column minima into its list. If two near rows fall in
one slot, one of them is lost, which only loosens the bound.

The tiles are dealt in turn to `GROUPS` groups, each with its own column minima, so threads need no locks.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import SINGLE_LANES, Singles, empty_singles, lane, load, minimum, store
from twinbench.impl.outliers.knn.bitonic import clear, merge
from twinbench.impl.outliers.knn.distances import fill_tile
from twinbench.impl.outliers.knn.results import Neighbours
from twinbench.impl.outliers.quantized.dot_products import BLOCK_ROWS, block_products
from twinbench.impl.outliers.quantized.encoding import QuantizedPoints
from twinbench.impl.outliers.quantized.error_bounds import code_squares, margin_for, single, weight_bounds
from twinbench.impl.outliers.quantized.index import QuantizedIndex

GROUPS = 8
"""Up to this many threads can share the scan. Each group costs 128 bytes of column minima for each row."""

SLOTS = GROUPS * SINGLE_LANES
"""A row has this many slots for the rows before it, and as many for those after. Of 50 neighbours, at most
about one in ten then shares a slot with a nearer one. It must be a power of two."""


class _Tables(NamedTuple):
    nearest: Singles
    """``[tiles, keep, SINGLE_LANES]``: each tile's least squared distances to the rows up to its own."""
    column_minima: Singles
    """``[GROUPS, rows, SINGLE_LANES]``: a row's least squared distance to each lane of the later tiles."""
    bounds: Floats
    unit: float
    """The quantizer's unit of length."""


class _Scratch(NamedTuple):
    """The working memory of one thread, which holds one tile at a time."""

    words: Singles
    scales: Singles
    buffer: Singles


def bound_all(index: QuantizedIndex, keep: int) -> Neighbours:
    """Nearly exact upper bounds on the weights of all rows of `index`, by position."""
    codes, (count, columns) = index.codes, index.codes.points.shape
    words, results = -(-columns // 2), Neighbours.empty(count, 0)
    nearest = empty_singles(-(-count // SINGLE_LANES) * keep).reshape(-1, keep, SINGLE_LANES)
    column_minima = empty_singles(GROUPS * count).reshape(GROUPS, count, SINGLE_LANES)
    tables = _Tables(nearest, column_minima, results.weights, index.quantizer.unit)

    def run(kernel: Callable[..., None], length: int, cost: int, step: int = 1) -> None:
        def work(start: int, stop: int) -> None:
            kernel(codes, tables, start, stop, _Scratch(*map(empty_singles, (words, 2, SLOTS))))

        WorkPartition(cost).split(work, length, step=step)

    run(_scan_groups, GROUPS, count * count // 2 * (words + 8) // SINGLE_LANES)
    run(_bound_weights, count, 2 * column_minima.size, step=SINGLE_LANES)
    results.scanned[:] = np.minimum((np.arange(count) // SINGLE_LANES + 1) * SINGLE_LANES, count)
    return results


@force_inlined
def _scan_tile(codes: QuantizedPoints, scratch: _Scratch, minima: Singles, first: int, stop: int) -> None:
    """Compare the tile of the rows from `first` to `stop` with all rows before `stop`."""
    norms, steps, buffer = load(scratch.scales, 0), load(scratch.scales, 1) * single(-2.0), scratch.buffer
    for block in range(0, stop, BLOCK_ROWS):
        row = block
        for sums in block_products(scratch.words, codes.words, block):
            if row < stop:
                squares, slot = code_squares(sums, codes, row, norms, steps), row & (SLOTS - 1)
                store(buffer, slot, minimum(load(buffer, slot), squares))
                if row < first:  # A pair within the tile is already computed from both ends.
                    store(minima, row, minimum(load(minima, row), squares))
            row += 1


@py_callable
def _scan_groups(codes: QuantizedPoints, tables: _Tables, start: int, stop: int, scratch: _Scratch) -> None:
    """The first pass, over the tiles of the groups from `start` to `stop`."""
    count = len(codes.scales)
    for group in range(start, stop):
        clear(tables.column_minima[group])
        for first in range(group * SINGLE_LANES, count, GROUPS * SINGLE_LANES):
            checkpoint()
            end, nearest = min(first + SINGLE_LANES, count), tables.nearest[first // SINGLE_LANES]
            fill_tile(scratch.words, codes.words, first)
            fill_tile(scratch.scales, codes.scales, first)
            # Spare lanes stand for no row, so they are put infinitely far from all.
            for place in range(end - first, SINGLE_LANES):
                no_unroll()
                scratch.scales[0, place] = np.inf
            clear(scratch.buffer)
            _scan_tile(codes, scratch, tables.column_minima[group], first, end)
            clear(nearest)
            merge(nearest, scratch.buffer, min(end, SLOTS))


@py_callable
def _bound_weights(codes: QuantizedPoints, tables: _Tables, start: int, stop: int, scratch: _Scratch) -> None:
    """The second pass: merge the column minima of the rows from `start` to `stop`, and sum their lists."""
    for first in range(start, stop, SINGLE_LANES):
        nearest = tables.nearest[first // SINGLE_LANES]
        for group in range(GROUPS):
            slots = scratch.buffer[group * SINGLE_LANES : (group + 1) * SINGLE_LANES]
            fill_tile(slots, tables.column_minima[group], first)
        merge(nearest, scratch.buffer, len(scratch.buffer))
        fill_tile(scratch.scales, codes.scales, first)
        margin = margin_for(load(scratch.scales, 0), codes.error, codes.longest)
        for index in range(len(nearest)):
            no_unroll()
            store(nearest, index, load(nearest, index) + margin.square_error)
        bounds = weight_bounds(nearest, margin)
        for place in range(min(SINGLE_LANES, stop - first)):
            no_unroll()
            tables.bounds[first + place] = lane(bounds, place) * tables.unit
