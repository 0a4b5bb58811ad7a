"""The nouns of timing: workloads, measures, and the benchmarks that put contenders side by side."""

import hashlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import cloudpickle
import numpy as np

from twinbench.benchmarks.history.changes import Goal
from twinbench.benchmarks.scaling.records import Link, Split
from twinbench.core.arguments import choice
from twinbench.core.ranks import Ranks
from twinbench.verification.catalogue import Member
from twinbench.verification.problem import Case, Contender, Mode, Problem, Role
from twinbench.verification.solver import DOUBLE_TOLERANCE, SINGLE_TOLERANCE


@dataclass(frozen=True)
class Task:
    """A workload once built: the contract's arguments, and what else a judge may need, such as a true DAG."""

    case: Case
    size: str = ""
    """In the field's words: "1,000,000 rows × 2 columns"."""
    truth: Any = None
    tolerance: float = DOUBLE_TOLERANCE
    """The relative error that a judge allows for rounding."""


def digest(case: Case) -> str:
    """A hash that is equal for equal inputs."""
    hasher = hashlib.sha256()
    for value in case:
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            hasher.update(f"{value.dtype}{value.shape}".encode())
            hasher.update(value.tobytes())
        elif all(map(np.isscalar, value if isinstance(value, tuple) else [value])):
            hasher.update(repr(value).encode())
        else:  # The text of other objects may be cut short, or hold their address.
            hasher.update(cloudpickle.dumps(value))
    return hasher.hexdigest()[:16]


@dataclass(frozen=True)
class Workload:
    """A named, seeded input at a size."""

    name: str
    make: Callable[[int], Task | Case]
    """``make(seed)`` gives the tuple of the contract's arguments, or a whole task."""
    source: str = ""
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

    def build(self) -> Task:
        """The task for this workload's seed. Unless it says its size, the shapes of its arrays do."""
        made = self.make(self.seed)
        task = made if isinstance(made, Task) else Task(made)
        if not isinstance(task.case, tuple):
            raise TypeError(
                f"the workload {self.name} must give a tuple of arguments, not {type(made).__name__}"
            )
        shapes = (
            " × ".join(map("{:,}".format, each.shape)) for each in task.case if isinstance(each, np.ndarray)
        )
        return replace(task, size=task.size or " and ".join(shapes))


@dataclass(frozen=True)
class Measure:
    """A number for the quality of an answer."""

    name: str
    of: Callable[..., float] | None = None
    """``of(answer, *arguments)``, and ``truth=`` if it has that parameter. Without it, the judge gives it."""
    _: KW_ONLY
    better: Literal["lower", "higher"] | None = None
    target: float | None = None
    """In place of `better`, for a measure whose mean should be this, as that of a bias should be 0."""
    average: Literal["mean", "rms", "share"] = "mean"
    """How a study averages it: plainly, as the root of the mean square, or as a share of values 0 and 1."""
    bounds: tuple[float | None, float | None] = (None, None)
    """The least and the greatest value that it can have. A study's intervals end there."""
    resolution: float = 0.0
    """A study ties values that differ by no more. An error that may be 0 needs it, or rounding decides."""
    margin: float = 0.01
    """The relative worsening that ``twinbench compare`` allows."""
    tracked: bool = True
    """Whether asv keeps its history."""

    def __post_init__(self) -> None:
        if self.target is None and self.better is None:
            raise ValueError(f'the measure {self.name} needs better="lower" or better="higher"')
        if self.target is None:
            choice("better", self.better, ("lower", "higher"))
        elif self.better:
            raise ValueError(f"the measure {self.name} has a target, so it takes no `better`")
        choice("average", self.average, ("mean", "rms", "share"))
        if (
            len(self.bounds) != 2
            or sorted(ends := [each for each in self.bounds if each is not None]) != ends
        ):
            raise ValueError(f"the bounds of the measure {self.name} must be (least, greatest)")


Judge = Callable[[Any], Mapping[str, float]]
"""Raises `Mismatch` if an answer, in standard form, is wrong; else returns measures of its quality."""


JudgeOnRanks = Callable[[Case, Ranks], Judge]
"""Makes a judge from this rank's share. All ranks make theirs together, and then call them together with the
same answer. A judge sends all its messages before it raises `Mismatch`, which one rank alone may do."""


@dataclass(frozen=True)
class Scaling:
    """The input on which ``twinbench scale`` times a benchmark, as ``solve(*case, comm=comm)``."""

    source: str
    unit: str
    size: int
    """So many units take one rank about a second."""
    share: Callable[[int, Ranks], Case]
    """``share(size, ranks)`` gives this rank's arguments, with its rows or edges first. All ranks call it
    together. Their shares must make up the same input however many ranks there are."""
    judge: JudgeOnRanks
    candidate_judge: JudgeOnRanks | None = None
    """If the shares are inputs of the problem's contract: the judge of any contender's answer."""
    hosted: bool = False
    """Whether the tuned twin sends all its messages through `Ranks`, so that more ranks can be modelled."""
    work: str = ""
    """The unit in which the tuned twin calls `note_work`, such as "distances"."""
    protocol: Callable[[Any, Link], Split] | None = None
    """If ``solve(*case, nodes=n)`` runs a protocol on n nodes in one process: the time of its answer."""


@dataclass(frozen=True)
class Benchmark(Member):
    """Contenders of one problem, and the workloads that they are timed on.

    Benchmarks that share a name are parts of one, which are chosen and shown together.
    """

    name: str
    title: str
    """The job and what is on the clock, in a sentence for the report."""
    problem: Problem
    contenders: tuple[Contender, ...]
    """The tuned twin first, or else the reference."""
    workloads: tuple[Workload, ...]
    """The first is small, since every contender also warms up on it."""
    judge: Callable[[Task], Judge]
    """Works out, once for each task and without the tuned twin, what a right answer must be."""
    measures: tuple[Measure, ...] = ()
    approximate: Callable[[Task], Judge] | None = None
    """The judge for contenders in approximate mode, which measures their error and allows it."""
    from_data: Callable[[Any], Task] | None = None
    """Builds a task from what a file reader returns: points, a table or edges."""
    main: bool = False
    """Whether ``twinbench run`` times it."""
    scaling: Scaling | None = None
    overview: bool = False
    """Whether it gathers the contenders of its problem's other benchmarks. Only its own name chooses it."""

    @property
    def tuned(self) -> Contender | None:
        return self.contenders[0] if self.contenders[0].role is Role.TUNED else None

    @property
    def goals(self) -> dict[str, Goal]:
        """What results store of the measures."""
        return {each.name: Goal(each.better, each.margin) for each in self.measures if each.better}

    def judge_for(self, task: Task, mode: Mode = Mode.EXACT) -> Judge:
        """The judge of contenders in `mode`, which gives all the measures."""
        if mode is Mode.APPROXIMATE and self.approximate:
            judge = self.approximate(task)
        else:
            judge = self.judge(replace(task, tolerance=SINGLE_TOLERANCE) if mode is Mode.SINGLE else task)

        def measured(answer: Any) -> dict[str, float]:
            found = {name: float(value) for name, value in judge(answer).items()}
            for measure in self.measures:
                if measure.of:
                    truth = (
                        {"truth": task.truth} if "truth" in inspect.signature(measure.of).parameters else {}
                    )
                    found[measure.name] = float(measure.of(answer, *task.case, **truth))
            return found

        return measured
