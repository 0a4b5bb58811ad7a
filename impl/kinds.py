"""Kinds of kernel that compile sooner and run faster than a plain one, and ways to steer the compiler."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba.extending import register_jitable

from twinbench.impl.kernels import Function, kernel
from twinbench.impl.lowering import gives_nothing

entry = kernel(_nrt=False, no_cfunc_wrapper=True, forceinline=False)
"""For a kernel that Python calls. It cannot allocate, and so counts no references: threads would contend."""

routine = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=False)
"""For one that only kernels may call: to save compile time, it has no entrance from Python."""

inline = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
"""The same, where passing the arrays would take as long as the work."""

pasted = kernel(inline="always")
"""For a part whose source goes into its caller. Compiled apart, it would compile its own callees again."""

either: Callable[[Function], Function] = register_jitable
"""For a function that allocates. Called from Python it stays Python, and gets NumPy's lazy and huge pages;
called from a kernel it is compiled."""

ZERO = cast(int, np.int64(0))
"""For a counter that is passed on: from a literal 0, numba would compile the callee twice."""


@gives_nothing
def rolled(builder: Any) -> None:
    """An empty instruction, which stops LLVM from unrolling or vectorising the loop that it stands in.

    A loop of few trips would take longer to set up than to run, and far longer to compile.
    """
    builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True).attributes.add("convergent")
