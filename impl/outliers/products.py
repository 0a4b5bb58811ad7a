"""Exact products of int16 codes, `BROAD` of them with `BLOCK` others at once.

A word is two int16 in the place of one float32, and a sum of products is an int32 in the same place.
"""

from typing import Any

import numpy as np

from twinbench.impl.floats import (
    BROAD,
    WIDTH,
    Lanes,
    Singles,
    gives_lanes,
    intrinsic,
    load,
    splat,
    splat_at,
)
from twinbench.impl.lowering import address, integers, prefetch
from twinbench.impl.outliers.compiling import inline

BLOCK = 4
"""With two registers for each, these are enough sums to hide the latency of a product."""


@gives_lanes
def store_rounded(builder: Any, lanes: Any, words: Any, row: Any, word: Any) -> Any:
    """Round `WIDTH` float64 to whole numbers, and write them as int16 from ``words[row, word]`` on."""
    rounded = intrinsic(builder, "rint", lanes)
    shorts = builder.trunc(builder.fptosi(rounded, integers(32, WIDTH)), integers(16, WIDTH))
    builder.store(shorts, address(builder, words, row, word, to=shorts.type), align=4)
    return rounded


@gives_lanes
def _add_products(builder: Any, total: Any, left: Any, right: Any) -> Any:
    """LLVM makes this one instruction for each register with VNNI, and two without."""
    shorts = (builder.bitcast(side, integers(16, 2 * BROAD)) for side in (left, right))
    products = builder.mul(*(builder.sext(side, integers(32, 2 * BROAD)) for side in shorts))
    even, odd = (integers(32, BROAD)(list(range(first, 2 * BROAD, 2))) for first in (0, 1))
    pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in (even, odd)))
    return builder.bitcast(builder.add(builder.bitcast(total, pairs.type), pairs), total.type)


@gives_lanes
def as_floats(builder: Any, sums: Any) -> Any:
    return builder.sitofp(builder.bitcast(sums, integers(32, BROAD)), sums.type)


@gives_lanes
def multiply_add(builder: Any, left: Any, right: Any, total: Any) -> Any:
    """``left * right + total``, fused if the processor can."""
    return intrinsic(builder, "fmuladd", left, right, total)


@inline
def block_products(tile: Singles, words: Singles, row: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The sums of products of a tile of codes with the `BLOCK` codes from `row` on."""
    a = b = c = d = splat(np.float32(0))
    ahead = (row + 2 * BLOCK) * words.shape[1]
    for word in range(len(tile)):
        prefetch(words, ahead + BLOCK * word)
        ours = load(tile, word)
        a = _add_products(a, ours, splat_at(words, row, word))
        b = _add_products(b, ours, splat_at(words, row + 1, word))
        c = _add_products(c, ours, splat_at(words, row + 2, word))
        d = _add_products(d, ours, splat_at(words, row + 3, word))
    return a, b, c, d
