"""Runs more ranks than there are cores, as threads of one process that take turns.

They run the very code that real ranks do. One at a time works, up to its next collective message, so each
step's work is measured undisturbed. The last to arrive moves the data of all, off the clock. Only that travel
is modelled: so many hops and bytes, at the prices of a measured link.
"""

import ctypes
import functools
import gc
import mmap
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from time import thread_time
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numba.core.event import install_recorder

from twinbench.benchmarks.scaling import stopwatch
from twinbench.benchmarks.scaling.records import Link, Split, Traffic
from twinbench.benchmarks.scaling.stopwatch import RankTime
from twinbench.core.arrays import Floats
from twinbench.core.collectives import Bytes, as_bytes
from twinbench.core.cores import at_most
from twinbench.core.ranks import work_done
from twinbench.verification.problem import Case

Layout = tuple[Bytes, tuple[list[int], list[int]]]
"""A buffer, and the sizes and the starts of its parts."""

_M_ARENA_MAX, _MOST_HEAPS = -8, 2048
"""The option of glibc's ``mallopt`` that limits its heaps, and a limit above any number of hosted ranks."""


class Modelled(NamedTuple):
    """One call on hosted ranks."""

    answers: list[Any]
    split: Split
    traffic: Traffic
    steps: Floats
    """The seconds of work, ``[ranks, steps]``."""


class _Cost(NamedTuple):
    """One rank's part in one collective."""

    hops: int
    size: float
    """The bytes that travel."""
    seconds: float
    """Measured, for what MPI does on the rank itself: copying its own part, and touching fresh memory."""


class _Ring:
    """What the hosted ranks share. Each hands the turn to the next, and gets it back once all have had it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.levels = (size - 1).bit_length()
        """The rounds in which a tree of messages reaches every rank."""
        self.turns = [threading.Lock() for _ in range(size)]
        for turn in self.turns[1:]:
            turn.acquire()
        self.posted: list[Any] = []
        self.collective = ""


class _Hosted:
    """The communicator of one hosted rank, with the methods that `Ranks` uses."""

    constants = SimpleNamespace(SUM=np.add, MAX=np.maximum, MIN=np.minimum, BOR=np.bitwise_or, IN_PLACE=None)

    def __init__(self, ring: _Ring, rank: int) -> None:
        self._ring, self._rank = ring, rank
        self.costs: list[_Cost] = []

    def Get_rank(self) -> int:
        return self._rank

    def Get_size(self) -> int:
        return self._ring.size

    def Barrier(self) -> None:
        """Hosted ranks need not start together, since their steps are matched afterwards."""

    def Abort(self, _status: int) -> None:
        """The exception that follows ends the call."""

    def Allreduce(self, share: np.ndarray, result: np.ndarray, operation: np.ufunc) -> None:
        def move(posted: list[Any]) -> None:
            combined = functools.reduce(operation, (theirs for theirs, _ in posted))
            for _, theirs in posted:
                theirs[...] = combined

        self._charge(self._ring.levels, 2 * share.nbytes * (1 - 1 / self._ring.size), as_bytes(result))
        self.meet("Allreduce", (share, result), move)

    def Bcast(self, buffer: Bytes, root: int) -> None:
        def move(posted: list[Bytes]) -> None:
            for theirs in posted[:root] + posted[root + 1 :]:
                theirs[...] = posted[root]

        self._charge(
            self._ring.levels, self._ring.levels * len(buffer), buffer[: len(buffer) * (self._rank != root)]
        )
        self.meet("Bcast", buffer, move)

    def Allgatherv(self, _in_place: None, layout: Layout) -> None:
        whole, (sizes, starts) = layout

        def move(posted: list[Bytes]) -> None:
            for theirs, start, size in zip(posted, starts, sizes, strict=True):
                whole[start : start + size] = theirs[start : start + size]
            filled = slice(starts[0], starts[-1] + sizes[-1])
            for theirs in posted[:-1]:
                theirs[filled] = whole[filled]

        self._charge(self._ring.levels, sum(sizes) - sizes[self._rank], whole)
        self.meet("Allgatherv", whole, move)

    def Alltoall(self, going: np.ndarray, coming: np.ndarray) -> None:
        """Only short headers go this way, which MPI sends by Bruck's method: half of them in each round."""

        def move(posted: list[Any]) -> None:
            table = np.array([theirs for theirs, _ in posted])
            for rank, (_, theirs) in enumerate(posted):
                theirs[...] = table[:, rank]

        self._charge(self._ring.levels, self._ring.levels * going.nbytes / 2, as_bytes(coming))
        self.meet("Alltoall", (going, coming), move)

    def Alltoallv(self, going: Layout, coming: Layout) -> None:
        def move(posted: list[tuple[Layout, Layout]]) -> None:
            for sender, ((values, (sizes, starts)), _) in enumerate(posted):
                for receiver in np.flatnonzero(sizes).tolist():
                    received, (_, places) = posted[receiver][1]
                    part = values[starts[receiver] : starts[receiver] + sizes[receiver]]
                    received[places[sender] : places[sender] + len(part)] = part

        (values, (sizes, starts)), (received, (incoming, _)) = going, coming
        others = np.delete([sizes, incoming], self._rank, axis=1)
        own = values[starts[self._rank] :][: sizes[self._rank]]
        self._charge(np.count_nonzero(others, axis=1).max(), others.sum(axis=1).max(), received, own)
        self.meet("Alltoallv", (going, coming), move)

    def wait_for_turn(self) -> None:
        self._ring.turns[self._rank].acquire()

    def meet(self, collective: str, buffers: Any, move: Callable[[list[Any]], None] | None) -> None:
        """Post `buffers`, and return once the last rank has called `move` on those of all."""
        ring = self._ring
        if self._rank and collective != ring.collective:
            raise RuntimeError(f"rank {self._rank} called {collective} where rank 0 called {ring.collective}")
        ring.collective = collective
        ring.posted.append(buffers)
        if len(ring.posted) == ring.size:
            if move:
                move(ring.posted)
            ring.posted = []
        ring.turns[(self._rank + 1) % ring.size].release()
        if move:
            self.wait_for_turn()

    def _charge(self, hops: int, size: float, received: Bytes, own: Bytes | None = None) -> None:
        seconds = 0.0
        if len(received) > mmap.PAGESIZE:
            start = thread_time()
            received[:: mmap.PAGESIZE] |= 0
            if own is not None:
                received[: len(own)] = own
            seconds = thread_time() - start
        self.costs.append(_Cost(hops, size, seconds))


def host(solve: Callable[..., Any], cases: Sequence[Case], link: Link) -> tuple[list[Any], Split]:
    """Each rank's answer, and the modelled time of a rank for each of `cases` with a core to itself."""
    return model(solve, cases, link)[:2]


def model(solve: Callable[..., Any], cases: Sequence[Case], link: Link) -> Modelled:
    """The same, with the exact counts of the call."""
    gc.disable()  # One collection of all ranks' objects would be charged to one rank.
    try:
        with at_most(1), install_recorder("numba:compiler_lock") as compiling:
            found = _time(solve, cases, link)
            # Smaller shares may take a path whose kernels no warm-up has loaded.
            return _time(solve, cases, link) if compiling.buffer else found
    finally:
        gc.enable()


def each_rank(function: Callable[[Any], Any], ranks: int) -> list[Any]:
    """``function(comm)`` on each of so many hosted ranks, with no clock."""
    return on_each(function, communicators(ranks))


def communicators(ranks: int) -> list[Any]:
    """One for each of so many hosted ranks. They serve any number of calls of `on_each`."""
    _give_each_thread_a_heap()
    ring = _Ring(ranks)
    return [_Hosted(ring, rank) for rank in range(ranks)]


def _give_each_thread_a_heap() -> None:
    """A real rank has a heap of its own, so a warm call reuses the memory that the call before it freed.

    By default glibc shares eight heaps for each core among all threads, and returns their overflow to the
    system. Hosted ranks would then be charged, in every call, for page faults that real ranks do not have.
    """
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, _MOST_HEAPS)


def on_each(function: Callable[[Any], Any], comms: Sequence[Any]) -> list[Any]:
    results, ended = list[Any](), Future[None]()

    def be_rank(comm: _Hosted) -> None:
        comm.wait_for_turn()
        try:
            results.append(function(comm))
            comm.meet("nothing", None, None)
        except BaseException as error:  # The others never get another turn.
            ended.set_exception(error)
        else:
            if comm is comms[-1]:
                ended.set_result(None)

    for comm in comms:
        threading.Thread(target=be_rank, args=(comm,), daemon=True).start()
    ended.result()
    return results


def _time(solve: Callable[..., Any], cases: Sequence[Case], link: Link) -> Modelled:
    def call(comm: _Hosted) -> tuple[RankTime, list[_Cost], int]:
        work_done.set(amounts := list[int]())
        return stopwatch.time_call(comm, solve, cases[comm.Get_rank()], thread_time), comm.costs, sum(amounts)

    times, costs, work = zip(*each_rank(call, len(cases)), strict=True)
    _, slowest, mean = stopwatch.split(times)
    hops, sizes, seconds = np.reshape(costs, (len(cases), len(costs[0]), 3)).transpose(2, 0, 1)
    messages = float((hops * link.latency + sizes / link.bandwidth + seconds).max(axis=0).sum())
    traffic = Traffic(int(hops.sum(axis=1).max()), round(sizes.sum(axis=1).max()), max(work))
    steps = np.array([each.steps for each in times])
    return Modelled([each.answer for each in times], Split(slowest + messages, slowest, mean), traffic, steps)


def least_seconds(runs: Sequence[Modelled]) -> float:
    """The modelled time of some runs of one call, if each step of each rank takes the least that it took.

    Among many ranks, the machine's noise falls on one in nearly every step, and makes it the slowest.
    """
    work = np.min([run.steps for run in runs], axis=0).max(axis=0).sum()
    return float(work + min(run.split.seconds - run.split.slowest for run in runs))
