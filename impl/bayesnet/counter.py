"""Sets up the rows and each thread's room to count."""

import ctypes
import math
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks
from twinbench.impl import threads
from twinbench.impl.alignment import on_cache_line
from twinbench.impl.bayesnet.cells import BATCH_CELLS, MOST_MASKS, MOST_PLANES, Cells, Rows, pack_all
from twinbench.impl.bayesnet.intrinsics import LANES
from twinbench.impl.bayesnet.terms import MEMOS

Item = TypeVar("Item")
Result = TypeVar("Result")

_THREADED_CELLS = 50_000
"""On a smaller table, a pass over all variables ends before a thread wakes."""


class Room(threading.local):
    """Each thread that touches it gets its own. Pages that a search never reaches are never allocated."""

    def __init__(self, table: Table, words: int) -> None:
        joint = math.prod(table.widths.tolist())
        most_cells = min(table.rows, joint)
        most_counts = max(BATCH_CELLS, min(table.rows * int(table.widths.max()), joint))
        self.cells = Cells(
            np.zeros(4, np.int64),
            on_cache_line(np.empty, np.uint64, min(MOST_MASKS, most_cells) + 3, words),
            np.empty(table.codes.shape[1], np.uint32),
            np.empty(most_cells, np.int32),
            np.empty(most_cells, np.int32),
            np.empty(most_cells, np.int32),
            np.empty(most_counts + 3, np.int32),
            np.empty(most_counts, np.int32),
            np.empty((BATCH_CELLS, 2), np.int64),
        )
        self.memo = MEMOS.memo
        self.lists = np.empty((4, len(table.widths) + 1), np.int64)
        """For the lists of variables that a kernel builds."""


class Counter:
    """A table, ready for the counting kernels."""

    def __init__(self, table: Table, ranks: Ranks) -> None:
        self.variables, share = table.codes.shape
        self._alone = ranks.size == 1
        self._threaded = self._alone and table.codes.size >= _THREADED_CELLS
        words = (share // (64 * LANES) + 1) * LANES
        room = self.room = Room(table, words)

        def merge(length: int) -> None:
            room.cells.table[:length] = ranks.sum(room.cells.table[:length])

        self._merge = None if self._alone else ctypes.CFUNCTYPE(None, ctypes.c_int64)(merge)
        planes = np.where(table.widths <= MOST_PLANES, table.widths, 0)
        self.rows = Rows(
            cast(NDArray[np.uint16], table.codes.astype(np.uint16, copy=False)),
            table.widths,
            np.log(table.states),
            on_cache_line(np.zeros, np.uint64, int(planes.sum()), words),
            np.cumsum(planes) - planes,
            table.rows,
            0 if self._merge is None else ctypes.cast(self._merge, ctypes.c_void_p).value or 0,
        )
        self.each(lambda span: pack_all(self.rows, *span), self.spans(2**21))

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """`threads.each`, but on one thread under MPI, where all ranks must count in the same order."""
        return threads.each(work, items) if self._threaded else [work(item) for item in items]

    def spans(self, grain: int) -> list[tuple[int, int]]:
        """The variables in a span for each thread, of at least `grain` cells."""
        if not self._threaded or self.rows.codes.size < 2 * grain:
            return [(0, self.variables)]
        return threads.spans(self.variables, max(1, grain // self.rows.total))
