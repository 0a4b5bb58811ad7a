"""Runs a candidate in further processes: on MPI ranks, under a sanitizer, or both.

One job serves all calls. A call on fewer ranks gets a communicator of the first ones, and the rest sleep.
"""

import inspect
import os
import socket
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, cast

import cloudpickle

from twinbench.core.cores import usable_cores
from twinbench.core.launcher import ANY_PLACEMENT, OVERSUBSCRIBED, on_ranks
from twinbench.verification import messages
from twinbench.verification.child import THREAD_SETTINGS, cause_of_death, kill_all, outside_any_job
from twinbench.verification.clock import CLOCK
from twinbench.verification.problem import Case
from twinbench.verification.runners.call import Call, Refusal, Runner
from twinbench.verification.runners.source import Source
from twinbench.verification.runners.splits import GATE_RANKS, Split
from twinbench.verification.solver import Breach
from twinbench.verification.verdict import Fault

_PROGRAM = "twinbench.verification.runners.rank"
_STARTING = 120
"""Seconds for all the processes to start and to load the candidate."""
_POLL_SECONDS = 0.1
_GRACE = 0.5
"""Seconds for the other ranks to return after one has failed. If they do, the job need not start again."""


class Workers(Runner):
    """`local` is the candidate as loaded in this process, where it is never called."""

    def __init__(self, source: Source, local: Runner, environment: Mapping[str, str]) -> None:
        self._source, self._local, self._environment = source, local, environment
        self.keywords, self._on_ranks = local.keywords, "comm" in local.keywords
        self._connections: list[Connection] = []
        if self._on_ranks:
            self._command(1)  # Without MPI, this says what to install.

    @property
    def prepares(self) -> bool:
        return self._local.prepares

    @property
    def signature(self) -> inspect.Signature:
        return self._local.signature

    def expect_to_take(self, parameters: tuple[str, ...], options: Mapping[str, Any]) -> None:
        self._local.expect_to_take(parameters, options)

    def code(self) -> Any:
        return self._local.code()

    def tools(self) -> dict[str, str]:
        if not self._on_ranks:
            return self._local.tools()
        import mpi4py

        mpi4py.rc.initialize = False
        from mpi4py import MPI

        name, version = MPI.get_vendor()
        return self._local.tools() | {name: ".".join(map(str, version))}

    @property
    def timed_ranks(self) -> int:
        return max(self._source.ranks or [len(usable_cores())]) if self._on_ranks else 1

    def stage(self, case: Case, options: Mapping[str, Any], split: Split | None = None) -> Call:
        from twinbench.verification.runners.rank import Order

        timed, split = not split and self._on_ranks, split or (1,) * self.timed_ranks
        if len(self._connections) < len(split):
            ranks = (
                len(split)
                if timed or not self._on_ranks
                else max(len(split), *self._source.ranks or GATE_RANKS)
            )
            self._start(ranks, sharing_cores=not timed or ranks > len(usable_cores()))
        queries = tuple(at for at, value in enumerate(case) if callable(value))
        taking_part, shares = self._connections[: len(split)], self._shares(case, split)
        for connection, share in zip(taking_part, shares, strict=True):
            plain = tuple(None if at in queries else value for at, value in enumerate(share))
            self._send(connection, Order(len(split), plain, queries, options, timed))
        if timed:
            self._gather(taking_part, case)
        return Call(partial(self._run, taking_part, case, timed), self._collect)

    def _shares(self, case: Case, split: Split) -> Sequence[Case]:
        if not self._on_ranks:
            return [case]
        assert self._source.sharing
        try:
            return self._source.sharing(split, *case)
        except (TypeError, LookupError) as error:
            raise Refusal(
                f"its input cannot be shared among ranks ({error}): give the problem a `split`"
            ) from None

    def _run(self, taking_part: list[Connection], case: Case, timed: bool) -> list[Any]:
        for connection in taking_part if timed else ():
            self._send(connection, None)
        return self._gather(taking_part, case)

    @staticmethod
    def _collect(replies: list[tuple[Any, float]]) -> Any:
        CLOCK.correct(max(seconds for _, seconds in replies))
        return replies[0][0]

    def _gather(self, connections: list[Connection], case: Case) -> list[Any]:
        """Answer the ranks' queries until each has replied, and return the replies."""
        replies: dict[int, Any] = {}
        errors: dict[int, Exception] = {}
        deadline = float("inf")
        with ExitStack() as standing:
            compiling: set[int] = set()
            while awaited := [each for rank, each in enumerate(connections) if rank not in replies]:
                if not (ready := cast("list[Connection]", wait(awaited, _POLL_SECONDS))):
                    CLOCK.note = self._waiting_for(len(connections), replies, bool(errors))
                    if time.monotonic() > deadline:
                        self._end()
                        break
                for connection in ready:
                    rank = connections.index(connection)
                    word, content = self._receive(connection, ready)
                    if word == "query":
                        self._send(connection, _result_of(case[content[0]], content[1]))
                    elif word == "compiling":
                        if content and not compiling:
                            standing.enter_context(CLOCK.standing(compiling=True))
                        compiling ^= {rank}
                        if not compiling:
                            standing.close()
                    else:
                        replies[rank] = content
                        if word == "raised":
                            errors[rank] = content
                            if not isinstance(content, NotImplementedError):
                                deadline = min(deadline, time.monotonic() + _GRACE)
        CLOCK.note = ""
        if errors:
            if self._connections and any(reply is None for reply in replies.values()):
                self._end()  # Those that are staged wait for a start that will not come.
            rank = min(errors, key=lambda rank: (isinstance(errors[rank], NotImplementedError), rank))
            if isinstance(error := errors[rank], Breach) and self._on_ranks:
                raise Breach(error.fault, f"rank {rank}: {error}")
            raise error
        return [replies[rank] for rank in range(len(connections))]

    def _waiting_for(self, ranks: int, returned: Collection[int], some_skipped: bool) -> str:
        if not self._on_ranks:
            return ""
        if not returned:
            asleep = " (a collective call on MPI_COMM_WORLD never returns, so use `comm`)" * (
                ranks < len(self._connections)
            )
            return f"no rank had returned{asleep}"
        late = " and ".join(str(rank) for rank in range(ranks) if rank not in returned)
        skipped = (
            ", and some had skipped the input (either all ranks must skip an input, or none)" * some_skipped
        )
        return f"all ranks had returned except {late}{skipped}"

    def _send(self, connection: Connection, message: Any) -> None:
        try:
            messages.send(connection, messages.packed(message))
        except ConnectionError:
            raise self._death([connection]) from None

    def _receive(self, connection: Connection, suspects: list[Connection]) -> Any:
        try:
            return connection.recv()
        except (EOFError, ConnectionError):
            raise self._death(suspects) from None

    def _death(self, suspects: list[Connection]) -> Breach:
        """A launcher ends all ranks when one dies, so the first to hang up is the one that died."""
        ranks = " or ".join(str(self._connections.index(each)) for each in suspects)
        cause = cause_of_death(self._process)  # This leaves a launcher the time to say why.
        self._end()
        return Breach(Fault.CRASH, f"rank {ranks} died" if self._on_ranks else cause)

    def _command(self, ranks: int) -> list[str]:
        settings = [f"{name}={value}" for name, value in self._environment.items()]
        if self._on_ranks:
            return on_ranks(_PROGRAM, ranks, os.environ.get("MPIEXEC") or "mpiexec", settings)
        return ["env", *settings, sys.executable, "-P", "-m", _PROGRAM]

    def _start(self, ranks: int, sharing_cores: bool) -> None:
        if self._connections:
            self._end()
        threads = dict.fromkeys(THREAD_SETTINGS, str(max(1, len(usable_cores()) // ranks)))
        defaults = ANY_PLACEMENT | (OVERSUBSCRIBED if sharing_cores else {})
        own = {"TMPDIR": str(self._source.workspace()), "PYTHONUNBUFFERED": "1"}
        with (
            CLOCK.standing(),
            tempfile.TemporaryDirectory() as folder,
            socket.socket(socket.AF_UNIX) as listener,
        ):
            listener.bind(address := str(Path(folder, "socket")))
            listener.listen(2 * ranks)
            self._process = subprocess.Popen(
                [*self._command(ranks), address, "ranks" if self._on_ranks else "alone"],
                stdin=subprocess.DEVNULL,
                env=defaults | outside_any_job() | threads | own,
            )
            self._kill = weakref.finalize(self, kill_all, self._process)
            deadline = time.monotonic() + _STARTING
            self._accepted = [
                Connection(self._await(listener, deadline).accept()[0].detach()) for _ in range(2 * ranks)
            ]
            try:
                # Each process has two connections. It keeps the one that it names no rank on as its lifeline.
                greeted = {self._await(each, deadline).recv(): each for each in self._accepted}
                self._connections = [greeted[rank] for rank in range(ranks)]
                for connection in self._connections:
                    connection.send(sys.path)
                    connection.send_bytes(cloudpickle.dumps(self._source))
                for connection in self._connections:
                    while self._await(connection, deadline).recv()[0] != "ready":
                        pass
            except (EOFError, ConnectionError):
                raise self._no_start(cause_of_death(self._process)) from None

    def _await(self, channel: Any, deadline: float) -> Any:
        while not wait([channel], _POLL_SECONDS):
            if self._process.poll() is not None:
                raise self._no_start(cause_of_death(self._process))
            if time.monotonic() > deadline:
                raise self._no_start(f"it took over {_STARTING} s")
        return channel

    def _no_start(self, cause: str) -> Refusal:
        self._end()
        return Refusal(f"its {'MPI job' if self._on_ranks else 'process'} did not start: {cause}")

    def _end(self) -> None:
        CLOCK.processes_lost += len(self._connections)
        self._accepted = self._connections = []  # Closing the lifelines ends the processes.
        self._kill()


def _result_of(query: Any, arguments: Case) -> tuple[Any, Exception | None]:
    try:
        return query(*arguments), None
    except Exception as error:
        return None, error
