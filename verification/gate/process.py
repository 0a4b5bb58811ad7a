"""A contender in a child process, as the search sees it."""

import time
from collections.abc import Sequence
from dataclasses import replace

from twinbench.verification.attempt import Attempt, Examiner, Outcome
from twinbench.verification.candidate import Named, traits
from twinbench.verification.child import Child, Limits, Lost, OutOfMemory, OutOfTime
from twinbench.verification.gate.constants import constants_in
from twinbench.verification.gate.terms import Terms
from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.problem import Contender, Problem, Role
from twinbench.verification.runners.call import Refusal, Runner
from twinbench.verification.runners.splits import ONE_RANK, in_words
from twinbench.verification.verdict import Failure, Fault, Traits

_FIRST_CALL_GRACE = 20.0
"""A process's first call may import libraries, so it gets twice the limit, though at most this much more."""
_CALLS_AT_THE_LIMIT = 4
"""All the calls on one large input may take this many times the limit of one."""
_STARTING = Limits(call=60)
_FAULTS = {OutOfTime: Fault.HANG, OutOfMemory: Fault.MEMORY, Lost: Fault.CRASH}
_ANSWERED = Fault.WRONG, Fault.MALFORMED, Fault.CHANGED, Fault.SPLIT
"""What the contender printed says nothing of these."""
_QUICK_ON_ONE_RANK, _SLOWDOWN_ON_RANKS = 0.2, 100
"""If one rank answers in so many seconds, more ranks get so many times as long, on top of the limit for a
small input. Ranks that share cores can be slow, but past that they are stuck."""
_MOST_FALSE_SUSPICIONS = 2
"""After so many, a candidate is taken to be slow, and its timeouts on large inputs are not examined."""

_examiner: Examiner
"""In the child."""


class Process:
    """Makes attempts in `child`, and remembers those that the present process has seen."""

    def __init__(
        self, problem: Problem, contender: Contender, terms: Terms, child: Child, ranks: Sequence[int] = ()
    ) -> None:
        self._ranks, self._false_suspicions = ranks, 0
        self.examiner = Examiner(problem, contender, terms.data)
        """The parent's own, which only builds inputs."""
        # Strategies are drawn from in the parent, and some cannot be pickled.
        drawn = (
            each if isinstance(each.inputs, Inputs) else replace(each, inputs=None)
            for each in problem.properties
        )
        self._for_the_child = Examiner(
            replace(problem, properties=tuple(drawn), on_ranks=()), contender, terms.data
        )
        self.history: list[Attempt] = []
        """All that the contender's state can depend on."""
        self.compiling = 0.0
        self.passed_on: set[int] = set()
        """The numbers of ranks on which an input has passed."""
        self._contender, self.terms, self._child = contender, terms, child

    def constants(self) -> tuple[float, ...]:
        """The numbers in a contender's code. Those in the wrappers of twins and peers say nothing."""
        if self._contender.role not in (Role.CANDIDATE, Role.WRONG):
            return ()
        return self._child.ask(_STARTING, _constants, self._contender)

    def traits(self) -> Traits:
        """By now it has loaded any further packages."""
        return self._child.ask(_STARTING, traits, self._contender)

    def attempt(self, attempt: Attempt, small: bool | None = None) -> Outcome:
        """`small` says which limit of time applies, if that is not for the input's sizes to say."""
        small = self.is_small(attempt) if small is None else small
        outcome = self._attempt(
            attempt, small, self.terms.small_seconds if small else self.terms.large_seconds
        )
        if self._ranks and outcome.failure and outcome.failure.fault is Fault.HANG:
            outcome = self._deadlock(attempt, small, outcome) or outcome
        if self._ranks and not (outcome.failure or outcome.declined or outcome.inconclusive):
            self.passed_on.update(map(len, self.examiner.splits(attempt, self._ranks)))
        return outcome

    def _deadlock(self, attempt: Attempt, small: bool, hung: Outcome) -> Outcome | None:
        """Ranks that are stuck on an input that one rank solves at once are at fault, whatever its size."""
        splits = self.examiner.splits(attempt, self._ranks)
        if splits == [ONE_RANK] or (not small and self._false_suspicions >= _MOST_FALSE_SUSPICIONS):
            return None
        history, alone = (
            self.history,
            self._attempt(attempt._replace(split=ONE_RANK), False, self.terms.large_seconds),
        )
        if alone.failure or not (small or alone.seconds < _QUICK_ON_ONE_RANK):
            self._false_suspicions += 1
            self._child.end()
            self.history = history
            return None
        if small:
            self._child.end()
            self.history = history
        else:
            hung = self._attempt(
                attempt, True, self.terms.small_seconds + round(_SLOWDOWN_ON_RANKS * alone.seconds, 1)
            )
        if not hung.failure or hung.failure.fault is not Fault.HANG:
            self._false_suspicions += 1
            return hung
        where = in_words(splits[0]) if len(splits) == 1 else "on several ranks"
        message = f"{where}, {hung.failure.message}. One rank answers in {alone.seconds:.2g} s"
        return replace(hung, failure=replace(hung.failure, fault=Fault.DEADLOCK, message=message))

    def _attempt(self, attempt: Attempt, small: bool, seconds: float) -> Outcome:
        if self._child.fresh:
            self.history = []
        call = seconds if self.history else seconds + min(seconds, _FIRST_CALL_GRACE)
        limits = Limits(call, float("inf") if small else _CALLS_AT_THE_LIMIT * seconds, self.terms.memory)
        self.history.append(attempt)
        started = time.perf_counter()
        try:
            if len(self.history) == 1:
                self._child.ask(_STARTING, _install, self._for_the_child, self._contender)
            outcome = self._child.ask(limits, _outcome, attempt)
        except Refusal as error:
            raise error.of(self._contender.name, self._child.last_words) from None
        except Lost as error:
            spent = min(time.perf_counter() - started, self._child.clock.spent, limits.total)
            spent = min(spent, call) if self._child.clock.calls == 1 else spent
            outcome = Outcome(Failure(_FAULTS[type(error)], str(error)), seconds=spent)
        finally:
            self.compiling += self._child.clock.compiling
        if outcome.failure and outcome.failure.fault not in _ANSWERED:
            outcome.failure.output = self._child.last_words
        return outcome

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
    if isinstance(solve, Named):
        return constants_in((*solve.options.values(), solve.runner.code()))
    return constants_in(solve.code() if isinstance(solve, Runner) else solve)


def _install(examiner: Examiner, contender: Contender) -> None:
    global _examiner
    _examiner = examiner
    _ = contender.random  # This imports a named candidate, which then counts against no input.


def _outcome(attempt: Attempt) -> Outcome:
    return _examiner.outcome(attempt)
