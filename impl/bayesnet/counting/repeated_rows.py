"""Folds the rows that repeat, so that a long table of few variables is counted as a short one.

A popcount cannot weigh its bits. So the rows are kept in *runs*, and every row of a run stands for the same
number of copies. A row that occurs 21 times is kept once in each of the runs of 16, 4 and 1 copies.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.bayesnet.table import Codes, Table
from twinbench.impl.bayesnet.counting.contingency import dense_ranks
from twinbench.impl.jit.vectors import BITS

MIN_WORK_TO_FOLD = {
    "auto": (2**13, 7),
    "exact": (2**13, 7),
    "grow-shrink": (2**16, 32),
    "blanket-lm": (2**16, 32),
    "mmhc": (2**18, 32),
}
"""The rows, and the states beyond each variable's first, from which a method repays the sorting of the rows.
The other methods make too few passes."""

MIN_SHARE_OF_REPEATS = 0.01
"""The rows are sorted only if a sample of them has this share of repeats. The whole then has far more."""

_SAMPLE_ROWS = 4096
"""A sample of this size costs little to sort, and `MIN_SHARE_OF_REPEATS` of it is some 40 rows, which is
enough to count on."""

_BASE = 4
"""The ratio of the copies in one run to those in the next. With 2 there would be fewer rows, but more runs,
and each run adds a sum across lanes to every count."""


class Runs(NamedTuple):
    """This rank's rows, in runs."""

    codes: Codes
    lengths: list[int]
    """All but the last are whole vectors of bits."""
    copies: list[int]
    """The last is 1."""


def runs_for(table: Table, method: str) -> Runs:
    """Return the rows, folded if that pays in a search by `method`."""
    rows, widths = table.codes.shape[1], table.widths.tolist()
    min_rows, min_states = MIN_WORK_TO_FOLD.get(method, (np.inf, np.inf))
    if rows >= min_rows and sum(widths) - len(widths) >= min_states:
        sample = table.codes[:, :: max(1, rows // _SAMPLE_ROWS)]
        if dense_ranks(sample, widths).max() < (1 - MIN_SHARE_OF_REPEATS) * sample.shape[1]:
            return _folded(table.codes, widths)
    return Runs(table.codes, [rows], [1])


def _folded(codes: Codes, widths: list[int]) -> Runs:
    kinds, runs = dense_ranks(codes, widths), {}
    left = np.bincount(kinds)
    examples = np.empty(len(left), np.int64)
    examples[kinds] = np.arange(len(kinds))
    for copies in (_BASE**power for power in range(int(np.emath.logn(_BASE, left.max())), 0, -1)):
        run = np.repeat(np.arange(len(left)), left // copies)
        if whole := len(run) // BITS * BITS:
            runs[copies] = run[:whole]
            np.subtract.at(left, runs[copies], copies)
    runs[1] = np.repeat(np.arange(len(left)), left)
    # Sorted by their values, the rows of a histogram would each wait for the count that the last one raised.
    kept = codes.take(np.concatenate([np.sort(examples[run]) for run in runs.values()]), axis=1)
    return Runs(kept, list(map(len, runs.values())), list(runs))
