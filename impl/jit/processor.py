"""The processor that kernels are compiled for."""

from numba.core.registry import cpu_target

_, PROCESSOR, FEATURES = cpu_target.target_context.codegen().magic_tuple()
"""By LLVM's names, such as ``znver5`` and ``+avx2,+fma``."""
