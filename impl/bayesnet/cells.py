"""The counting that every search rests on.

A search asks one question again and again: given some variables, what are the counts with each of many
candidates added? So the rows are first split into the *cells* of those variables, keeping only the cells that
occur, and then every candidate is tabulated against the same cells. While cells are few, each is a bit mask
over the rows, and a count is an AND and a popcount against the bit plane of a candidate's state, 512 rows at
a step. Once they are many, each row carries the number of its cell, and a table is one pass over the rows.

Under MPI each rank counts its own rows, and a table is summed over the ranks before anything reads it. So all
ranks see the same cells and take the same decisions.
"""

from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.impl.bayesnet.intrinsics import LANES, call_back, matches, overlaps
from twinbench.impl.bits import lowest_bit
from twinbench.impl.kernels import kernel

Counts = NDArray[np.int32]

MOST_PLANES = 32
"""A variable with more states has no bit planes: they would take over twice the room of its codes."""

MOST_MASKS = 256
"""With more cells than this, bits would pay for hardly any candidate."""

BATCH_CELLS = 4096
"""Candidates are tabulated this many counts at a time, which stay in the first cache until scored."""

_BLOCK_WORDS = 512
"""The rows of a block are few enough for a 16-bit count, and its masks stay in cache for all candidates."""

_STEPS_PER_POPCOUNT = 6
_ROWS_PER_STEP = 0.8
"""The cost model: a count takes a step for each vector and 6 more; the other way, a step covers 0.8 rows."""

ZERO = cast(int, np.int64(0))
"""For a counter that is passed on: from a literal 0, numba would compile the callee twice."""

COUNT, MASKED, NUMBERED, CONFIGURATIONS = range(4)
"""In `Cells.state`: the cells, whether `masks` and `numbers` are current, and the cells before a split."""


class Rows(NamedTuple):
    """This rank's rows, which all threads share."""

    codes: NDArray[np.uint16]
    widths: Ints
    log_states: Floats
    planes: Words
    """A bit for each row, for each state of each variable that has at most `MOST_PLANES`."""
    first_plane: Ints
    total: int
    """The rows of all ranks."""
    merge: int
    """The address of a function that sums the start of `Cells.table` over the ranks; 0 in one process."""


class Cells(NamedTuple):
    """One thread's split of the rows, and its room to count."""

    state: Ints
    masks: Words
    numbers: NDArray[np.uint32]
    """Each row's cell."""
    sizes: Counts
    origins: Counts
    """The cell that each was split from."""
    origin_sizes: Counts
    table: Counts
    """For each candidate of a batch, ``[states, cells]``."""
    margin: Counts
    """For one candidate, ``[states, origins]``."""
    plan: Ints
    """For a batch, rows of (bit plane, where its counts go in `table`)."""


# Kernels that allocate nothing do without reference counts, which threads would contend for.
counting = kernel(_nrt=False)


@counting
def pack(codes: NDArray[np.uint16], variable: int, planes: Words, first: int, width: int) -> None:
    """Set the bit planes of one variable, which start out 0."""
    rows = codes.shape[1]
    for word in range(rows // 64):
        for state in range(width):
            planes[first + state, word] = matches(codes, variable, word * 64, state)
    for row in range(rows // 64 * 64, rows):
        planes[first + codes[variable, row], row // 64] |= np.uint64(1) << np.uint64(row % 64)


@counting
def pack_all(rows: Rows, start: int, stop: int) -> None:
    """Set the bit planes of a span of variables."""
    for variable in range(start, stop):
        if rows.widths[variable] <= MOST_PLANES:
            pack(rows.codes, variable, rows.planes, rows.first_plane[variable], rows.widths[variable])


@counting
def gather(rows: Rows, cells: Cells) -> None:
    """Put all rows in one cell."""
    cells.state[COUNT], cells.state[MASKED], cells.state[NUMBERED] = 1, True, False
    cells.sizes[0] = rows.total
    for word in range(cells.masks.shape[1]):
        cells.masks[0, word] = ~np.uint64(0)


@counting
def split(rows: Rows, cells: Cells, variables: Ints, place: int) -> None:
    """Split every cell by the state of ``variables[place]``, and drop the parts that are empty."""
    tabulate(rows, cells, variables, place, place + 1)
    variable, old, table = variables[place], cells.state[COUNT], cells.table
    width, new = rows.widths[variable], 0
    for cell in range(old):
        cells.origin_sizes[cell] = cells.sizes[cell]
    for cell in range(old):
        for state in range(width):
            size, table[state * old + cell] = table[state * old + cell], -1
            if size:
                cells.sizes[new], cells.origins[new], table[state * old + cell] = size, cell, new
                new += 1
    cells.state[COUNT], cells.state[CONFIGURATIONS] = new, old
    if new == old:  # The variable follows from those before it, and every cell stays as it is.
        return
    if cells.state[MASKED] and new <= MOST_MASKS and width <= MOST_PLANES:
        # Backwards, since a cell's parts never come before it.
        for cell in range(old - 1, -1, -1):
            for state in range(width - 1, -1, -1):
                part, plane = table[state * old + cell], rows.first_plane[variable] + state
                if part >= 0:
                    _intersect(cells.masks[cell], rows.planes[plane], cells.masks[part], part == cell)
        cells.state[NUMBERED] = False
    else:
        _number(cells.state, cells.masks[:old], cells.numbers)
        _renumber(rows.codes[variable], cells.numbers, old, table)
        cells.state[MASKED] = False


@counting
def tabulate(rows: Rows, cells: Cells, candidates: Ints, start: int, stop: int) -> int:
    """Count a batch of ``candidates[start:stop]`` against the cells. Returns where the batch ends."""
    count, words, table = cells.state[COUNT], cells.masks.shape[1], cells.table
    end, length = start + 1, count * rows.widths[candidates[start]]
    while end < stop and length + count * rows.widths[candidates[end]] <= BATCH_CELLS:
        length += count * rows.widths[candidates[end]]
        end += 1
    for entry in range(length):
        table[entry] = 0
    steps = (count + 3) // 4 * 4 * (words // LANES + _STEPS_PER_POPCOUNT)
    widest = min(MOST_PLANES, 1 + int(rows.codes.shape[1] / _ROWS_PER_STEP) // steps) * cells.state[MASKED]
    at = planned = 0
    for place in range(start, end):
        variable = candidates[place]
        if rows.widths[variable] <= widest:
            for state in range(rows.widths[variable] - 1):
                cells.plan[planned, 0], cells.plan[planned, 1] = (
                    rows.first_plane[variable] + state,
                    at + state * count,
                )
                planned += 1
        else:
            _number(cells.state, cells.masks[:count], cells.numbers)
            _tally(rows.codes[variable], cells.numbers, count, table[at:])
        at += rows.widths[variable] * count
    if planned:
        _count_bits(cells.masks, count, rows.planes, cells.plan[:planned], table)
    if rows.merge:
        call_back(rows.merge, length)
    at = 0
    for place in range(start, end):
        width = rows.widths[candidates[place]]
        if (
            width <= widest or rows.merge
        ):  # The last state has what the others leave. Some rank may have skipped it.
            last = at + (width - 1) * count
            for cell in range(count):
                rest = cells.sizes[np.uint64(cell)]
                for state in range(width - 1):
                    rest -= table[np.uint64(at + state * count + cell)]
                table[np.uint64(last + cell)] = rest
        at += width * count
    return int(end)


@kernel(_nrt=False, inline="always")
def sum_out_last(cells: Cells, at: int, width: int) -> int:
    """Fill `margin` from the table at `at`, by undoing the last split. Returns its length."""
    count, origins = cells.state[COUNT], cells.state[CONFIGURATIONS]
    for state in range(width):
        running = 0  # Cells of one origin are neighbours, so no count is read back.
        for cell in range(count):
            origin = cells.origins[np.uint64(cell)]
            same = cell > 0 and origin == cells.origins[np.uint64(cell - 1)]
            running = running * same + cells.table[np.uint64(at + state * count + cell)]
            cells.margin[np.uint64(state * origins + origin)] = running
    return int(width * origins)


@counting
def _count_bits(masks: Words, count: int, planes: Words, plan: Ints, table: Counts) -> None:
    """Four masks at a time stay in the first cache while all the planes pass by."""
    for block in range(0, masks.shape[1], _BLOCK_WORDS):
        block_end = min(masks.shape[1], block + _BLOCK_WORDS)
        for cell in range(0, count, 4):
            real = (
                -1 if count - cell >= 4 else (1 << 16 * (count - cell)) - 1
            )  # Lanes past the last cell add 0.
            for step in range(len(plan)):
                four, at = (
                    overlaps(masks, cell, planes, plan[step, 0], block, block_end) & real,
                    plan[step, 1] + cell,
                )
                for lane in range(4):
                    table[np.uint64(at + lane)] += (four >> 16 * lane) & 0xFFFF


@counting
def _tally(codes: NDArray[np.uint16], numbers: NDArray[np.uint32], count: int, table: Counts) -> None:
    """Add each row to ``table[state, cell]``."""
    for row in range(len(codes)):
        table[codes[row] * np.uint64(count) + numbers[row]] += 1


@counting
def _renumber(codes: NDArray[np.uint16], numbers: NDArray[np.uint32], count: int, table: Counts) -> None:
    """Give each row the number in ``table[state, cell]``."""
    for row in range(len(codes)):
        numbers[row] = table[codes[row] * np.uint64(count) + numbers[row]]


@counting
def _intersect(mask: Words, plane: Words, out: Words, in_place: bool) -> None:
    if in_place:  # Spelled out, since a loop whose arrays overlap falls back to one word at a time.
        for word in range(len(mask)):
            mask[word] &= plane[word]
    else:
        for word in range(len(mask)):
            out[word] = mask[word] & plane[word]


@counting
def _number(state: Ints, masks: Words, numbers: NDArray[np.uint32]) -> None:
    """Write each row's cell, unless that is done already."""
    if state[NUMBERED]:
        return
    for row in range(len(numbers)):
        numbers[row] = 0
    for cell in range(1, len(masks)):
        for word in range(masks.shape[1]):
            bits = masks[cell, word]
            while bits:
                numbers[np.uint64(word * 64 + lowest_bit(bits))] = cell
                bits &= bits - np.uint64(1)
    state[NUMBERED] = True
