"""The means and the covariance matrix of continuous data: all that its scores, tests and fits read.

One pass finds the means. The second centres a block of rows while it is in cache, and BLAS adds the block's
products to one matrix, on its own threads. Ranks then exchange that matrix once. To centre first keeps a
large offset from cancelling the digits of the variance (the corrected two-pass algorithm of Chan, Golub and
LeVeque, 1983). Nothing here is compiled.
"""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments

BLOCK_CELLS, FEWEST_BLOCK_ROWS = 2**16, 2**11
"""A block of narrow rows stays in cache. One of wide rows is long enough to repay a pass over the matrix."""

NARROW = 16
"""NumPy is slow along rows of fewer columns than this, so a block of them is centred column by column."""


def row_blocks(data: Measurements) -> list[Floats]:
    """Return this rank's rows in blocks. All but the last have one length."""
    step = max(BLOCK_CELLS // len(data.names), FEWEST_BLOCK_ROWS)
    return [data.values[start : start + step] for start in range(0, len(data.values), step)]


def moments(data: Measurements) -> Moments:
    """Return the moments of the rows of all ranks."""
    variables, ranks = len(data.names), data.ranks
    blocks = row_blocks(data)
    step = len(blocks[0]) if blocks else 0
    weights = np.full(step, 1 / data.rows)
    centres = ranks.sum(sum((weights[: len(block)] @ block for block in blocks), np.zeros(variables)))

    # In units of its span, a column's squares neither overflow nor vanish. A constant column becomes 0.
    units = np.where(data.spans > 0, data.spans, np.inf)
    sums = np.zeros((variables + 1, variables))
    buffer = np.empty_like(data.values[:step], order="F" if variables < NARROW else "K")
    for block in blocks:
        centred = np.subtract(block, centres, out=buffer[: len(block)])
        centred /= units
        sums[:-1] += centred.T @ centred
        sums[-1] += weights[: len(block)] @ centred
    sums = ranks.sum(sums)

    products, errors = sums[:-1], sums[-1]
    products /= data.rows
    products -= np.outer(errors, errors)
    spreads = np.sqrt(products.diagonal())
    divisors = np.where(spreads > 0, spreads, 1)
    products /= np.outer(divisors, divisors)
    np.fill_diagonal(products, 1)
    return Moments(
        centres + errors * data.spans, spreads * data.spans, products, data.rows, data.names, ranks
    )
