"""Folds the rows that repeat, so that a long table of few variables is counted as a short one.

A popcount cannot weigh its bits. So rows go in runs, and each row of a run stands for the same number of
copies: a row that occurs 21 times is kept once in each of the runs of 16, 4 and 1.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.bayesnet.table import Codes, Table
from twinbench.impl.bayesnet.joint import distinct
from twinbench.impl.jit.vectors import BITS

_LEAST = {
    "auto": (2**13, 7),
    "exact": (2**13, 7),
    "grow-shrink": (2**16, 32),
    "blanket-lm": (2**16, 32),
    "mmhc": (2**18, 32),
}
"""From so many rows, and states beyond each variable's first, a search repays the sorting of the rows. The
other searches hardly do."""

_GLANCE, _FEW_REPEATS = 4096, 0.01
"""The rows are sorted only if so many of them include this share of repeats."""

_BASE = 4
"""A smaller one would keep fewer rows, but each run costs every count a sum of its own."""


class Runs(NamedTuple):
    codes: Codes
    lengths: list[int]
    """All but the last are whole vectors of bits."""
    copies: list[int]


def runs_for(table: Table, method: str) -> Runs:
    """This rank's rows, folded if that pays in a search by `method`."""
    rows, widths = table.codes.shape[1], table.widths.tolist()
    least_rows, least_states = _LEAST.get(method, (np.inf, np.inf))
    if rows >= least_rows and sum(widths) - len(widths) >= least_states:
        _, copies = distinct(table.codes[:, :: rows // _GLANCE], widths)
        if len(copies) - 1 < (1 - _FEW_REPEATS) * copies.sum():
            return _folded(table.codes, widths)
    return Runs(table.codes, [rows], [1])


def _folded(codes: Codes, widths: list[int]) -> Runs:
    (examples, left), runs = distinct(codes, widths), {}
    for copies in (_BASE**power for power in range(int(np.emath.logn(_BASE, left.max())), 0, -1)):
        run = np.repeat(np.arange(len(left)), left // copies)
        if whole := len(run) // BITS * BITS:
            runs[copies] = run[:whole]
            np.subtract.at(left, runs[copies], copies)
    runs[1] = np.repeat(np.arange(len(left)), left)
    # In sorted order, each row of a tally would wait for the count that the row before it has just raised.
    kept = codes.take(np.concatenate([np.sort(examples[run]) for run in runs.values()]), axis=1)
    return Runs(kept, list(map(len, runs.values())), list(runs))
