"""The processor that kernels are compiled for, so that they can be tuned to it.

It is the host's, unless ``NUMBA_CPU_NAME``, ``NUMBA_CPU_FEATURES`` or ``NUMBA_ENABLE_AVX`` says otherwise.
An instruction that the target lacks would abort LLVM, so if numba will not say, no feature is assumed.
"""

from twinbench.impl.jit.internals import private


def _target() -> tuple[str, str]:
    try:
        _, name, features = private("registry:cpu_target").target_context.codegen().magic_tuple()
    except (AttributeError, TypeError, ValueError):
        return "generic", ""
    return name, features


PROCESSOR, FEATURES = _target()
"""By LLVM's names, such as ``znver5`` and ``+avx2,+fma``."""
