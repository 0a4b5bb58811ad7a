"""Three kinds of kernel. None allocates, so none counts references to its arrays."""

from typing import cast

import numpy as np

from twinbench.impl.kernels import kernel

entry = kernel(_nrt=False, no_cfunc_wrapper=True)
"""Called from Python."""

routine = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""Called only by other kernels."""

inline = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
"""Compiled into its callers."""

ZERO = cast(int, np.int64(0))
"""To pass to a kernel, which numba would compile a second time for the literal 0."""
