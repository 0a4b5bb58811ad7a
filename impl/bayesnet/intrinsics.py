"""The operations that counting needs and numba cannot say."""

import math
import operator
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from twinbench.impl.jit.floats import WIDTH, gives_lanes
from twinbench.impl.jit.lanes import VECTOR, WORDS
from twinbench.impl.jit.lowering import (
    INT,
    WORD,
    Emit,
    address,
    call,
    gives_nothing,
    gives_word,
    integers,
    operation,
    repeat,
    vector_type,
)

DIGITS = 8
"""The bits of a number that `spell` takes."""

_FOUR = integers(32, 4)


class Four(Protocol):
    """The counts of four cells."""

    def __add__(self, other: "Four") -> "Four": ...
    def __sub__(self, other: "Four") -> "Four": ...


_gives_four: Callable[[Emit], Callable[..., Four]] = operation(
    vector_type("FourCounts", _FOUR, {operator.add: "add", operator.sub: "sub"})
)


def _load(builder: Any, vector: Any, array: Any, *place: Any) -> Any:
    return builder.load(address(builder, array, *place, to=vector), align=1)


def _store(builder: Any, values: Any, array: Any, *place: Any) -> None:
    builder.store(values, address(builder, array, *place, to=values.type), align=1)


@_gives_four
def load_four(builder: Any, counts: Any, index: Any) -> Any:
    return _load(builder, _FOUR, counts, index)


def _times(builder: Any, counts: Any, factor: Any) -> Any:
    return builder.mul(counts, repeat(builder, builder.trunc(factor, INT), counts.type.count))


times = _gives_four(_times)


@gives_nothing
def store_four(builder: Any, counts: Any, index: Any, four: Any) -> None:
    _store(builder, four, counts, index)


@gives_word
def matches(builder: Any, codes: Any, variable: Any, row: Any, state: Any) -> Any:
    """A bit for each of the 64 rows from `row` that is in `state`. Codes have 16 bits."""
    found = _load(builder, integers(16, 64), codes, variable, row)
    wanted = repeat(builder, builder.trunc(state, ir.IntType(16)), 64)
    return builder.bitcast(builder.icmp_unsigned("==", found, wanted), WORD)


@_gives_four
def overlaps(builder: Any, masks: Any, mask: Any, planes: Any, plane: Any, start: Any, stop: Any) -> Any:
    """The bits that a plane shares with each of the four masks from `mask`, over a span of words.

    Past the last mask the counts are 0, though the memory is read. They are summed at once, in 16 bits each.
    """
    totals = [cgutils.alloca_once_value(builder, VECTOR(None)) for _ in range(4)]
    with cgutils.for_range_slice(builder, start, stop, WORD(WORDS)) as (word, _):
        bits = _load(builder, VECTOR, planes, plane, word)
        for offset, total in enumerate(totals):
            rows = _load(builder, VECTOR, masks, builder.add(mask, WORD(offset)), word)
            shared = call(builder, "llvm.ctpop.v8i64", VECTOR, builder.and_(rows, bits))
            builder.store(builder.add(builder.load(total), shared), total)
    packed = VECTOR(None)
    for offset, total in enumerate(totals):
        packed = builder.or_(packed, builder.shl(builder.load(total), VECTOR([16 * offset] * WORDS)))
    sums = builder.bitcast(call(builder, "llvm.vector.reduce.add.v8i64", WORD, packed), integers(16, 4))
    left = builder.trunc(builder.sub(builder.extract_value(masks.shape, 0), mask), _FOUR.element)
    real = builder.icmp_signed("<", _FOUR([0, 1, 2, 3]), repeat(builder, left, 4))
    return builder.select(real, builder.zext(sums, _FOUR), _FOUR(None))


@gives_nothing
def add_bits(
    builder: Any, counts: Any, index: Any, words: Any, chosen: Any, start: Any, stop: Any, copies: Any
) -> None:
    """Add the bits of ``words[chosen[start:stop]]``, times `copies`, to the 64 `counts` from `index`.

    They are summed in bytes, so there may be at most 255 words.
    """
    sums, wide = cgutils.alloca_once_value(builder, integers(8, 64)(None)), integers(32, 64)
    with cgutils.for_range_slice(builder, start, stop, WORD(1)) as (place, _):
        word = builder.load(
            address(builder, words, builder.zext(builder.load(address(builder, chosen, place)), WORD))
        )
        ones = builder.zext(builder.bitcast(word, integers(1, 64)), integers(8, 64))
        builder.store(builder.add(builder.load(sums), ones), sums)
    found = _times(builder, builder.zext(builder.load(sums), wide), copies)
    _store(builder, builder.add(_load(builder, wide, counts, index), found), counts, index)


@gives_nothing
def spell(builder: Any, digits: Any, word: Any, numbers: Any, row: Any) -> None:
    """Write the 64 `numbers` from `row`, whose binary digits are the bits of ``digits[:, word]``."""
    values = integers(DIGITS, 64)(None)
    for digit in range(DIGITS):
        chosen = builder.bitcast(_load(builder, WORD, digits, WORD(digit), word), integers(1, 64))
        values = builder.select(chosen, builder.or_(values, values.type([1 << digit] * 64)), values)
    _store(builder, builder.zext(values, integers(32, 64)), numbers, row)


@gives_lanes
def log(builder: Any, lanes: Any) -> Any:
    """For positive normal numbers: ln (2^e m) = e ln 2 + 2 artanh s, where s = (m − 1) / (m + 1) < 0.18."""
    words, bias = integers(64, WIDTH), 1023

    def each(value: Any) -> Any:
        return (lanes.type if isinstance(value, float) else words)([value] * WIDTH)

    root_of_half = int(np.float64(math.sqrt(0.5)).view(np.int64))
    bits = builder.add(builder.bitcast(lanes, words), each((bias << 52) - root_of_half))
    exponent = builder.trunc(builder.sub(builder.lshr(bits, each(52)), each(bias)), integers(32, WIDTH))
    m = builder.bitcast(builder.add(builder.and_(bits, each(2**52 - 1)), each(root_of_half)), lanes.type)
    s = builder.fdiv(builder.fsub(m, each(1.0)), builder.fadd(m, each(1.0)))
    power, terms = builder.fmul(s, s), [each(2 / odd) for odd in range(1, 21, 2)]
    while len(terms) > 1:  # Estrin's scheme, whose products do not wait for each other.
        pairs = zip(terms[::2], terms[1::2], strict=False)
        terms = [builder.fadd(a, builder.fmul(b, power)) for a, b in pairs] + terms[len(terms) // 2 * 2 :]
        power = builder.fmul(power, power)
    whole = builder.fmul(builder.sitofp(exponent, lanes.type), each(math.log(2)))
    return builder.fadd(whole, builder.fmul(s, terms[0]))


@gives_nothing
def call_back(builder: Any, function: Any, length: Any) -> None:
    """Call the C function ``void f(int64)`` at an address. A ctypes object would keep a kernel uncached."""
    builder.call(builder.inttoptr(function, ir.FunctionType(ir.VoidType(), [WORD]).as_pointer()), [length])
