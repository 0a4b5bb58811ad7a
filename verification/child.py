"""Runs functions in a child process, under limits of time and memory.

This guards against accidents. It is no sandbox: the child has all the rights of its parent.
"""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Pipe, wait
from typing import Any, Self, TypeVar

import cloudpickle
import numpy as np
import psutil

from twinbench.verification.clock import READINGS, Clock

Result = TypeVar("Result")

_THREAD_SETTINGS = (
    *("NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("POLARS_MAX_THREADS", "RAYON_NUM_THREADS"),
)
_LAUNCHER_SETTINGS = ("PMI_", "PMIX_", "OMPI_COMM_", "SLURM_STEP_")
"""A child that saw these would take itself for its parent's rank."""
_GLANCE = 0.05
"""Seconds between looks at a busy child's time and memory."""
_TAIL = 2000
"""Bytes kept of what a child prints."""
GIGABYTE = 2**30


@dataclass(frozen=True)
class Limits:
    """What one request may take."""

    call: float = float("inf")
    """Seconds for any one call of the contender."""
    total: float = float("inf")
    """Seconds for all of its calls."""
    memory: float = 4 * GIGABYTE
    """Resident bytes of the process."""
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


class _Meter:
    """Measures a request from outside. Waiting for a core is excused, so that load changes no verdict."""

    def __init__(self, process: psutil.Process, clock: Clock) -> None:
        self._process, self._clock = process, clock
        self._excused = 0.0
        self._last: tuple[float, float] | None = None

    def enforce(self, limits: Limits) -> None:
        with self._process.oneshot():
            spent, worked = self._clock.spent, sum(self._process.cpu_times()[:2])
            if limits.excuse_waiting and self._last and self._process.status() == psutil.STATUS_RUNNING:
                self._excused = max(0.0, self._excused + (spent - self._last[0]) - (worked - self._last[1]))
            self._last = spent, worked
            if self._clock.running_for - self._excused > limits.call or spent - self._excused > limits.total:
                raise OutOfTime(f"it gave no answer in {min(limits.call, limits.total):g} s")
            if self._process.memory_info().rss > limits.memory:
                raise OutOfMemory(f"it took more than {limits.memory / GIGABYTE:g} GB of memory")


class Child:
    """A process that starts when first needed, and starts afresh after it is lost."""

    def __init__(self, cores: frozenset[int] | None = None) -> None:
        self.clock = Clock()
        """Readings for the last request."""
        self.printed = b""
        """The end of what the child has printed."""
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
        request = cloudpickle.dumps((function, args))
        if self.fresh:
            self._start()
        self.clock.reset()
        try:
            self._connection.send_bytes(request)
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
        self.fresh = False
        self._connection.send((sys.path, self._cores))

    def _environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(_LAUNCHER_SETTINGS)}
        # A run starts dozens of children. With no bytecode, each would spend seconds on its imports.
        kept.pop("PYTHONDONTWRITEBYTECODE", None)
        threads = dict.fromkeys(_THREAD_SETTINGS, str(len(self._cores))) if self._cores else {}
        return kept | threads | {"PYTHONHASHSEED": "0"}

    def _watch(self, limits: Limits) -> None:
        """Return once the child has answered or died, and raise if it passes a limit first."""
        assert self._process.stdout
        output = self._process.stdout.fileno()
        watched: list[Any] = [self._connection, output]
        meter = _Meter(psutil.Process(self._process.pid), self.clock)
        while True:
            ready = wait(watched, _GLANCE)
            if output in ready:
                text = os.read(output, 2**16)
                self.printed = (self.printed + text)[-_TAIL:]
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
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.end()
        status = self._process.returncode
        if status < 0:
            return f"it crashed with {signal.Signals(-status).name}"
        return f"it ended the process with exit status {status}"

    def _kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            for descendant in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    descendant.kill()
        self._signal(signal.SIGKILL)

    def _signal(self, number: signal.Signals) -> None:
        if not self.fresh:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, number)
