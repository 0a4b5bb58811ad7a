"""The ranks of a sweep. The first gives orders, and the others sleep until one is for them."""

import functools
import socket
import statistics
import time
import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import cloudpickle
import numpy as np

from twinbench.benchmarks.scaling import hosting
from twinbench.benchmarks.scaling.records import Link
from twinbench.core.cores import physical_cores
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Result = TypeVar("Result")

Held = dict[Any, Any]
"""What one rank keeps from one order to the next, such as its shares."""

_NAP = 0.002
"""Seconds between an idle rank's looks for an order. A blocking receive would keep a core busy."""
_LONG_MESSAGE = 1 << 22
"""Bytes enough to hide the latency."""


class Workers(Protocol):
    size: int

    def ask(self, members: Sequence[int], function: Callable[..., Result], *arguments: Any) -> list[Result]:
        """``function(comm, held, *arguments)`` on the ranks `members`, from 0 up, with a `comm` of those."""


class RealWorkers:
    """The ranks of an MPI job."""

    def __init__(self, world: "Intracomm") -> None:
        self.size = world.Get_size()
        self._world = world
        self._held: Held = {}
        self._groups: dict[tuple[int, ...], Intracomm] = {}

    def serve(self) -> None:
        """On every rank but the first: carry out orders until it stops `leading`."""
        while True:
            while not self._world.iprobe(0):
                time.sleep(_NAP)
            if (order := self._world.recv(source=0)) is None:
                return
            self._carry_out(*cloudpickle.loads(order))

    @contextmanager
    def leading(self) -> Iterator[None]:
        try:
            yield
        finally:
            for rank in range(1, self.size):
                self._world.send(None, rank)

    def ask(self, members: Sequence[int], function: Callable[..., Result], *arguments: Any) -> list[Result]:
        order = tuple(members), function, arguments
        parcel = cloudpickle.dumps(order) if len(members) > 1 else b""
        for rank in members[1:]:
            self._world.send(parcel, rank)
        results: list[Result] = self._carry_out(*order)
        return results

    def _carry_out(self, members: tuple[int, ...], function: Callable[..., Any], arguments: Any) -> Any:
        if members not in self._groups:
            self._groups[members] = self._world.Create_group(self._world.Get_group().Incl(members))
        comm = self._groups[members]
        with Ranks(comm).working():
            return comm.gather(function(comm, self._held, *arguments))


class HostedWorkers:
    """So many ranks within this process, for inputs and judges where there is no MPI job."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._held: list[Held] = [{} for _ in range(size)]
        self._groups = functools.cache(hosting.communicators)

    def ask(self, members: Sequence[int], function: Callable[..., Result], *arguments: Any) -> list[Result]:
        def carry_out(comm: Any) -> Result:
            return function(comm, self._held[members[comm.Get_rank()]], *arguments)

        return hosting.on_each(carry_out, self._groups(len(members)))


def cores_of(workers: Workers) -> set[tuple[str, int]]:
    """Each host and physical core that some rank may use."""
    return set().union(*workers.ask(range(workers.size), _cores))


def link_of(workers: Workers) -> Link:
    """Between the first rank and the last, which lie on different hosts if any do."""
    return workers.ask((0, workers.size - 1), lambda comm, _held: measure_link(comm))[0]


def _cores(_comm: "Intracomm", _held: Held) -> set[tuple[str, int]]:
    return {(socket.gethostname(), core) for core in physical_cores()}


def measure_link(comm: "Intracomm") -> Link:
    """Between the two ranks of `comm`, which both send at once."""

    def exchange(size: int, times: int) -> float:
        mine, both = np.ones(size, np.uint8), np.empty(2 * size, np.uint8)
        return statistics.median(timeit.repeat(lambda: comm.Allgather(mine, both), number=1, repeat=times))

    return Link(exchange(8, 301), _LONG_MESSAGE / exchange(_LONG_MESSAGE, 15))
