"""An atomic counter, which numba has no words for."""

from typing import Any

from numba import types

from twinbench.impl.jit.lowering import operation


@operation(lambda counter, _: types.int64 if counter.dtype == types.int64 else None)
def fetch_and_add(builder: Any, counter: Any, amount: Any) -> Any:
    """Add to ``counter[0]`` atomically, and return what it held. It orders no other access to memory."""
    return builder.atomic_rmw("add", counter.data, amount, "monotonic")
