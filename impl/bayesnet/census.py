"""Counts all candidates against many cells in one pass over the rows.

A row has a bit, its *mark*, for the state that it takes of each variable. Adding a word of marks to the
counts of the row's cell serves 64 states at once, however many cells there are. A variable's last state has
no mark, since it has what the others leave.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.impl.bayesnet.bit_counts import add_bits
from twinbench.impl.bayesnet.joint import BLOCK_ROWS
from twinbench.impl.jit.alignment import on_cache_line
from twinbench.impl.jit.decorators import force_inlined, inlined
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.structs import Struct

_MOST_COUNTS = 2**20
"""More would leave the cache."""

_LEAST_CODES = 2**15
"""On a smaller table, a census would hardly repay the making of its room."""


@dataclass(frozen=True)
class Census(Struct):
    """The marks, which all threads share, and one thread's room to count."""

    starts: Ints
    """Where the marks of each variable start, and where the last end."""
    marks: Words
    """``[words, rows]``."""
    marked: Ints
    """Whether this thread has filled in each word of `marks`. Most searches of short tables need none."""
    draft: Words
    """Marks are put together here, so that threads only ever write the same values, and need no lock."""
    span: Ints
    """The first word that was last counted, and how many."""
    order: NDArray[np.uint16]
    """The rows of a block, by cell."""
    ends: NDArray[np.uint32]
    """Where those of each cell end."""
    counts: NDArray[np.int32]
    """``[words of the span, cells, 64]``."""


def censuses(widths: Ints, rows: int) -> Callable[[int], Census]:
    """Makes each thread's, for so many cells. A width of 1 stands for any variable that has no marks."""
    return (lambda _: _NONE) if len(widths) * rows < _LEAST_CODES else _sharing_marks(widths, rows)


def _sharing_marks(widths: Ints, rows: int) -> Callable[[int], Census]:
    starts = np.append(0, np.cumsum(widths - 1))
    return partial(_room, starts, np.empty((starts[-1] // 64 + 1, rows), np.uint64))


def _room(starts: Ints, marks: Words, cells: int) -> Census:
    size = min(_MOST_COUNTS // 64, cells * len(marks))
    return Census(
        starts,
        marks,
        np.zeros(len(marks), np.int64),
        np.empty(BLOCK_ROWS, np.uint64),
        np.empty(2, np.int64),
        np.empty(min(marks.shape[1], 2**16), np.uint16),
        np.empty(size, np.uint32),
        on_cache_line(np.empty, np.uint64, 32 * size).view(np.int32),
    )


_NONE = _sharing_marks(np.empty(0, np.int64), 0)(0)


@inlined
def take(
    census: Census, codes: NDArray[np.uint16], blocks: Ints, numbers: NDArray[np.uint32], cells: int
) -> None:
    """Count the marks of the `span` in each of the `cells` that the rows' `numbers` name."""
    first, words = census.span[0], census.span[1]
    for place in range(words * cells * 64):
        census.counts[place] = 0
    for block in range(len(blocks)):
        row, copies = 64 * blocks[block, 0], blocks[block, 2]
        _sort(census, numbers[row : min(64 * blocks[block, 1], codes.shape[1])], cells)
        for word in range(first, first + words):
            if not census.marked[word]:
                _mark(census, codes, word)
            marks, start = census.marks[word, row:], ZERO
            for cell in range(cells):
                while start < census.ends[cell]:
                    stop, at = min(start + 255, census.ends[cell]), ((word - first) * cells + cell) * 64
                    add_bits(census.counts, at, marks, census.order, start, stop, copies)
                    start = stop


@force_inlined
def _sort(census: Census, numbers: NDArray[np.uint32], cells: int) -> None:
    ends, total = census.ends, 0
    for cell in range(cells):
        no_unroll()
        ends[cell] = 0
    for row in range(len(numbers)):
        no_unroll()
        ends[numbers[row]] += 1
    for cell in range(cells):
        no_unroll()
        ends[cell], total = total, total + ends[cell]
    for row in range(len(numbers)):
        no_unroll()
        place = ends[numbers[row]]
        census.order[place], ends[numbers[row]] = row, place + 1


@force_inlined
def read(census: Census, variable: int, cells: int, table: NDArray[np.int32]) -> None:
    """Fill ``table[state, cell]``, but for the last state."""
    first = census.starts[variable]
    for state in range(census.starts[variable + 1] - first):
        no_unroll()
        mark = first + state
        at = np.uint64(((mark >> 6) - census.span[0]) * cells * 64 + (mark & 63))
        for entry in range(np.uint64(state * cells), np.uint64((state + 1) * cells)):
            no_unroll()
            table[entry], at = census.counts[at], at + np.uint64(64)


@force_inlined
def _mark(census: Census, codes: NDArray[np.uint16], word: int) -> None:
    for start in range(0, codes.shape[1], len(census.draft)):
        draft, marks = census.draft[: codes.shape[1] - start], census.marks[word, start:]
        for row in range(len(draft)):
            draft[row] = 0
        for variable in range(len(codes)):
            first, stop = (
                census.starts[variable] - 64 * word,
                min(census.starts[variable + 1] - 64 * word, 64),
            )
            if stop > max(first, 0):
                states = codes[variable, start:]
                for row in range(len(draft)):
                    bit = np.uint64(first + states[row])
                    draft[row] |= np.uint64(bit < np.uint64(stop)) << (bit & np.uint64(63))
        for row in range(len(draft)):
            no_unroll()
            marks[row] = draft[row]
    census.marked[word] = True
