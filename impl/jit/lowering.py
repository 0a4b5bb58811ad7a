"""Turns a function that writes LLVM instructions into one that kernels can call.

It is numba's low-level extension API (`type_callable` and `lower_builtin`), with the arguments unpacked. Such
an operation is written into its caller, so it costs no call and next to no compile time. Nothing here checks
bounds.
"""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable

Emit = Callable[..., Any]
"""``emit(builder, *values)`` writes instructions, and returns the value that they give, if any."""

BIT, BYTE, INT, WORD = ir.IntType(1), ir.IntType(8), ir.IntType(32), ir.IntType(64)


def operation(result: Any) -> Callable[[Emit], Callable[..., Any]]:
    """Make an `Emit` a function for kernels. `result` is the numba type that it returns, or a function that
    picks one from the types of the arguments, and refuses them by returning None.

    The `Emit` sees each integer in 64 bits, each tuple as a list, and each array as numba's structure of
    ``data``, ``shape`` and so on. If it has a keyword `signature`, that gets the numba types of the call.
    """

    def define(emit: Emit) -> Callable[..., Any]:
        _, *parameters = inspect.signature(emit).parameters.values()
        positional = [each for each in parameters if each.name != "signature"]

        def generate(target: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = map(partial(unpacked, target, builder), signature.args, values)
            keywords = {} if positional == parameters else {"signature": signature}
            return emit(builder, *arguments, **keywords) or target.get_dummy_value()

        def stand_in(*_: Any) -> Any:
            raise TypeError(f"{emit.__name__} works only inside a kernel")

        def typer(*kinds: Any) -> Any:
            return result(*kinds) if inspect.isfunction(result) else result

        vars(typer)["__signature__"] = inspect.Signature(positional)
        update_wrapper(stand_in, emit, assigned=("__name__", "__doc__"))
        type_callable(stand_in)(lambda _: typer)
        lower_builtin(stand_in, types.VarArg(types.Any))(generate)
        return stand_in

    return define


def unpacked(target: Any, builder: Any, kind: Any, value: Any) -> Any:
    """An argument of the numba type `kind`, as an `Emit` sees it."""
    if isinstance(kind, types.Array):
        return target.make_array(kind)(target, builder, value)
    if isinstance(kind, types.BaseTuple):
        return [
            unpacked(target, builder, each, builder.extract_value(value, i)) for i, each in enumerate(kind)
        ]
    return target.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value


gives_integer: Callable[[Emit], Callable[..., int]] = operation(types.int64)
gives_nothing: Callable[[Emit], Callable[..., None]] = operation(types.none)


def declared(module: Any, name: str, result: Any, *parameters: Any) -> Any:
    """The function of this `name` in an LLVM module. It is added if it is new."""
    return module.globals.get(name) or ir.Function(module, ir.FunctionType(result, parameters), name)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call the LLVM intrinsic, or the C function, of this `name`."""
    return builder.call(declared(builder.module, name, result, *(value.type for value in values)), values)


def repeat(builder: Any, value: Any, count: int) -> Any:
    """An LLVM vector with `value` in each of `count` lanes."""
    first = builder.insert_element(ir.VectorType(value.type, count)(ir.Undefined), value, INT(0))
    return shuffle(builder, first, first, [0] * count)


def shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    """The lanes numbered `picks` of two LLVM vectors laid end to end."""
    return builder.shuffle_vector(left, right, ir.VectorType(INT, len(picks))(picks))


def address(builder: Any, array: Any, place: Any, to: Any = None) -> Any:
    """A pointer, to the type `to` if given, at a flat index or a ``[row, column]`` of a C-ordered array."""
    if isinstance(place, list):
        row, column = place
        place = builder.add(builder.mul(row, builder.extract_value(array.shape, 1)), column)
    pointer = builder.gep(array.data, [place])
    return pointer if to is None else builder.bitcast(pointer, to.as_pointer())
