"""How the kernels hold and reach numbers of vertices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints

AHEAD = 128
"""How many cache lines ahead to fetch: about as many as can arrive in the time that one takes."""

Ids = NDArray[np.uint32]
"""Unsigned, which spares numba a test for a negative index at each use."""

signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uint64
"""An unsigned index spares numba its test for a negative one."""


def flat(labels: Ints) -> Ints:
    """A read-only row, so that kernels are compiled once, whichever kind of array the caller has."""
    row = labels.ravel()
    row.setflags(write=False)
    return row
