"""Exact dot products of int16 codes: the inner kernel of an integer matrix product, blocked in registers.

It multiplies a tile of `SINGLE_LANES` codes by `BLOCK_ROWS` other codes at once. One instruction (pmaddwd on
x86) takes two columns in each lane, which is why codes are stored in words of two int16, in float32 arrays.
The sums are int32, and `encoding` keeps the codes short enough that none overflows.
"""

import numpy as np

from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.hints import prefetch
from twinbench.impl.jit.processor import FEATURES
from twinbench.impl.jit.vectors import (
    SINGLE_LANES,
    Singles,
    Vector,
    load,
    pair_products,
    splat,
    splat_at,
    view,
)

BLOCK_ROWS = 4 if "+avx512bw" in FEATURES else 2
"""Eight registers of sums hide the latency of a product. Without AVX-512, more would spill to memory."""

PREFETCH_ROWS = 8
"""Codes are prefetched this many rows early, which hides the latency of memory."""


@force_inlined
def block_products(tile: Singles, words: Singles, row: int) -> tuple[Vector, ...]:
    """The dot products of a tile of codes with the `BLOCK_ROWS` codes from `row` on."""
    ahead = (row + PREFETCH_ROWS) * words.shape[1]
    a = b = c = d = splat(np.int32(0), SINGLE_LANES)
    for word in range(len(tile)):
        prefetch(words, ahead + BLOCK_ROWS * word)
        ours = view(load(tile, word), np.int16)
        a += pair_products(ours, view(splat_at(words, row, word), np.int16))
        b += pair_products(ours, view(splat_at(words, row + 1, word), np.int16))
        if BLOCK_ROWS == 4:
            c += pair_products(ours, view(splat_at(words, row + 2, word), np.int16))
            d += pair_products(ours, view(splat_at(words, row + 3, word), np.int16))
    return (a, b, c, d)[:BLOCK_ROWS]
