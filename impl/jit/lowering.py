"""Functions for kernels, written as LLVM instructions, for what numba cannot say.

Vectors are LLVM's portable ones: a processor with narrower registers handles them in pieces. Nothing here
checks bounds.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Emit = Callable[..., Any]
"""``emit(builder, *values)`` writes instructions, and returns the value that they give, if any."""

BYTE, INT, WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)


def integers(bits: int, count: int) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


def vector_type(name: str, vector: Any, instructions: Mapping[Any, str]) -> Any:
    """A numba type that keeps `vector` in registers, with an LLVM instruction for each binary operator."""
    kind = type(name, (types.Type,), {"__reduce__": lambda _: (_registered, (name,))})
    register_model(kind)(lambda manager, each: models.PrimitiveModel(manager, each, vector))
    lanes = _VECTOR_TYPES[name] = kind(name)

    def define(symbol: Any, instruction: str) -> None:
        type_callable(symbol)(lambda _: lambda left, right: lanes if left == right == lanes else None)
        lower_builtin(symbol, lanes, lanes)(lambda _, builder, __, pair: getattr(builder, instruction)(*pair))

    for symbol, instruction in instructions.items():
        define(symbol, instruction)
    return lanes


_VECTOR_TYPES: dict[str, Any] = {}


def _registered(name: str) -> Any:
    """numba's cache pickles the types in a kernel's signature."""
    return _VECTOR_TYPES[name]


def operation(result: Any) -> Callable[[Emit], Callable[..., Any]]:
    """Make an `Emit` a function for kernels that returns `result`: a numba type, or a function that picks
    one from the types of the arguments.

    It sees each integer in 64 bits, and each array as numba's structure of ``data``, ``shape`` and so on.
    """

    def define(emit: Emit) -> Callable[..., Any]:
        def generate(target: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = map(partial(_argument, target, builder), signature.args, values)
            return emit(builder, *arguments) or target.get_dummy_value()

        def stand_in(*_: Any) -> Any:
            raise TypeError(f"{emit.__name__} works only inside a kernel")

        def typer(*kinds: Any) -> Any:
            return result(*kinds) if inspect.isfunction(result) else result

        vars(typer)["pysig"] = inspect.signature(partial(emit, None))
        type_callable(stand_in)(lambda _: typer)
        lower_builtin(stand_in, types.VarArg(types.Any))(generate)
        return stand_in

    return define


def _argument(target: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.Array):
        return target.make_array(kind)(target, builder, value)
    return target.cast(builder, value, kind, types.int64) if isinstance(kind, types.Integer) else value


gives_integer: Callable[[Emit], Callable[..., int]] = operation(types.int64)
gives_word: Callable[[Emit], Callable[..., Any]] = operation(types.uint64)
gives_float: Callable[[Emit], Callable[..., float]] = operation(types.float64)
gives_bool: Callable[[Emit], Callable[..., bool]] = operation(types.boolean)
gives_nothing: Callable[[Emit], Callable[..., None]] = operation(types.none)


def call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    """Call the LLVM intrinsic, or the C function, of this `name`."""
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def repeat(builder: Any, value: Any, count: int) -> Any:
    """A vector with `value` in each of `count` lanes."""
    empty = ir.VectorType(value.type, count)(ir.Undefined)
    first = builder.insert_element(empty, value, INT(0))
    return builder.shuffle_vector(first, empty, integers(32, count)(None))


def address(builder: Any, array: Any, *place: Any, to: Any = None) -> Any:
    """A pointer, to the type `to` if given, at a flat index or a row and column of a C-ordered array."""
    *row, index = place
    if row:
        index = builder.add(builder.mul(row[0], builder.extract_value(array.shape, 1)), index)
    pointer = builder.gep(array.data, [index])
    return pointer if to is None else builder.bitcast(pointer, to.as_pointer())
