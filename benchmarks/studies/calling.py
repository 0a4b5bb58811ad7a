"""Calls a study's contenders on one set of cores, each in its process, and notes what their code is."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from twinbench.benchmarks.studies import memory, watching
from twinbench.benchmarks.studies.archive import Archive, Stored, packed
from twinbench.benchmarks.studies.records import Ending
from twinbench.benchmarks.timing.process import ContenderProcess
from twinbench.verification.child import Child, Limits, Lost, OutOfMemory, OutOfTime
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Problem
from twinbench.verification.runners.source import Source
from twinbench.verification.verdict import Traits

_IMPORTING = 20.0
"""Seconds beyond the limit for the warm-up, which imports a contender's libraries."""


@dataclass(frozen=True)
class Conditions:
    """What is the same for every call of a study."""

    problem: Problem
    warm_up: Case
    limit: float
    archive: Archive
    started: float
    """When the command began, in seconds since the epoch."""
    suites: Collection[str]
    """The files of the user's suites."""
    sources: Mapping[str, Sequence[Source]]
    """What each contender names."""


@dataclass
class Caller:
    """Calls contenders in `child`."""

    conditions: Conditions
    child: Child
    _processes: dict[str, ContenderProcess] = field(default_factory=dict)
    _cold: set[str] = field(default_factory=set)
    """The contenders that hung or crashed in the warm-up. They are not made to do so for every cell."""
    _traits: dict[str, Traits] = field(default_factory=dict)
    _code: str = ""

    def call(self, contender: Contender, case: Case, seed: int) -> Stored:
        """One call, however it ends."""
        try:
            process = self._loaded(contender, case)
            self._ask(memory.start)
            timed = process.call(self.conditions.limit, seed, once=True)
            megabytes = self._ask(memory.rise)
            if contender.name not in self._traits:
                self._traits[contender.name] = process.traits()
            answer, traits = packed(timed.answer), self._traits[contender.name]
            stored = Stored(Ending.FINISHED, "", answer, timed.seconds, megabytes, traits)
        except OutOfTime as error:
            stored = Stored(Ending.OUT_OF_TIME, str(error), seconds=self.conditions.limit)
        # The cause of these may be a library that is missing, or the machine, so they are never reused.
        except (NotImplementedError, OutOfMemory) as error:
            return Stored(Ending.DECLINED, str(error) or "it skipped this input")
        except (Mismatch, Lost) as error:
            return Stored(Ending.FAILED, str(error))
        self._note_code(contender)
        return replace(stored, code=self._code)

    def _loaded(self, contender: Contender, case: Case) -> ContenderProcess:
        conditions = self.conditions
        if self.child.fresh:
            self._processes.clear()
            self._code = ""
            self._ask(watching.start, conditions.started, conditions.suites)
        if process := self._processes.get(contender.name):
            process.load(case)
            return process
        warm_up = None if contender.name in self._cold else conditions.warm_up
        process = ContenderProcess(
            conditions.problem, contender, warm_up, self.child, conditions.limit + _IMPORTING
        )
        try:
            process.load(case)
        except Lost:
            if warm_up is None:
                raise
            self._cold.add(contender.name)
            return self._loaded(contender, case)
        self._processes[contender.name] = process
        if warm_up is not None:  # A call that runs out of time takes its process with it.
            self._note_code(contender)
        return process

    def _note_code(self, contender: Contender) -> None:
        sources = self.conditions.sources[contender.name]
        with suppress(Lost):
            if not self.child.fresh and (files := self._ask(watching.files_used, sources)):
                self._code = self.conditions.archive.list_code(files)

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with self.child.alone():
            return self.child.ask(Limits(), function, *arguments)
