"""The counting that every search rests on.

A search asks one question again and again: given some variables, what are the counts with each of many
candidates added? So the rows are first split into the *cells* of those variables, keeping only the cells that
occur, and then every candidate is tabulated against the same cells. While cells are few, each is a bit mask
over the rows, and a count is an AND and a popcount against the bit plane of a candidate's state, 512 rows at
a step. Once they are many, each row carries the number of its cell, and a table is one pass over the rows;
or, if candidates are many too, one pass takes a `Census` for them all.

Under MPI each rank counts its own rows, and a table is summed over the ranks before anything reads it. So all
ranks see the same cells and take the same decisions.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.impl.bayesnet.bit_counts import DIGITS, overlaps, spell
from twinbench.impl.bayesnet.census import Census, read, take
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.pointers import call_back
from twinbench.impl.jit.processor import FEATURES
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import BITS, LANES, load_at, splat, store_at

Counts = NDArray[np.int32]
Numbers = NDArray[np.uint32]

MOST_PLANES = 32
"""A variable with more states has no bit planes: they would take over twice the room of its codes."""

MOST_MASKS = 2**DIGITS
"""With more cells than this, bits would pay for hardly any candidate."""

BATCH_CELLS = 4096
"""Candidates are tabulated this many counts at a time, which stay in the first cache until scored."""

BLOCK_WORDS = 512
"""The rows of a block are few enough for a 16-bit count, and its masks stay in cache for all candidates."""

ROWS_PER_VECTOR, ROWS_PER_COUNT = 0.45 if "+avx512vpopcntdq" in FEATURES else 2.5, 3
"""The cost model, in the time that a pass takes for one row: of a vector's popcount, and of their sum."""

_CENSUS_ROW, _CENSUS_WORD, _CENSUS_COUNT = 4, 1.5 if "+avx512bw" in FEATURES else 2, 1
"""And in a census: of a row, of a word of its marks, and of a count."""

COUNT, MASKED, NUMBERED, SURVEYED, CONFIGURATIONS, SPARED = STATE = range(6)
"""In `Cells.state`: the cells; whether `masks`, `numbers` and `census` are current; the cells before a split;
and the passes that censuses have spared, or would have."""


class NoRoomError(Exception):
    """A candidate's table is larger than `Cells.table`."""


@dataclass(frozen=True)
class Rows(Struct):
    """This rank's rows, which all threads share."""

    codes: NDArray[np.uint16]
    blocks: Ints
    """Rows of (first word of the planes, end, the copies that each row there stands for)."""
    widths: Ints
    log_states: Floats
    planes: Words
    """A bit for each row, for each state of each variable that has at most `MOST_PLANES`."""
    first_plane: Ints
    total: int
    """The rows of all ranks."""
    popcounts: int
    """So many counts by popcount take as long as one pass over the rows."""
    merge: int
    """The address of a function that sums the start of `Cells.table` over the ranks; 0 in one process."""


@dataclass(frozen=True)
class Cells(Struct):
    """One thread's split of the rows, and its room to count."""

    state: Ints
    numbers: Numbers
    """Each row's cell."""
    keys: Numbers
    """For a block of rows, where each counts in a table."""
    sizes: Counts
    """With zeros after the last cell, up to the `stride`."""
    masks: Words
    """One for each cell; and after three to spare, the `DIGITS` masks in which numbers are put together."""
    origins: Counts
    """The cell that each was split from. The parts of one are neighbours."""
    states: Counts
    """The state that each has of the last variable."""
    origin_sizes: Counts
    table: Counts
    """For each candidate of a batch, ``[states, stride]``."""
    margin: Counts
    """For one candidate, ``[states, origins]``."""
    plan: Ints
    """For a batch, rows of (bit plane, where its counts go in `table`)."""
    census: Census
    rows: Rows


@force_inlined
def stride(state: Ints) -> int:
    """The length of a row of a table. Cells are counted four at a time."""
    return int(state[COUNT] + 3) & -4


@inlined
def group(cells: Cells, variables: Ints, count: int, without: int) -> None:
    """Split the rows by the first `count` of `variables`.

    If the one at the place `without` is left out, only the sizes are wanted, and nothing can be tabulated.
    """
    cells.state[COUNT], cells.state[MASKED], cells.state[NUMBERED] = 1, True, False
    cells.state[SURVEYED] = False
    for cell in range(4):
        cells.sizes[cell] = 0 if cell else cells.rows.total
    for word in range(cells.masks.shape[1]):
        cells.masks[0, word] = ~np.uint64(0)
    for place in range(count):
        if place != without:
            tabulate(cells, variables, place, place + 1)
            split(cells, variables[place], (without < 0) | (place + 1 < count))


@jit_only
def split(cells: Cells, variable: int, with_rows: bool) -> None:
    """Split every cell by the state of `variable`, just tabulated, and drop the parts that are empty."""
    rows, old, step = cells.rows, cells.state[COUNT], stride(cells.state)
    width, new = rows.widths[variable], ZERO
    for cell in range(old):
        total = 0
        for state in range(width):
            no_unroll()
            at, part = np.uint64(state * step + cell), np.uint64(new)
            size, cells.table[at] = cells.table[at], new
            cells.sizes[part], cells.origins[part], cells.states[part] = size, cell, state
            new, total = new + (size > 0), total + size
        cells.origin_sizes[cell] = total
    for cell in range(new, new + 3):
        no_unroll()
        cells.sizes[cell] = cells.states[cell] = 0
    cells.state[COUNT], cells.state[CONFIGURATIONS] = new, old
    if new == old or not with_rows:  # If the variable follows from those before it, no row moves.
        return
    if cells.state[MASKED] and new <= MOST_MASKS and width <= MOST_PLANES:
        first, words = rows.first_plane[variable], cells.masks.shape[1]
        for cell in range(new - 1, -1, -1):  # Backwards, since a cell's parts never come before it.
            origin, plane = cells.origins[np.uint64(cell)], first + cells.states[np.uint64(cell)]
            for word in range(0, words, LANES):
                no_unroll()
                both = load_at(cells.masks, origin * words + word) & load_at(
                    rows.planes, plane * words + word
                )
                store_at(cells.masks, cell * words + word, both)
        cells.state[NUMBERED] = False
    else:
        _number(cells, old)
        codes = rows.codes[variable]
        for row in range(len(codes)):
            cells.numbers[row] = cells.table[codes[row] * np.uint64(step) + cells.numbers[row]]
        cells.state[MASKED] = False


@inlined
def survey(cells: Cells, candidates: Ints, count: int) -> None:
    """Get ready to `tabulate` the first `count` of `candidates`, and no others: take a census, if it pays."""
    rows, census, step = cells.rows, cells.census, stride(cells.state)
    per_mark = step * ROWS_PER_VECTOR / BITS if cells.state[MASKED] else 1.0
    if per_mark * census.starts[-1] < _CENSUS_ROW:
        return
    first, stop, marks, passes = census.starts[-1], ZERO, 0, 0.0
    for variable in candidates[:count]:
        no_unroll()
        start, end = census.starts[variable], census.starts[variable + 1]
        if start < end:
            first, stop, marks = min(first, start), max(stop, end), marks + end - start
            passes += min(1.0, per_mark * (end - start))
    words = (stop + 63) // 64 - first // 64
    cost = _CENSUS_ROW + _CENSUS_WORD * words + _CENSUS_COUNT * step * marks / rows.codes.shape[1]
    if not (marks and cost < passes and step * words * 64 <= len(census.counts)):
        return
    cells.state[SPARED] += passes - cost
    if cells.state[SPARED] > len(rows.widths) / 2:  # The first census must also mark the rows.
        census.span[0], census.span[1], cells.state[SURVEYED] = first // 64, words, True
        _number(cells, cells.state[COUNT])
        take(census, rows.codes, rows.blocks, cells.numbers, step)


@jit_only
def tabulate(cells: Cells, candidates: Ints, start: int, stop: int) -> int:
    """Count a batch of ``candidates[start:stop]`` against the cells. Returns where the batch ends."""
    rows, count, step = cells.rows, cells.state[COUNT], stride(cells.state)
    surveyed = cells.state[SURVEYED]
    checkpoint()
    if step * rows.widths[candidates[start]] > len(cells.table):
        raise NoRoomError
    widest = MOST_PLANES if surveyed else min(MOST_PLANES, 1 + rows.popcounts // step) * cells.state[MASKED]
    end, length, planned = start, ZERO, 0
    while end < stop and (end == start or length + step * rows.widths[candidates[end]] <= BATCH_CELLS):
        variable, width = candidates[end], rows.widths[candidates[end]]
        if width <= widest and surveyed:
            read(cells.census, variable, step, cells.table[length:])
        elif width <= widest:
            for state in range(width - 1):
                no_unroll()
                cells.plan[planned, 0] = rows.first_plane[variable] + state
                cells.plan[planned, 1] = length + state * step
                planned += 1
        else:
            _number(cells, count)
            _tally(cells, rows.codes[variable], step, cells.table[length : length + width * step])
        end, length = end + 1, length + width * step
    if planned:
        _count_bits(cells.masks[:count], rows, cells.plan[:planned], cells.table)
    if rows.merge:
        call_back(rows.merge, length)
    at = ZERO
    for place in range(start, end):
        no_unroll()
        width = rows.widths[candidates[place]]
        if width <= widest or rows.merge:  # Some rank may have skipped the last state.
            _fill_last_state(cells.sizes, cells.table, at, width, step)
        at += width * step
    return end


@force_inlined
def sum_out_last(cells: Cells, at: int, width: int) -> int:
    """Fill `margin` from the table at `at`, by undoing the last split. Returns its length."""
    count, origins, step = cells.state[COUNT], cells.state[CONFIGURATIONS], stride(cells.state)
    for state in range(width):
        running, last = 0, -1
        for cell in range(count):
            origin = cells.origins[np.uint64(cell)]
            running = (running if origin == last else 0) + cells.table[np.uint64(at + state * step + cell)]
            cells.margin[np.uint64(state * origins + origin)], last = running, origin
    return int(width * origins)


@force_inlined
def _count_bits(masks: Words, rows: Rows, plan: Ints, table: Counts) -> None:
    """Four masks at a time stay in the first cache while all the planes pass by."""
    for block in range(len(rows.blocks)):
        start, stop, copies = rows.blocks[block, 0], rows.blocks[block, 1], rows.blocks[block, 2]
        for cell in range(0, len(masks), 4):
            for step in range(len(plan)):
                four = overlaps(masks, cell, rows.planes, plan[step, 0], start, stop) * copies
                at = plan[step, 1] + cell
                store_at(table, at, four + load_at(table, at, 4) if block else four)


@force_inlined
def _fill_last_state(sizes: Counts, table: Counts, at: int, width: int, step: int) -> None:
    """It has what the other states leave."""
    for cell in range(0, step, 4):
        no_unroll()
        rest = load_at(sizes, cell, 4)
        for state in range(width - 1):
            no_unroll()
            rest = rest - load_at(table, at + state * step + cell, 4)
        store_at(table, at + (width - 1) * step + cell, rest)


@jit_only
def _tally(cells: Cells, codes: NDArray[np.uint16], step: int, table: Counts) -> None:
    """Count the rows into ``table[state, cell]``. Apart from the counting, the keys vectorise."""
    for entry in range(len(table)):
        table[entry] = 0
    blocks = cells.rows.blocks
    for block in range(len(blocks)):
        stop, copies = min(64 * blocks[block, 1], len(codes)), blocks[block, 2]
        for start in range(64 * blocks[block, 0], stop, len(cells.keys)):
            keys, states, numbers = cells.keys[: stop - start], codes[start:], cells.numbers[start:]
            for row in range(len(keys)):
                keys[row] = states[row] * np.uint32(step) + numbers[row]
            for row in range(len(keys)):
                table[keys[row]] += copies


@jit_only
def _number(cells: Cells, count: int) -> None:
    """Write each row's cell, unless that is done already. A binary digit is the union of some masks."""
    if cells.state[NUMBERED]:
        return
    masks, digits, words = cells.masks, cells.masks[-DIGITS:], cells.masks.shape[1]
    for start in range(0, words, LANES):
        for digit in range(DIGITS):
            cell, union = 1 << digit, splat(np.uint64(0))
            while cell < count:
                cell, union = (cell + 1) | 1 << digit, union | load_at(masks, cell * words + start)
            store_at(digits, digit * words, union)
        for word in range(LANES):
            spell(digits, word, cells.numbers, (start + word) * 64)
    cells.state[NUMBERED] = True
