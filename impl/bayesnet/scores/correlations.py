"""Continuous data as the searches see it: a correlation matrix, which every rank holds whole."""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.moments import Moments
from twinbench.impl.jit.alignment import on_cache_line
from twinbench.impl.jit.partition import WorkPartition

BLOCK = 16
"""The columns that are regressed together. Their sums, variances and covariances fit AVX2's registers."""

_ENTRIES_PER_PASS = 8
"""Scoring or testing one candidate takes about as long as reading this many entries of an array."""


class Correlations:
    """The `Data` of ``search/interfaces.py``."""

    def __init__(self, moments: Moments) -> None:
        self.moments, self.variables, self.rows = moments, len(moments.names), moments.rows

    def workers(self, passes: float) -> WorkPartition:
        return WorkPartition(int(passes * _ENTRIES_PER_PASS))


def padded(values: Floats) -> Floats:
    """Return a copy that starts on a cache line, and whose rows end in zeros up to a multiple of `BLOCK`."""
    *rows, length = values.shape
    whole = on_cache_line(np.zeros, np.float64, *rows, -(-length // BLOCK) * BLOCK)
    whole[..., :length] = values
    return whole
