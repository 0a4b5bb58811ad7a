"""Three kinds of kernel. None allocates, so none counts references to its arrays."""

from typing import Any, cast

import numpy as np
from llvmlite import ir

from twinbench.impl.kernels import kernel
from twinbench.impl.lowering import gives_nothing

entry = kernel(_nrt=False, no_cfunc_wrapper=True)
"""Called from Python."""

routine = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""Called only by other kernels."""

inline = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
"""Compiled into its callers."""

ZERO = cast(int, np.int64(0))
"""To pass to a kernel, which numba would compile a second time for the literal 0."""


@gives_nothing
def keep_rolled(builder: Any) -> None:
    """An empty instruction, which stops LLVM from unrolling or vectorising the loop that it stands in.

    A loop over a few columns would take longer to set up than to run, and far longer to compile.
    """
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
