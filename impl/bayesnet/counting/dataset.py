"""Prepares a table for a learner: encodes its rows as bitsets, and gives each thread its buffers.

The thresholds that choose between popcounts and histograms, and between one thread and several, are here.
None of them changes a count. The table's codes must fit in 16 bits, which the public function has checked.
"""

import ctypes
import math
import threading
from typing import cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.counting.bitsets import INDEX_BITS, fill_bitsets
from twinbench.impl.bayesnet.counting.contingency import BLOCK_ROWS
from twinbench.impl.bayesnet.counting.row_partition import BATCH_COUNTS, STATUS, EncodedRows, RowPartition
from twinbench.impl.jit.alignment import on_cache_line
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

ENTRIES_PER_THREAD = 10_000_000
"""A thread must have this many entries of the table to count, over all its passes, to repay its waking."""

_PASSES_TO_ENCODE = 5
"""Filling a variable's bitsets, on fresh pages, takes about as long as counting it this many times."""

_MAX_TABLE_COUNTS, _MAX_TABLE_COUNTS_PER_ROW = 2**26, 128


def largest_table(rows: int) -> int:
    """Return the most counts in one table: 256 MB, or all that variables of 128 states can need if more."""
    return max(_MAX_TABLE_COUNTS, _MAX_TABLE_COUNTS_PER_ROW * (rows + 3))


class Dataset:
    """A table that is ready for `row_partition`. It is the `Data` of ``search/interfaces.py``."""

    def __init__(self, table: Table, ranks: Ranks) -> None:
        self.variables, own_rows = table.codes.shape
        self.rows, self._single_rank = table.rows, ranks.size == 1
        vectors = own_rows // BITS + 1

        def sum_over_ranks(length: int) -> None:
            buffers.cells.table[:length] = ranks.sum(buffers.cells.table[:length])

        self._callback = None if self._single_rank else ctypes.CFUNCTYPE(None, ctypes.c_int64)(sum_over_ranks)
        bitsets = np.where(table.widths <= MAX_BITSET_STATES, table.widths, 0)
        self.encoded = EncodedRows(
            codes=cast("NDArray[np.uint16]", table.codes.astype(np.uint16, copy=False)),
            widths=table.widths,
            log_states=np.log(table.states),
            bitsets=on_cache_line(np.zeros, np.uint64, int(bitsets.sum()), vectors * LANES),
            first_bitset=bitsets.cumsum() - bitsets,
            max_bitset_states=MAX_BITSET_STATES,
            max_masks=MAX_MASKS,
            popcounts_per_pass=int(own_rows / (vectors * ROWS_PER_VECTOR + ROWS_PER_REDUCTION)),
            total=table.rows,
            sum_over_ranks=ctypes.cast(self._callback or 0, ctypes.c_void_p).value or 0,
        )
        buffers = self.buffers = _Buffers(self.encoded)
        workers = self.workers(_PASSES_TO_ENCODE * self.variables)
        workers.split(lambda start, stop: _encode(self.encoded, start, stop), self.variables, workers.threads)

    def workers(self, passes: float) -> WorkPartition:
        """Return the threads for a job that makes so many `passes` over a column.

        Under MPI there is only one thread, since all ranks must count in the same order.
        """
        return WorkPartition(int(passes * self.rows) if self._single_rank else 0, ENTRIES_PER_THREAD)


class _Buffers(threading.local):
    """Each thread that reads `cells` gets its own. Pages that a search never reaches are never allocated."""

    def __init__(self, rows: EncodedRows) -> None:
        words, widths = rows.bitsets.shape[1], rows.widths.tolist()
        configurations, widest = math.prod(widths), max(widths)
        most_cells = min(rows.total, configurations) + 3
        most_counts = max(BATCH_COUNTS, min(rows.total * widest, configurations) + 3 * widest)
        most_counts = min(most_counts, largest_table(rows.total))
        sizes, last_states, origins, origin_sizes = np.empty((4, most_cells), np.int32)
        self.cells = RowPartition(
            status=np.zeros(len(STATUS), np.int64),
            masks=on_cache_line(np.empty, np.uint64, min(rows.max_masks + 3, most_cells) + INDEX_BITS, words),
            indices=np.empty(64 * words, np.uint32),
            sizes=sizes,
            last_states=last_states,
            origins=origins,
            origin_sizes=origin_sizes,
            table=np.empty(most_counts, np.int32),
            margin=np.empty(most_counts, np.int32),
            keys=np.empty(BLOCK_ROWS, np.uint32),
            queued=np.empty((BATCH_COUNTS // 4, 2), np.int64),
            rows=rows,
        )


@py_callable
def _encode(rows: EncodedRows, start: int, stop: int) -> None:
    """Fill the bitsets of the variables from `start` to `stop`."""
    for variable in range(start, stop):
        first, width = rows.first_bitset[variable], rows.widths[variable]
        if width <= rows.max_bitset_states:
            fill_bitsets(rows.codes[variable], rows.bitsets[first : first + width])
