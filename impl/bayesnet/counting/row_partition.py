"""Counts many candidate variables against one set of variables, by partition refinement.

A search asks the same question again and again: given some variables, what are the counts with each of many
candidates added? `group_rows` partitions the rows into the cells of the given variables, one variable at a
time, and keeps only the cells that occur. `tabulate` then counts each candidate against those cells. So the
grouping is paid for once, and memory follows the rows however many configurations there are.

A partition has two forms, and `tabulate` takes the cheaper way for each candidate:

- While the cells are few, each is a *mask*, which is a bitset over the rows. A count is the popcount of a
  mask and a state's bitset. The cost grows with the number of cells.
- Otherwise each row holds the *index* of its cell, and a table is a histogram. The cost is one pass over the
  rows, whatever the number of cells.

Under MPI each rank counts its own rows, and each table is summed over the ranks before anything reads it. All
ranks therefore see the same cells and take the same decisions. They must make the same calls in the same
order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.impl.bayesnet.counting.bitsets import BLOCK_WORDS, count_intersections, index_rows
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.pointers import call_back
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import LANES, load_at, store_at

Counts = NDArray[np.int32]
Indices = NDArray[np.uint32]

BATCH_COUNTS = 4096
"""Candidates are tabulated in batches of this many counts, which stay in the L1 cache to be scored."""

CELLS, ORIGINS, HAS_MASKS, HAS_INDICES = STATUS = range(4)
"""The entries of `RowPartition.status`: the number of cells, their number before the last refinement, and
whether each of the two forms is up to date."""


class TableTooLargeError(Exception):
    """One candidate's table of counts does not fit in `RowPartition.table`."""


@dataclass(frozen=True)
class EncodedRows(Struct):
    """This rank's rows, as codes and as bitsets. All threads share them."""

    codes: NDArray[np.uint16]
    """``[variables, rows]``."""
    widths: Ints
    log_states: Floats
    """The logarithm of each variable's declared number of states."""
    bitsets: Words
    """One for each state of each variable whose width is at most `max_bitset_states`."""
    first_bitset: Ints
    """Where each variable's states start in `bitsets`."""
    max_bitset_states: int
    max_masks: int
    """A partition of more cells than this has only indices."""
    popcounts_per_pass: int
    """This many counts by popcount take as long as one histogram of the rows."""
    total: int
    """The number of rows on all ranks."""
    sum_over_ranks: int
    """The address of a function that sums the first n counts of `RowPartition.table`, or 0 without MPI."""


@dataclass(frozen=True)
class RowPartition(Struct):
    """One thread's partition of the rows into cells, and its buffers for counting."""

    status: Ints
    masks: Words
    """One for each cell, and then spare ones for the kernels of `bitsets`."""
    indices: Indices
    """The cell of each row."""
    sizes: Counts
    """The number of rows in each cell, padded with zeros up to the `stride`."""
    last_states: Counts
    """Each cell's state of the last variable that refined the partition."""
    origins: Counts
    """For each cell, the cell that the last refinement split it from. Cells of one origin are adjacent."""
    origin_sizes: Counts
    table: Counts
    """The result of `tabulate`: ``[states, stride]`` for each candidate of a batch, one after another."""
    margin: Counts
    """The result of `sum_out_last`: ``[states, origins]`` for one candidate."""
    keys: Indices
    """For a block of rows, the place in a table where each row counts."""
    queued: Ints
    """The counts of a batch that go by popcount, as rows of (bitset, place in `table`)."""
    rows: EncodedRows


@force_inlined
def stride(status: Ints) -> int:
    """Return the length of a row of a table: the number of cells, rounded up to the four counted at once."""
    return int(status[CELLS] + 3) & -4


@inlined
def group_rows(cells: RowPartition, variables: Ints, count: int, without: int) -> None:
    """Partition the rows by the first `count` of `variables`.

    Unless `without` is negative, the variable at that place is left out. Only the cells' sizes are then
    computed for the last variable, so nothing can be tabulated afterwards.
    """
    cells.status[CELLS], cells.status[HAS_MASKS], cells.status[HAS_INDICES] = 1, True, False
    for cell in range(4):
        cells.sizes[cell] = 0 if cell else cells.rows.total
    for word in range(cells.masks.shape[1]):
        cells.masks[0, word] = ~np.uint64(0)
    for place in range(count):
        if place != without:
            tabulate(cells, variables, place, place + 1)
            refine(cells, variables[place], (without < 0) | (place + 1 < count))


@jit_only
def refine(cells: RowPartition, variable: int, move_rows: bool) -> None:
    """Split every cell by the states of `variable`, which was just tabulated, and drop the empty parts.

    Without `move_rows`, the masks and the indices are left out of date.
    """
    rows, old, step = cells.rows, cells.status[CELLS], stride(cells.status)
    width, new = rows.widths[variable], ZERO
    for cell in range(old):
        total = 0
        for state in range(width):
            no_unroll()
            at, part = np.uint64(state * step + cell), np.uint64(new)
            size, cells.table[at] = (
                cells.table[at],
                new,
            )  # The table now maps (state, old cell) to a new cell.
            cells.sizes[part], cells.origins[part], cells.last_states[part] = size, cell, state
            new, total = new + (size > 0), total + size
        cells.origin_sizes[cell] = total
    for cell in range(new, new + 3):
        no_unroll()
        cells.sizes[cell] = cells.last_states[cell] = 0
    cells.status[CELLS], cells.status[ORIGINS] = new, old
    if new == old or not move_rows:  # If no cell was split, every row stays where it is.
        return
    if cells.status[HAS_MASKS] and new <= rows.max_masks and width <= rows.max_bitset_states:
        first, masks, words = rows.first_bitset[variable], cells.masks, cells.masks.shape[1]
        for cell in range(new - 1, -1, -1):  # Going backwards overwrites no origin that is still needed.
            origin, bitset = cells.origins[np.uint64(cell)], first + cells.last_states[np.uint64(cell)]
            for word in range(0, words, LANES):
                no_unroll()
                both = load_at(masks, origin * words + word) & load_at(rows.bitsets, bitset * words + word)
                store_at(masks, cell * words + word, both)
        cells.status[HAS_INDICES] = False
    else:
        _ensure_indices(cells, old)
        codes = rows.codes[variable]
        for row in range(len(codes)):
            cells.indices[row] = cells.table[codes[row] * np.uint64(step) + cells.indices[row]]
        cells.status[HAS_MASKS] = False


@jit_only
def tabulate(cells: RowPartition, candidates: Ints, start: int, stop: int) -> int:
    """Count as many of ``candidates[start:stop]`` as fit in one batch, and return where the batch ends."""
    rows, count, step = cells.rows, cells.status[CELLS], stride(cells.status)
    checkpoint()
    if step * rows.widths[candidates[start]] > len(cells.table):
        raise TableTooLargeError
    # Candidates up to this width are counted by popcount. Their last state is found by subtraction.
    widest = min(rows.max_bitset_states, 1 + rows.popcounts_per_pass // step) * cells.status[HAS_MASKS]
    end, length, queued = start, ZERO, 0
    while end < stop and (end == start or length + step * rows.widths[candidates[end]] <= BATCH_COUNTS):
        variable, width = candidates[end], rows.widths[candidates[end]]
        if width <= widest:
            for state in range(width - 1):
                no_unroll()
                cells.queued[queued, 0] = rows.first_bitset[variable] + state
                cells.queued[queued, 1] = length + state * step
                queued += 1
        else:
            _ensure_indices(cells, count)
            _histogram(cells, rows.codes[variable], step, cells.table[length : length + width * step])
        end, length = end + 1, length + width * step
    if queued:
        _count_queued(cells.masks[:count], rows.bitsets, cells.queued[:queued], cells.table)
    if rows.sum_over_ranks:
        call_back(rows.sum_over_ranks, length)
    at = ZERO
    for place in range(start, end):
        no_unroll()
        width = rows.widths[candidates[place]]
        if width <= widest or rows.sum_over_ranks:  # Another rank may have used popcounts where this did not.
            _fill_last_state(cells.sizes, cells.table, at, width, step)
        at += width * step
    return end


@force_inlined
def sum_out_last(cells: RowPartition, at: int, width: int) -> int:
    """Sum the table at `at` over the last variable of the partition, into `margin`. Return its length."""
    count, origins, step = cells.status[CELLS], cells.status[ORIGINS], stride(cells.status)
    for state in range(width):
        running, last = 0, -1
        for cell in range(count):
            origin = cells.origins[np.uint64(cell)]
            running = (running if origin == last else 0) + cells.table[np.uint64(at + state * step + cell)]
            cells.margin[np.uint64(state * origins + origin)], last = running, origin
    return int(width * origins)


@force_inlined
def _count_queued(masks: Words, bitsets: Words, queued: Ints, table: Counts) -> None:
    """Count each queued bitset in every cell. A block of four masks stays in the L1 cache for all of them."""
    for start in range(0, masks.shape[1], BLOCK_WORDS):
        stop = min(start + BLOCK_WORDS, masks.shape[1])
        for cell in range(0, len(masks), 4):
            for item in range(len(queued)):
                four = count_intersections(masks, cell, bitsets, queued[item, 0], start, stop)
                at = queued[item, 1] + cell
                store_at(table, at, four + load_at(table, at, 4) if start else four)


@force_inlined
def _fill_last_state(sizes: Counts, table: Counts, at: int, width: int, step: int) -> None:
    """Set the last state's count in each cell to the cell's size less the counts of the other states."""
    for cell in range(0, step, 4):
        no_unroll()
        rest = load_at(sizes, cell, 4)
        for state in range(width - 1):
            no_unroll()
            rest = rest - load_at(table, at + state * step + cell, 4)
        store_at(table, at + (width - 1) * step + cell, rest)


@jit_only
def _histogram(cells: RowPartition, codes: NDArray[np.uint16], step: int, table: Counts) -> None:
    """Count the rows into ``table[state, cell]``. The keys get their own loop, so that it vectorises."""
    for entry in range(len(table)):
        table[entry] = 0
    for start in range(0, len(codes), len(cells.keys)):
        keys, states, indices = cells.keys[: len(codes) - start], codes[start:], cells.indices[start:]
        for row in range(len(keys)):
            keys[row] = states[row] * np.uint32(step) + indices[row]
        for row in range(len(keys)):
            table[keys[row]] += 1


@jit_only
def _ensure_indices(cells: RowPartition, count: int) -> None:
    """Derive the indices from the `count` masks, unless they are up to date."""
    if not cells.status[HAS_INDICES]:
        index_rows(cells.masks, count, cells.indices)
        cells.status[HAS_INDICES] = True
