"""Makes a failing input small: first its sizes and choices, then by deleting rows, columns and edges."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from twinbench.verification.attempt import Attempt
from twinbench.verification.gate.plan import charge
from twinbench.verification.gate.process import Process
from twinbench.verification.inputs import Draw, Inputs, Recipe
from twinbench.verification.verdict import Failure, Fault

_BUDGET, _COSTLIEST_TRY = 3e6, 1e5
"""Shrinking stops by work, so that a command always shows the same input, unless the contender uses up the
time of a large input. No try is charged more than the second number, so that the largest inputs get some."""
RESTART_WORK = {
    Fault.CRASH: 2.5e5,
    Fault.MEMORY: 7.5e5,
    Fault.HANG: _BUDGET,
    Fault.DEADLOCK: _BUDGET,
    Fault.PROTOCOL: 2.5e5,
}
"""What it costs to lose the process."""
_FRUITLESS_HALVINGS, _SHORT = 3, 200
"""In a long array, so many lengths of cut that delete nothing show that its length is what matters."""


def restart_work(failure: Failure, processes_lost: int) -> float:
    """Even an exception ends a job, if other ranks wait for the one that raised it. Ranks start side by
    side, so a job costs no more than two processes."""
    return max(RESTART_WORK.get(failure.fault, 0.0), min(2, processes_lost) * RESTART_WORK[Fault.CRASH])


class _Enough(Exception):
    pass


class Shrinker:
    """Holds the smallest `recipe` so far that fails in the same way, and its `failure`."""

    def __init__(self, process: Process, name: str, inputs: Inputs, recipe: Recipe, failure: Failure) -> None:
        self._process, self._name, self._inputs = process, name, inputs
        self._spent = RESTART_WORK.get(failure.fault, 0.0)
        self._seconds = 0.0
        self._tried: set[str] = set()
        self._keep(recipe, failure)

    def shrink(self) -> None:
        with suppress(_Enough):
            before = None
            while before != self.recipe:
                before = self.recipe
                self._simplify(counts=False)
                for name, size in self._inputs.sizes.items():
                    self._lower(name, size.low)
                self._simplify(counts=True)
                if before == self.recipe or self._spent > _BUDGET / 2:
                    for name in list(self._draw.lengths):
                        self._cut(name)

    def _keep(self, recipe: Recipe, failure: Failure) -> None:
        self._draw: Draw = self._inputs.make(recipe, self._process.examiner.data)[1]
        self.recipe, self.failure = replace(recipe, choices=self._draw.chosen, constants=(), aim=0), failure

    def _fails(self, **changes: Any) -> bool:
        recipe = replace(self.recipe, **changes)
        if repr(recipe) in self._tried:
            return False
        if self._spent >= _BUDGET or self._seconds > self._process.terms.large_seconds:
            raise _Enough
        self._tried.add(repr(recipe))
        outcome = self._process.attempt(Attempt(self._name, recipe))
        self._spent += min(_COSTLIEST_TRY, charge(self._inputs, recipe, outcome.calls))
        self._seconds += outcome.seconds
        if not outcome.failure:
            return False
        self._spent += restart_work(outcome.failure, outcome.processes_lost)
        if outcome.failure.fault is self.failure.fault:
            self._keep(recipe, outcome.failure)
        return outcome.failure.fault is self.failure.fault

    def _simplify(self, counts: bool) -> None:
        """Make the choices simpler: those that are `counts`, or else the others."""
        for change in "edit", "question":
            if getattr(self.recipe, change):
                self._fails(**{change: 0})
        for name in list(self._draw.simpler):
            options = self._draw.simpler.get(name, ())
            if options and isinstance(options, range) == counts:

                def fails(value: Any, name: str = name) -> bool:
                    return self._fails(choices={**self._draw.chosen, name: value})

                if isinstance(options, range):
                    _descend(options, fails)
                else:
                    any(map(fails, options))

    def _lower(self, name: str, low: int) -> None:
        def fails(value: int) -> bool:
            return self._fails(sizes=self._inputs.capped({**self.recipe.sizes, name: value}))

        if not any(cut[0] == name for cut in self.recipe.cuts):
            _descend(range(low, self.recipe.sizes[name]), fails)

    def _cut(self, name: str) -> None:
        """Delta debugging: delete runs of half the length, then of a quarter, and so on down to one."""
        run, fruitless = self._draw.lengths[name], 0
        while run > 1 and (fruitless < _FRUITLESS_HALVINGS or self._draw.lengths[name] <= _SHORT):
            run, start, before = (run + 1) // 2, 0, self._draw.lengths[name]
            while start < (length := self._draw.lengths[name]):
                uncut = self.recipe
                self._fails(cuts=(*uncut.cuts, (name, start, start + run)))
                if self._draw.lengths[name] == length:  # It passed, or the generator needs what was cut.
                    self.recipe, start = uncut, start + run
            fruitless = fruitless + 1 if self._draw.lengths[name] == before else 0


def _descend(values: Sequence[int], fails: Callable[[int], bool]) -> None:
    """Look for the least of `values` that fails: at the start, at powers of two, then by halves."""
    if not values or fails(values[0]):
        return
    passing, failing = values[0], values[-1] + 1
    while failing - passing > 1:
        power = 2 ** round(math.log2((passing + 1) * failing) / 2)
        middle = next((at for at in (power + 1, power) if passing < at < failing), (passing + failing) // 2)
        passing, failing = (passing, middle) if fails(middle) else (middle, failing)
