"""Lets a kernel call a Python function, whose exceptions then reach the kernel's caller.

A ctypes callback cannot do that. It prints the exception and returns, and no ``try`` inside it helps, since
Ctrl-C can arrive before the ``try`` begins. So the kernel calls the function through Python's stable C API.
"""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from twinbench.core.arrays import Ints
from twinbench.impl.jit.decorators import jit_only
from twinbench.impl.jit.lowering import BYTE, INT, address, call, operation

_POINTER, _VOID = BYTE.as_pointer(), ir.VoidType()


class _CallbackError(Exception):
    """Leaves the kernel in place of the function's exception, which numba would discard."""


class Callback:
    """A function of no arguments, for one thread's kernels to call inside `raising`."""

    def __init__(self, function: Callable[[], object]) -> None:
        self._function = function
        self.handle = np.array([id(function), 0, 0, 0])
        """For `call_back`: the addresses of the function, and of an exception's type, value and traceback."""

    @contextmanager
    def raising(self) -> Iterator[None]:
        """Enclose the kernels, and raise whatever the function raised."""
        try:
            yield
        except _CallbackError:
            pass
        else:
            return
        ctypes.pythonapi.PyErr_Restore(*map(ctypes.c_void_p, self.handle[1:].tolist()))


@jit_only
def call_back(handle: Ints) -> None:
    """Call the function of a `Callback`. If it raises, the kernel ends."""
    if _fails(handle):
        raise _CallbackError


@operation(types.boolean)
def _fails(builder: Any, handle: Any) -> Any:
    function, *exception = (address(builder, handle, INT(word), to=_POINTER) for word in range(4))
    lock = call(builder, "PyGILState_Ensure", INT)
    result = call(builder, "PyObject_CallNoArgs", _POINTER, builder.load(function))
    call(builder, "PyErr_Fetch", _VOID, *exception)
    call(builder, "Py_DecRef", _VOID, result)
    call(builder, "PyGILState_Release", _VOID, lock)
    return builder.icmp_unsigned("==", result, _POINTER(None))
