"""Takes one contender through all the properties of a problem, from the cheapest inputs to the costliest."""

import math
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from twinbench.core.arguments import choice
from twinbench.verification.attempt import Attempt, Outcome
from twinbench.verification.candidate import expect_to_load
from twinbench.verification.child import Child
from twinbench.verification.gate import explanation, long_collections, plan
from twinbench.verification.gate.explanation import Finding
from twinbench.verification.gate.process import Process
from twinbench.verification.gate.shrinking import restart_work
from twinbench.verification.gate.strategy_search import Enough, smallest_failure
from twinbench.verification.gate.terms import Terms
from twinbench.verification.gate.time_budget import TimeBudget
from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.problem import Case, Contender, Input, Problem, Property, Role
from twinbench.verification.verdict import EXHAUSTED, STUCK, Check, Fault, Verdict, in_words

_EARLY_SHARE = 0.2
"""This share of each round comes before the rest of any, so that a fault of large inputs shows early."""
_SHARE_FOR_DATA = 0.4
"""Parts of a user's data get this share of a property's budget, on top of it."""
_EFFORT_FOR_LARGE_NAMED = 0.5
"""Named large inputs cost more than any that the search draws, so a quick search does without them."""
_AFTER_A_FAILURE = 100
"""The verdict is settled then. Each other property gets this many small inputs, to show what else fails."""
_MOST_OWED_WORK = 5e4
"""A round's first inputs are tried whatever its budget, unless their many calls cost this much."""
_CHEAP_WORK = 40_000
"""Rounds of such inputs have their share of the time to themselves. A timeout on one suggests a hang."""
_FEWEST_EXAMPLES = 20
"""A hypothesis strategy gives this many short inputs, however low the effort."""


def verify(problem: Problem, contender: Contender, terms: Terms, child: Child) -> Verdict:
    """Try every property of `problem` that applies to `contender`, in `child`."""
    start = time.perf_counter()
    verdict = Verdict(problem.family, problem.name, contender.name, contender.role, contender.mode)
    verdict.missing = contender.missing
    if verdict.missing:
        return verdict
    child.printed = b""
    verdict.traits = expect_to_load(contender, problem.parameters, child)
    if verdict.traits.ranks:
        problem = replace(problem, properties=problem.properties + problem.on_ranks)
    properties = properties_of(problem, contender, terms.waivers)
    process = Process(problem, contender, terms, child, verdict.traits.ranks)
    verdict.checks = _Search(problem, contender, properties, terms, process).run()
    if verdict.traits.tools and not child.fresh:
        verdict.traits = process.traits()
    if verdict.traits.ranks and verdict.passed:
        verdict.traits = replace(verdict.traits, ranks=_ranks_that_passed(verdict, process.passed_on))
    verdict.effort, verdict.seed = terms.effort, terms.seed
    verdict.printed = child.printed.decode(errors="replace") if contender.role is Role.CANDIDATE else ""
    verdict.seconds, verdict.compile_seconds = time.perf_counter() - start, process.compiling
    return verdict


def _ranks_that_passed(verdict: Verdict, passed_on: set[int]) -> list[int]:
    """A pass names only those. One rank alone proves nothing of code that was to be tried on several."""
    if max(passed_on) == 1 < max(verdict.traits.ranks):
        why = verdict.shortfall or "the effort was too low"
        raise ValueError(
            f"cannot judge {verdict.contender}: no input was tried on several ranks, since {why}"
        )
    return sorted(passed_on)


def properties_of(problem: Problem, contender: Contender, waivers: Collection[str]) -> list[Property]:
    """The properties that apply to `contender`. Each of `waivers` must name one."""
    properties = [each for each in problem.properties if each.applies_to(contender)]
    if not properties:
        raise ValueError(f"{problem.name} has no {contender.mode} mode")
    for name in waivers:
        choice("a waived property", name, [each.name for each in properties])
    return properties


class _Step(NamedTuple):
    """A part of the search of one property."""

    property: str
    is_early: bool
    cost: float
    """Of its costliest input, or 0 for small ones."""
    run: Callable[[Check], None]


@dataclass
class _Progress:
    """Of one round."""

    share: float = 0.0
    series: int = 0
    work: float = 0.0
    calls: int = 1
    """That its last input took. One that has to wait is charged as many."""


class _Search:
    def __init__(
        self,
        problem: Problem,
        contender: Contender,
        properties: list[Property],
        terms: Terms,
        process: Process,
    ) -> None:
        self._problem, self._contender, self._terms, self._process = problem, contender, terms, process
        self._checks = {
            each.name: Check(each.name, each.words, waiver=terms.waivers.get(each.name, ""))
            for each in properties
        }
        self._biases: dict[str, list[float]] = defaultdict(list)
        self._waiting: list[tuple[Check, Inputs, plan.Series]] = []
        self._planned_work = 0.0
        self._shrunk_by_restarts: set[Fault] = set()
        """The faults that end a process, and have been shrunk for some property. Once is enough for each."""
        constants = process.constants()
        steps = (step for each in properties for step in self._steps(each, constants))
        self._steps_in_order = sorted(steps, key=lambda step: (not step.is_early, step.cost))
        self._time = TimeBudget(terms, self._planned_work)

    def run(self) -> list[Check]:
        for step in self._steps_in_order:
            check = self._checks[step.property]
            if self._failures & set(STUCK):
                check.skip_reason = (
                    check.skip_reason or "it had already run out of time or memory on a small input"
                )
            elif self._failures and (step.cost or not step.is_early):
                check.stopped_early = not check.failure
            elif not check.failure:
                step.run(check)
        self._try_waiting()
        for name, biases in self._biases.items():
            check = self._checks[name]
            check.least_bias, check.median_bias = min(biases), statistics.median(biases)
        return list(self._checks.values())

    @property
    def _failures(self) -> set[str]:
        """The faults so far that no waiver allows."""
        return {each.failure.fault for each in self._checks.values() if each.failure and not each.waiver}

    def _steps(self, claimed: Property, constants: tuple[float, ...]) -> Iterator[_Step]:
        if isinstance(claimed.inputs, Inputs):
            for inputs, each in self._rounds(claimed, claimed.inputs, constants):
                self._planned_work += each.budget
                run = partial(self._try_round, inputs, each, _Progress())
                if each.allowance <= _EARLY_SHARE * each.budget:
                    yield _Step(claimed.name, True, each.allowance, partial(run, _EARLY_SHARE))
                yield _Step(claimed.name, False, each.allowance, partial(run, 1.0))
        elif claimed.inputs is not None:
            yield _Step(claimed.name, True, 0, partial(self._try_strategy, claimed))
            self._planned_work += claimed.budget * self._terms.effort
            yield _Step(claimed.name, False, _CHEAP_WORK, partial(self._try_long_collections, claimed))
        for named in claimed.fixed:
            if not named.large or self._terms.effort >= _EFFORT_FOR_LARGE_NAMED:
                cost = math.inf if named.large else 0
                yield _Step(claimed.name, not named.large, cost, partial(self._try_named, named))

    def _rounds(
        self, claimed: Property, inputs: Inputs, constants: tuple[float, ...]
    ) -> Iterator[tuple[Inputs, plan.Round]]:
        seed, budget = f"{self._terms.seed} {claimed.name}", claimed.budget * self._terms.effort
        for each in plan.Planner(inputs, seed, constants).rounds(budget):
            yield inputs, each
        if inputs.source and inputs.can_take(self._terms.data):
            parts = inputs.narrowed(inputs.source.bounds(self._terms.data))
            for each in plan.Planner(parts, seed, constants, from_data=True).rounds(_SHARE_FOR_DATA * budget):
                yield parts, each

    def _try_round(
        self, inputs: Inputs, planned: plan.Round, done: _Progress, share: float, check: Check
    ) -> None:
        """Go on with a round until `share` of its budget is spent."""
        account = (check.name, planned.allowance) if planned.allowance <= _CHEAP_WORK else None
        self._time.grant((share - done.share) * planned.budget, account)
        done.share = share
        while not check.failure and not (self._failures and done.series >= _AFTER_A_FAILURE):
            owed = done.series < planned.fewest and done.work < _MOST_OWED_WORK
            series = next(planned.series, None) if owed or done.work < share * planned.budget else None
            if series is None:
                return
            if self._time.should_wait(check.name, series[0].sizes) and not (owed and not planned.allowance):
                self._waiting.append((check, inputs, series))
            else:
                done.calls = self._try_series(check, inputs, series)
            done.series += 1
            done.work += sum(plan.charge(inputs, recipe, done.calls) for recipe in series)

    def _try_waiting(self) -> None:
        def risk(waiting: tuple[Check, Inputs, plan.Series]) -> tuple[float, float]:
            check, inputs, (recipe, *_) = waiting
            return self._time.suspicion(check.name, recipe.sizes), inputs.work(recipe.sizes)

        for check, inputs, series in sorted(self._waiting, key=risk):
            if self._failures:
                check.stopped_early = not check.failure
            elif not check.failure and self._time.is_spent:
                check.left_out += len(series)
                check.over_total_time += len(series)
            else:
                self._try_series(check, inputs, series)

    def _try_series(self, check: Check, inputs: Inputs, series: plan.Series) -> int:
        """Return the mean number of calls that an input took."""
        calls = []
        for recipe in series:
            if check.failure:
                break
            if self._time.is_hopeless(check.name, recipe.sizes):
                check.left_out += 1
            else:
                calls.append(self._try_recipe(check, inputs, recipe))
        return round(statistics.fmean(calls or [1]))

    def _try_recipe(self, check: Check, inputs: Inputs, recipe: Recipe) -> int:
        attempt, small = Attempt(check.name, recipe), inputs.is_small(recipe.sizes)
        outcome = self._process.attempt(attempt, small)
        if not small and self._seems_stuck(check, inputs, recipe, outcome):
            outcome = self._process.attempt(attempt, small=True)
            small = _is_hung(outcome)
        if _is_exhausted(outcome) and not small:
            self._leave_out(check, in_words(recipe.sizes))
            self._time.record_exhaustion(check.name, recipe.sizes, outcome.seconds)
        else:
            # A process's first call imports libraries, which says nothing of the contender's speed.
            seconds = outcome.seconds if len(self._process.history) > 1 else 0.0
            self._time.record_answer(check.name, recipe.sizes, outcome.sizes, seconds)
            self._conclude(check, self._count(check, outcome, recipe.from_data and not recipe.edit))
        return outcome.calls

    def _seems_stuck(self, check: Check, inputs: Inputs, recipe: Recipe, outcome: Outcome) -> bool:
        if not _is_hung(outcome) or inputs.work(recipe.sizes) > _CHEAP_WORK:
            return False
        _, built = self._process.examiner.build(Attempt(check.name, recipe))
        return inputs.work(built) <= _CHEAP_WORK and self._time.was_brisk_on_larger(check.name, built)

    def _try_named(self, named: Input, check: Check) -> None:
        if named.large and self._time.is_spent:
            self._leave_out(check, named.name)
            check.over_total_time += 1
            return
        outcome = self._process.attempt(Attempt(check.name, named.name))
        if named.large and _is_exhausted(outcome):
            self._leave_out(check, named.name)
            self._time.record_exhaustion(check.name, {}, outcome.seconds)
        else:
            self._conclude(check, self._count(check, outcome))

    def _try_strategy(self, claimed: Property, check: Check) -> None:
        assert claimed.inputs is not None
        assert not isinstance(claimed.inputs, Inputs)

        def attempt(case: Case) -> Finding | None:
            return self._count(check, self._process.attempt(Attempt(check.name, case)))

        examples = max(min(claimed.examples, _FEWEST_EXAMPLES), round(claimed.examples * self._terms.effort))
        self._conclude(check, smallest_failure(claimed.inputs, examples, self._terms, attempt))

    def _try_long_collections(self, claimed: Property, check: Check) -> None:
        """Try a strategy's inputs with ever longer lists and texts, until one of them is too slow."""
        assert claimed.inputs is not None
        assert not isinstance(claimed.inputs, Inputs)
        shrinking = False

        def attempt(case: Case) -> Finding | None:
            nonlocal shrinking
            outcome = self._process.attempt(trial := Attempt(check.name, case), small=False)
            if _is_exhausted(outcome):
                self._leave_out(check, in_words(self._process.examiner.build(trial)[1]))
                raise Enough
            found = self._count(check, outcome)
            shrinking = shrinking or found is not None
            if not shrinking:
                self._time.record_answer(check.name, outcome.sizes, outcome.sizes, outcome.seconds)
                if self._time.is_spent:
                    check.left_out += 1
                    check.over_total_time += 1
                    raise Enough
            return found

        examples = round(claimed.examples * self._terms.effort / len(long_collections.BACKENDS))
        for backend in long_collections.BACKENDS:
            if examples and not check.failure and not check.left_out:
                # Hypothesis begins each search with its simplest input.
                found = smallest_failure(claimed.inputs, 1 + examples, self._terms, attempt, backend)
                self._conclude(check, found)

    @staticmethod
    def _leave_out(check: Check, described: str) -> None:
        check.left_out += 1
        check.unchecked_from = check.unchecked_from or described

    def _count(self, check: Check, outcome: Outcome, from_data: bool = False) -> Finding | None:
        if outcome.declined:
            check.skipped += 1
            check.skip_reason = check.skip_reason or outcome.declined
        elif outcome.inconclusive:
            check.inconclusive += 1
        else:
            check.tried += 1
            largest = check.largest_of_data if from_data else check.largest
            largest.update({name: max(size, largest.get(name, 0)) for name, size in outcome.sizes.items()})
            if outcome.detectable_bias is not None:
                self._biases[check.name].append(outcome.detectable_bias)
        return (
            Finding(outcome.failure, self._process.history.copy(), outcome.processes_lost)
            if outcome.failure
            else None
        )

    def _conclude(self, check: Check, found: Finding | None) -> None:
        if found:
            if self._terms.explain:
                fault = found.failure.fault
                shrink = fault not in self._shrunk_by_restarts
                if restart_work(found.failure, found.processes_lost) and not check.waiver:
                    self._shrunk_by_restarts.add(fault)
                found = explanation.smallest(self._process, found, shrink)
            else:
                found = found._replace(attempts=found.attempts[-1:])
            check.failure = explanation.written_out(self._process, self._problem, self._contender, found)


def _is_hung(outcome: Outcome) -> bool:
    return outcome.failure is not None and outcome.failure.fault is Fault.HANG


def _is_exhausted(outcome: Outcome) -> bool:
    return outcome.failure is not None and outcome.failure.fault in EXHAUSTED
