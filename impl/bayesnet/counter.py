"""Sets up the rows and each thread's room to count."""

import ctypes
import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.impl.bayesnet.bit_counts import DIGITS
from twinbench.impl.bayesnet.cells import (
    BATCH_CELLS,
    BLOCK_WORDS,
    MOST_MASKS,
    MOST_PLANES,
    ROWS_PER_COUNT,
    ROWS_PER_VECTOR,
    STATE,
    Cells,
    Rows,
)
from twinbench.impl.bayesnet.census import Census, censuses
from twinbench.impl.bayesnet.joint import BLOCK_ROWS
from twinbench.impl.bayesnet.mixture import Priors, new_priors
from twinbench.impl.bayesnet.repeats import Runs, runs_for
from twinbench.impl.bayesnet.terms import MEMOS, Memo
from twinbench.impl.jit.alignment import on_cache_line
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.structs import Struct
from twinbench.impl.jit.vectors import BITS, LANES, load_at, to_bits

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADED_CELLS = 10_000_000
"""The cells of the table, over all passes, that a thread must count to repay its waking."""


_TABLE_CELLS, _TABLE_CELLS_PER_ROW = 2**26, 128


def largest_table(rows: int) -> int:
    """The most counts in one table: 256 MB, or on longer data, all that variables of 128 states can need."""
    return max(_TABLE_CELLS, _TABLE_CELLS_PER_ROW * (rows + 3))


@dataclass(frozen=True)
class Tools(Struct):
    """All that one thread needs to count and score."""

    cells: Cells
    memo: Memo
    priors: Priors
    lists: Ints
    """For the lists of variables that a kernel builds."""


class Room(threading.local):
    """Each thread that touches it gets its own. Pages that a search never reaches are never allocated."""

    def __init__(self, table: Table, rows: Rows, new_census: Callable[[int], Census]) -> None:
        words = rows.planes.shape[1]
        joint, widest = math.prod(table.widths.tolist()), int(table.widths.max())
        most_cells = min(table.rows, joint) + 3
        most_counts = max(BATCH_CELLS, min(table.rows * widest, joint) + 3 * widest)
        most_counts = min(most_counts, largest_table(table.rows))
        sizes, origins, states, origin_sizes = np.empty((4, most_cells), np.int32)
        cells = Cells(
            np.zeros(len(STATE), np.int64),
            np.empty(64 * words, np.uint32),
            np.empty(BLOCK_ROWS, np.uint32),
            sizes,
            on_cache_line(np.empty, np.uint64, min(MOST_MASKS + 3, most_cells) + DIGITS, words),
            origins,
            states,
            origin_sizes,
            np.empty(most_counts, np.int32),
            np.empty(most_counts, np.int32),
            np.empty((BATCH_CELLS // 4, 2), np.int64),
            new_census(most_cells),
            rows,
        )
        lists = np.empty((7, len(table.widths) + 1), np.int64)
        self.tools = Tools(cells, MEMOS.memo, new_priors(widest, table.rows, len(table.widths)), lists)


class Counter:
    """A table, ready for the counting kernels of a search by `method`."""

    def __init__(self, table: Table, ranks: Ranks, method: str) -> None:
        runs = runs_for(table, method)
        self.variables, share = runs.codes.shape
        self._alone = ranks.size == 1
        words = (share // BITS + 1) * LANES

        def merge(length: int) -> None:
            room.tools.cells.table[:length] = ranks.sum(room.tools.cells.table[:length])

        self._merge = None if self._alone else ctypes.CFUNCTYPE(None, ctypes.c_int64)(merge)
        planes = np.where(table.widths <= MOST_PLANES, table.widths, 0)
        self.rows = Rows(
            cast("NDArray[np.uint16]", runs.codes.astype(np.uint16, copy=False)),
            _blocks(runs),
            table.widths,
            np.log(table.states),
            on_cache_line(np.zeros, np.uint64, int(planes.sum()), words),
            planes.cumsum() - planes,
            table.rows,
            int(share / (words // LANES * ROWS_PER_VECTOR + ROWS_PER_COUNT)),
            0 if self._merge is None else ctypes.cast(self._merge, ctypes.c_void_p).value or 0,
        )
        room = self.room = Room(table, self.rows, censuses(np.maximum(planes, 1), share))
        self.each(lambda span: _pack(self.rows, *span), self.spans(2**21))

    def each(
        self, work: Callable[[Item], Result], items: Sequence[Item], passes: float | None = None
    ) -> list[Result]:
        """`work` on each item, on as many threads as the `passes` over a column repay, or else on all.

        Under MPI it is one thread, since all ranks must count in the same order.
        """
        cells = len(items) * _THREADED_CELLS if passes is None else int(passes * self.rows.total)
        return WorkPartition(cells if self._alone else 0, _THREADED_CELLS).each(work, items)

    def spans(self, grain: int) -> list[tuple[int, int]]:
        """The variables in a span for each thread, of at least `grain` cells."""
        partition = WorkPartition(self.rows.codes.size if self._alone else 0, grain)
        return partition.spans(self.variables, partition.threads)


def _blocks(runs: Runs) -> Ints:
    blocks, start = [], 0
    for length, copies in zip(runs.lengths, runs.copies, strict=True):
        # The last run ends with the planes, whose final vector is never full.
        stop = start + (length // BITS + (copies == 1)) * LANES
        blocks += [(word, min(word + BLOCK_WORDS, stop), copies) for word in range(start, stop, BLOCK_WORDS)]
        start = stop
    return np.array(blocks)


@py_callable
def _pack(rows: Rows, start: int, stop: int) -> None:
    """Set the bit planes of a span of variables, which start out 0."""
    share = rows.codes.shape[1]
    for variable in range(start, stop):
        first, width = rows.first_plane[variable], rows.widths[variable]
        if width <= MOST_PLANES:
            for word in range(share // 64):
                no_unroll()
                for state in range(width):
                    no_unroll()
                    rows.planes[first + state, word] = to_bits(
                        load_at(rows.codes, (variable, word * 64), 64) == state
                    )
            for row in range(share // 64 * 64, share):
                no_unroll()
                rows.planes[first + rows.codes[variable, row], row // 64] |= np.uint64(1) << np.uint64(
                    row % 64
                )
