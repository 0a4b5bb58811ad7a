"""The SIMD steps of counting with bit planes. A plane has a bit for each row, set if it is in some state."""

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Words
from twinbench.impl.jit.decorators import force_inlined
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
    view,
    where,
)

DIGITS = 8
"""The bits of a number that `spell` takes."""


@force_inlined
def overlaps(masks: Words, mask: int, planes: Words, plane: int, word: int, stop: int) -> Vector:
    """The bits that a plane shares with each of the four masks from `mask`, from `word` to `stop`, as int32.

    Past the last mask the counts are 0, though the memory is read. They are summed at once, in 16 bits each.
    """
    a = b = c = d = splat(np.uint64(0))
    while word < stop:
        bits = load_at(planes, (plane, word))
        a += popcounts(bits & load_at(masks, (mask, word)))
        b += popcounts(bits & load_at(masks, (mask + 1, word)))
        c += popcounts(bits & load_at(masks, (mask + 2, word)))
        d += popcounts(bits & load_at(masks, (mask + 3, word)))
        word += LANES
    sums = view(splat(sum_across(a | b << 16 | c << 32 | d << 48), 1), np.uint16)
    return where(lane_numbers(np.int32, 4) < len(masks) - mask, astype(sums, np.int32), 0)


@force_inlined
def add_bits(
    counts: NDArray[np.int32],
    index: int,
    words: Words,
    chosen: NDArray[np.uint16],
    start: int,
    stop: int,
    copies: int,
) -> None:
    """Add the bits of ``words[chosen[start:stop]]``, times `copies`, to the 64 `counts` from `index`.

    This is a positional popcount. The bits are summed in bytes, so there may be at most 255 words.
    """
    sums = splat(np.uint8(0), 64)
    while start < stop:
        sums += astype(from_bits(words[chosen[np.uint64(start)]], 64), np.uint8)
        start += 1
    store_at(counts, index, load_at(counts, index, 64) + astype(sums, np.int32) * copies)


@force_inlined
def spell(digits: Words, word: int, numbers: NDArray[np.uint32], row: int) -> None:
    """Write the 64 `numbers` from `row`, whose binary digits are the bits of ``digits[:, word]``."""
    values = splat(np.uint8(0), 64)
    for digit in range(DIGITS):
        values = where(from_bits(digits[digit, np.uint64(word)], 64), values | 1 << digit, values)
    store_at(numbers, row, astype(values, np.uint32))
