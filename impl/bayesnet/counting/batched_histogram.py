"""Counts many candidates against many cells in one pass over the rows, by a positional popcount.

The bitsets are transposed, so that each row has a word with one bit for each of 64 states. The rows are
sorted by cell, and a cell's words are added up in the 64 byte lanes of a vector. So the cost of a row does
not depend on the number of cells, and is shared by 64 states. A variable's last state needs no bit.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.impl.bayesnet.counting.bitsets import BLOCK_WORDS
from twinbench.impl.jit.alignment import on_cache_line
from twinbench.impl.jit.decorators import force_inlined, jit_only
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import astype, from_bits, load_at, splat, store_at, where

MAX_SUMS = 2**12
"""The most cells times words that are counted at once. Their sums then take 1 MB, and fit the L2 cache."""

_ROWS_PER_BYTE = 255
"""Rows are counted in lanes of one byte, which must be added to the sums before they overflow."""


@dataclass(frozen=True)
class HistogramBuffers(Struct):
    """One thread's."""

    order: NDArray[np.uint16]
    """The rows of a block, sorted by cell."""
    ends: NDArray[np.uint32]
    """Where each cell's rows end in `order`."""
    sums: NDArray[np.int32]
    """The result of `sum_words`: ``[words, cells, 64]``."""


def new_histogram_buffers(rows: int, most_sums: int) -> HistogramBuffers:
    return HistogramBuffers(
        np.empty(min(rows, 64 * BLOCK_WORDS), np.uint16),
        np.empty(most_sums, np.uint32),
        on_cache_line(np.empty, np.uint64, 32 * most_sums).view(np.int32),
    )


@jit_only
def transpose(bitsets: Words, chosen: Ints, words: Words) -> None:
    """Fill one word for each row, whose bit b says whether the row is in ``bitsets[chosen[b]]``."""
    for start in range(bitsets.shape[1]):
        values = splat(np.uint64(0), 64)
        for bit in range(len(chosen)):
            no_unroll()
            values = where(from_bits(bitsets[np.uint64(chosen[bit]), start], 64), values | 1 << bit, values)
        store_at(words, 64 * start, values)


@jit_only
def sum_words(
    buffers: HistogramBuffers, words: Words, indices: NDArray[np.uint32], cells: int, blocks: Ints
) -> None:
    """Count each bit of `words` in each of the `cells`, which the rows' `indices` name."""
    sums, order, ends = buffers.sums, buffers.order, buffers.ends
    for entry in range(len(words) * cells * 64):
        sums[entry] = 0
    for block in range(len(blocks)):
        first_row, copies = 64 * blocks[block, 0], blocks[block, 2]
        _sort_by_cell(indices[first_row : 64 * blocks[block, 1]], ends[:cells], order)
        for word in range(len(words)):
            own, start = words[word, first_row:], np.uint32(0)
            for cell in range(cells):
                while start < ends[cell]:
                    stop, counts = min(np.uint32(start + _ROWS_PER_BYTE), ends[cell]), splat(np.uint8(0), 64)
                    for place in range(np.uint64(start), np.uint64(stop)):
                        counts += astype(from_bits(own[order[place]], 64), np.uint8)
                    at, start = (word * cells + cell) * 64, stop
                    store_at(sums, at, load_at(sums, at, 64) + astype(counts, np.int32) * copies)


@force_inlined
def read_bit(buffers: HistogramBuffers, bit: int, counts: NDArray[np.int32]) -> None:
    """Copy the count in each cell of one `bit` of the words that were summed."""
    at = np.uint64((bit >> 6) * len(counts) * 64 + (bit & 63))
    for cell in range(len(counts)):
        no_unroll()
        counts[cell], at = buffers.sums[at], at + np.uint64(64)


@force_inlined
def _sort_by_cell(indices: NDArray[np.uint32], ends: NDArray[np.uint32], order: NDArray[np.uint16]) -> None:
    """A counting sort."""
    total = 0
    for cell in range(len(ends)):
        no_unroll()
        ends[cell] = 0
    for row in range(len(indices)):
        no_unroll()
        ends[indices[row]] += 1
    for cell in range(len(ends)):
        no_unroll()
        ends[cell], total = total, total + ends[cell]
    for row in range(len(indices)):
        no_unroll()
        place = ends[indices[row]]
        order[place], ends[indices[row]] = row, place + 1
