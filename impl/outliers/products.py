"""Exact products of int16 codes, `SINGLE_LANES` of them with `BLOCK` others at once.

A word is two int16 in the place of one float32. A sum of products is an int32.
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

BLOCK = 4 if "+avx512bw" in FEATURES else 2
"""Eight registers of sums hide the latency of a product. Without AVX-512, more would spill to memory."""

AHEAD = 8
"""Codes are fetched so many rows early."""


@force_inlined
def block_products(tile: Singles, words: Singles, row: int) -> tuple[Vector, ...]:
    """The sums of products of a tile of codes with the `BLOCK` codes from `row` on."""
    ahead = (row + AHEAD) * words.shape[1]
    a = b = c = d = splat(np.int32(0), SINGLE_LANES)
    for word in range(len(tile)):
        prefetch(words, ahead + BLOCK * word)
        ours = view(load(tile, word), np.int16)
        a += pair_products(ours, view(splat_at(words, row, word), np.int16))
        b += pair_products(ours, view(splat_at(words, row + 1, word), np.int16))
        if BLOCK == 4:
            c += pair_products(ours, view(splat_at(words, row + 2, word), np.int16))
            d += pair_products(ours, view(splat_at(words, row + 3, word), np.int16))
    return (a, b, c, d)[:BLOCK]
