"""Counting with bitsets, which is also known as a bitmap index or a vertical layout.

A state's bitset has one bit for each row, set if the row is in that state. The rows that have two states
together are then counted by an AND and a popcount. This is fast because one SIMD step covers 512 rows.

All bitsets are rows of a 2-D array of words. They are padded with zeros to whole vectors.
"""

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Words
from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import (
    LANES,
    Vector,
    astype,
    from_bits,
    lane_numbers,
    load_at,
    popcounts,
    splat,
    store_at,
    sum_across,
    to_bits,
    view,
    where,
)

BLOCK_WORDS = 512
"""The most words that `count_intersections` takes at once. Their 32,768 rows fit a count of 16 bits."""

INDEX_BITS = 8
"""The bits of an index that `index_rows` writes. It builds them in the byte lanes of one vector."""


@force_inlined
def fill_bitsets(codes: NDArray[np.uint16], bitsets: Words) -> None:
    """Set the bitset of each state of one variable from its `codes`. The bitsets must start out as zeros."""
    whole_words = len(codes) // 64
    for word in range(whole_words):
        no_unroll()
        for state in range(len(bitsets)):
            no_unroll()
            bitsets[state, word] = to_bits(load_at(codes, word * 64, 64) == state)
    for row in range(whole_words * 64, len(codes)):
        no_unroll()
        bitsets[codes[row], whole_words] |= np.uint64(1) << np.uint64(row % 64)


@force_inlined
def count_intersections(
    masks: Words, first: int, bitsets: Words, chosen: int, word: int, stop: int
) -> Vector:
    """Count the rows that ``bitsets[chosen]`` shares with each of the four masks from ``masks[first]``.

    Only the words from `word` to `stop` are read. The result is four int32. Past the last mask a count is 0,
    but its memory is read, so three more masks must be allocated.
    """
    a = b = c = d = splat(np.uint64(0))
    while word < stop:
        bits = load_at(bitsets, (chosen, word))
        a += popcounts(bits & load_at(masks, (first, word)))
        b += popcounts(bits & load_at(masks, (first + 1, word)))
        c += popcounts(bits & load_at(masks, (first + 2, word)))
        d += popcounts(bits & load_at(masks, (first + 3, word)))
        word += LANES
    # Packed into 16 bits each, the four counts need only one sum across the lanes.
    sums = view(splat(sum_across(a | b << 16 | c << 32 | d << 48), 1), np.uint16)
    return where(lane_numbers(np.int32, 4) < len(masks) - first, astype(sums, np.int32), 0)


@force_inlined
def index_rows(masks: Words, count: int, indices: NDArray[np.uint32]) -> None:
    """Write for each row which of the first `count` masks holds it. The masks must be disjoint.

    Bit b of the indices is the union of the masks whose own index has bit b. These unions are built in the
    last `INDEX_BITS` rows of `masks`, and then transposed.
    """
    unions, words = masks[-INDEX_BITS:], masks.shape[1]
    for start in range(0, words, LANES):
        for bit in range(INDEX_BITS):
            mask, union = 1 << bit, splat(np.uint64(0))
            while mask < count:
                mask, union = (mask + 1) | 1 << bit, union | load_at(masks, mask * words + start)
            store_at(unions, bit * words, union)
        for word in range(LANES):
            values = splat(np.uint8(0), 64)
            for bit in range(INDEX_BITS):
                values = where(from_bits(unions[bit, np.uint64(word)], 64), values | 1 << bit, values)
            store_at(indices, (start + word) * 64, astype(values, np.uint32))
