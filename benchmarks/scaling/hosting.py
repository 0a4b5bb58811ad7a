"""Runs more ranks than there are cores, as threads of one process that take turns.

They run the very code that real ranks do. One at a time works, up to its next collective message, so each
step's work is measured undisturbed. The packing of messages is measured too. Only their travel is modelled:
so many hops and bytes, at the prices of a measured link.
"""

import gc
import pickle
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from time import thread_time
from typing import Any

import numpy as np
from numba.core.event import install_recorder

from twinbench.benchmarks.scaling import stopwatch
from twinbench.benchmarks.scaling.records import Link, Split
from twinbench.benchmarks.scaling.stopwatch import RankTime
from twinbench.core.cores import at_most
from twinbench.verification.problem import Case


class _Ring:
    """What the hosted ranks share. Each hands the turn to the next, and gets it back once all have had it."""

    def __init__(self, size: int, link: Link) -> None:
        self.size, self.link = size, link
        self.levels = (size - 1).bit_length()
        """The rounds in which a tree of messages reaches every rank."""
        self.turns = [threading.Lock() for _ in range(size)]
        for turn in self.turns[1:]:
            turn.acquire()
        self.boards: list[list[Any]] = [[None] * size, [None] * size]
        """For even and odd messages: the first rank posts its next before the last has read this one."""
        self.total: Any = None


class _Hosted:
    """The communicator of one hosted rank, with the methods that `Ranks` uses."""

    def __init__(self, ring: _Ring, rank: int) -> None:
        self._ring, self._rank = ring, rank
        self.costs: list[float] = []
        """The seconds of each message."""

    def Get_rank(self) -> int:
        return self._rank

    def Get_size(self) -> int:
        return self._ring.size

    def Barrier(self) -> None:
        """Hosted ranks need not start together, since their steps are matched afterwards."""

    def Abort(self, _status: int) -> None:
        """The exception that follows ends the call."""

    def allgather(self, value: Any) -> list[Any]:
        posted = self._post(lambda: pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
        return self._receive(posted, 2 * self._ring.levels)  # mpi4py sends the lengths first.

    def alltoall(self, values: Sequence[Any]) -> list[Any]:
        posted = self._post(lambda: [pickle.dumps(value, pickle.HIGHEST_PROTOCOL) for value in values])
        parcels = [theirs[self._rank] for theirs in posted]
        return self._receive(parcels, self._ring.levels + self._ring.size - 1)

    def bcast(self, value: Any, root: int) -> Any:
        parcel = self._post(lambda: self._rank == root and pickle.dumps(value, pickle.HIGHEST_PROTOCOL))[root]
        self.costs[-1] += self._ring.levels * self._ring.link.seconds(2, len(parcel))
        return self._timed(lambda: pickle.loads(parcel))

    def Allreduce(self, share: np.ndarray, total: np.ndarray) -> None:
        ring, posted = self._ring, self._post(lambda: share)
        if self._rank == 0:
            ring.total = np.sum(posted, axis=0, dtype=share.dtype)
        total[...] = ring.total
        self.costs[-1] += ring.link.seconds(ring.levels, 2 * share.nbytes * (ring.size - 1) / ring.size)

    def Allgatherv(self, _in_place: Any, layout: Sequence[Any]) -> None:
        whole, rows, first_rows, row = layout
        sizes, starts = np.multiply([rows, first_rows], row.Get_size()).tolist()
        posted = self._post(lambda: whole[starts[self._rank] :][: sizes[self._rank]])
        for start, theirs in zip(starts, posted, strict=True):
            whole[start : start + len(theirs)] = theirs
        self.costs[-1] += self._ring.link.seconds(self._ring.levels, sum(sizes) - sizes[self._rank])

    def wait_for_turn(self) -> None:
        self._ring.turns[self._rank].acquire()

    def pass_turn(self) -> None:
        self._ring.turns[(self._rank + 1) % self._ring.size].release()

    def _post(self, pack: Callable[[], Any]) -> list[Any]:
        """What every rank's `pack` gives."""
        self.costs.append(0.0)
        board = self._ring.boards[len(self.costs) % 2]
        board[self._rank] = self._timed(pack)
        self.pass_turn()
        self.wait_for_turn()
        return board

    def _receive(self, parcels: Sequence[bytes], hops: int) -> list[Any]:
        self.costs[-1] += self._ring.link.seconds(hops, sum(map(len, parcels)) - len(parcels[self._rank]))
        values: list[Any] = self._timed(lambda: list(map(pickle.loads, parcels)))
        return values

    def _timed(self, packing: Callable[[], Any]) -> Any:
        start = thread_time()
        result = packing()
        self.costs[-1] += thread_time() - start
        return result


def host(solve: Callable[..., Any], cases: Sequence[Case], link: Link) -> tuple[list[Any], Split]:
    """Each rank's answer, and the modelled time of a rank for each of `cases` with a core to itself."""
    gc.disable()  # One collection of all ranks' objects would be charged to one rank.
    try:
        with at_most(1), install_recorder("numba:compiler_lock") as compiling:
            found = _take_turns(solve, cases, link)
            # Smaller shares may take a path whose kernels no warm-up has loaded.
            return _take_turns(solve, cases, link) if compiling.buffer else found
    finally:
        gc.enable()


def _take_turns(solve: Callable[..., Any], cases: Sequence[Case], link: Link) -> tuple[list[Any], Split]:
    ring, times = _Ring(len(cases), link), list[RankTime]()
    comms = [_Hosted(ring, rank) for rank in range(ring.size)]
    ended = Future[None]()

    def be_rank(comm: _Hosted, case: Case) -> None:
        comm.wait_for_turn()
        try:
            times.append(stopwatch.time_call(comm, solve, case, thread_time))
        except Exception as error:  # The others never get another turn.
            ended.set_exception(error)
            return
        comm.pass_turn()
        if comm is comms[-1]:
            ended.set_result(None)

    for comm, case in zip(comms, cases, strict=True):
        threading.Thread(target=be_rank, args=(comm, case), daemon=True).start()
    ended.result()
    _, slowest, work = stopwatch.split(times)
    messages = float(np.max([comm.costs for comm in comms], axis=0).sum())
    return [each.answer for each in times], Split(slowest + messages, slowest, work)
