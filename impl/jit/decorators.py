"""The decorators that compile kernels.

`kernel` serves anywhere. The others leave out what a kernel does not need, such as reference counting or a
wrapper for Python, and so compile sooner and are cheaper to call. Every new user pays for the compiling.
Nothing checks bounds or division by zero, and globals are frozen as they are when a kernel is compiled.
"""

import functools
import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn, TypeVar, overload

import numba
from numba.extending import register_jitable

from twinbench.impl.jit.cache import KernelCache
from twinbench.impl.jit.internals import private, unsupported
from twinbench.impl.jit.interrupts import checkpoint

__all__ = ["force_inlined", "inlined", "jit_only", "jitable", "kernel", "known_options", "py_callable"]

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: Any) -> Any:
    """``numba.njit``, cached, without the GIL, and with no checks for division by zero."""
    if function is None:
        return functools.partial(kernel, **options)
    if numba.config.DISABLE_JIT:
        return _refuse
    compiled = numba.njit(function, **known_options(**options))
    cache = compiled._cache = KernelCache(function)
    lock = private("compiler_lock:global_compiler_lock")
    if lock is None:
        return compiled
    compile_unlocked = compiled.compile

    def compile_locked(signature: Any) -> Any:
        # numba's lock comes first. In the other order, two threads could each wait for the other's.
        with lock, cache.locked(), _uncollected():
            checkpoint()
            try:
                return compile_unlocked(signature)
            except AttributeError as error:
                raise RuntimeError(unsupported(f"{function.__name__} cannot be compiled: {error}")) from error

    compiled.compile = compile_locked
    return compiled


def known_options(**options: Any) -> dict[str, Any]:
    """The options of every kernel, and those of `options` that this numba has."""
    known = {name: value for name, value in options.items() if name == "inline" or _is_option(name)}
    return {"nogil": True, "error_model": "numpy", **known}


@functools.cache
def _is_option(name: str) -> bool:
    """Whether this numba has an undocumented option. It would refuse an unknown one."""
    return private(f"cpu:CPUTargetOptions.{name}") is not None


def _refuse(*_: object) -> NoReturn:
    raise ValueError(
        "the tuned twin cannot run with NUMBA_DISABLE_JIT set, since parts of it exist only as machine code. "
        "Unset it, or use twinbench.reference, which has the same functions in plain NumPy."
    )


@contextmanager
def _uncollected() -> Iterator[None]:
    """The compiler makes millions of objects, and to search them for garbage would add a tenth."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


py_callable = kernel(_nrt=False, no_cfunc_wrapper=True, forceinline=False)
"""For a kernel that Python calls. It cannot allocate, and so counts no references: threads would contend."""

jit_only = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=False)
"""The same for one that only kernels call. To save compile time, it has no wrapper for Python."""

force_inlined = kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True, forceinline=True)
"""`jit_only`, and LLVM inlines it. For where passing the arrays would take as long as the work."""

inlined = kernel(inline="always")
"""numba inlines its source. For a part that, compiled apart, would compile its own callees again."""

jitable: Callable[[Function], Function] = register_jitable
"""For a function that allocates. Called from Python it stays Python, and gets NumPy's lazy and huge pages;
called from a kernel it is compiled."""
