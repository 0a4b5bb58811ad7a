"""Operations on single 64-bit words, for use inside kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from twinbench.core import stream
from twinbench.impl.kernels import kernel


def _popcount(_context: Any, word: Any) -> Any:
    def emit(_target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


def _lowest_bit(_context: Any, word: Any) -> Any:
    def emit(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], target.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


popcount: Callable[[np.uint64], int] = intrinsic(_popcount)
"""The number of set bits. LLVM vectorises loops over it."""

lowest_bit: Callable[[np.uint64], int] = intrinsic(_lowest_bit)
"""The position of the lowest set bit, or 64 if there is none."""

draw = kernel(stream.draw)
"""`twinbench.core.stream.draw`, compiled."""
