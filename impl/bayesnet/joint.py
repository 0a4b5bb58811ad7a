"""The counts of one set of variables, however many configurations it has."""

import math
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.table import Codes, Table
from twinbench.core.bayesnet.twin import Group
from twinbench.core.ranks import Ranks
from twinbench.impl.jit.decorators import jit_only, py_callable

_DENSE_CELLS = 2**12
"""A table of this many cells, or of as many as there are rows, is filled directly. Larger ones are sorted."""

BLOCK_ROWS = 2**11
"""Keys are built for this many rows at a time, which vectorises and stays in the first cache."""


class Joint(NamedTuple):
    """The cells that occur, in lexicographic order."""

    codes: Ints
    """``[variables, cells]``."""
    counts: Ints
    widths: list[int]

    def margin(self, places: range | list[int]) -> tuple[Ints, Ints]:
        """The counts of the variables at `places` alone, and which of them each cell adds to."""
        numbers = _numbers(self.codes[places], [self.widths[place] for place in places])
        return np.bincount(numbers, self.counts).astype(np.int64), numbers


def count_all(table: Table, variables: Group, widths: Ints, ranks: Ranks) -> Ints:
    """The count of every configuration of `variables`, the last changing fastest, over all ranks."""
    chosen = np.array(variables, np.int64)
    counts = np.zeros(math.prod(widths[chosen].tolist()), np.int64)
    _fill(table.codes, chosen, widths, np.empty(BLOCK_ROWS, np.uint32), counts)
    return ranks.sum(counts)


def count_joint(table: Table, variables: Group, ranks: Ranks) -> Joint:
    """Count `variables` over all ranks. They exchange a full table, or the cells that each has seen."""
    chosen = list(variables)
    widths = table.widths[chosen].tolist()
    if math.prod(widths) <= min(2**31, max(_DENSE_CELLS, table.rows)):
        counts = count_all(table, variables, table.widths, ranks)
        (cells,) = counts.nonzero()
        strides = len(counts) // table.widths[chosen].cumprod()
        return Joint(cells // strides[:, None] % table.widths[chosen, None], counts[cells], widths)
    share = _merged(table.codes[chosen], np.ones(table.codes.shape[1], np.int64), widths)
    if ranks.size == 1:
        return share
    return _merged(ranks.concatenate(share.codes.T).T, ranks.concatenate(share.counts), widths)


def distinct(codes: np.ndarray, widths: list[int], counts: Ints | None = None) -> tuple[Ints, Ints]:
    """Where one of each distinct column of `codes` stands, and the sum of its `counts`, by default 1 each."""
    numbers = _numbers(codes, widths)
    totals = np.bincount(numbers, counts).astype(np.int64)
    examples = np.empty(len(totals), np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples, totals


def _merged(codes: np.ndarray, counts: Ints, widths: list[int]) -> Joint:
    examples, totals = distinct(codes, widths, counts)
    return Joint(codes[:, examples].astype(np.int64), totals, widths)


def _numbers(codes: np.ndarray, widths: list[int]) -> Ints:
    """The rank of each column of `codes` among the distinct ones. Keys are ranked when they fill 63 bits."""
    keys, size = np.zeros(codes.shape[1], np.int64), 1
    for row, width in zip(codes, widths, strict=True):
        if size * width >= 2**63:
            keys, size = np.unique(keys, return_inverse=True)[1], len(keys)
        keys, size = keys * width + row, size * width
    if size <= max(_DENSE_CELLS, len(keys)):
        ranks: Ints = (np.bincount(keys) > 0).cumsum() - 1
        return ranks[keys]
    return np.unique(keys, return_inverse=True)[1]


@jit_only
def block_keys(codes: np.ndarray, variables: Ints, widths: Ints, start: int, keys: np.ndarray) -> None:
    """The configuration of `variables` in each of a block of rows, with the last changing fastest."""
    for row in range(len(keys)):
        keys[row] = 0
    for variable in variables:
        column, width = codes[variable, start:], np.uint32(widths[variable])
        for row in range(len(keys)):
            keys[row] = keys[row] * width + column[row]


@py_callable
def _fill(codes: Codes, variables: Ints, widths: Ints, room: np.ndarray, counts: Ints) -> None:
    for start in range(0, codes.shape[1], len(room)):
        keys = room[: codes.shape[1] - start]
        block_keys(codes, variables, widths, start, keys)
        for row in range(len(keys)):
            counts[keys[row]] += 1
