"""The records in ``results.json``, and the ratios that follow from them.

An alias is the key under which format 1 stores a field. A field may be added with a default.
 Any other change raises `FORMAT`, and needs a migration in `store`.
"""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Annotated, NamedTuple

from pydantic import Field, PositiveFloat

from twinbench.benchmarks.history.changes import Change, Goal
from twinbench.benchmarks.provenance import Machine
from twinbench.benchmarks.scaling.records import Sweep, share_when_busy
from twinbench.benchmarks.studies.records import StudyResults
from twinbench.core.families import FAMILIES
from twinbench.verification.problem import Mode, Role
from twinbench.verification.verdict import Traits, Verdict

FORMAT = 1

NOT_INSTALLED = "{} is not installed"
"""The note for a contender or a workload whose packages are missing."""
OUTGROWN = "out of time on the smaller {}"
"""The note for a contender that is spared a workload."""
CACHED = "it keeps results from earlier calls, so a repeated call is no measure of it: turn its cache off"
"""The note for a contender whose times were those of cache hits."""


class Status(StrEnum):
    TIMED = "timed"
    FAILED = "failed"
    """A wrong answer, an exception or a crash."""
    OUT_OF_TIME = "out of time"
    NOT_RUN = "not run"


@dataclass
class Timing:
    """One contender on one workload."""

    contender: str
    role: Role
    mode: Mode = Mode.EXACT
    whole_job: Annotated[bool, Field(alias="rival")] = True
    status: Status = Status.TIMED
    note: str = ""
    seconds: list[PositiveFloat] = field(default_factory=list)
    """Every warm call, in order. Each one's answer was checked."""
    compile_seconds: float = 0.0
    quality: dict[str, float] = field(default_factory=dict)
    traits: Traits = field(default_factory=Traits)
    caveat: str = ""

    @property
    def timed(self) -> bool:
        return self.status is Status.TIMED and bool(self.seconds)

    @property
    def ran(self) -> bool:
        return self.status is not Status.NOT_RUN

    @property
    def absent(self) -> bool:
        """Whether it lacked a package."""
        return not self.ran and self.note.endswith(NOT_INSTALLED.format(""))

    @property
    def declined(self) -> bool:
        """Whether it was asked, but skipped the input or ran out of memory."""
        return not self.ran and not self.absent and not self.note.startswith((OUTGROWN.format(""), CACHED))

    @property
    def median(self) -> float:
        return statistics.median(self.seconds)

    @property
    def competes(self) -> bool:
        """Whether this is a peer that does the whole job."""
        return self.role is Role.PEER and self.whole_job


class Ratio(NamedTuple):
    """A peer's median time over a contender's, and the least and most that any two of their runs give."""

    value: float
    low: float
    high: float
    peer: str = ""
    at_least: bool = False
    """True where the time limit stands for the peer's time, since no peer finished."""


@dataclass
class Comparison:
    """The contenders of one benchmark, interleaved on one workload."""

    family: str
    problem: str
    benchmark: Annotated[str, Field(alias="race")]
    title: str
    main: bool
    tuned: Annotated[str, Field(alias="champion")]
    """The name of the tuned twin, if it was timed."""
    workload: str
    source: str
    seed: int
    large: bool
    limit: float
    """Seconds allowed for a call."""
    size: str = ""
    digest: str = ""
    """A hash of the input."""
    note: str = ""
    """Why the workload could not run."""
    timings: list[Timing] = field(default_factory=list)
    yardstick: list[PositiveFloat] = field(default_factory=list)
    """The seconds of one fixed job in each round: how fast the machine itself was."""
    finished: bool = False
    on_core: list[float] = field(default_factory=list)
    """The least share of its time that a thread of each such job had a core: 1 on a quiet machine."""
    goals: dict[str, Goal] = field(default_factory=dict)
    """Of the measures that have a direction, by name."""

    @property
    def key(self) -> tuple[str, str, int]:
        return self.benchmark, self.workload, self.seed

    @property
    def label(self) -> str:
        return f"{self.workload} (seed {self.seed})" if self.seed else self.workload

    def timing(self, contender: str) -> Timing | None:
        return next((each for each in self.timings if each.contender == contender), None)

    @property
    def fastest_peer(self) -> Timing | None:
        """Among the peers whose answers were right."""
        return _fastest(each for each in self.timings if each.competes)

    def baselines(self, contender: str) -> list[Timing]:
        """The peers that ran. If none did, a candidate gets the reference, or else the tuned twin."""
        ran, own = [each for each in self.timings if each.ran], self.timing(contender)
        peers = [each for each in ran if each.competes]
        if peers or not own or own.role is not Role.CANDIDATE:
            return peers
        references = [each for each in ran if each.role is Role.REFERENCE]
        return references or [each for each in ran if each.contender == self.tuned]

    def baseline(self, contender: str) -> Timing | None:
        """The fastest of the `baselines` whose answers were right."""
        return _fastest(self.baselines(contender))

    def ratio(self, contender: str | None = None) -> Ratio | None:
        """How many times faster than its baseline `contender` is; by default, the tuned twin."""
        own = self.timing(contender or self.tuned)
        if not own or not own.timed:
            return None
        slow = (each for each in self.baselines(own.contender) if each.status is Status.OUT_OF_TIME)
        other = self.baseline(own.contender) or next(slow, None)
        if not other:
            return None
        theirs = other.seconds if other.timed else [self.limit]
        low, high = min(theirs) / max(own.seconds), max(theirs) / min(own.seconds)
        return Ratio(statistics.median(theirs) / own.median, low, high, other.contender, not other.timed)

    @property
    def share_when_busy(self) -> float | None:
        return share_when_busy(self.on_core)


def _fastest(timings: Iterable[Timing]) -> Timing | None:
    return min((each for each in timings if each.timed), key=lambda each: each.median, default=None)


def mean_ratio(comparisons: Iterable[Comparison], contender: str | None = None) -> Ratio | None:
    """The geometric mean of the ratios on `comparisons`."""
    ratios = [ratio for comparison in comparisons if (ratio := comparison.ratio(contender))]
    if not ratios:
        return None
    values, lows, highs, _, bounded = zip(*ratios, strict=True)
    value, low, high = map(statistics.geometric_mean, (values, lows, highs))
    return Ratio(value, low, high, at_least=any(bounded))


@dataclass
class Answers:
    """What the tuned twins find on three small inputs, for a report to draw."""

    x: list[float]
    y: list[float]
    outliers: list[int]
    solving_set: list[int]
    """These two are places in `x` and `y`."""
    variables: list[str]
    rows: int
    """Of the sample that the network was learned from."""
    learned: dict[str, list[str]]
    true: dict[str, list[str]]
    """These two are DAGs: the parents of each variable that has any."""
    triangles: int
    p: float
    estimates: dict[str, list[float]]
    """For each estimator, evenly spaced quantiles of its trials."""


@dataclass
class Results:
    """One run."""

    format: int
    started: str
    """In UTC, as ISO 8601."""
    request: dict[str, str]
    """The command and the options that decide what is measured."""
    commit: str
    """Of twinbench."""
    project_commit: str
    """Of the repository that the command ran in."""
    machine: Machine
    threads: int
    versions: dict[str, str]
    verdicts: list[Verdict] = field(default_factory=list)
    comparisons: Annotated[list[Comparison], Field(alias="heats")] = field(default_factory=list)
    finished: bool = False
    sweeps: list[Sweep] = field(default_factory=list)
    answers: Answers | None = None
    readings: dict[str, list[dict[str, str | int | float]]] = field(default_factory=dict)
    """The rows that each finished step of the papers' experiments gave, by the step's name."""
    titles: dict[str, str] = field(default_factory=dict)
    """Of the suites beyond our families, by name."""
    old_contender: str = ""
    """In a run of ``twinbench compare``, the one that `changes` start from. Its failures fail nothing."""
    changes: list[Change] = field(default_factory=list)
    study: StudyResults | None = None

    def title(self, suite: str) -> str:
        return FAMILIES.get(suite) or self.titles.get(suite, suite)

    @property
    def candidates(self) -> list[str]:
        """The names of those that were timed."""
        return self._timed_as(Role.CANDIDATE)

    @property
    def entrants(self) -> list[str]:
        """The candidates, then the tuned twins."""
        return self.candidates + self._timed_as(Role.TUNED)

    def without_tuned(self) -> "Results":
        """These results, less the times and measures of the tuned twins."""
        comparisons = [
            replace(
                each, tuned="", timings=[timing for timing in each.timings if timing.role is not Role.TUNED]
            )
            for each in self.comparisons
        ]
        study = self.study and self.study.without(lambda each: each.role is Role.TUNED)
        return replace(self, comparisons=comparisons, study=study)

    def _timed_as(self, role: Role) -> list[str]:
        timings = (timing for comparison in self.comparisons for timing in comparison.timings)
        return list(dict.fromkeys(timing.contender for timing in timings if timing.role is role))

    @property
    def benchmarks(self) -> dict[str, list[Comparison]]:
        grouped: dict[str, list[Comparison]] = {}
        for comparison in self.comparisons:
            grouped.setdefault(comparison.benchmark, []).append(comparison)
        return grouped

    @property
    def wrong_timings(self) -> list[tuple[Comparison, Timing]]:
        """Where a twin or a candidate failed on the clock."""
        pairs = ((comparison, timing) for comparison in self.comparisons for timing in comparison.timings)
        return [
            (comparison, each)
            for comparison, each in pairs
            if each.status is Status.FAILED
            and each.role != Role.PEER
            and each.contender != self.old_contender
        ]

    @property
    def passed(self) -> bool:
        wrong = self.wrong_timings or any(sweep.failure for sweep in self.sweeps)
        wrong = wrong or bool(self.study and self.study.wrong_runs)
        regressed = any(change.regression for change in self.changes)
        return not wrong and not regressed and not any(verdict.blocks for verdict in self.verdicts)

    def verdict(self, problem: str, contender: str) -> Verdict | None:
        return next((v for v in self.verdicts if (v.problem, v.contender) == (problem, contender)), None)
