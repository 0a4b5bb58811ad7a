"""A contender in a child process, as the search sees it."""

import time
from dataclasses import replace
from functools import partial

from twinbench.verification.attempt import Attempt, Examiner, Outcome
from twinbench.verification.candidate import Named
from twinbench.verification.child import Child, Limits, Lost, OutOfMemory, OutOfTime
from twinbench.verification.gate.constants import constants_in
from twinbench.verification.gate.terms import Terms
from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.problem import Contender, Problem, Role
from twinbench.verification.verdict import Failure, Fault

_FIRST_CALL_GRACE = 20.0
"""A process's first call may import libraries, so it gets twice the limit, though at most this much more."""
_CALLS_AT_THE_LIMIT = 4
"""All the calls on one large input may take this many times the limit of one."""
_STARTING = Limits(call=60)
_FAULTS = {OutOfTime: Fault.HANG, OutOfMemory: Fault.MEMORY, Lost: Fault.CRASH}

_examiner: Examiner
"""In the child."""


class Process:
    """Makes attempts in `child`, and remembers those that the present process has seen."""

    def __init__(self, problem: Problem, contender: Contender, terms: Terms, child: Child) -> None:
        self.examiner = Examiner(problem, contender, terms.data)
        """The parent's own, which only builds inputs."""
        # Strategies are drawn from in the parent, and some cannot be pickled.
        drawn = (
            each if isinstance(each.inputs, Inputs) else replace(each, inputs=None)
            for each in problem.properties
        )
        self._for_the_child = Examiner(replace(problem, properties=tuple(drawn)), contender, terms.data)
        self.history: list[Attempt] = []
        """All that the contender's state can depend on."""
        self.compiling = 0.0
        self._contender, self.terms, self._child = contender, terms, child

    def constants(self) -> tuple[float, ...]:
        """The numbers in a contender's code. Those in the wrappers of twins and peers say nothing."""
        if self._contender.role not in (Role.CANDIDATE, Role.WRONG):
            return ()
        return self._child.ask(_STARTING, _constants, self._contender)

    def attempt(self, attempt: Attempt, small: bool | None = None) -> Outcome:
        """`small` says which limit of time applies, if that is not for the input's sizes to say."""
        if self._child.fresh:
            self.history = []
        small = self.is_small(attempt) if small is None else small
        seconds = self.terms.small_seconds if small else self.terms.large_seconds
        call = seconds if self.history else seconds + min(seconds, _FIRST_CALL_GRACE)
        limits = Limits(call, float("inf") if small else _CALLS_AT_THE_LIMIT * seconds, self.terms.memory)
        self.history.append(attempt)
        started = time.perf_counter()
        try:
            if len(self.history) == 1:
                self._child.ask(_STARTING, _install, self._for_the_child, self._contender)
            return self._child.ask(limits, _outcome, attempt)
        except Lost as error:
            spent = min(time.perf_counter() - started, self._child.clock.spent, limits.total)
            spent = min(spent, call) if self._child.clock.calls == 1 else spent
            return Outcome(Failure(_FAULTS[type(error)], str(error)), seconds=spent)
        finally:
            self.compiling += self._child.clock.compiling

    def is_small(self, attempt: Attempt) -> bool:
        """Whether running out of time or memory on the attempt's input is a failure."""
        claimed, given = self.examiner.properties[attempt.property], attempt.input
        if isinstance(given, str):
            return not any(each.large for each in claimed.fixed if each.name == given)
        if isinstance(given, Recipe):
            assert isinstance(claimed.inputs, Inputs)
            return claimed.inputs.is_small(given.sizes)
        return True

    def afresh(self, attempts: list[Attempt]) -> Failure | None:
        """The failure of the last of `attempts`, when they are all that a fresh process is asked."""
        self._child.end()
        return [self.attempt(attempt) for attempt in attempts][-1].failure


def _constants(contender: Contender) -> tuple[float, ...]:
    solve = contender.solve
    return constants_in(partial(solve.function, **solve.options) if isinstance(solve, Named) else solve)


def _install(examiner: Examiner, contender: Contender) -> None:
    global _examiner
    _examiner = examiner
    _ = contender.random  # This imports a named candidate, which then counts against no input.


def _outcome(attempt: Attempt) -> Outcome:
    return _examiner.outcome(attempt)
