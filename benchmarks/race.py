"""The nouns of timing: workloads, and the races that put contenders side by side on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from twinbench.verification.problem import Case, Contender, Mode, Problem
from twinbench.verification.solver import DOUBLE_TOLERANCE, SINGLE_TOLERANCE


@dataclass(frozen=True)
class Task:
    """A workload once built: the contract's arguments, and what else a judge may need, such as a true DAG."""

    case: Case
    size: str
    """In the family's words: "1,000,000 rows × 2 columns"."""
    truth: Any = None
    tolerance: float = DOUBLE_TOLERANCE
    """The relative error that a judge allows for rounding."""


@dataclass(frozen=True)
class Workload:
    """A named, seeded input at a size."""

    name: str
    make: Callable[[int], Task]
    """Builds the task from the seed."""
    source: str
    """How it is generated, or whose data it is."""
    seed: int = 0
    large: bool = False
    """The headline ratio is the geometric mean over the large workloads."""
    quick: bool = True
    """Whether it is timed by default, and not only under ``--full``."""
    series: str = ""
    """Workloads of one series differ in size alone, and are listed from small to large. A contender that
    passes the time limit on one is not tried on those after it."""
    packages: tuple[str, ...] = ()
    """The distributions that ship its data."""
    version: int = 1
    """Raise it when `make` changes, so that asv starts a new history."""


Judge = Callable[[Any], Mapping[str, float]]
"""Raises `Mismatch` if an answer, in standard form, is wrong; else returns measures of its quality."""


@dataclass(frozen=True)
class Race:
    """Contenders that do one job, and the workloads that they are timed on."""

    name: str
    title: str
    """The job and what is on the clock, in a sentence for the report."""
    problem: Problem
    champion: Contender
    """Our entry: each ratio is the fastest right peer's time over its time."""
    others: tuple[Contender, ...]
    """Our other twins, and the peers."""
    workloads: tuple[Workload, ...]
    """The first is small, since every contender also warms up on it."""
    judge: Callable[[Task], Judge]
    """Works out, once for each task and without the tuned twin, what a right answer must be."""
    measures: tuple[str, ...] = ()
    """Those of the judge's measures that asv tracks. Reports draw the first against time."""
    approximate: Callable[[Task], Judge] | None = None
    """The judge for contenders in approximate mode, which measures their error and allows it."""
    from_data: Callable[[Any], Task] | None = None
    """Builds a task from what the family's file reader returns: points, a table or edges."""
    main: bool = False
    """Whether this is the family's main job, which ``twinbench run`` times."""

    @property
    def contenders(self) -> tuple[Contender, ...]:
        return (self.champion, *self.others)

    def judge_for(self, task: Task, mode: Mode) -> Judge:
        """The judge of contenders in `mode`."""
        if mode is Mode.APPROXIMATE and self.approximate:
            return self.approximate(task)
        return self.judge(replace(task, tolerance=SINGLE_TOLERANCE) if mode is Mode.SINGLE else task)
