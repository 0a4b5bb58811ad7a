"""Prepares a table for a learner: encodes its rows as bitsets, and gives each thread its buffers.

The thresholds that choose between popcounts and histograms, and between one thread and several, are here.
None of them changes a count. The table's codes must fit in 16 bits, which the public function has checked.
"""

import math
import mmap
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import note_work
from twinbench.impl.bayesnet.counting.batched_histogram import MAX_SUMS, new_histogram_buffers
from twinbench.impl.bayesnet.counting.bitsets import BLOCK_WORDS, INDEX_BITS, fill_bitsets
from twinbench.impl.bayesnet.counting.contingency import BLOCK_ROWS
from twinbench.impl.bayesnet.counting.repeated_rows import Runs, runs_for
from twinbench.impl.bayesnet.counting.row_partition import (
    LENGTH,
    PLAN,
    QUEUED,
    SCANNED,
    STATUS,
    TABLES,
    Counts,
    EncodedRows,
    RowPartition,
    count_batch,
)
from twinbench.impl.jit.alignment import on_cache_line
from twinbench.impl.jit.callbacks import Callback
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.processor import FEATURES
from twinbench.impl.jit.vectors import BITS, LANES

MAX_BITSET_STATES = 128
"""A variable of more states gets no bitsets. They would take longer to fill than they save, and over 16 bytes
for each row."""

MAX_MASKS = 2**INDEX_BITS
"""With more cells than this, popcounts would beat a histogram for hardly any candidate."""

ROWS_PER_VECTOR = 0.45 if "+avx512vpopcntdq" in FEATURES else 2.5
"""A histogram counts this many rows in the time of one AND and popcount of a vector."""

ROWS_PER_REDUCTION = 3
"""It counts this many in the time that summing the lanes takes, which each count by popcount needs once."""

PASSES_TO_SORT = 4.0
"""A batched histogram sorts the rows by cell, which takes as long as this many plain histograms."""

PASSES_PER_WORD = 1.5 if "+avx512bw" in FEATURES else 2.0
"""It then takes as long as this many for each 64 states."""

BATCH_COUNTS = 2**16
"""Candidates are tabulated in batches of this many counts, which stay in the L2 cache to be scored. A batch
is one message under MPI, and one sort of the rows in a batched histogram."""

ENTRIES_PER_THREAD = 10_000_000
"""A thread must have this many entries of the table to count, over all its passes, to repay its waking."""

_PASSES_TO_ENCODE = 5
"""Filling a variable's bitsets, on fresh pages, takes about as long as counting it this many times."""

_HUGE_PAGES_FROM = 2**22
"""NumPy asks for huge pages for an array of this many bytes."""

_MAX_TABLE_COUNTS, _MAX_TABLE_COUNTS_PER_ROW = 2**26, 128
"""The first bounds the memory of a table at 256 MB. The second lets a long data set exceed that, so that no
variable of up to 128 states is refused even if each row has a configuration of its own."""


def largest_table(rows: int) -> int:
    """Return the most counts in one table: 256 MB, or all that variables of 128 states can need if more."""
    return max(_MAX_TABLE_COUNTS, _MAX_TABLE_COUNTS_PER_ROW * (rows + 3))


class Dataset:
    """A table that is ready for `row_partition`. It is the `Data` of ``search/interfaces.py``.

    The `method` that will search it decides whether repeated rows are folded.
    """

    def __init__(self, table: Table, method: str = "hill-climb") -> None:
        runs, self.ranks = runs_for(table, method), table.ranks
        self.variables, own_rows = runs.codes.shape
        self.rows, self._share, vectors = table.rows, table.codes.shape[1], own_rows // BITS + 1
        bitsets = np.where(table.widths <= MAX_BITSET_STATES, table.widths, 0)
        bits = np.maximum(bitsets - 1, 0)
        first_bitset, first_bit = bitsets.cumsum() - bitsets, bits.cumsum() - bits
        bitset_of_bit = (first_bitset - first_bit).repeat(bits)
        self._callback = Callback(lambda: _count_on_ranks(buffers, table))
        self.encoded = EncodedRows(
            codes=cast("NDArray[np.uint16]", runs.codes.astype(np.uint16, copy=False)),
            widths=table.widths,
            log_states=np.log(table.states),
            bitsets=on_cache_line(np.zeros, np.uint64, int(bitsets.sum()), vectors * LANES),
            first_bitset=first_bitset,
            words=np.empty((len(bitset_of_bit) // 64 + 1, vectors * BITS), np.uint64),
            first_bit=first_bit,
            bitset_of_bit=bitset_of_bit + np.arange(len(bitset_of_bit)),
            blocks=_blocks(runs),
            max_bitset_states=MAX_BITSET_STATES,
            max_masks=MAX_MASKS,
            batch_counts=BATCH_COUNTS,
            popcounts_per_pass=int(own_rows / (vectors * ROWS_PER_VECTOR + ROWS_PER_REDUCTION)),
            passes_to_sort=float(PASSES_TO_SORT),
            passes_per_word=float(PASSES_PER_WORD),
            total=table.rows,
            count_on_ranks=self._callback.handle[: None if self.ranks.size > 1 else 0],
        )
        buffers = self.buffers = _Buffers(self.encoded)
        workers = WorkPartition(_PASSES_TO_ENCODE * runs.codes.size, ENTRIES_PER_THREAD)
        workers.split(partial(_encode, self.encoded), self.variables, workers.threads)

    @contextmanager
    def counting(self) -> Iterator[None]:
        """Enclose a search, so that it raises what a sum over the ranks raises, and reports its work."""
        with self._callback.raising():
            yield
        note_work(self.buffers.cells.plan[TABLES] * self._share)

    def workers(self, passes: float) -> WorkPartition:
        """Return the threads for a job that makes so many `passes` over a column.

        Under MPI a search has one thread, since all ranks must count in the same order. Threads then share
        out the rows of each batch instead.
        """
        return WorkPartition(int(passes * self.rows) if self.ranks.size == 1 else 0, ENTRIES_PER_THREAD)


class _Buffers(threading.local):
    """Each thread that reads `cells` gets its own. Pages that a search never reaches are never allocated."""

    def __init__(self, rows: EncodedRows) -> None:
        words, widths = rows.bitsets.shape[1], rows.widths.tolist()
        configurations, widest = math.prod(widths), max(widths)
        most_cells = min(rows.total, configurations) + 3
        most_counts = max(rows.batch_counts, min(rows.total * widest, configurations) + 3 * widest)
        most_counts = min(most_counts, largest_table(rows.total))
        sizes, last_states, origins, origin_sizes = _seldom_filled(4 * most_cells, np.int32).reshape(4, -1)
        self.cells = RowPartition(
            status=np.zeros(len(STATUS), np.int64),
            plan=np.zeros(len(PLAN), np.int64),
            masks=on_cache_line(np.empty, np.uint64, min(rows.max_masks + 3, most_cells) + INDEX_BITS, words),
            indices=np.empty(64 * words, np.uint32),
            sizes=sizes,
            last_states=last_states,
            origins=origins,
            origin_sizes=origin_sizes,
            configurations=_seldom_filled(most_cells, np.int64),
            table=_seldom_filled(most_counts, np.int32),
            margin=_seldom_filled(most_counts, np.int32),
            keys=np.empty(BLOCK_ROWS, np.uint32),
            queued=np.empty((len(rows.bitset_of_bit), 3), np.int64),
            scanned=np.empty((len(widths), 2), np.int64),
            transposed=np.zeros(len(rows.words), np.int64),
            histogram=new_histogram_buffers(64 * words, min(MAX_SUMS, most_cells * len(rows.words))),
            rows=rows,
        )


def _seldom_filled(length: int, dtype: type[np.integer]) -> NDArray[Any]:
    """Return a buffer of which most searches use only the start. A huge page would be 2 MB to clear."""
    size = length * np.dtype(dtype).itemsize
    if size < _HUGE_PAGES_FROM:
        return np.empty(length, dtype)
    return np.frombuffer(mmap.mmap(-1, size, mmap.MAP_PRIVATE), dtype)


def _count_on_ranks(buffers: _Buffers, table: Table) -> None:
    """Count the batch that is planned, with a part of the rows for each thread, and sum it over the ranks."""
    cells = buffers.cells
    blocks, plan = cells.rows.blocks, cells.plan.tolist()

    def count(start: int, stop: int) -> Counts:
        counts = np.empty(plan[LENGTH], np.int32)
        count_batch(cells, buffers.cells, blocks[start:stop], counts)
        return counts

    workers = WorkPartition((plan[QUEUED] + plan[SCANNED]) * cells.rows.codes.shape[1], ENTRIES_PER_THREAD)
    first, *others = workers.split(count, len(blocks), workers.threads)
    cells.table[: plan[LENGTH]] = table.ranks.sum(sum(others, first))


def _blocks(runs: Runs) -> Ints:
    """Cut each run into blocks. The last run ends with the bitsets, whose last vector is never full."""
    blocks, start = [], 0
    for length, copies in zip(runs.lengths, runs.copies, strict=True):
        stop = start + (length // BITS + (copies == 1)) * LANES
        blocks += [(word, min(word + BLOCK_WORDS, stop), copies) for word in range(start, stop, BLOCK_WORDS)]
        start = stop
    return np.array(blocks)


@py_callable
def _encode(rows: EncodedRows, start: int, stop: int) -> None:
    """Fill the bitsets of the variables from `start` to `stop`."""
    for variable in range(start, stop):
        first, width = rows.first_bitset[variable], rows.widths[variable]
        if width <= rows.max_bitset_states:
            fill_bitsets(rows.codes[variable], rows.bitsets[first : first + width])
