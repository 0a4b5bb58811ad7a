"""The sparse contingency table of one set of variables, however many configurations they have.

Each row's configuration is packed into one integer key, in mixed radix. If there are few possible keys, a
compiled histogram counts them in one pass. Otherwise the keys are sorted. Either way only the cells that
occur are kept, so memory follows the rows.
"""

import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.table import Codes, Table
from twinbench.core.bayesnet.twin import Group
from twinbench.core.ranks import Ranks
from twinbench.impl.jit.decorators import jit_only, py_callable

MAX_DENSE_CELLS_PER_KEY = 1
"""A larger histogram would outgrow the data, and MPI ranks would have to exchange all of it. In one process
it stays faster than sorting up to several times this size."""

ALWAYS_DENSE_CELLS = 2**12
"""A histogram of this size fits the L1 cache, and takes less time to scan than a sort takes to start."""

BLOCK_ROWS = 2**11
"""Keys are built for this many rows at a time, so that the loop vectorises and stays in the L1 cache."""


class SparseCounts(NamedTuple):
    """The cells that occur, in lexicographic order."""

    codes: Ints
    """``[variables, cells]``."""
    counts: Ints
    widths: list[int]

    def margin(self, places: range | list[int]) -> tuple[Ints, Ints]:
        """Return the counts of the variables at `places` alone, and which of them each cell adds to."""
        indices = _dense_ranks(self.codes[places], [self.widths[place] for place in places])
        return np.bincount(indices, self.counts).astype(np.int64), indices


def dense_counts(table: Table, variables: Group, widths: Ints, ranks: Ranks) -> Ints:
    """Count every configuration of `variables` over all ranks. The last variable changes fastest."""
    chosen = np.array(variables, np.int64)
    counts = np.zeros(math.prod(widths[chosen].tolist()), np.int64)
    _histogram(table.codes, chosen, widths, np.empty(BLOCK_ROWS, np.uint32), counts)
    return ranks.sum(counts)


def sparse_counts(table: Table, variables: Group, ranks: Ranks) -> SparseCounts:
    """Count `variables` over all ranks, which exchange a whole histogram or the cells that each has seen."""
    chosen = list(variables)
    widths = table.widths[chosen].tolist()
    if _suits_a_histogram(math.prod(widths), table.rows):
        counts = dense_counts(table, variables, table.widths, ranks)
        (cells,) = counts.nonzero()
        strides = len(counts) // table.widths[chosen].cumprod()
        return SparseCounts(cells // strides[:, None] % table.widths[chosen, None], counts[cells], widths)
    own = _merge_equal(table.codes[chosen], np.ones(table.codes.shape[1], np.int64), widths)
    if ranks.size == 1:
        return own
    return _merge_equal(ranks.concatenate(own.codes.T).T, ranks.concatenate(own.counts), widths)


def _suits_a_histogram(cells: int, keys: int) -> bool:
    """Whether to count so many `keys` into so many `cells` directly. The kernel's keys have 32 bits."""
    return cells <= min(2**31, max(ALWAYS_DENSE_CELLS, MAX_DENSE_CELLS_PER_KEY * keys))


def _merge_equal(codes: np.ndarray, counts: Ints, widths: list[int]) -> SparseCounts:
    """Keep one of each distinct column of `codes`, with the sum of their `counts`."""
    indices = _dense_ranks(codes, widths)
    totals = np.bincount(indices, counts).astype(np.int64)
    examples = np.empty(len(totals), np.int64)
    examples[indices] = np.arange(len(indices))
    return SparseCounts(codes[:, examples].astype(np.int64), totals, widths)


def _dense_ranks(codes: np.ndarray, widths: list[int]) -> Ints:
    """Return the rank of each column of `codes` among the distinct columns."""
    keys, size = np.zeros(codes.shape[1], np.int64), 1
    for row, width in zip(codes, widths, strict=True):
        if size * width >= 2**63:  # The keys would overflow, so replace them by their ranks first.
            keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
        keys, size = keys * width + row, size * width
    if _suits_a_histogram(size, len(keys)):
        ranks: Ints = (np.bincount(keys) > 0).cumsum() - 1
        return ranks[keys]
    return np.unique(keys, return_inverse=True)[1]


@jit_only
def block_keys(codes: np.ndarray, variables: Ints, widths: Ints, start: int, keys: np.ndarray) -> None:
    """Fill `keys` with the configurations of the rows from `start`. The last variable changes fastest."""
    for row in range(len(keys)):
        keys[row] = 0
    for variable in variables:
        column, width = codes[variable, start:], np.uint32(widths[variable])
        for row in range(len(keys)):
            keys[row] = keys[row] * width + column[row]


@py_callable
def _histogram(codes: Codes, variables: Ints, widths: Ints, buffer: np.ndarray, counts: Ints) -> None:
    for start in range(0, codes.shape[1], len(buffer)):
        keys = buffer[: codes.shape[1] - start]
        block_keys(codes, variables, widths, start, keys)
        for row in range(len(keys)):
            counts[keys[row]] += 1
