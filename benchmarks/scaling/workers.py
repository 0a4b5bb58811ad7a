"""The real ranks. The first gives orders, and the others sleep until one is for them."""

import socket
import statistics
import time
import timeit
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from twinbench.benchmarks.scaling.records import Link
from twinbench.core.cores import usable_cores
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Result = TypeVar("Result")

_NAP = 0.002
"""Seconds between an idle rank's looks for an order. A blocking receive would keep a core busy."""
_LONG_MESSAGE = 1 << 22
"""Bytes enough to hide the latency."""


class Workers:
    def __init__(self, world: "Intracomm") -> None:
        self.size = world.Get_size()
        self._world = world
        self._groups: dict[tuple[int, ...], Intracomm] = {}

    def serve(self) -> None:
        """On every rank but the first: carry out orders until it stops `leading`."""
        while True:
            while not self._world.iprobe(0):
                time.sleep(_NAP)
            if (order := self._world.recv(source=0)) is None:
                return
            self._carry_out(*order)

    @contextmanager
    def leading(self) -> Iterator[None]:
        try:
            yield
        finally:
            for rank in range(1, self.size):
                self._world.send(None, rank)

    def ask(self, function: Callable[..., Result], orders: Mapping[int, tuple[Any, ...]]) -> list[Result]:
        """``function(comm, *orders[r])`` on each rank r that is named, from 0 up, with a `comm` of those."""
        members = tuple(orders)
        for rank in members[1:]:
            self._world.send((members, function, orders[rank]), rank)
        results: list[Result] = self._carry_out(members, function, orders[0])
        return results

    def cores(self) -> set[tuple[str, int]]:
        """Each host and core that some rank may use."""
        return set().union(*self.ask(_cores, dict.fromkeys(range(self.size), ())))

    def link(self) -> Link:
        """Between the first rank and the last, which lie on different hosts if any do."""
        return self.ask(measure_link, {0: (), self.size - 1: ()})[0]

    def _carry_out(self, members: tuple[int, ...], function: Callable[..., Any], arguments: Any) -> Any:
        if members not in self._groups:
            self._groups[members] = self._world.Create_group(self._world.Get_group().Incl(members))
        comm = self._groups[members]
        with Ranks(comm).working():
            return comm.gather(function(comm, *arguments))


def _cores(_comm: "Intracomm") -> set[tuple[str, int]]:
    return {(socket.gethostname(), core) for core in usable_cores()}


def measure_link(comm: "Intracomm") -> Link:
    """Between the two ranks of `comm`, which both send at once."""

    def exchange(size: int, times: int) -> float:
        mine, both = np.ones(size, np.uint8), np.empty(2 * size, np.uint8)
        return statistics.median(timeit.repeat(lambda: comm.Allgather(mine, both), number=1, repeat=times))

    return Link(exchange(8, 301), _LONG_MESSAGE / exchange(_LONG_MESSAGE, 15))
