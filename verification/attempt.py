"""One property on one input: what a child does for the gate, and a failure's script does again."""

import inspect
import resource
import time
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from twinbench.verification.candidate import on_split, rank_counts
from twinbench.verification.clock import CLOCK
from twinbench.verification.expect import Inconclusive, Mismatch
from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.inputs.draw import Data
from twinbench.verification.problem import Case, Contender, Mode, Problem
from twinbench.verification.runners.splits import ONE_RANK, Split, in_words, splits_on
from twinbench.verification.solver import Breach, Solver
from twinbench.verification.verdict import Failure, Fault

_OF_THE_ANSWER = Fault.WRONG, Fault.MALFORMED
_SINGLE_RANGE = 1e-10, 1e15
"""Magnitudes whose differences, squared and summed, float32 holds."""


class Attempt(NamedTuple):
    property: str
    input: Case | Recipe | str
    """The arguments, the recipe for the property's generator, or the name of one of its fixed inputs."""
    split: Split | None = None
    """For a candidate on ranks, if it is not for the input to say."""


@dataclass
class Outcome:
    """What an attempt showed."""

    failure: Failure | None = None
    declined: str = ""
    """The contender's reason for skipping the input."""
    inconclusive: bool = False
    detectable_bias: float | None = None
    sizes: Mapping[str, int] = field(default_factory=dict)
    calls: int = 1
    seconds: float = 0.0
    """The contender's time, less any wait for a busy core."""
    processes_lost: int = 0


class Subject(NamedTuple):
    """A contender with the parts of its problem that a `Solver` needs."""

    contender: Contender
    parameters: tuple[str, ...]
    accept: Callable[..., Any]


class Examiner:
    """Makes attempts on one contender, in this process."""

    def __init__(self, problem: Problem, contender: Contender, data: Data = ()) -> None:
        self.properties = {each.name: each for each in (*problem.properties, *problem.on_ranks)}
        self.data = data
        self._subject = Subject(contender, problem.parameters, problem.accept)
        self._given: Case = ()

    def build(self, attempt: Attempt) -> tuple[Case, Mapping[str, int]]:
        """The arguments of the attempt's claim, and their sizes unless it is a named input."""
        claimed, given = self.properties[attempt.property], attempt.input
        if isinstance(given, str):
            return {each.name: each for each in claimed.fixed}[given].make(), {}
        if isinstance(given, Recipe):
            assert isinstance(claimed.inputs, Inputs)
            case, draw = claimed.inputs.make(given, self.data)
            return case, draw.sizes
        _solve, *names = inspect.signature(claimed.claim).parameters
        return given, dict(size for pair in zip(names, given, strict=False) for size in _sizes(*pair))

    def check(self, attempt: Attempt, case: Case) -> float | None:
        """Raise `Mismatch` if the contender breaks the attempt's property on `case`, which it builds."""
        contender = self._subject.contender
        if contender.mode is not Mode.EXACT:
            case = tuple(map(_in_single_precision, case))
        if not (counts := rank_counts(contender)):
            return self._claim(attempt.property, contender, case)
        return [self._on_ranks(attempt.property, split, case) for split in self.splits(attempt, counts)][-1]

    def splits(self, attempt: Attempt, counts: Sequence[int]) -> list[Split]:
        """A recipe gets one by its seed, which shrinking keeps. A large named input gets one too.

        Any other input gets them all.
        """
        every, given = splits_on(counts), attempt.input
        if attempt.split or isinstance(given, Recipe):
            return [attempt.split or every[given.seed % len(every)]]  # type: ignore[union-attr]
        fixed = self.properties[attempt.property].fixed
        large = isinstance(given, str) and any(each.large for each in fixed if each.name == given)
        return splits_on([max(counts)])[:1] if large else every

    def _on_ranks(self, name: str, split: Split, case: Case) -> float | None:
        contender = self._subject.contender
        try:
            return self._claim(name, on_split(contender, split), case)
        except Mismatch as error:
            fault, message = _fault_of(error), f"{in_words(split)}, {error}"
        if fault in _OF_THE_ANSWER and split != ONE_RANK:
            with suppress(Mismatch, NotImplementedError, Inconclusive):
                self._claim(name, on_split(contender, ONE_RANK), case)
                fault, message = Fault.SPLIT, f"{message}. On one rank, the answer to this input is right"
        raise Breach(fault, message)

    def _claim(self, name: str, contender: Contender, case: Case) -> float | None:
        solve = Solver(contender, *self._subject[1:], self._given)
        try:
            return self.properties[name].claim(solve, *case)
        finally:
            self._given = solve.given

    def outcome(self, attempt: Attempt) -> Outcome:
        """What `check` raises or returns, as a value."""
        case, sizes = self.build(attempt)
        CLOCK.processes_lost = 0
        outcome, share_of_a_core = Outcome(sizes=sizes), _start_watching_the_load()
        try:
            outcome.detectable_bias = self.check(attempt, case)
        except NotImplementedError as error:
            outcome.declined = str(error) or "NotImplementedError"
        except Inconclusive:
            outcome.inconclusive = True
        except Mismatch as error:
            outcome.failure = Failure(_fault_of(error), str(error))
        outcome.calls, outcome.seconds = max(1, CLOCK.calls), CLOCK.spent * share_of_a_core()
        outcome.processes_lost = CLOCK.processes_lost
        return outcome


def _sizes(name: str, value: Any) -> list[tuple[str, int]]:
    """The length of an argument, or that of each axis if it has several."""
    shape = getattr(value, "shape", None)
    if isinstance(shape, tuple) and len(shape) != 1:
        return [(f"{name}.shape[{axis}]", length) for axis, length in enumerate(shape)]
    return [(f"len({name})", len(value))] if isinstance(value, Sized) else []


def _fault_of(error: Mismatch) -> Fault:
    return error.fault if isinstance(error, Breach) else Fault.WRONG


def _start_watching_the_load() -> Callable[[], float]:
    """A function that gives the share of the time since now in which this process was not waiting for a core.

    A process that has slept of its own accord is charged for all of its time.
    """

    def sleeps() -> int:
        return resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw

    slept, worked, started = sleeps(), time.process_time(), time.perf_counter()

    def share() -> float:
        if sleeps() > slept:
            return 1.0
        return min(1.0, (time.process_time() - worked) / (time.perf_counter() - started))

    return share


def _in_single_precision(value: Any) -> Any:
    """Round an array to what float32 holds, so that a contender loses nothing by converting it."""
    if not isinstance(value, np.ndarray) or value.dtype != np.float64:
        return value
    magnitudes = np.abs(value)
    if np.any(magnitudes > _SINGLE_RANGE[1]) or 0 < magnitudes.max(initial=0) < _SINGLE_RANGE[0]:
        raise Inconclusive("beyond the range of single precision")
    return np.where(magnitudes < _SINGLE_RANGE[0], 0, value).astype(np.float32).astype(np.float64)
