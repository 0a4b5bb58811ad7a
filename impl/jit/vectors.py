"""SIMD vectors, which a kernel treats as single values.

LLVM's own vectoriser does not serve where loops are a few vectors long, since its checks and remainders cost
more than the loop. So kernels load vectors, combine them with Python's operators, and store them::

    gaps = load_at(points, (row, column)) - centre
    store_at(out, column, where(gaps < 0.0, 0.0, gaps * gaps))

A vector has any dtype and any number of lanes, and a processor with narrower registers handles it in pieces.
Unless a constant `lanes` is given it fills a cache line, or two for float32. Arithmetic is plain IEEE with
nothing fused or reordered, so each lane gets the very bits that scalar code would.

These functions work only inside kernels. Arrays must be C-ordered and of the vector's dtype. Nothing checks
bounds, so arrays end in padding.
"""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Words
from twinbench.impl.jit.alignment import aligned, on_cache_line
from twinbench.impl.jit.decorators import jitable
from twinbench.impl.jit.lowering import INT, WORD, Emit, address, call, operation, repeat, shuffle
from twinbench.impl.jit.vector_type import (
    VectorType,
    broadcast,
    common_type,
    compare,
    converted,
    lanewise,
    suffix,
)

LANES = 8
"""The lanes of a vector of float64 or of 64-bit words."""

SINGLE_LANES = 32
"""Those of float32: two registers of AVX-512, so that each value fetched for a row is used twice."""

BITS = 64 * LANES
"""The bits in a vector of words."""

Singles = NDArray[np.float32]
Vectors = NDArray[Any]
"""``[count, LANES]`` of float64, or ``[count, SINGLE_LANES]`` of float32."""


class Vector(Protocol):
    """For annotations. The other operand is a vector of the same type, or a number."""

    def __add__(self, other: Any) -> "Vector": ...
    def __radd__(self, other: Any) -> "Vector": ...
    def __sub__(self, other: Any) -> "Vector": ...
    def __rsub__(self, other: Any) -> "Vector": ...
    def __mul__(self, other: Any) -> "Vector": ...
    def __rmul__(self, other: Any) -> "Vector": ...
    def __truediv__(self, other: Any) -> "Vector": ...
    def __rtruediv__(self, other: Any) -> "Vector": ...
    def __and__(self, other: Any) -> "Vector": ...
    def __or__(self, other: Any) -> "Vector": ...
    def __xor__(self, other: Any) -> "Vector": ...
    def __lshift__(self, other: Any) -> "Vector": ...
    def __rshift__(self, other: Any) -> "Vector": ...
    def __neg__(self) -> "Vector": ...
    def __invert__(self) -> "Vector": ...
    def __lt__(self, other: Any) -> "Vector": ...
    def __le__(self, other: Any) -> "Vector": ...
    def __gt__(self, other: Any) -> "Vector": ...
    def __ge__(self, other: Any) -> "Vector": ...
    def __eq__(self, other: object) -> "Vector": ...  # type: ignore[override]
    def __ne__(self, other: object) -> "Vector": ...  # type: ignore[override]


# Arrays of vectors. No vector in them straddles two cache lines.


def empty_doubles(*shape: int) -> Floats:
    """``[*shape, LANES]`` of float64."""
    return on_cache_line(np.empty, np.float64, *shape, LANES)


def empty_singles(count: int) -> Singles:
    """``[count, SINGLE_LANES]`` of float32."""
    return on_cache_line(np.empty, np.float64, count, SINGLE_LANES // 2).view(np.float32)


@jitable
def zeroed_words(count: int) -> Words:
    """A flat array of `count` words. Kernels may call it too."""
    return aligned(np.zeros(count + LANES, np.uint64))


# The numba types that operations return. None refuses the arguments.


def gives_vector(result: Callable[..., Any]) -> Callable[[Emit], Callable[..., Vector]]:
    return operation(result)


def _vector(dtype: Any, lanes: Any = None) -> VectorType | None:
    if lanes is None:
        return VectorType(
            types.unliteral(dtype), SINGLE_LANES if dtype == types.float32 else BITS // dtype.bitwidth
        )
    is_constant = isinstance(lanes, types.IntegerLiteral)
    return VectorType(types.unliteral(dtype), lanes.literal_value) if is_constant else None


def _held_by(array: Any, _place: Any = None, lanes: Any = None) -> VectorType | None:
    return _vector(array.dtype, lanes) if array.layout == "C" else None


def _stored(array: Any, _place: Any, vector: Any) -> Any:
    return types.none if array.layout == "C" and array.mutable and array.dtype == vector.dtype else None


_gives_number: Callable[[Emit], Callable[..., float]] = operation(
    lambda vector, *_: types.float64 if vector.is_float else types.int64
)
_gives_truth: Callable[[Emit], Callable[..., bool]] = operation(
    lambda mask: types.boolean if mask == mask.mask else None
)
_gives_square: Callable[[Emit], Callable[..., tuple[Vector, ...]]] = operation(
    lambda square: square if len(square) == square.dtype.lanes else None
)


# Making vectors.


@gives_vector(_vector)
def splat(builder: Any, value: Any, lanes: Any = None, *, signature: Any) -> Any:
    """`value` in every lane. The vector has its dtype."""
    return broadcast(builder, value, signature.args[0], signature.return_type)


@gives_vector(lambda array, _: _vector(array.dtype))
def splat_for(builder: Any, array: Any, value: Any, *, signature: Any) -> Any:
    """`value` in every lane, as the dtype of `array`. So one kernel can serve float64 and float32."""
    return broadcast(builder, value, signature.args[1], signature.return_type)


@gives_vector(lambda matrix, *_: _held_by(matrix))
def splat_at(builder: Any, matrix: Any, row: Any, column: Any, *, signature: Any) -> Any:
    """``matrix[row, column]`` in every lane, with no test for a negative index."""
    return repeat(builder, builder.load(address(builder, matrix, [row, column])), signature.return_type.lanes)


@gives_vector(lambda dtype, lanes=None: _vector(dtype.instance_type, lanes))
def lane_numbers(builder: Any, dtype: Any, lanes: Any = None, *, signature: Any) -> Any:
    """0, 1, 2 and so on."""
    return signature.return_type.llvm(list(range(signature.return_type.lanes)))


# Loading and storing.


def _nth(builder: Any, vectors: Any, number: Any, vector: Any) -> Any:
    return builder.gep(builder.bitcast(vectors.data, vector.as_pointer()), [number])


@gives_vector(_held_by)
def load(builder: Any, vectors: Any, number: Any, *, signature: Any) -> Any:
    """The vector of this `number` in an array of whole vectors."""
    return builder.load(_nth(builder, vectors, number, signature.return_type.llvm), align=1)


@operation(_stored)
def store(builder: Any, vectors: Any, number: Any, vector: Any) -> None:
    """The reverse of `load`."""
    builder.store(vector, _nth(builder, vectors, number, vector.type), align=1)


@gives_vector(_held_by)
def load_at(builder: Any, array: Any, place: Any, lanes: Any = None, *, signature: Any) -> Any:
    """The vector that starts at a flat index, or at a ``(row, column)``."""
    return builder.load(address(builder, array, place, to=signature.return_type.llvm), align=1)


@operation(_stored)
def store_at(builder: Any, array: Any, place: Any, vector: Any) -> None:
    """The reverse of `load_at`."""
    builder.store(vector, address(builder, array, place, to=vector.type), align=1)


@gives_vector(lambda matrix, *_: _held_by(matrix))
def load_columns(builder: Any, matrix: Any, row: Any, column: Any, *, signature: Any) -> Any:
    """`load_at`, with zeros past the end of the row. It reads nothing there, and is a little slower."""
    vector, lanes = signature.return_type.llvm, signature.return_type.lanes
    left = repeat(builder, builder.sub(builder.extract_value(matrix.shape, 1), column), lanes)
    inside = builder.icmp_signed("<", left.type(list(range(lanes))), left)
    start = address(builder, matrix, [row, column])
    return call(builder, f"llvm.masked.load.{suffix(vector)}.p0", vector, start, INT(1), inside, vector(None))


# Masks.


@gives_vector(lambda _mask, *choices: common_type(*choices))
def where(builder: Any, mask: Any, then: Any, otherwise: Any, *, signature: Any) -> Any:
    """As ``np.where``. One of the two choices may be a number."""
    choices = zip((then, otherwise), signature.args[1:], strict=True)
    return builder.select(mask, *(broadcast(builder, *each, signature.return_type) for each in choices))


def _as_integer(builder: Any, mask: Any) -> Any:
    return builder.bitcast(mask, ir.IntType(mask.type.count))


@operation(lambda mask: types.uint64 if mask == mask.mask and mask.lanes <= 64 else None)
def to_bits(builder: Any, mask: Any) -> Any:
    """A uint64 whose bit i is lane i of `mask`."""
    return builder.zext(_as_integer(builder, mask), WORD)


@gives_vector(lambda _bits, lanes: _vector(types.boolean, lanes))
def from_bits(builder: Any, bits: Any, lanes: Any, *, signature: Any) -> Any:
    """The reverse of `to_bits`."""
    mask = signature.return_type
    return builder.bitcast(builder.trunc(bits, ir.IntType(mask.lanes)), mask.llvm)


@_gives_truth
def any_lane(builder: Any, mask: Any) -> Any:
    """Whether `mask` holds in any lane."""
    bits = _as_integer(builder, mask)
    return builder.icmp_unsigned("!=", bits, bits.type(0))


# Lane by lane.


def _lesser(builder: Any, left: Any, right: Any, kind: VectorType) -> Any:
    return builder.select(compare(builder, "<", left, right, kind), left, right)


@gives_vector(common_type)
def minimum(builder: Any, left: Any, right: Any, *, signature: Any) -> Any:
    """Of two vectors. Where either is NaN it gives `right`, as the processor's instruction does."""
    return _lesser(builder, left, right, signature.return_type)


@gives_vector(common_type)
def maximum(builder: Any, left: Any, right: Any, *, signature: Any) -> Any:
    """As `minimum`."""
    return builder.select(compare(builder, "<", right, left, signature.return_type), left, right)


@gives_vector(common_type)
def sqrt(builder: Any, vector: Any) -> Any:
    return lanewise(builder, "sqrt", vector)


@gives_vector(common_type)
def rint(builder: Any, vector: Any) -> Any:
    """The nearest whole numbers, as floats. Halves go to the even one."""
    return lanewise(builder, "rint", vector)


@gives_vector(common_type)
def multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    """``left * right + total`` of three vectors. It is fused if the processor can, so its last bit varies."""
    return lanewise(builder, "fmuladd", left, right, total)


@gives_vector(common_type)
def popcounts(builder: Any, vector: Any) -> Any:
    """The number of set bits in each lane."""
    return lanewise(builder, "ctpop", vector)


@gives_vector(lambda vector, dtype: VectorType(dtype.instance_type, vector.lanes))
def astype(builder: Any, vector: Any, dtype: Any, *, signature: Any) -> Any:
    """Each lane cast to `dtype`. A float must fit it. A mask gives 0 and 1."""
    return converted(builder, vector, signature.args[0].dtype, signature.return_type.dtype)


def _viewed(vector: Any, dtype: Any) -> VectorType | None:
    lanes, spare = divmod(vector.lanes * vector.dtype.bitwidth, dtype.instance_type.bitwidth)
    return None if spare else VectorType(dtype.instance_type, lanes)


@gives_vector(_viewed)
def view(builder: Any, vector: Any, dtype: Any, *, signature: Any) -> Any:
    """The same bits as lanes of `dtype`, like ``ndarray.view``.

    Import it by name: numba takes any attribute called ``view`` for the method of arrays.
    """
    return builder.bitcast(vector, signature.return_type.llvm)


# Across lanes. A single number comes out as a float64 or an int64.


@_gives_number
def lane(builder: Any, vector: Any, index: Any, *, signature: Any) -> Any:
    """The number in one lane."""
    value = builder.extract_element(vector, index)
    return converted(builder, value, signature.args[0].dtype, signature.return_type)


def _fold(builder: Any, vector: Any, combine: Callable[[Any, Any], Any]) -> Any:
    """Combine the two halves until one lane is left. LLVM's own reduction of floats is serial."""
    step = count = vector.type.count
    assert count.bit_count() == 1, "the lanes must be a power of two"
    while step := step // 2:
        vector = combine(vector, shuffle(builder, vector, vector, [index ^ step for index in range(count)]))
    return builder.extract_element(vector, INT(0))


def _reduce(builder: Any, name: str, vector: Any) -> Any:
    return call(builder, f"llvm.vector.reduce.{name}.{suffix(vector.type)}", vector.type.element, vector)


@_gives_number
def sum_across(builder: Any, vector: Any, *, signature: Any) -> Any:
    """The sum of the lanes, taken in their own dtype."""
    kind = signature.args[0]
    total = _fold(builder, vector, builder.fadd) if kind.is_float else _reduce(builder, "add", vector)
    return converted(builder, total, kind.dtype, signature.return_type)


@_gives_number
def least_across(builder: Any, vector: Any, *, signature: Any) -> Any:
    """The least of the lanes."""
    kind = signature.args[0]
    if kind.is_float:
        least = _fold(builder, vector, lambda left, right: _lesser(builder, left, right, kind))
    else:
        least = _reduce(builder, "smin" if kind.dtype.signed else "umin", vector)
    return converted(builder, least, kind.dtype, signature.return_type)


@_gives_square
def transposed(builder: Any, square: Any) -> Any:
    """The transpose of a tuple of as many vectors as each has lanes, which is a power of two."""
    count, step = len(square), 1
    while step < count:
        # Swap the two blocks off the diagonal in each square of twice `step`.
        upper = [place ^ step | count if place & step else place for place in range(count)]
        square = [
            shuffle(builder, square[row & ~step], square[row | step], [place | row & step for place in upper])
            for row in range(count)
        ]
        step *= 2
    packed = ir.ArrayType(square[0].type, count)(ir.Undefined)
    for row, vector in enumerate(square):
        packed = builder.insert_value(packed, vector, row)
    return packed


@gives_vector(lambda left, right: VectorType(types.int32, left.lanes // 2) if left == right else None)
def pair_products(builder: Any, left: Any, right: Any) -> Any:
    """For two vectors of int16, the products summed over each two adjacent lanes, as int32.

    It is x86's ``pmaddwd``. With VNNI, LLVM also folds an addition of the result into the one instruction.
    """
    count = left.type.count
    products = builder.mul(*(builder.sext(side, ir.VectorType(INT, count)) for side in (left, right)))
    return builder.add(*(shuffle(builder, products, products, list(range(odd, count, 2))) for odd in (0, 1)))
