"""The clock that runs while a contender does, and stands while numba compiles.

In a child process its readings lie in memory shared with the parent, which enforces the time limits. So
neither compiling nor the work of our own checks counts against a contender.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from twinbench.core.arrays import Floats

Result = TypeVar("Result")

_STARTED, _SPENT, _CALLS, _COMPILING, _NOTE = range(5)
_NOTE_BYTES = 256
READINGS = _NOTE + _NOTE_BYTES // 8


class Clock:
    """Times a contender's calls. `readings` is all the state that another process needs."""

    def __init__(self, readings: Floats | None = None) -> None:
        self.readings = np.zeros(READINGS) if readings is None else readings
        self.last = 0.0
        """The seconds that the last call took, compiling included."""
        self.processes_lost = 0
        """How many ranks have had to be ended, and so must start again."""

    def time(self, function: Callable[..., Result], *args: Any, **kwargs: Any) -> Result:
        """Call `function` on the clock."""
        self.readings[_CALLS] += 1
        self._start()
        start = time.perf_counter()
        try:
            return function(*args, **kwargs)
        finally:
            self.last = time.perf_counter() - start
            self._stop()

    def watch(self, charged: bool, function: Callable[..., Result], *args: Any) -> Result:
        """Hold `function` to the limit for a call, though it is none. If `charged`, its time is spent."""
        self._start()
        try:
            return function(*args)
        finally:
            if charged:
                self._stop()
            self.readings[_STARTED] = 0.0

    def correct(self, seconds: float) -> None:
        """Of the last call, only `seconds` were the contender's."""
        self.readings[_SPENT] -= min(self.last - seconds, self.readings[_SPENT])
        self.last = seconds

    @contextmanager
    def standing(self, compiling: bool = False) -> Iterator[None]:
        """For what has a limit of its own, such as a start-up, or for `compiling` in another process."""
        was_running, start = bool(self.readings[_STARTED]), time.monotonic()
        self._stop()
        try:
            yield
        finally:
            self.readings[_COMPILING] += compiling * (time.monotonic() - start)
            if was_running:
                self._start()

    @contextmanager
    def aside(self, share: float) -> Iterator[None]:
        """Calls within this block are not the contender's. Each is held to the limit for a call, but only
        `share` of their time is added to what has been spent."""
        spent, calls = self.readings[[_SPENT, _CALLS]]
        try:
            yield
        finally:
            self.readings[[_SPENT, _CALLS]] = spent + share * (self.readings[_SPENT] - spent), calls

    def reset(self) -> None:
        self.readings[:] = 0

    @property
    def running_for(self) -> float:
        """The seconds of the call under way."""
        started = float(self.readings[_STARTED])
        return time.monotonic() - started if started else 0.0

    @property
    def spent(self) -> float:
        """The seconds of all calls since the reset."""
        return float(self.readings[_SPENT]) + self.running_for

    @property
    def calls(self) -> int:
        return int(self.readings[_CALLS])

    @property
    def compiling(self) -> float:
        """The processor seconds since the reset that numba took to compile or load kernels."""
        return float(self.readings[_COMPILING])

    @property
    def note(self) -> str:
        """What the call under way waits for, to be told if it never ends."""
        return self.readings[_NOTE:].tobytes().rstrip(b"\0").decode(errors="replace")

    @note.setter
    def note(self, text: str) -> None:
        self.readings[_NOTE:] = np.frombuffer(text.encode().ljust(_NOTE_BYTES, b"\0")[:_NOTE_BYTES])

    def stand_while_compiling(self, tell: Callable[[bool], None] = lambda _compiling: None) -> None:
        """From now on, stop whenever numba holds its compiler's lock, and `tell` of each start and end."""
        from numba.core import event

        clock, turns = self, threading.Lock()

        class Compiling(event.Listener):  # type: ignore[misc]
            depth = 0
            """The lock is entered again within a compilation, and other threads may be waiting for it."""

            def on_start(self, _event: object) -> None:
                with turns:
                    self.depth += 1
                    if self.depth == 1:
                        self.was_running, self.since = bool(clock.readings[_STARTED]), time.process_time()
                        clock._stop()
                        tell(True)

            def on_end(self, _event: object) -> None:
                with turns:
                    self.depth -= 1
                    if self.depth == 0:
                        clock.readings[_COMPILING] += time.process_time() - self.since
                        tell(False)
                        if self.was_running:
                            clock._start()

        event.register("numba:compiler_lock", Compiling())

    def _start(self) -> None:
        self.readings[_STARTED] = time.monotonic()

    def _stop(self) -> None:
        elapsed, self.readings[_STARTED] = self.running_for, 0.0
        self.readings[_SPENT] += elapsed


CLOCK = Clock()
"""The clock of this process."""
