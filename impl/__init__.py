"""The tuned twins: numba kernels, threads and MPI ranks.

`bayesnet`, `graphs` and `outliers` each have a docstring that follows a call through the code, and says which
file to change for what. `jit` holds what they share:

- To support another SIMD instruction, write it as a `jit.lowering.operation` in `jit.vectors`, as
  `pair_products` is. If LLVM will not choose the instruction by itself, call its intrinsic where
  `jit.processor.FEATURES` has it, and keep a portable form for other processors, as `jit.intersections` does.
- To change how work is split among threads, edit `jit.partition`. The pool itself is in `jit.threads`.
- A kernel takes one of the decorators in `jit.decorators`: `py_callable` if Python calls it, `jit_only` or
  `force_inlined` if only kernels do, and `kernel` if it allocates.
"""

from twinbench.core.namespace import refuse_bare_import

refuse_bare_import(__name__)
