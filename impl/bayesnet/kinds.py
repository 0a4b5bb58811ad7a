"""The kinds of kernel in this family. None allocates, so none counts references: threads would contend."""

from typing import cast

import numpy as np

from twinbench.impl.kernels import kernel

outer = kernel(_nrt=False, no_cfunc_wrapper=True, forceinline=False)
"""For a kernel that Python calls."""

inner = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=False)
"""For one that only kernels may call: to save compile time, it has no entrance from Python."""

inlined = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
"""The same, where passing the arrays would take as long as the work."""

pasted = kernel(inline="always")
"""For the parts of a kernel that call a large one. Compiled apart, each would compile that one again."""

ZERO = cast(int, np.int64(0))
"""For a counter that is passed on: from a literal 0, numba would compile the callee twice."""
