"""Runs the cells of a study side by side, reuses the stored answers that still hold, and measures all."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from twinbench.benchmarks import provenance, store
from twinbench.benchmarks.benchmark import Benchmark, Judge, Task, digest
from twinbench.benchmarks.studies import fingerprints
from twinbench.benchmarks.studies.archive import Archive, Stored, key
from twinbench.benchmarks.studies.calling import Caller, Conditions
from twinbench.benchmarks.studies.declaring import Study
from twinbench.benchmarks.studies.grid import Entry, Place
from twinbench.benchmarks.studies.records import MEMORY, TIME, Cell, Ending, Quantity, Run
from twinbench.core.cores import at_most
from twinbench.core.progress import Tell
from twinbench.verification.catalogue import suites
from twinbench.verification.child import Child
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Contender, Mode, Role
from twinbench.verification.runners import compiling
from twinbench.verification.verdict import Traits

_WORTH_SAVING = 0.05
"""Seconds. After a shorter call the answer is saved with the rest of its cell."""
_TELLING = 1.0
"""Seconds between messages of progress."""
_SETTINGS = "PYTHONPATH", *compiling.SETTINGS
"""The environment's variables that decide what code a contender's name stands for."""


class Runner:
    """Runs `entries` in cells of `study`, with answers stored in the folder `out`."""

    def __init__(
        self,
        study: Study,
        benchmark: Benchmark,
        entries: Sequence[Entry],
        out: Path,
        limit: float,
        threads: int,
        fresh: bool,
    ) -> None:
        self._study, self._benchmark, self._entries = study, benchmark, entries
        self._limit, self._fresh, self._archive = limit, fresh, Archive(out)
        self._started = time.time()
        self._suites = [each.source for each in suites() if each.source.endswith(".py")]
        self._suite_code = threading.Lock()
        """A suite's code may use a global generator of random numbers, so one thread runs it at a time."""
        where = (
            provenance.machine().processor,
            threads,
            sys.executable,
            Path.cwd(),
            *map(os.getenv, _SETTINGS),
        )
        identities = {each.name: self._identity(each) for each, _ in entries}
        self._keys = {name: key(where, name, each.digest) for name, each in identities.items()}
        self._sources = {name: each.sources for name, each in identities.items()}
        self.traits: dict[str, Traits] = {}
        """Of each contender that has finished a cell."""

    def check(self, places: Sequence[Place]) -> None:
        """Raise at once if some truth has no input at some point of the axes."""
        for place in {(each.truth.name, *each.point.values()): each for each in places}.values():
            self._task(place)

    def run(self, places: Sequence[Place], jobs: Sequence[frozenset[int]], tell: Tell) -> list[Cell]:
        """The cells at `places`. Each of `jobs` is a set of cores, on which one cell runs at a time."""
        if not places:
            return []
        unused = places[0]._replace(seed=-1)
        warm_up = self._benchmark.workloads[0].build() if self._benchmark.workloads else self._task(unused)
        problem = self._benchmark.problem
        conditions = Conditions(
            problem, warm_up.case, self._limit, self._archive, self._started, self._suites, self._sources
        )
        cells: dict[int, Cell] = {}
        waiting, stop = iter(list(enumerate(places))), threading.Event()

        def work(cores: frozenset[int], callers: Mapping[str, Caller]) -> None:
            if hasattr(os, "sched_setaffinity"):
                os.sched_setaffinity(0, cores)  # Of this thread, whose measuring must not disturb other jobs.
            while not stop.is_set() and (next_up := next(waiting, None)):
                cells[next_up[0]] = self._cell(*next_up, callers)

        with at_most(1), ExitStack() as stack:
            callers = [self._callers(conditions, cores, stack) for cores in jobs]
            pool = stack.enter_context(ThreadPoolExecutor(len(jobs)))
            for caller in (each for own in callers for each in own.values()):
                stack.callback(caller.child.interrupt)
            stack.callback(stop.set)
            working, told = {pool.submit(work, *job) for job in zip(jobs, callers, strict=True)}, None
            while working:
                if told != (told := len(cells)):
                    tell("running the cells", told, len(places))
                ended, working = wait(working, _TELLING, FIRST_EXCEPTION)
                for each in ended:
                    each.result()
        return [cells[number] for number in range(len(places))]

    def _callers(self, conditions: Conditions, cores: frozenset[int], stack: ExitStack) -> dict[str, Caller]:
        """As in the gate, a suite's twins share a process, and each outsider has one to itself."""
        caller = cache(lambda _name: Caller(conditions, stack.enter_context(Child(cores))))
        return {
            each.name: caller(each.name if each.role in (Role.CANDIDATE, Role.PEER) else "")
            for each in (entry.contender for entry in self._entries)
        }

    def _identity(self, contender: Contender) -> fingerprints.Identity:
        """A candidate may hand its work to the reference, so that counts too."""
        problem = self._benchmark.problem
        functions = contender.solve, contender.prepare, problem.accept, problem.contenders[0].solve
        return fingerprints.identity(functions, self._suites)

    def _task(self, place: Place) -> Task:
        with self._suite_code:
            task = place.task(self._study)
        if len(task.case) != len(parameters := self._benchmark.problem.parameters):
            raise ValueError(f"the truth {place.truth.name} must give the tuple ({', '.join(parameters)})")
        return task

    def _cell(self, number: int, place: Place, callers: Mapping[str, Caller]) -> Cell:
        task = self._task(place)
        cell = place.cell(self._study, hashed := digest(task.case))
        file = key(self._study.problem, hashed, cell.cell_seed)
        answers, called = self._archive.load(file), set[str]()
        save = store.throttled(partial(self._archive.save, file, answers))
        first = number % len(self._entries)  # No contender always follows the same one.
        try:
            for contender, _ in (*self._entries[first:], *self._entries[:first]):
                own = self._keys[contender.name]
                if self._fresh or own not in answers or not self._still_holds(answers[own]):
                    answers[own] = callers[contender.name].call(contender, task.case, cell.cell_seed)
                    called.add(contender.name)
                    if answers[own].seconds >= _WORTH_SAVING:
                        save()
        finally:
            if called:
                self._archive.save(file, answers)
        with self._suite_code:
            judges = cache(partial(self._benchmark.judge_for, task))
            for contender, _ in self._entries:
                stored = answers[self._keys[contender.name]]
                self.traits |= {contender.name: stored.traits} if stored.traits else {}
                run = self._measured(stored, judges, contender.mode)
                run.reused = contender.name not in called
                cell.runs[contender.name] = run
        return cell

    def _still_holds(self, stored: Stored) -> bool:
        more_time = stored.ending is Ending.OUT_OF_TIME and stored.seconds < self._limit
        return bool(stored.code) and not more_time and self._archive.is_current(stored.code)

    def _measured(self, stored: Stored, judges: Callable[[Mode], Judge], mode: Mode) -> Run:
        if stored.ending is not Ending.FINISHED:
            return Run(stored.ending, stored.note)
        if stored.seconds > self._limit:
            return Run(Ending.OUT_OF_TIME, f"it gave no answer in {self._limit:g} s")
        try:
            measures = dict(judges(mode)(pickle.loads(stored.answer)))
        except Mismatch as error:
            return Run(Ending.FAILED, str(error))
        memory = {} if stored.megabytes is None else {MEMORY: stored.megabytes}
        return Run(measures=measures | {TIME: stored.seconds} | memory)


def quantities(benchmark: Benchmark, cells: Sequence[Cell], lead: str | None) -> list[Quantity]:
    """The measures that some run has, led by the one named `lead`, or else the first with a direction."""
    known = {
        each.name: Quantity(each.name, each.better, each.target, each.average, each.bounds, each.resolution)
        for each in benchmark.measures
    }
    given = dict.fromkeys(name for cell in cells for run in cell.runs.values() for name in run.measures)
    costs = {name: Quantity(name, "lower", bounds=(0, None)) for name in (TIME, MEMORY)}
    undeclared = {name: Quantity(name) for name in given if name not in known | costs}
    found = [each for name, each in (known | undeclared | costs).items() if name in given or name == TIME]
    first = next((each for each in found if each.name == lead), None) or next(
        each for each in found if each.better
    )
    return [first, *(each for each in found if each is not first)]


def core_sets(usable: Sequence[int], threads: int) -> Iterator[frozenset[int]]:
    """As many separate sets of `threads` cores as `usable` has."""
    return (
        frozenset(usable[start : start + threads]) for start in range(0, len(usable) - threads + 1, threads)
    )
