"""Vectors that a kernel treats as one value: 8 lanes of float64, or 32 of float32.

An operation takes its kind of vector from its first argument, so one kernel serves both. Arithmetic is plain
IEEE with nothing fused or reordered, so each lane gets the very bits that scalar code would.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.impl.jit.alignment import on_cache_line
from twinbench.impl.jit.lowering import (
    INT,
    WORD,
    Emit,
    address,
    call,
    gives_bool,
    gives_float,
    gives_nothing,
    gives_word,
    integers,
    operation,
    repeat,
    vector_type,
)

WIDTH = 8
BROAD = 32
"""Two registers of AVX-512, so that each value fetched for a row is used twice."""

Singles = NDArray[np.float32]
Vectors = NDArray[Any]
"""``[count, WIDTH]`` of float64, or ``[count, BROAD]`` of float32."""


class Lanes(Protocol):
    def __add__(self, other: "Lanes") -> "Lanes": ...
    def __sub__(self, other: "Lanes") -> "Lanes": ...
    def __mul__(self, other: "Lanes") -> "Lanes": ...
    def __truediv__(self, other: "Lanes") -> "Lanes": ...


def aligned(*shape: int) -> Floats:
    """An empty array of ``[*shape, WIDTH]`` in which no vector straddles two cache lines."""
    return on_cache_line(np.empty, np.float64, *shape, WIDTH)


def broad(count: int) -> Singles:
    """The same for ``[count, BROAD]`` of float32."""
    return on_cache_line(np.empty, np.float64, count, BROAD // 2).view(np.float32)


_DOUBLES, _SINGLES = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.FloatType(), BROAD)
_INSTRUCTIONS = {operator.add: "fadd", operator.sub: "fsub", operator.mul: "fmul", operator.truediv: "fdiv"}
_KINDS = {
    types.float64: vector_type("DoubleLanes", _DOUBLES, _INSTRUCTIONS),
    types.float32: vector_type("SingleLanes", _SINGLES, _INSTRUCTIONS),
}


def _kind_of(first: Any, *_: Any) -> Any:
    return _KINDS.get(getattr(first, "dtype", first), first)


gives_lanes: Callable[[Emit], Callable[..., Lanes]] = operation(_kind_of)


def _vector_of(number: Any) -> Any:
    return _DOUBLES if number == _DOUBLES.element else _SINGLES


def _vector_at(builder: Any, vectors: Any, index: Any) -> Any:
    vector = _vector_of(vectors.data.type.pointee)
    return builder.gep(builder.bitcast(vectors.data, vector.as_pointer()), [index])


def _repeated(builder: Any, value: Any) -> Any:
    return repeat(builder, value, _vector_of(value.type).count)


def intrinsic(builder: Any, name: str, *values: Any) -> Any:
    """Call the LLVM intrinsic ``llvm.NAME`` on vectors of one kind."""
    vector = values[0].type
    return call(builder, f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}", vector, *values)


@gives_lanes
def splat(builder: Any, value: Any) -> Any:
    """A float in every lane."""
    return _repeated(builder, value)


@gives_lanes
def splat_for(builder: Any, vectors: Any, value: Any) -> Any:
    """A float64 in every lane of the kind of vector that an array holds."""
    return _repeated(builder, builder.fptrunc(value, vectors.data.type.pointee))


@gives_lanes
def splat_at(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """``matrix[row, column]`` in every lane."""
    return _repeated(builder, builder.load(address(builder, matrix, row, column)))


@gives_lanes
def load(builder: Any, vectors: Any, index: Any) -> Any:
    """Vector number `index` of a C-ordered array."""
    return builder.load(_vector_at(builder, vectors, index), align=8)


@gives_nothing
def store(builder: Any, vectors: Any, index: Any, lanes: Any) -> None:
    """Set vector number `index` of a C-ordered array."""
    builder.store(lanes, _vector_at(builder, vectors, index), align=8)


def whole_columns(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Emits `load_columns` for a row that is known to be long enough, which is faster."""
    return builder.load(address(builder, matrix, row, column, to=_DOUBLES), align=8)


def last_columns(builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Emits it for any row."""
    left = repeat(builder, builder.sub(builder.extract_value(matrix.shape, 1), column), WIDTH)
    inside = builder.icmp_signed("<", integers(64, WIDTH)(list(range(WIDTH))), left)
    start = address(builder, matrix, row, column)
    return call(builder, f"llvm.masked.load.v{WIDTH}f64.p0", _DOUBLES, start, INT(1), inside, _DOUBLES(None))


load_columns = gives_lanes(last_columns)
"""``matrix[row, column : column + WIDTH]`` of float64, with zeros past the end of the row."""


def transposed(builder: Any, square: list[Any]) -> list[Any]:
    """Emits the transpose of `WIDTH` vectors."""
    for step in (1, 2, 4):
        # Swap the two blocks off the diagonal in each square of twice `step`.
        upper = [place ^ step | WIDTH if place & step else place for place in range(WIDTH)]
        picks = [integers(32, WIDTH)([place | half for place in upper]) for half in (0, step)]
        square = [
            builder.shuffle_vector(square[row & ~step], square[row | step], picks[bool(row & step)])
            for row in range(WIDTH)
        ]
    return square


def _less(builder: Any, left: Any, right: Any) -> Any:
    return builder.fcmp_ordered("<", left, right)


def _least(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(_less(builder, left, right), left, right)


minimum = gives_lanes(_least)


@gives_lanes
def maximum(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(_less(builder, right, left), left, right)


@gives_lanes
def where_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(_less(builder, left, right), then, otherwise)


def _bits_less(builder: Any, left: Any, right: Any) -> Any:
    return builder.zext(builder.bitcast(_less(builder, left, right), ir.IntType(left.type.count)), WORD)


which_less = gives_word(_bits_less)
"""A bit for each lane in which `left` is less than `right`."""


@gives_bool
def any_less(builder: Any, left: Any, right: Any) -> Any:
    return builder.icmp_unsigned("!=", _bits_less(builder, left, right), WORD(0))


@gives_lanes
def sqrt(builder: Any, lanes: Any) -> Any:
    return intrinsic(builder, "sqrt", lanes)


def _lane(builder: Any, lanes: Any, index: Any) -> Any:
    return builder.fpext(builder.extract_element(lanes, index), ir.DoubleType())


lane = gives_float(_lane)


def _fold(builder: Any, lanes: Any, combine: Callable[[Any, Any], Any]) -> Any:
    step = count = lanes.type.count
    while step := step // 2:
        partners = integers(32, count)([index ^ step for index in range(count)])
        lanes = combine(lanes, builder.shuffle_vector(lanes, lanes, partners))
    return _lane(builder, lanes, INT(0))


@gives_float
def sum_across(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, builder.fadd)


@gives_float
def least_across(builder: Any, lanes: Any) -> Any:
    return _fold(builder, lanes, partial(_least, builder))
