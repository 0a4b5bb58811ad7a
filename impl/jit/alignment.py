"""Arrays that start on a cache line, so that no vector straddles two: such a load takes twice as long.

Each is a view into a slightly larger array. Its items have 8 bytes, and a cache line is taken to have 64.
"""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from twinbench.impl.jit.decorators import jitable

Scalar = TypeVar("Scalar", np.uint64, np.float64)

_ITEMS_PER_LINE = 8
"""A cache line has 64 bytes, and each item here has 8."""


def on_cache_line(
    allocate: Callable[..., NDArray[Scalar]], dtype: type[Scalar], *shape: int
) -> NDArray[Scalar]:
    """An array of `shape`, cut from a little more than it needs of ``np.empty`` or ``np.zeros``."""
    return aligned(allocate(math.prod(shape) + _ITEMS_PER_LINE, dtype)).reshape(shape)


@jitable
def aligned(spare: NDArray[Scalar]) -> NDArray[Scalar]:
    """All but a cache line's worth of `spare`, from the start of one. Kernels may call it too."""
    skip = -np.int64(spare.ctypes.data) // spare.itemsize % _ITEMS_PER_LINE
    return spare[skip : skip + len(spare) - _ITEMS_PER_LINE]
