"""Eight float64 values that a kernel treats as one.

These are LLVM's portable vectors: one register with AVX-512, and two or four without. Arithmetic is plain
IEEE with nothing fused or reordered, so each lane gets the very bits that scalar code would.
"""

import inspect
import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from twinbench.core.arrays import Floats
from twinbench.impl.alignment import on_cache_line

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


def _integers(bits: int, count: int = WIDTH) -> Any:
    return ir.VectorType(ir.IntType(bits), count)


class Lanes(Protocol):
    def __add__(self, other: "Lanes") -> "Lanes": ...
    def __sub__(self, other: "Lanes") -> "Lanes": ...
    def __mul__(self, other: "Lanes") -> "Lanes": ...
    def __truediv__(self, other: "Lanes") -> "Lanes": ...


def aligned(*shape: int) -> Floats:
    """An empty array of ``[*shape, WIDTH]`` in which no vector straddles two cache lines."""
    return on_cache_line(np.empty, np.float64, *shape, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define_operator(symbol: Any, instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _LANES if left == right == _LANES else None)
    lower_builtin(symbol, _LANES, _LANES)(lambda _, builder, __, pair: getattr(builder, instruction)(*pair))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make ``emit(builder, *values)`` a function for kernels. It sees a matrix as its numba structure."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(target: Any, builder: Any, signature: Any, values: Any) -> Any:
            arguments = (
                target.make_array(kind)(target, builder, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            )
            return emit(builder, *arguments) or target.get_dummy_value()

        def stand_in(*_: Any) -> Any:
            raise TypeError(f"{emit.__name__} works only inside a kernel")

        def typer(*_: Any) -> Any:
            return result

        vars(typer)["pysig"] = inspect.signature(partial(emit, None))
        type_callable(stand_in)(lambda _: typer)
        lower_builtin(stand_in, types.VarArg(types.Any))(generate)
        return stand_in

    return define


_gives_lanes: Callable[[Any], Callable[..., Lanes]] = _operation(_LANES)
_gives_float: Callable[[Any], Callable[..., float]] = _operation(types.float64)
_gives_bool: Callable[[Any], Callable[..., bool]] = _operation(types.boolean)
_gives_nothing: Callable[[Any], Callable[..., None]] = _operation(types.none)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _repeat(builder: Any, value: Any) -> Any:
    empty = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, _integers(32)(None))


def _address(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    return builder.gep(
        matrix.data, [builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), column)]
    )


def _vector_at(builder: Any, vectors: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(vectors.data, _VECTOR.as_pointer()), [index])


@_gives_lanes
def splat(builder: Any, value: Any) -> Any:
    """A float in every lane."""
    return _repeat(builder, value)


@_gives_lanes
def splat_at(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column]`` in every lane."""
    return _repeat(builder, builder.load(_address(builder, matrix, row, column)))


@_gives_lanes
def load(builder: Any, vectors: Any, index: Any) -> Any:
    """Vector number `index` of a C-ordered array."""
    return builder.load(_vector_at(builder, vectors, index), align=8)


@_gives_nothing
def store(builder: Any, vectors: Any, index: Any, lanes: Any) -> None:
    """Set vector number `index` of a C-ordered array."""
    builder.store(lanes, _vector_at(builder, vectors, index), align=8)


@_gives_nothing
def prefetch(builder: Any, matrix: Any, row: Any, offset: Any) -> None:
    """Start to read what lies `offset` cells on from the start of a row. It need not exist."""
    flags = (ir.IntType(32)(flag) for flag in (0, 3, 1))  # To read, into every cache, as data.
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), _address(builder, matrix, row, offset), *flags)


@_gives_lanes
def load_columns(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column : column + WIDTH]``, with zeros past the end of the row."""
    left = _repeat(builder, builder.sub(builder.extract_value(matrix.shape, 1), column))
    inside = builder.icmp_signed("<", _integers(64)(list(range(WIDTH))), left)
    address = _address(builder, matrix, row, column)
    name = f"llvm.masked.load.v{WIDTH}f64.p0"
    return _call(builder, name, _VECTOR, address, ir.IntType(32)(1), inside, _VECTOR(None))


@_gives_lanes
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_gives_lanes
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_gives_lanes
def where_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@_gives_bool
def any_less(builder: Any, left: Any, right: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


@_gives_lanes
def sqrt(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"llvm.sqrt.v{WIDTH}f64", _VECTOR, lanes)


@_gives_lanes
def rint(builder: Any, lanes: Any) -> Any:
    return _call(builder, f"llvm.rint.v{WIDTH}f64", _VECTOR, lanes)


@_gives_nothing
def store_shorts(builder: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> None:
    """Write whole numbers as int16, four to a cell, over ``matrix[row, column : column + 2]``."""
    shorts = builder.trunc(builder.fptosi(lanes, _integers(32)), _integers(16))
    address = builder.bitcast(_address(builder, matrix, row, column), shorts.type.as_pointer())
    builder.store(shorts, address, align=8)


@_gives_lanes
def add_products(builder: Any, total: Any, left: Any, right: Any) -> Any:
    """Multiply the four int16 in each lane of `left` and `right`, into the two int32 in that of `total`.

    LLVM makes this one instruction with AVX-512 VNNI, and two for each register without.
    """
    shorts = (builder.bitcast(side, _integers(16, 4 * WIDTH)) for side in (left, right))
    products = builder.mul(*(builder.sext(side, _integers(32, 4 * WIDTH)) for side in shorts))
    even, odd = (_integers(32, 2 * WIDTH)(list(range(first, 4 * WIDTH, 2))) for first in (0, 1))
    pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in (even, odd)))
    sums = builder.add(builder.bitcast(total, pairs.type), pairs)
    return builder.bitcast(sums, _VECTOR)


@_gives_lanes
def finish_products(builder: Any, total: Any) -> Any:
    """The sums that `add_products` has made, as floats."""
    pairs = builder.bitcast(total, _integers(64))
    sums = builder.add(pairs, builder.lshr(pairs, pairs.type([32] * WIDTH)))
    return builder.sitofp(builder.trunc(sums, _integers(32)), _VECTOR)


@_gives_float
def lane(builder: Any, lanes: Any, index: Any) -> Any:
    return builder.extract_element(lanes, index)


def _fold(builder: Any, lanes: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for step in (4, 2, 1):
        partners = _integers(32)([index ^ step for index in range(WIDTH)])
        lanes = combine(lanes, builder.shuffle_vector(lanes, lanes, partners))
    return builder.extract_element(lanes, ir.IntType(32)(0))


@_gives_float
def sum_across(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, builder.fadd)


@_gives_float
def least_across(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, lambda a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
