"""Two uses of a raw address that numba has no words for."""

from typing import Any

from llvmlite import ir
from numba import types

from twinbench.impl.jit.lowering import WORD, gives_nothing, operation


@operation(lambda counter, _: types.int64 if counter.dtype == types.int64 else None)
def fetch_and_add(builder: Any, counter: Any, amount: Any) -> Any:
    """Add to ``counter[0]`` atomically, and return what it held. It orders no other access to memory."""
    return builder.atomic_rmw("add", counter.data, amount, "monotonic")


@gives_nothing
def call_back(builder: Any, function: Any, argument: Any) -> None:
    """Call the C function ``void f(int64)`` at an address. A ctypes object would keep a kernel uncached."""
    builder.call(builder.inttoptr(function, ir.FunctionType(ir.VoidType(), [WORD]).as_pointer()), [argument])
