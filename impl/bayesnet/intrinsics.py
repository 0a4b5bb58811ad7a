"""The operations that counting needs and numba cannot say."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from twinbench.impl.lowering import (
    WORD,
    address,
    call,
    gives_integer,
    gives_nothing,
    gives_word,
    integers,
    repeat,
)

LANES = 8
"""Words to a vector. Bit vectors are padded to a multiple of this."""

_VECTOR = integers(64, LANES)


def _load(builder: Any, matrix: Any, row: Any, column: Any, vector: Any = _VECTOR) -> Any:
    return builder.load(address(builder, matrix, row, column, to=vector), align=1)


@gives_word
def matches(builder: Any, codes: Any, variable: Any, row: Any, state: Any) -> Any:
    """A bit for each of the 64 rows from `row` that is in `state`. Codes have 16 bits."""
    found = _load(builder, codes, variable, row, integers(16, 64))
    wanted = repeat(builder, builder.trunc(state, ir.IntType(16)), 64)
    return builder.bitcast(builder.icmp_unsigned("==", found, wanted), WORD)


@gives_integer
def overlaps(builder: Any, masks: Any, mask: Any, planes: Any, plane: Any, start: Any, stop: Any) -> Any:
    """The bits that a plane shares with each of the four masks from `mask`, over a span of words.

    The counts come in 16 bits each, and are summed at once.
    """
    totals = [cgutils.alloca_once_value(builder, _VECTOR(None)) for _ in range(4)]
    with cgutils.for_range_slice(builder, start, stop, WORD(LANES)) as (word, _):
        bits = _load(builder, planes, plane, word)
        for offset, total in enumerate(totals):
            rows = _load(builder, masks, builder.add(mask, WORD(offset)), word)
            shared = call(builder, "llvm.ctpop.v8i64", _VECTOR, builder.and_(rows, bits))
            builder.store(builder.add(builder.load(total), shared), total)
    packed = _VECTOR(None)
    for offset, total in enumerate(totals):
        packed = builder.or_(packed, builder.shl(builder.load(total), _VECTOR([16 * offset] * LANES)))
    return call(builder, "llvm.vector.reduce.add.v8i64", WORD, packed)


@gives_nothing
def call_back(builder: Any, function: Any, length: Any) -> None:
    """Call the C function ``void f(int64)`` at an address. A ctypes object would keep a kernel uncached."""
    builder.call(builder.inttoptr(function, ir.FunctionType(ir.VoidType(), [WORD]).as_pointer()), [length])
