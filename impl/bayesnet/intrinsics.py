"""The three operations that numba cannot say. LLVM lowers each to what the processor has."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from twinbench.core.arrays import Words

LANES = 8
"""Words to a vector. Bit vectors are padded to a multiple of this."""

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, LANES)


def _load(target: Any, builder: Any, kind: Any, array: Any, index: list[Any], vector: Any) -> Any:
    pointer = cgutils.get_item_pointer(
        target, builder, kind, target.make_array(kind)(target, builder, array), index
    )
    return builder.load(builder.bitcast(pointer, vector.as_pointer()), align=1)


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    vector = ir.Constant(ir.VectorType(value.type, lanes), ir.Undefined)
    first = builder.insert_element(vector, value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, vector, ir.Constant(ir.VectorType(ir.IntType(32), lanes), None))


def _matches(_context: Any, codes: Any, _variable: Any, _row: Any, _state: Any) -> Any:
    def emit(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, variable, row, state = arguments
        found = _load(target, builder, codes, array, [variable, row], ir.VectorType(ir.IntType(16), 64))
        wanted = _splat(builder, builder.trunc(state, ir.IntType(16)), 64)
        return builder.bitcast(builder.icmp_unsigned("==", found, wanted), _WORD)

    return types.uint64(codes, types.int64, types.int64, types.int64), emit


def _overlaps(
    _context: Any, masks: Any, _mask: Any, planes: Any, _plane: Any, _start: Any, _stop: Any
) -> Any:
    def emit(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        mask_array, mask, plane_array, plane, start, stop = arguments

        def call(name: str, result: Any, vector: Any) -> Any:
            declared = cgutils.get_or_insert_function(
                builder.module, ir.FunctionType(result, [_VECTOR]), name
            )
            return builder.call(declared, [vector])

        totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(4)]
        with cgutils.for_range_slice(builder, start, stop, _WORD(LANES)) as (word, _):
            bits = _load(target, builder, planes, plane_array, [plane, word], _VECTOR)
            for offset, total in enumerate(totals):
                rows = _load(
                    target, builder, masks, mask_array, [builder.add(mask, _WORD(offset)), word], _VECTOR
                )
                shared = call("llvm.ctpop.v8i64", _VECTOR, builder.and_(rows, bits))
                builder.store(builder.add(builder.load(total), shared), total)
        packed = _VECTOR(None)
        for offset, total in enumerate(totals):
            packed = builder.or_(packed, builder.shl(builder.load(total), _VECTOR([16 * offset] * LANES)))
        return call("llvm.vector.reduce.add.v8i64", _WORD, packed)

    return types.int64(masks, types.int64, planes, types.int64, types.int64, types.int64), emit


def _call_back(_context: Any, _address: Any, _length: Any) -> Any:
    def emit(target: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        function = builder.inttoptr(arguments[0], ir.FunctionType(ir.VoidType(), [_WORD]).as_pointer())
        builder.call(function, [arguments[1]])
        return target.get_dummy_value()

    return types.none(types.int64, types.int64), emit


matches: Callable[[NDArray[np.uint16], int, int, int], np.uint64] = intrinsic(_matches)
"""``matches(codes, variable, row, state)``: a bit for each of the 64 rows from `row` that is in `state`."""

overlaps: Callable[[Words, int, Words, int, int, int], int] = intrinsic(_overlaps)
"""``overlaps(masks, mask, planes, plane, start, stop)``: the bits that a plane shares with each of the four
masks from `mask`, over a span of words. The counts come in 16 bits each, and are summed at once."""

call_back: Callable[[int, int], None] = intrinsic(_call_back)
"""``call_back(address, length)``: call a C function ``void f(int64)``. An address, unlike a ctypes object,
leaves the calling kernel fit to be cached."""
