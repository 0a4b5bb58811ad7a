"""Exact dot products of int16 codes: the inner kernel of an integer matrix product, blocked in registers.

It multiplies a tile of `SINGLE_LANES` codes by `BLOCK_ROWS` other codes at once. One instruction (pmaddwd on
x86) takes two columns in each lane, which is why codes are stored in words of two int16, in float32 arrays.

The sums are int32, and `encoding` keeps the codes short enough that none overflows. A whole row within that
length would get ever coarser values as its columns grow. So a row is cut into *segments*, each of which may
be that long, and the segments' sums are added in float64. That is exact up to 2³⁰ columns.
"""

import numpy as np

from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.hints import ZERO, prefetch
from twinbench.impl.jit.processor import FEATURES
from twinbench.impl.jit.vectors import (
    SINGLE_LANES,
    Singles,
    Vector,
    astype,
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

SEGMENT_COLUMNS = 256
"""Codes of evenly spread values then err by about 1e-4, however wide they are. Shorter segments would make
them finer, but spend more of the time on adding the segments' sums."""

_SEGMENT_WORDS = SEGMENT_COLUMNS // 2


@force_inlined
def _segment_products(tile: Singles, words: Singles, row: int, first: int) -> tuple[Vector, ...]:
    """`exact_products` of the one segment from word `first` on, in int32."""
    ahead = (row + PREFETCH_ROWS) * words.shape[1]
    a = b = c = d = splat(np.int32(0), SINGLE_LANES)
    for word in range(first, min(first + _SEGMENT_WORDS, len(tile))):
        prefetch(words, ahead + BLOCK_ROWS * word)
        ours = view(load(tile, word), np.int16)
        a += pair_products(ours, view(splat_at(words, row, word), np.int16))
        b += pair_products(ours, view(splat_at(words, row + 1, word), np.int16))
        if BLOCK_ROWS == 4:
            c += pair_products(ours, view(splat_at(words, row + 2, word), np.int16))
            d += pair_products(ours, view(splat_at(words, row + 3, word), np.int16))
    return a, b, c, d


@force_inlined
def exact_products(tile: Singles, words: Singles, row: int) -> tuple[Vector, ...]:
    """The dot products of a tile of codes with the `BLOCK_ROWS` codes from `row` on, in float64.

    There are always four vectors, and any past `BLOCK_ROWS` are zero.
    """
    a = b = c = d = splat(0.0, SINGLE_LANES)
    for first in range(0, len(tile), _SEGMENT_WORDS):
        e, f, g, h = _segment_products(tile, words, row, first)
        a, b = a + astype(e, np.float64), b + astype(f, np.float64)
        c, d = c + astype(g, np.float64), d + astype(h, np.float64)
    return a, b, c, d


@force_inlined
def _to_singles(sums: tuple[Vector, ...]) -> tuple[Vector, ...]:
    a, b, c, d = sums
    return astype(a, np.float32), astype(b, np.float32), astype(c, np.float32), astype(d, np.float32)


@force_inlined
def block_products(tile: Singles, words: Singles, row: int) -> tuple[Vector, ...]:
    """`BLOCK_ROWS` of `exact_products`, rounded once to float32. A single segment needs no float64."""
    if len(tile) <= _SEGMENT_WORDS:
        return _to_singles(_segment_products(tile, words, row, ZERO))[:BLOCK_ROWS]
    return _to_singles(exact_products(tile, words, row))[:BLOCK_ROWS]
