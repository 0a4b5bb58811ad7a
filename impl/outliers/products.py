"""Exact products of int16 codes, `BROAD` of them with `BLOCK` others at once.

A word is two int16 in the place of one float32, and a sum of products is an int32 in the same place.
"""

from typing import Any

import numpy as np

from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.floats import BROAD, WIDTH, Lanes, Singles, gives_lanes, intrinsic, load, splat
from twinbench.impl.jit.hints import prefetch
from twinbench.impl.jit.lowering import WORD, address, gives_nothing, integers, operation, repeat
from twinbench.impl.jit.processor import FEATURES

BLOCK = 4 if "+avx512bw" in FEATURES else 2
"""Eight registers of sums hide the latency of a product. Without AVX-512, more would spill to memory."""

AHEAD = 8
"""Codes are fetched so many rows early."""


@gives_lanes
def rounded_off(builder: Any, lanes: Any) -> Any:
    return intrinsic(builder, "rint", lanes)


@gives_nothing
def store_code(builder: Any, rounded: Any, words: Any, row: Any, word: Any) -> None:
    """Write `WIDTH` whole float64 as int16 from ``words[row, word]`` on."""
    shorts = builder.trunc(builder.fptosi(rounded, integers(32, WIDTH)), integers(16, WIDTH))
    builder.store(shorts, address(builder, words, row, word, to=shorts.type), align=4)


@operation(lambda sums, *_: sums)
def _add_products(builder: Any, sums: Any, ours: Any, words: Any, row: Any, word: Any) -> Any:
    """Add to `BLOCK` `sums` the products of `ours` with a word of each row from `row` on.

    LLVM makes each one instruction for each register with VNNI, and two without.
    """
    even, odd = (integers(32, BROAD)(list(range(first, 2 * BROAD, 2))) for first in (0, 1))
    for index in range(BLOCK):
        place = address(builder, words, builder.add(row, WORD(index)), word)
        theirs = repeat(builder, builder.load(place), BROAD)
        shorts = (builder.bitcast(side, integers(16, 2 * BROAD)) for side in (ours, theirs))
        products = builder.mul(*(builder.sext(side, integers(32, 2 * BROAD)) for side in shorts))
        pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in (even, odd)))
        total = builder.add(builder.bitcast(builder.extract_value(sums, index), pairs.type), pairs)
        sums = builder.insert_value(sums, builder.bitcast(total, ours.type), index)
    return sums


@gives_lanes
def as_floats(builder: Any, sums: Any) -> Any:
    return builder.sitofp(builder.bitcast(sums, integers(32, BROAD)), sums.type)


@gives_lanes
def multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    """``left * right + total``, fused if the processor can."""
    return intrinsic(builder, "fmuladd", left, right, total)


@force_inlined
def block_products(tile: Singles, words: Singles, row: int) -> tuple[Lanes, ...]:
    """The sums of products of a tile of codes with the `BLOCK` codes from `row` on."""
    zero, ahead = splat(np.float32(0)), (row + AHEAD) * words.shape[1]
    sums = (zero, zero, zero, zero)[:BLOCK]
    for word in range(len(tile)):
        prefetch(words, ahead + BLOCK * word)
        sums = _add_products(sums, load(tile, word), words, row, word)
    return sums
