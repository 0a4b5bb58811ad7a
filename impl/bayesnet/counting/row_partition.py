"""Counts many candidate variables against one set of variables, by partition refinement.

A search asks the same question again and again: given some variables, what are the counts with each of many
candidates added? `group_rows` partitions the rows into the cells of the given variables, one variable at a
time, and keeps only the cells that occur. `tabulate` then counts each candidate against those cells. So the
grouping is paid for once, and memory follows the rows however many configurations there are.

A partition has two forms, and `tabulate` takes the cheaper way for each candidate:

- While the cells are few, each is a *mask*, which is a bitset over the rows. A count is the popcount of a
  mask and a state's bitset. The cost grows with the number of cells.
- Otherwise each row holds the *index* of its cell, and a table is a histogram. The cost is one pass over the
  rows, whatever the number of cells. If there are many candidates, `batched_histogram` counts them together.

Under MPI each rank counts its own rows, and a batch of tables is summed over the ranks, in one message,
before anything reads it. All ranks therefore see the same cells and take the same decisions. They must make
the same calls in the same order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats, Ints, Words
from twinbench.impl.bayesnet.counting.batched_histogram import (
    HistogramBuffers,
    read_bit,
    sum_words,
    transpose,
)
from twinbench.impl.bayesnet.counting.bitsets import count_intersections, index_rows
from twinbench.impl.jit.callbacks import call_back
from twinbench.impl.jit.decorators import force_inlined, inlined, jit_only, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import LANES, load_at, store_at

Counts = NDArray[np.int32]
Indices = NDArray[np.uint32]

CELLS, ORIGINS, HAS_MASKS, HAS_INDICES = STATUS = range(4)
"""The entries of `RowPartition.status`: the number of cells, their number before the last refinement, and
whether each of the two forms is up to date."""

LENGTH, QUEUED, SCANNED, FIRST_WORD, WORDS, TABLES = PLAN = range(6)
"""The entries of `RowPartition.plan`: the counts in a batch; the rows in use of `queued` and of `scanned`;
the words of a batched histogram, or none for popcounts; and the tables in all batches so far."""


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
    words: Words
    """``[words, rows]``: the bitsets transposed for `batched_histogram`, without each variable's last."""
    first_bit: Ints
    """Where each variable's states start among the bits of a row's `words`."""
    bitset_of_bit: Ints
    blocks: Ints
    """Rows of (first word in a bitset, end, the copies that each row in that block stands for)."""
    max_bitset_states: int
    max_masks: int
    """A partition of more cells than this has only indices."""
    batch_counts: int
    popcounts_per_pass: int
    """This many counts by popcount take as long as one histogram of the rows."""
    passes_to_sort: float
    passes_per_word: float
    """With `passes_to_sort`, the time of a batched histogram in plain histograms."""
    total: int
    """The number of rows on all ranks."""
    count_on_ranks: Ints
    """The handle of a `Callback` that does `count_batch` and sums it over the ranks. Empty without MPI."""


@dataclass(frozen=True)
class RowPartition(Struct):
    """One thread's partition of the rows into cells, and its buffers for counting."""

    status: Ints
    plan: Ints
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
    configurations: Ints
    """Each cell's number in mixed radix, in which the last variable changes fastest. It may overflow."""
    table: Counts
    """The result of `tabulate`: ``[states, stride]`` for each candidate of a batch, one after another."""
    margin: Counts
    """The result of `sum_out_last`: ``[states, origins]`` for one candidate."""
    keys: Indices
    """For a block of rows, the place in a table where each row counts."""
    queued: Ints
    """The counts of a batch that go by bitsets, as rows of (bitset, place in `table`, bit)."""
    scanned: Ints
    """The candidates of a batch that get a histogram each, as rows of (variable, place in `table`)."""
    transposed: Ints
    """Whether this thread has filled each of the `words`. Threads write the same values, so need no lock."""
    histogram: HistogramBuffers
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
    cells.configurations[0] = 0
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
    for cell in range(new - 1, -1, -1):  # Going backwards overwrites no origin that is still needed.
        no_unroll()
        part = np.uint64(cell)
        before = cells.configurations[np.uint64(cells.origins[part])]
        cells.configurations[part] = before * width + cells.last_states[part]
    cells.status[CELLS], cells.status[ORIGINS] = new, old
    if new == old or not move_rows:  # If no cell was split, every row stays where it is.
        return
    if cells.status[HAS_MASKS] and new <= rows.max_masks and width <= rows.max_bitset_states:
        first, masks, words = rows.first_bitset[variable], cells.masks, cells.masks.shape[1]
        for cell in range(new - 1, -1, -1):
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
    rows, step = cells.rows, stride(cells.status)
    checkpoint()
    if step * rows.widths[candidates[start]] > len(cells.table):
        raise TableTooLargeError
    end, length = start + 1, step * rows.widths[candidates[start]]
    while end < stop and length + step * rows.widths[candidates[end]] <= rows.batch_counts:
        end, length = end + 1, length + step * rows.widths[candidates[end]]
    widest = _plan(cells, candidates[start:end])
    if len(rows.count_on_ranks):
        call_back(rows.count_on_ranks)
    else:
        count_batch(cells, cells, rows.blocks, cells.table[:length])
    at = ZERO
    for variable in candidates[start:end]:
        no_unroll()
        width = rows.widths[variable]
        if width <= widest or len(rows.count_on_ranks):  # Another rank may have chosen another way.
            _fill_last_state(cells.sizes, cells.table, at, width, step)
        at += width * step
    return end


@force_inlined
def _plan(cells: RowPartition, batch: Ints) -> int:
    """Choose how to count each candidate, and get the rows ready for that.

    Return the greatest width that is counted by bitsets. The last state of those is left to subtraction.
    """
    rows, plan, step = cells.rows, cells.plan, stride(cells.status)
    widest = min(rows.max_bitset_states, 1 + rows.popcounts_per_pass // step) * cells.status[HAS_MASKS]
    plan[WORDS] = 0
    if len(batch) > rows.passes_to_sort and _plan_batched_histogram(cells, batch, widest):
        widest = rows.max_bitset_states
    length, queued, scanned = ZERO, 0, 0
    for variable in batch:
        width = rows.widths[variable]
        if width <= widest:
            for state in range(width - 1):
                no_unroll()
                cells.queued[queued, 0] = rows.first_bitset[variable] + state
                cells.queued[queued, 1] = length + state * step
                cells.queued[queued, 2] = rows.first_bit[variable] + state
                queued += 1
        else:
            cells.scanned[scanned, 0], cells.scanned[scanned, 1] = variable, length
            scanned += 1
        length += width * step
    plan[LENGTH], plan[QUEUED], plan[SCANNED] = length, queued, scanned
    plan[TABLES] += len(batch)
    if scanned or plan[WORDS]:
        _ensure_indices(cells, cells.status[CELLS])
    return int(widest)


@jit_only
def _plan_batched_histogram(cells: RowPartition, batch: Ints, widest: int) -> bool:
    """Plan one if it beats popcounts for the candidates up to `widest`, and histograms for the others."""
    rows, step = cells.rows, stride(cells.status)
    first, stop, bits, popcounts, passes = len(rows.bitset_of_bit), 0, 0, 0, 0.0
    for variable in batch:
        no_unroll()
        start, width = rows.first_bit[variable], rows.widths[variable]
        if 1 < width <= rows.max_bitset_states:
            first, stop, bits = min(first, start), max(stop, start + width - 1), bits + width - 1
            popcounts += (width - 1) * step * (width <= widest)
            passes += width > widest
    first, stop = first // 64, (stop + 63) // 64
    cost = rows.passes_to_sort + rows.passes_per_word * (stop - first)
    cost += bits * step / (rows.codes.shape[1] + 1)  # Each count has to be copied out.
    passes += popcounts / (rows.popcounts_per_pass + 1)
    if not bits or cost >= passes or step * (stop - first) > len(cells.histogram.ends):
        return False
    for word in range(first, stop):
        if not cells.transposed[word]:
            transpose(rows.bitsets, rows.bitset_of_bit[64 * word : 64 * word + 64], rows.words[word])
            cells.transposed[word] = True
    cells.plan[FIRST_WORD], cells.plan[WORDS] = first, stop - first
    return True


@py_callable
def count_batch(cells: RowPartition, own: RowPartition, blocks: Ints, table: Counts) -> None:
    """Count some `blocks` of the rows as `cells` has planned. `own` lends the calling thread's buffers."""
    rows, plan, step = cells.rows, cells.plan, stride(cells.status)
    queued, indices = cells.queued[: plan[QUEUED]], cells.indices[: rows.codes.shape[1]]
    for entry in range(len(table)):
        table[entry] = 0
    if plan[WORDS]:
        words = rows.words[plan[FIRST_WORD] : plan[FIRST_WORD] + plan[WORDS]]
        sum_words(own.histogram, words, indices, step, blocks)
        for item in range(len(queued)):
            at = queued[item, 1]
            read_bit(own.histogram, queued[item, 2] - 64 * plan[FIRST_WORD], table[at : at + step])
    for block in range(len(blocks)):
        start, stop, copies = blocks[block, 0], blocks[block, 1], blocks[block, 2]
        if not plan[WORDS]:
            _count_queued(
                cells.masks[: cells.status[CELLS]], rows.bitsets, queued, start, stop, copies, table
            )
        for item in range(plan[SCANNED]):
            codes, counts = rows.codes[cells.scanned[item, 0], 64 * start :], table[cells.scanned[item, 1] :]
            _histogram(codes, indices[64 * start : 64 * stop], step, copies, own.keys, counts)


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


@jit_only
def sum_out(cells: RowPartition, variables: Ints, without: int) -> tuple[Counts, Counts]:
    """Return the dense table of `variables` less the one at a place, and its sums over the last variable.

    It reads only the cells, which must be those of `variables`, with at most `batch_counts` configurations.
    """
    widths, before, after = cells.rows.widths, 1, 1
    for place in range(len(variables)):
        no_unroll()
        before *= widths[variables[place]] if place < without else 1
        after *= widths[variables[place]] if place > without else 1
    last, skipped = widths[variables[-1]], after * widths[variables[without]]
    table, margin = cells.table[: before * after], cells.margin[: before * after // last]
    for entry in range(len(table)):
        no_unroll()
        table[entry] = 0
    for cell in range(cells.status[CELLS]):
        no_unroll()
        number = np.uint32(cells.configurations[cell])
        table[number // np.uint32(skipped) * np.uint32(after) + number % np.uint32(after)] += cells.sizes[
            cell
        ]
    for entry in range(len(margin)):
        margin[entry] = 0
        for state in range(last):
            no_unroll()
            margin[entry] += table[np.uint64(entry * last + state)]
    return table, margin


@force_inlined
def _count_queued(
    masks: Words, bitsets: Words, queued: Ints, start: int, stop: int, copies: int, table: Counts
) -> None:
    """Count each queued bitset in every cell. A block of four masks stays in the L1 cache for all of them."""
    for cell in range(0, len(masks), 4):
        for item in range(len(queued)):
            four = count_intersections(masks, cell, bitsets, queued[item, 0], start, stop)
            at = queued[item, 1] + cell
            store_at(table, at, load_at(table, at, 4) + four * copies)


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
def _histogram(
    codes: NDArray[np.uint16], indices: Indices, step: int, copies: int, buffer: Indices, table: Counts
) -> None:
    """Add the rows to ``table[state, cell]``. The keys get their own loop, so that it vectorises."""
    for start in range(0, len(indices), len(buffer)):
        keys, states, cells = buffer[: len(indices) - start], codes[start:], indices[start:]
        for row in range(len(keys)):
            keys[row] = states[row] * np.uint32(step) + cells[row]
        for row in range(len(keys)):
            table[keys[row]] += copies


@jit_only
def _ensure_indices(cells: RowPartition, count: int) -> None:
    """Derive the indices from the `count` masks, unless they are up to date."""
    if not cells.status[HAS_INDICES]:
        index_rows(cells.masks, count, cells.indices)
        cells.status[HAS_INDICES] = True
