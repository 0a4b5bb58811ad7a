"""The means and the covariance matrix of continuous data: all that its scores, tests and fits read.

One pass finds the means. The second centres a block of rows while it is in cache, and BLAS adds the block's
products to one matrix, on its own threads. Ranks then exchange that matrix once. To centre first keeps a
large offset from cancelling the digits of the variance (the corrected two-pass algorithm of Chan, Golub and
LeVeque, 1983).

To score or fit a sparse graph of many variables takes few entries of the matrix. A kernel then multiplies
only the pairs of columns that are in one family. Nothing else here is compiled.
"""

import math
from collections.abc import Sequence

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, by_size
from twinbench.core.bayesnet.twin import Group
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.vectors import LANES, load_columns, multiply_add, splat, sum_across

BLOCK_CELLS, FEWEST_BLOCK_ROWS = 2**16, 2_000
"""A block of narrow rows stays in cache. One of wide rows is long enough to repay a pass over the matrix,
and no power of two long, which would make it slow to transpose."""

NARROW = 16
"""NumPy is slow along rows of fewer columns than this, so a block of them is centred column by column."""

FEWEST_PRODUCTS = 2**27
"""Rows × variables². BLAS does fewer in a few milliseconds, so nothing is compiled for them."""

PAIRS_PER_NEEDED = 8
"""If more than one pair of columns in this many is needed, the kernel gains little over BLAS."""


def row_blocks(data: Measurements) -> list[Floats]:
    """Return this rank's rows in blocks. All but the last have one length."""
    step = max(BLOCK_CELLS // len(data.names), FEWEST_BLOCK_ROWS)
    return [data.values[start : start + step] for start in range(0, len(data.values), step)]


def moments(data: Measurements, groups: Sequence[Group] = ()) -> Moments:
    """Return the moments of the rows of all ranks. Given `groups`, it may skip the pairs that are in none."""
    variables, ranks, spans = len(data.names), data.ranks, data.spans
    blocks = row_blocks(data)
    step = len(blocks[0]) if blocks else 0
    weights = np.full(step, 1 / data.rows)
    centres = ranks.sum(sum((weights[: len(block)] @ block for block in blocks), np.zeros(variables)))

    pairs = _few_pairs(groups, variables, data.rows)
    firsts, seconds = np.indices((variables, variables), sparse=True) if pairs is None else pairs
    shape = np.broadcast(firsts, seconds).shape
    sums = np.zeros(variables + math.prod(shape))
    errors, products = sums[:variables], sums[variables:].reshape(shape)

    # In units of its span, a column's squares neither overflow nor vanish. A constant column becomes 0.
    units, buffer = np.where(spans > 0, spans, np.inf), np.empty(step * variables)
    by_row = pairs is None and variables >= NARROW and data.values.flags.c_contiguous
    for block in blocks:
        centred = buffer[: block.size].reshape(block.shape, order="C" if by_row else "F")
        np.subtract(block, centres, out=centred)
        centred /= units
        errors += weights[: len(block)] @ centred
        if pairs is None:
            products += centred.T @ centred
        else:
            _add_products(centred.T, pairs, products)
    sums[:] = ranks.sum(sums)

    products /= data.rows
    products -= errors[firsts] * errors[seconds]
    spreads = np.sqrt(products[firsts == seconds])
    divisors = np.where(spreads > 0, spreads, 1)
    products /= divisors[firsts] * divisors[seconds]
    correlations = products if pairs is None else _symmetric(variables, pairs, products)
    np.fill_diagonal(correlations, 1)
    return Moments(centres + errors * spans, spreads * spans, correlations, data.rows, data.names, ranks)


def _few_pairs(groups: Sequence[Group], variables: int, rows: int) -> Ints | None:
    """Return ``[2, pairs]``: those within `groups`, and each variable with itself. None if BLAS is faster."""
    if not groups or rows * variables**2 < FEWEST_PRODUCTS:
        return None
    if PAIRS_PER_NEEDED * sum(len(group) ** 2 for group in groups) > variables**2:
        return None
    keys = [np.arange(variables) * (variables + 1)]
    for _, members in by_size(groups):
        members.sort(axis=1)
        firsts, seconds = np.triu_indices(members.shape[1], 1)
        keys.append((members[:, firsts] * variables + members[:, seconds]).ravel())
    rising = np.sort(np.concatenate(keys))
    return np.array(np.divmod(rising[np.diff(rising, prepend=-1) > 0], variables))


@py_callable
def _add_products(columns: Floats, pairs: Ints, sums: Floats) -> None:
    for pair in range(len(sums)):
        total = splat(0.0)
        for start in range(0, columns.shape[1], LANES):
            first = load_columns(columns, pairs[0, pair], start)
            total = multiply_add(first, load_columns(columns, pairs[1, pair], start), total)
        sums[pair] += sum_across(total)


def _symmetric(variables: int, pairs: Ints, values: Floats) -> Floats:
    matrix = np.zeros((variables, variables))
    matrix[pairs[0], pairs[1]] = matrix[pairs[1], pairs[0]] = values
    return matrix
