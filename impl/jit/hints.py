"""Hints to the compiler and the processor. They change a kernel's speed or compile time, never its result."""

from typing import Any, cast

import numpy as np
from llvmlite import ir

from twinbench.impl.jit.lowering import BYTE, INT, address, call, gives_nothing

ZERO = cast(int, np.int64(0))
"""For a counter that is passed on: from a literal 0, numba would compile the callee twice."""


@gives_nothing
def no_unroll(builder: Any) -> None:
    """An empty instruction, which stops LLVM from unrolling or vectorising the loop that it stands in.

    A loop of few trips would take longer to set up than to run, and far longer to compile.
    """
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True).attributes.add("convergent")


@gives_nothing
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """Start to bring the entry at a flat index into the cache. It need not exist."""
    for_reading, into_every_cache, as_data = INT(0), INT(3), INT(1)
    pointer = address(builder, array, index, to=BYTE)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, into_every_cache, as_data)
