"""The integer types in which the kernels hold vertices and indices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints

PREFETCH_DISTANCE = 128
"""Loops prefetch this many cache lines ahead, about as many as can arrive in the time that one takes."""

Ids = NDArray[np.uint32]
"""Vertices, or places in lists. 32 bits halve the memory traffic."""

signed: Callable[[Any], Any] = np.int64
unsigned: Callable[[Any], Any] = np.uint64
"""numba tests a signed index for being negative at each use. An unsigned one skips that test."""


def flat(labels: Ints) -> Ints:
    """Return a read-only 1-d view, so that a kernel is compiled once for all kinds of array."""
    row = labels.ravel()
    row.setflags(write=False)
    return row
