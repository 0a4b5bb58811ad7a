"""The gate: holds a contender to a problem's properties, and finds the smallest input on which it fails."""

import bisect
import pickle
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from random import Random

import hypothesis
from hypothesis.errors import NoSuchExample

from twinbench.core.arguments import choice
from twinbench.verification import replay
from twinbench.verification.attempt import Attempt, Skip, Subject
from twinbench.verification.candidate import expect_to_load
from twinbench.verification.child import GIGABYTE, Child, Limits, Lost, OutOfMemory, OutOfTime
from twinbench.verification.problem import Case, Contender, Input, Problem, Property, Role
from twinbench.verification.verdict import Check, Failure, Fault, Verdict

_EXHAUSTED = Fault.HANG, Fault.MEMORY
_FIRST_CALL_GRACE = 2
"""A process's first call may import libraries, so it gets this many times the limit."""

_NOT_ALONE = (
    "A fresh process gets this input right, so the answer depends on earlier calls, or on chance. "
    "A random candidate must take a `seed`."
)

# Shrinking stops by counts, not by the clock, so that a command always shows the same input.
_SHRINKING_EFFORT = 40_000
_EFFORT_OF_A_CASE = 100
"""In calls of the contender, each of which counts 1."""
_EFFORT_OF_A_FAULT = {Fault.CRASH: 4_000, Fault.MEMORY: 10_000, Fault.HANG: _SHRINKING_EFFORT}


@dataclass(frozen=True)
class Terms:
    """What the gate allows a contender."""

    small_seconds: float = 10.0
    """For one call on a small input. Passing it is a failure."""
    large_seconds: float = 3.0
    """For all the calls on one large input. Passing it ends the checks at that size."""
    memory: float = 4 * GIGABYTE
    waivers: Mapping[str, str] = field(default_factory=dict)
    """Properties that may fail, by name, and why."""
    explain: bool = True
    """Whether to shrink a failing input, and try it again in a fresh process."""


class _Enough(BaseException):
    """Stops hypothesis, which would take an `Exception` for a finding."""


def verify(problem: Problem, contender: Contender, terms: Terms, child: Child) -> Verdict:
    """Try every property of `problem` that applies to `contender`, in `child`."""
    start = time.perf_counter()
    verdict = Verdict(problem.family, problem.name, contender.name, contender.role, contender.mode)
    verdict.missing = contender.missing
    if verdict.missing:
        return verdict
    properties = properties_of(problem, contender, terms.waivers)
    child.printed = b""
    expect_to_load(contender, problem.parameters, child)
    trial = _Trial(problem, contender, terms, child)
    verdict.checks = [trial.check(each) for each in properties]
    verdict.printed = child.printed.decode(errors="replace") if contender.role is Role.CANDIDATE else ""
    verdict.seconds, verdict.compile_seconds = time.perf_counter() - start, trial.compiling
    return verdict


def properties_of(problem: Problem, contender: Contender, waivers: Collection[str]) -> list[Property]:
    """The properties that apply to `contender`. Each of `waivers` must name one."""
    properties = [each for each in problem.properties if each.applies_to(contender)]
    if not properties:
        raise ValueError(f"{problem.name} has no {contender.mode} mode")
    for name in waivers:
        choice("a waived property", name, [each.name for each in properties])
    return properties


class _Trial:
    """One contender's passage through the gate."""

    def __init__(self, problem: Problem, contender: Contender, terms: Terms, child: Child) -> None:
        self.compiling = 0.0
        self._problem, self._terms, self._child = problem, terms, child
        self._subject = Subject(contender, problem.parameters, problem.accept)
        self._history: list[Attempt] = []
        """What the child's process has been asked, which is all that a contender's state can depend on."""
        self._too_large: set[str] = set()
        self._exhausted = False

    def check(self, claimed: Property) -> Check:
        check = Check(claimed.name, claimed.words, waiver=self._terms.waivers.get(claimed.name, ""))
        if self._exhausted:
            check.skip_reason = "it had already run out of time or memory on a small input"
        elif found := self._try_small(claimed, check) or self._try_fixed(claimed, check):
            check.failure = self._explain(*found)
            self._exhausted = check.failure.fault in _EXHAUSTED and not check.waiver
        return check

    def _try_small(self, claimed: Property, check: Check) -> tuple[Failure, list[Attempt]] | None:
        """The smallest failure that hypothesis finds, with the attempts that led up to it."""
        if claimed.small is None:
            return None
        seen: dict[bytes, tuple[Failure, list[Attempt]] | None] = {}
        effort = 0

        def fails(case: Case) -> bool:
            nonlocal effort
            if effort >= _SHRINKING_EFFORT or (effort and not self._terms.explain):
                raise _Enough
            key = pickle.dumps(case)
            if key not in seen:  # So hypothesis sees one answer for a case, even from a contender with state.
                failure = self._count(check, self._attempt(Attempt(claimed.claim, case)))
                seen[key] = (failure, self._history.copy()) if failure else None
                effort += self._child.clock.calls if effort else 0
                effort += _EFFORT_OF_A_FAULT.get(failure.fault, 1) if failure else 0
            effort += _EFFORT_OF_A_CASE if effort else 0
            return seen[key] is not None

        settings = hypothesis.settings(
            max_examples=claimed.examples,
            database=None,
            deadline=None,
            derandomize=False,
            phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
            verbosity=hypothesis.Verbosity.quiet,
        )
        with suppress(NoSuchExample, _Enough):
            return seen[
                pickle.dumps(hypothesis.find(claimed.small, fails, settings=settings, random=Random(0)))
            ]
        latest_first = [key for key in reversed(seen) if seen[key]]
        return seen[min(latest_first, key=len)] if latest_first else None

    def _try_fixed(self, claimed: Property, check: Check) -> tuple[Failure, list[Attempt]] | None:
        for fixed in claimed.fixed:
            if fixed.large and (check.unchecked_from or fixed.name in self._too_large):
                check.unchecked_from = check.unchecked_from or fixed.name
                continue
            outcome = self._attempt(Attempt(claimed.claim, fixed))
            if fixed.large and isinstance(outcome, Failure) and outcome.fault in _EXHAUSTED:
                check.unchecked_from = fixed.name
                self._too_large.add(fixed.name)
            elif failure := self._count(check, outcome):
                return failure, self._history.copy()
        return None

    @staticmethod
    def _count(check: Check, outcome: Failure | Skip | None) -> Failure | None:
        if isinstance(outcome, Skip):
            check.skipped += 1
            check.skip_reason = check.skip_reason or outcome.reason
            return None
        check.tried += 1
        return outcome

    def _attempt(self, attempt: Attempt) -> Failure | Skip | None:
        if self._child.fresh:
            self._history = []
        if isinstance(attempt.input, Input) and attempt.input.large:
            limits = Limits(total=self._terms.large_seconds, memory=self._terms.memory)
        else:
            grace = 1 if self._history else _FIRST_CALL_GRACE
            limits = Limits(call=grace * self._terms.small_seconds, memory=self._terms.memory)
        self._history.append(attempt)
        try:
            return self._child.ask(limits, self._subject.outcome, attempt)
        except Lost as error:
            faults = {OutOfTime: Fault.HANG, OutOfMemory: Fault.MEMORY, Lost: Fault.CRASH}
            return Failure(faults[type(error)], str(error))
        finally:
            self.compiling += self._child.clock.compiling

    def _explain(self, failure: Failure, history: list[Attempt]) -> Failure:
        """Add the input and a script. A failure that a fresh process does not show needs earlier calls."""
        *earlier, last = history
        if not self._terms.explain or not earlier or failure.fault in _EXHAUSTED or self._fails([last]):
            earlier = []
        elif failure.fault is not Fault.CRASH:
            earlier = self._needed(earlier, last)
            failure = Failure(Fault.STATE, f"{failure.message}. {_NOT_ALONE}")
        script = replay.script(self._problem, self._subject.contender, [*earlier, last])
        return replace(failure, input=replay.describe(last), script=script)

    def _needed(self, earlier: list[Attempt], last: Attempt) -> list[Attempt]:
        """The one call among `earlier` after which `last` fails, or else the shortest run of them."""
        if self._fails([earlier[-1], last]):
            return earlier[-1:]
        lengths = range(1, len(earlier))
        length = 1 + bisect.bisect_left(lengths, True, key=lambda n: self._fails([*earlier[:n], last]))
        culprit = earlier[length - 1]
        return [culprit] if self._fails([culprit, last]) else earlier[:length]

    def _fails(self, attempts: list[Attempt]) -> bool:
        """Whether the last of `attempts` fails in a fresh process."""
        self._child.end()
        return isinstance([self._attempt(attempt) for attempt in attempts][-1], Failure)
