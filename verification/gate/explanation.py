"""Turns a failure into one that a person can follow: a small input, and a script that shows it again."""

import bisect
from dataclasses import replace
from typing import NamedTuple

from twinbench.verification.attempt import Attempt
from twinbench.verification.gate.process import Process
from twinbench.verification.gate.script import describe, script, sharing
from twinbench.verification.gate.shrinking import Shrinker
from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.problem import Contender, Problem
from twinbench.verification.verdict import STUCK, Failure, Fault

_NOT_ALONE = (
    "In a new process the answer to this input is right, so it depends on earlier calls or on chance. If "
    "your function is random, give it a `seed` parameter."
)


class Finding(NamedTuple):
    failure: Failure
    attempts: list[Attempt]
    """All that the process was asked. The last one failed."""
    processes_lost: int = 0


def smallest(process: Process, found: Finding, shrink: bool = True) -> Finding:
    """The least that a fresh process must be asked to fail: one shrunk input, or else a few in a row."""
    *earlier, last = found.attempts
    inputs = process.examiner.properties[last.property].inputs
    if shrink and isinstance(last.input, Recipe) and isinstance(inputs, Inputs):
        shrinker = Shrinker(process, last.property, inputs, last.input, found.failure)
        shrinker.shrink()
        shrunk = [Attempt(last.property, shrinker.recipe)]
        if found.failure.fault in STUCK:
            return Finding(shrinker.failure, shrunk)
        if (failure := process.afresh(shrunk)) and failure.fault is found.failure.fault:
            return Finding(failure, shrunk)
    if not earlier or found.failure.fault in STUCK or process.afresh([last]):
        return Finding(found.failure, [last])
    if (
        found.failure.fault is Fault.CRASH
    ):  # Damage to memory shows when it will, so no search would be sound.
        return found
    failure = Failure(Fault.STATE, f"{found.failure.message}. {_NOT_ALONE}")
    return Finding(failure, [*_needed(process, earlier, last), last])


def _needed(process: Process, earlier: list[Attempt], last: Attempt) -> list[Attempt]:
    """The one call among `earlier` after which `last` fails, or else a short run of the latest ones."""
    length = 1
    while not process.afresh([*earlier[-length:], last]):
        if length >= len(earlier):
            return earlier
        length *= 8
    lengths = range(length // 8 + 1, min(length, len(earlier)))
    length = lengths.start + bisect.bisect_left(
        lengths, True, key=lambda count: bool(process.afresh([*earlier[-count:], last]))
    )
    culprit = earlier[-length]
    return [culprit] if length == 1 or process.afresh([culprit, last]) else earlier[-length:]


def written_out(process: Process, problem: Problem, contender: Contender, found: Finding) -> Failure:
    """The failure, with its input and its script."""
    given = describe(problem, process.examiner, found.attempts[-1])
    on_ranks = found.failure.fault in (Fault.SPLIT, Fault.DEADLOCK)
    return replace(
        found.failure,
        input=f"{given}\n{sharing(problem)}" if on_ranks else given,
        script=script(problem, contender, process.examiner, found.attempts),
    )
