"""Tells work from messages in any call, by timing the communicator that is passed to it."""

from collections.abc import Callable, Sequence
from time import perf_counter, thread_time
from typing import Any, NamedTuple

import numpy as np

from twinbench.benchmarks.scaling.records import Split
from twinbench.core.cores import at_most
from twinbench.verification.problem import Case


class RankTime(NamedTuple):
    """One rank's part in one call."""

    answer: Any
    seconds: float
    steps: list[float]
    """The seconds of work before each message, and after the last."""
    on_core: float
    """The share of `seconds` for which it had a core. A rank keeps its core while it waits for a message."""


class _Timed:
    """Stands in for a communicator, and notes when work starts and stops."""

    def __init__(self, comm: Any, clock: Callable[[], float]) -> None:
        self._comm, self._clock = comm, clock
        self.constants = getattr(comm, "constants", None)
        self.marks = [clock()]

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._comm, name)
        if name.startswith("Get_"):
            return method

        def message(*arguments: Any) -> Any:
            self.marks.append(self._clock())
            result = method(*arguments)
            self.marks.append(self._clock())
            return result

        setattr(self, name, message)
        return message


def time_call(
    comm: Any, solve: Callable[..., Any], case: Case, clock: Callable[[], float] = perf_counter
) -> RankTime:
    """Solve this rank's `case` on one thread. All ranks start together."""
    with at_most(1):
        comm.Barrier()
        used, timed = thread_time(), _Timed(comm, clock)
        answer = solve(*case, comm=timed)
        marks, used = np.array([*timed.marks, clock()]), thread_time() - used
    seconds = float(marks[-1] - marks[0])
    return RankTime(answer, seconds, (marks[1::2] - marks[::2]).tolist(), used / seconds)


def split(times: Sequence[RankTime]) -> Split:
    """The time of the last rank to finish, and what it went on."""
    steps = np.array([each.steps for each in times])
    slowest, work = steps.max(axis=0).sum(), steps.mean(axis=0).sum()
    return Split(max(each.seconds for each in times), float(slowest), float(work))


def shares(case: Case, ranks: int) -> list[Case]:
    """Each rank's case, with an even run of the rows or edges."""
    return [(part, *case[1:]) for part in np.array_split(case[0], ranks)]
