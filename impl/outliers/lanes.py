"""Eight float64 values that a kernel treats as one.

These are LLVM's portable vectors: one register with AVX-512, and two or four without. Arithmetic is plain
IEEE with nothing fused or reordered, so each lane gets the very bits that scalar code would.
"""

import operator
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from llvmlite import ir

from twinbench.core.arrays import Floats
from twinbench.impl.alignment import on_cache_line
from twinbench.impl.lowering import (
    INT,
    Emit,
    address,
    call,
    gives_bool,
    gives_float,
    gives_nothing,
    integers,
    operation,
    repeat,
    vector_type,
)

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class Lanes(Protocol):
    def __add__(self, other: "Lanes") -> "Lanes": ...
    def __sub__(self, other: "Lanes") -> "Lanes": ...
    def __mul__(self, other: "Lanes") -> "Lanes": ...
    def __truediv__(self, other: "Lanes") -> "Lanes": ...


def aligned(*shape: int) -> Floats:
    """An empty array of ``[*shape, WIDTH]`` in which no vector straddles two cache lines."""
    return on_cache_line(np.empty, np.float64, *shape, WIDTH)


_INSTRUCTIONS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
_gives_lanes: Callable[[Emit], Callable[..., Lanes]] = operation(
    vector_type("FloatLanes", _VECTOR, _INSTRUCTIONS)
)


def _vector_at(builder: Any, vectors: Any, index: Any) -> Any:
    return builder.gep(builder.bitcast(vectors.data, _VECTOR.as_pointer()), [index])


@_gives_lanes
def splat(builder: Any, value: Any) -> Any:
    """A float in every lane."""
    return repeat(builder, value, WIDTH)


@_gives_lanes
def splat_at(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column]`` in every lane."""
    return repeat(builder, builder.load(address(builder, matrix, row, column)), WIDTH)


@_gives_lanes
def load(builder: Any, vectors: Any, index: Any) -> Any:
    """Vector number `index` of a C-ordered array."""
    return builder.load(_vector_at(builder, vectors, index), align=8)


@gives_nothing
def store(builder: Any, vectors: Any, index: Any, lanes: Any) -> None:
    """Set vector number `index` of a C-ordered array."""
    builder.store(lanes, _vector_at(builder, vectors, index), align=8)


@_gives_lanes
def load_columns(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column : column + WIDTH]``, with zeros past the end of the row."""
    left = repeat(builder, builder.sub(builder.extract_value(matrix.shape, 1), column), WIDTH)
    inside = builder.icmp_signed("<", integers(64, WIDTH)(list(range(WIDTH))), left)
    start = address(builder, matrix, row, column)
    name = f"llvm.masked.load.v{WIDTH}f64.p0"
    return call(builder, name, _VECTOR, start, INT(1), inside, _VECTOR(None))


@_gives_lanes
def minimum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), left, right)


@_gives_lanes
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_gives_lanes
def where_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@gives_bool
def any_less(builder: Any, left: Any, right: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", mask, mask.type(0))


@_gives_lanes
def sqrt(builder: Any, lanes: Any) -> Any:
    return call(builder, f"llvm.sqrt.v{WIDTH}f64", _VECTOR, lanes)


@_gives_lanes
def rint(builder: Any, lanes: Any) -> Any:
    return call(builder, f"llvm.rint.v{WIDTH}f64", _VECTOR, lanes)


@gives_nothing
def store_shorts(builder: Any, matrix: Any, row: Any, column: Any, lanes: Any) -> None:
    """Write whole numbers as int16, four to a cell, over ``matrix[row, column : column + 2]``."""
    shorts = builder.trunc(builder.fptosi(lanes, integers(32, WIDTH)), integers(16, WIDTH))
    builder.store(shorts, address(builder, matrix, row, column, to=shorts.type), align=8)


@_gives_lanes
def add_products(builder: Any, total: Any, left: Any, right: Any) -> Any:
    """Multiply the four int16 in each lane of `left` and `right`, into the two int32 in that of `total`.

    LLVM makes this one instruction with AVX-512 VNNI, and two for each register without.
    """
    shorts = (builder.bitcast(side, integers(16, 4 * WIDTH)) for side in (left, right))
    products = builder.mul(*(builder.sext(side, integers(32, 4 * WIDTH)) for side in shorts))
    even, odd = (integers(32, 2 * WIDTH)(list(range(first, 4 * WIDTH, 2))) for first in (0, 1))
    pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in (even, odd)))
    sums = builder.add(builder.bitcast(total, pairs.type), pairs)
    return builder.bitcast(sums, _VECTOR)


@_gives_lanes
def finish_products(builder: Any, total: Any) -> Any:
    """The sums that `add_products` has made, as floats."""
    pairs = builder.bitcast(total, integers(64, WIDTH))
    sums = builder.add(pairs, builder.lshr(pairs, pairs.type([32] * WIDTH)))
    return builder.sitofp(builder.trunc(sums, integers(32, WIDTH)), _VECTOR)


@gives_float
def lane(builder: Any, lanes: Any, index: Any) -> Any:
    return builder.extract_element(lanes, index)


def _fold(builder: Any, lanes: Any, combine: Callable[[Any, Any], Any]) -> Any:
    for step in (4, 2, 1):
        partners = integers(32, WIDTH)([index ^ step for index in range(WIDTH)])
        lanes = combine(lanes, builder.shuffle_vector(lanes, lanes, partners))
    return builder.extract_element(lanes, INT(0))


@gives_float
def sum_across(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, builder.fadd)


@gives_float
def least_across(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, lambda a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
