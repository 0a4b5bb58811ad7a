"""Lets a kernel call one of several functions, chosen by the type of a `Struct` when the kernel is compiled.

So a kernel that is written once is compiled apart for each type that it meets, and the choice costs nothing
when it runs. Only the function that is chosen gets compiled.
"""

from collections.abc import Callable
from functools import update_wrapper
from typing import Any, TypeVar, cast

from numba.extending import overload

from twinbench.impl.jit.decorators import known_options
from twinbench.impl.jit.structs import Struct, describes

Function = TypeVar("Function", bound=Callable[..., Any])


def by_struct(kernels: dict[type[Struct], Callable[..., Any]]) -> Callable[[Function], Function]:
    """In kernels, replace a declared function by the one of `kernels` for its first argument.

    They must all have the same parameters, and may not allocate.
    """

    def define(declared: Function) -> Function:
        def stand_in(*_: Any) -> Any:
            raise TypeError(f"{declared.__name__} works only inside a kernel")

        def choose(kind: Any, *_: Any) -> Any:
            return next(
                (cast(Any, each).py_func for of, each in kernels.items() if describes(kind, of)), None
            )

        options = known_options(_nrt=False, no_cfunc_wrapper=True, forceinline=False)
        overload(stand_in, strict=False, jit_options=options)(choose)
        return cast(Function, update_wrapper(stand_in, declared, assigned=("__name__", "__doc__")))

    return define
