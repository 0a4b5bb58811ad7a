"""One contender in a process of its own, which stands still while the others run."""

import gc
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import psutil

from twinbench.verification.attempt import Subject
from twinbench.verification.candidate import traits
from twinbench.verification.child import Child, Limits, Lost, OutOfTime
from twinbench.verification.clock import CLOCK
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Problem
from twinbench.verification.runners.call import Refusal
from twinbench.verification.solver import Breach, Solver
from twinbench.verification.verdict import Fault, Traits

_STARTING_LIMITS = Limits(call=120)
"""For a process's first call, which imports the contender's libraries."""
_SHARE_OF_MEMORY = 0.6
_LAST_LINES = 3
"""Of what a contender printed before it crashed."""
_BRIEF = 0.02
"""A call shorter than this is made again at once and timed then, when the process has woken fully."""

_held: Case = ()
"""In the child, the input under way."""


class TimedAnswer(NamedTuple):
    answer: Any
    seconds: float


class ContenderProcess:
    """Times `contender` in `child`. Each process first solves `warm_up`, if any, off the clock."""

    def __init__(
        self,
        problem: Problem,
        contender: Contender,
        warm_up: Case | None,
        child: Child,
        warm_up_limit: float = _STARTING_LIMITS.call,
    ) -> None:
        self.contender = contender
        self.compile_seconds = 0.0
        """Counted apart since the last `load`."""
        self._subject = Subject(contender, problem.parameters, problem.accept)
        self._warm_up, self._child, self._warmed = warm_up, child, False
        self._warm_up_limits = replace(_STARTING_LIMITS, call=warm_up_limit)
        self._memory = _SHARE_OF_MEMORY * psutil.virtual_memory().total

    def load(self, case: Case) -> None:
        self.compile_seconds = 0.0
        if self._warm_up is not None and (self._child.fresh or not self._warmed):
            self._ask(self._warm_up_limits, _warm, self._subject, self._warm_up)
            self._warmed = True
        self._ask(_STARTING_LIMITS, _hold, case)

    def call(self, limit: float, seed: int, once: bool = False) -> TimedAnswer:
        """One call on the loaded case. One that took over `limit` seconds has no time.

        With `once`, a brief call is not made again, so it cannot be a cache hit.
        """
        timed: TimedAnswer = self._ask(Limits(limit, excuse_waiting=False), _call, self._subject, seed, once)
        if timed.seconds > limit:
            raise OutOfTime(f"it gave no answer in {limit:g} s")
        return timed

    def traits(self) -> Traits:
        """How it runs. After a call, that covers the packages which the call has loaded."""
        found: Traits = self._ask(_STARTING_LIMITS, traits, self.contender, True)
        return found

    def first_and_repeat(self, case: Case, limit: float, seed: int, other: Case) -> tuple[float, float]:
        """The seconds of a first call on `other` and of a repeat, in a process that is warm on `case`."""
        if self._child.fresh:
            self.load(case)
        times: tuple[float, float] = self._ask(Limits(limit), _first_and_repeat, self._subject, other, seed)
        return times

    def _ask(self, limits: Limits, *request: Any) -> Any:
        with self._child.alone():
            try:
                return self._child.ask(replace(limits, memory=self._memory), *request)
            except Refusal as error:
                raise error.of(self.contender.name, self._child.last_words) from None
            except (Lost, Breach) as error:
                said = " ".join(self._child.last_words.splitlines()[-_LAST_LINES:])
                if said and type(error) is Lost:
                    raise Lost(f"{error}, after printing: {said}") from None
                if said and isinstance(error, Breach) and error.fault is Fault.CRASH:
                    raise Breach(error.fault, f"{error}, after printing: {said}") from None
                raise
            finally:
                self.compile_seconds += self._child.clock.compiling


def _warm(subject: Subject, case: Case) -> None:
    with suppress(Mismatch, NotImplementedError):  # It is judged on the workloads.
        Solver(*subject)(*case)


def _hold(case: Case) -> None:
    global _held
    _held = case
    gc.freeze()  # Or a collection of all that the imports made could fall into a timed call.


def _call(subject: Subject, seed: int, once: bool) -> TimedAnswer:
    solve = Solver(*subject)
    answer = solve(*_held, seed=seed)
    if (CLOCK.last < _BRIEF and not once) or CLOCK.compiling:
        answer = solve(*_held, seed=seed)
    return TimedAnswer(answer, CLOCK.last)


def _first_and_repeat(subject: Subject, other: Case, seed: int) -> tuple[float, float]:
    solve = Solver(*subject)

    def seconds(case: Case) -> float:
        solve(*case, seed=seed)
        return CLOCK.last

    seconds(_held)  # The process wakes.
    compiled, first = CLOCK.compiling, seconds(other)
    if CLOCK.compiling > compiled:
        raise NotImplementedError("it compiled for this input")
    repeat = seconds(other)
    return first, min(repeat, seconds(other)) if repeat < _BRIEF else repeat
