"""A candidate's call in one of the processes that `Workers` starts. As a program, it is such a process."""

import os
import pickle
import sys
import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from multiprocessing.connection import Client, Connection
from typing import Any, NamedTuple

from twinbench.core.launcher import separate_jobs
from twinbench.verification import messages
from twinbench.verification.clock import CLOCK
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Role
from twinbench.verification.runners.call import Call, Refusal, Runner, Staged
from twinbench.verification.runners.library import Library
from twinbench.verification.runners.python import Function, find
from twinbench.verification.runners.source import Language, Source
from twinbench.verification.serving import die_with
from twinbench.verification.solver import Breach, Solver
from twinbench.verification.verdict import Fault


class Order(NamedTuple):
    """One rank's part in one call."""

    ranks: int
    case: Case
    """With None for each query."""
    queries: tuple[int, ...]
    options: Mapping[str, Any]
    timed: bool


class Share(Staged):
    """Solves shares of inputs on this rank, with all the checks of a call in one process.

    It does not mind how shares reach it, so a job over several hosts can use it too.
    """

    def __init__(self, source: Source) -> None:
        self._runner: Runner = (
            Function(find(source.name, source.tree))
            if source.language is Language.PYTHON
            else Library(source, source.sanitize)
        )
        self._solve = Solver(
            Contender(source.name, Role.CANDIDATE, self), source.parameters, lambda answer, *_: answer
        )
        self._options: Mapping[str, Any] = {}
        self._when_staged: Callable[[], None] = lambda: None

    def solve(
        self, case: Case, options: Mapping[str, Any], when_staged: Callable[[], None]
    ) -> tuple[Any, float]:
        """The answer and its seconds. `options` hold any ``comm``, and `when_staged` may be a barrier."""
        self._options, self._when_staged = options, when_staged
        self._solve = self._solve.reusing_its_arrays()
        return self._solve(*case), CLOCK.last

    @property
    def prepares(self) -> bool:
        return self._runner.prepares

    def stage(self, case: Case, _options: Mapping[str, Any]) -> Call:
        call = self._runner.stage(case, self._options)
        self._when_staged()
        return call


def serve(address: str, on_ranks: bool) -> None:
    """Carry out the orders from the socket `address`. Waiting for one takes no core."""
    lifeline, connection = Client(address), Client(address)
    lifeline.send(None)
    die_with(lifeline.fileno(), os.getpid())
    world = _world() if on_ranks else None
    rank = world.Get_rank() if world else 0
    connection.send(rank)
    sys.path[:] = connection.recv()
    source = connection.recv()
    if source.language is Language.PYTHON:
        CLOCK.stand_while_compiling(lambda compiling: connection.send(("compiling", compiling)))
    share = Share(source)
    connection.send(("ready", None))
    while True:
        order: Order = messages.receive(connection).value()
        comm = {"comm": _first(order.ranks)} if world else {}
        case = tuple(
            partial(_query, connection, at) if at in order.queries else v for at, v in enumerate(order.case)
        )
        try:
            start = partial(_start_together, connection, order.timed, **comm)
            used = time.process_time()
            answer, seconds = share.solve(case, {**order.options, **comm}, start)
            if not order.timed:  # The gate charges no rank for the time that others had its core.
                seconds = min(seconds, time.process_time() - used)
            connection.send_bytes(_packed(answer if rank == 0 else None, seconds))
        except (Mismatch, NotImplementedError, MemoryError, Refusal) as error:
            connection.send(("raised", error))


def _world() -> Any:
    from mpi4py import MPI

    if complaint := separate_jobs():
        sys.exit(complaint)
    return MPI.COMM_WORLD


@cache
def _first(ranks: int) -> Any:
    """The communicator of the first so many ranks. Only they take part in making it."""
    return _world().Create_group(_world().Get_group().Incl(range(ranks)))


def _start_together(connection: Connection, timed: bool, comm: Any = None) -> None:
    if timed:
        connection.send(("ready", None))
        messages.receive(connection)
        if comm is not None:
            comm.Barrier()


def _query(connection: Connection, place: int, *arguments: Any) -> Any:
    connection.send(("query", (place, arguments)))
    result, error = messages.receive(connection).value()
    if error:
        raise error
    return result


def _packed(answer: Any, seconds: float) -> bytes:
    try:
        return pickle.dumps(("answer", (answer, seconds)))
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise Breach(
            Fault.MALFORMED, f"its answer cannot be pickled to send it from the rank: {error}"
        ) from None


if __name__ == "__main__":
    serve(sys.argv[1], sys.argv[2] == "ranks")
