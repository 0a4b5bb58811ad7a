"""Runs functions in a child process, under limits of time and memory.

This guards against accidents. It is no sandbox: the child has all the rights of its parent.
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Pipe, wait
from typing import Any, Self, TypeVar

import numpy as np
import psutil

from twinbench.core.launcher import RANKS_VARIABLE
from twinbench.verification import messages
from twinbench.verification.clock import READINGS, Clock

Result = TypeVar("Result")

THREAD_SETTINGS = (
    *("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"),
)
_SINGLE_BLAS_THREAD = {"OPENBLAS_NUM_THREADS": "1"}
"""For a child with no cores of its own, unless the user has set it. OpenBLAS's threads spin while they wait
for each other, so on shared cores a right function would seem slow."""
_LAUNCHER_SETTINGS = ("PMI_", "PMIX_", "OMPI_COMM_", "SLURM_STEP_", RANKS_VARIABLE)
"""A child that saw these would take itself for its parent's rank."""
_GLANCE = 0.05
"""Seconds between looks at a busy child's time and memory."""
_LISTING = 0.25
"""Seconds between listings of its descendants, which take a walk over all processes."""
_TAIL = 2000
"""Bytes kept of what a child prints."""
_TAIL_OF_A_REQUEST, _LAST_LINES = 2**16, 40
_NOISE = re.compile(
    r"(?ms)^Shadow bytes around.*?ABORTING\n|^ +#\d+ [^\n]*(libffi|_ctypes|libpython|Python-3"
    r"|/python3|Objects/|Modules/|Python/|Include/|libc\.so|libc[-_]start)[^\n]*\n"
    r"|^stack backtrace:\n( [^\n]*\n)*"
)
"""In a sanitizer's report, the dump of its own memory and the frames of Python. Rust's backtrace too, which
would push out the panic's message and line."""
GIGABYTE = 2**30


@dataclass(frozen=True)
class Limits:
    """What one request may take."""

    call: float = float("inf")
    """Seconds for any one call of the contender."""
    total: float = float("inf")
    """Seconds for all of its calls."""
    memory: float = 4 * GIGABYTE
    """Resident bytes of any one process."""
    excuse_waiting: bool = True
    """Whether time spent waiting for a busy core is left out."""


class Lost(Exception):
    """The child was ended, or ended itself, before it answered."""


class OutOfTime(Lost):
    pass


class OutOfMemory(Lost):
    pass


class Interrupted(BaseException):
    """Ctrl-C, as it reaches a thread other than the main one."""


def outside_any_job() -> dict[str, str]:
    """The environment, for a process that is no rank of this one's job."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_LAUNCHER_SETTINGS)}
    # A run starts dozens of children. With no bytecode, each would spend seconds on its imports.
    kept.pop("PYTHONDONTWRITEBYTECODE", None)
    return kept


def kill_all(process: "subprocess.Popen[bytes]") -> None:
    """End `process` and all that it started."""
    if process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for descendant in psutil.Process(process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    descendant.kill()
        process.kill()
        process.wait()


def cause_of_death(process: "subprocess.Popen[bytes]") -> str:
    """Of a process that has hung up."""
    try:
        status = process.wait(1)
    except subprocess.TimeoutExpired:
        return "it closed its connection to twinbench"
    if status < 0:
        return f"it crashed with {signal.Signals(-status).name}"
    return f"it ended the process with exit status {status}"


class _Meter:
    """Measures a request from outside, with all the processes that the child has started.

    Waiting for a core is excused, so that load changes no verdict.
    """

    def __init__(self, process: psutil.Process, clock: Clock) -> None:
        self._process, self._clock = process, clock
        self._excused = 0.0
        self._last: tuple[float, dict[int, float]] | None = None
        self._descendants: list[psutil.Process] = []
        self._listed = time.monotonic()

    def enforce(self, limits: Limits) -> None:
        spent, (running, worked, memory) = self._clock.spent, self._usage()
        if limits.excuse_waiting and self._last and running:
            work = sum(seconds - self._last[1].get(pid, seconds) for pid, seconds in worked.items())
            self._excused = max(0.0, self._excused + (spent - self._last[0]) - work)
        self._last = spent, worked
        if self._clock.running_for - self._excused > limits.call or spent - self._excused > limits.total:
            note = f": {self._clock.note}" if self._clock.note else ""
            raise OutOfTime(f"it gave no answer in {min(limits.call, limits.total):g} s{note}")
        if memory > limits.memory:
            raise OutOfMemory(f"it took more than {limits.memory / GIGABYTE:g} GB of memory")

    def _usage(self) -> tuple[bool, dict[int, float], int]:
        """Whether any process wants a core, the processor seconds of each, and the bytes of the largest."""
        if time.monotonic() - self._listed > _LISTING:
            self._descendants, self._listed = self._process.children(recursive=True), time.monotonic()
        running, worked, memory = False, {}, 0
        for each in self._process, *self._descendants:
            with suppress(psutil.NoSuchProcess), each.oneshot():
                running |= each.status() == psutil.STATUS_RUNNING
                worked[each.pid], memory = sum(each.cpu_times()[:2]), max(memory, each.memory_info().rss)
        return running, worked, memory


class Child:
    """A process that starts when first needed, and starts afresh after it is lost."""

    def __init__(self, cores: frozenset[int] | None = None) -> None:
        self.clock = Clock()
        """Readings for the last request."""
        self.printed = b""
        """The end of what the child has printed."""
        self._output = b""
        self.fresh = True
        """Whether the next request is the first to its process."""
        self._cores = cores
        self._resources = ExitStack()
        self._interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.end()

    def ask(self, limits: Limits, function: Callable[..., Result], *args: Any) -> Result:
        """``function(*args)`` in the child. Its exception is raised here."""
        self._heed_interruption()
        request = messages.packed((function, args))
        if self.fresh:
            self._start()
        self.clock.reset()
        self._output = b""
        try:
            messages.send(self._connection, request)
            self._watch(limits)
            answer: Result
            answer, error = self._connection.recv()
        except (EOFError, ConnectionError):
            raise Lost(self._cause_of_death()) from None
        except BaseException:
            self.end()
            raise
        if isinstance(error, MemoryError):
            raise OutOfMemory(f"it ran out of memory ({error})")
        if error:
            raise error
        return answer

    @property
    def last_words(self) -> str:
        """The last lines that were printed during the last request."""
        lines = _NOISE.sub("", self._output.decode(errors="replace")).strip().splitlines()
        return "\n".join(line[:_TAIL] for line in lines[-_LAST_LINES:])

    def end(self) -> None:
        """End the process, and any that it started."""
        self._resources.close()
        self.fresh = True

    def interrupt(self) -> None:
        """From another thread, make this request and all later ones raise `Interrupted`."""
        self._interrupted = True

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Let the child run only within this block: its idle OpenMP and BLAS threads would spin."""
        self._signal(signal.SIGCONT)
        try:
            yield
        finally:
            self._signal(signal.SIGSTOP)

    def _start(self) -> None:
        keep = self._resources.enter_context
        self._connection, their_end = Pipe()
        their_lifeline, lifeline = Pipe(duplex=False)
        keep(self._connection)
        keep(lifeline)
        with their_end, their_lifeline, tempfile.TemporaryFile() as readings:
            self.clock = Clock(np.asarray(np.memmap(readings, np.float64, "w+", shape=READINGS)))
            files = [their_end.fileno(), their_lifeline.fileno(), readings.fileno()]
            self._process = keep(
                subprocess.Popen(
                    [sys.executable, "-P", "-u", "-m", "twinbench.verification.serving", *map(str, files)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=files,
                    process_group=0,
                    env=self._environment(),
                )
            )
        self._resources.callback(self._kill)
        self._watched = psutil.Process(self._process.pid)
        self.fresh = False
        self._connection.send((sys.path, self._cores))

    def _environment(self) -> dict[str, str]:
        threads = dict.fromkeys(THREAD_SETTINGS, str(len(self._cores))) if self._cores else {}
        return _SINGLE_BLAS_THREAD | outside_any_job() | threads | {"PYTHONHASHSEED": "0"}

    def _watch(self, limits: Limits) -> None:
        """Return once the child has answered or died, and raise if it passes a limit first."""
        assert self._process.stdout
        output = self._process.stdout.fileno()
        watched: list[Any] = [self._connection, output]
        meter = _Meter(self._watched, self.clock)
        while True:
            ready = wait(watched, _GLANCE)
            if output in ready:
                text = os.read(output, 2**16)
                self.printed = (self.printed + text)[-_TAIL:]
                self._output = (self._output + text)[-_TAIL_OF_A_REQUEST:]
                if not text:
                    watched.remove(output)
            if self._connection in ready:
                return
            self._heed_interruption()
            if self._process.poll() is not None:
                raise EOFError
            meter.enforce(limits)

    def _heed_interruption(self) -> None:
        if self._interrupted:
            raise Interrupted

    def _cause_of_death(self) -> str:
        cause = cause_of_death(self._process)
        self.end()
        return cause

    def _kill(self) -> None:
        kill_all(self._process)
        self._signal(signal.SIGKILL)

    def _signal(self, number: signal.Signals) -> None:
        if not self.fresh:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, number)
