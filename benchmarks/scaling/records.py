"""The scaling records in ``results.json``, and the figures that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import median
from typing import Annotated, NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt

_QUIET = 0.9
"""The least share of its time that a working thread has a core, on a machine that does nothing else."""


def share_when_busy(on_core: Sequence[float]) -> float | None:
    """The median of some such shares, if it shows that the machine was busy."""
    return share if on_core and (share := median(on_core)) < _QUIET else None


class Basis(StrEnum):
    """Where a time comes from."""

    MEASURED = "measured"
    MODELLED = "modelled"
    """Each rank's work was measured in one process, and its messages were priced by the measured link."""
    EXTRAPOLATED = "modelled by extrapolation"
    """From the trend of the modelled times. Only results that version 0.3.0 stored have such points."""
    PROTOCOL = "modelled, protocol alone"
    """From the measured work and the counted messages of each node of a distributed method."""


class Split(NamedTuple):
    """The time of one call. A step is the work between two collective messages."""

    seconds: float
    slowest: float
    """The work of each step's slowest rank, summed."""
    work: float
    """The mean work of a rank."""

    @property
    def balance(self) -> float:
        """1 if no rank ever waits for another."""
        return self.work / self.slowest

    @property
    def shares(self) -> tuple[float, float, float]:
        """Of a rank's time: computing, waiting for slower ranks, and messages."""
        whole = max(self.seconds, self.slowest)
        return self.work / whole, (self.slowest - self.work) / whole, 1 - self.slowest / whole


class Traffic(NamedTuple):
    """Exact counts for one call, each on the rank where it is greatest."""

    messages: int
    """Those that a rank takes part in one after another, so a collective counts as its hops."""
    bytes: int
    work: int
    """In the unit of the benchmark's algorithm."""


@dataclass
class Point:
    """One size on one number of ranks. Its three lists hold the `Split` of every warm call, in order.

    Of a candidate's call, only the seconds are known.
    """

    size: PositiveInt
    ranks: PositiveInt
    basis: Basis = Basis.MEASURED
    seconds: list[PositiveFloat] = field(default_factory=list)
    slowest: list[PositiveFloat] = field(default_factory=list)
    work: list[PositiveFloat] = field(default_factory=list)
    quality: dict[str, float] = field(default_factory=dict)
    """The judge's measures of an answer on so many nodes. They are never modelled."""
    traffic: Traffic | None = None
    """Counted on hosted ranks."""

    def add(self, split: Split) -> None:
        self.seconds.append(split.seconds)
        self.slowest.append(split.slowest)
        self.work.append(split.work)

    @property
    def median(self) -> Split:
        return Split(*(median(each or self.seconds) for each in (self.seconds, self.slowest, self.work)))


@dataclass
class Link:
    """The measured cost of a message between the first rank and the last."""

    latency: PositiveFloat
    """Seconds."""
    bandwidth: PositiveFloat
    """Bytes a second."""

    def seconds(self, hops: float, size: float) -> float:
        return hops * self.latency + size / self.bandwidth


@dataclass
class Sweep:
    """One benchmark over ranks and sizes."""

    family: str
    benchmark: Annotated[str, Field(alias="job")]
    title: str
    source: str
    unit: str
    """What `size` counts: rows or edges."""
    size: PositiveInt
    digest: str
    """A hash of the whole input."""
    ranks: PositiveInt
    cores: PositiveInt
    """Those that the ranks could use, on all hosts together."""
    hosts: PositiveInt
    link: Link
    points: list[Point] = field(default_factory=list)
    """Those of our tuned twin, if it takes part."""
    on_core: list[float] = field(default_factory=list)
    """For calls on all cores, the least share of its time that a rank had a core: 1 on a quiet machine."""
    trend_error: float | None = None
    """Stored with extrapolated points: the relative error of extrapolating one step."""
    failure: str = ""
    """What was wrong with an answer. It ends the sweep, which then has no times."""
    finished: bool = False
    candidates: dict[str, list[Point]] = field(default_factory=dict)
    """The measured points of each candidate."""
    running: str = ""
    """The call of a candidate that is under way. It is saved first, since the call may end the job."""

    def fail(self, failure: str) -> None:
        self.failure, self.points, self.candidates, self.running, self.finished = failure, [], {}, "", True

    @property
    def contenders(self) -> dict[str, "Sweep"]:
        """For each contender that has its times, this sweep with its points alone. Ours has no name."""
        lists = {"": self.points, **self.candidates}
        views = {name: replace(self, points=points, candidates={}) for name, points in lists.items()}
        return {name: view for name, view in views.items() if view.timed}

    @property
    def timed(self) -> bool:
        """Whether each point has had its first turn, which the figures below need."""
        first = [
            p
            for p in self.points
            if p.basis is Basis.MEASURED or (p.basis is Basis.MODELLED and p.ranks == 1)
        ]
        return bool(first) and all(point.seconds for point in first)

    def find(self, size: int, ranks: int, basis: Basis = Basis.MEASURED) -> Point | None:
        """That point, if it has a time."""
        return next((p for p in self._on(basis) if (p.size, p.ranks) == (size, ranks)), None)

    def weak_size(self, ranks: int) -> int:
        """The size that gives each of so many ranks what each has of the whole when all of them work."""
        return self.size * ranks // self.ranks

    def strong(self, basis: Basis = Basis.MEASURED) -> list[Point]:
        """The whole input on more and more ranks."""
        return [point for point in self._on(basis) if point.size == self.size]

    @property
    def weak(self) -> list[Point]:
        """Equal shares on more and more ranks, unless the input has only one size."""
        points = [point for point in self._on(Basis.MEASURED) if point.size == self.weak_size(point.ranks)]
        return points if len(points) > 1 else []

    @property
    def growth(self) -> list[Point]:
        points = [point for point in self._on(Basis.MEASURED) if point.ranks == 1]
        return points if len(points) > 1 else []

    def alone(self, basis: Basis) -> float:
        """The seconds on the fewest ranks, by the clock of `basis`: hosted ranks count processor time."""
        hosted = basis in (Basis.MODELLED, Basis.EXTRAPOLATED)
        return self.strong(Basis.MODELLED if hosted else Basis.MEASURED)[0].median.seconds

    @property
    def fewest(self) -> int:
        """The fewest ranks that had the whole input. Speed-ups are against them."""
        return self.strong()[0].ranks

    def efficiency(self, point: Point) -> float:
        return self.speed_up(point) * self.fewest / point.ranks

    def speed_up(self, point: Point) -> float:
        return self.alone(point.basis) / point.median.seconds

    def weak_efficiency(self, point: Point) -> float:
        """The measured time of one rank's share on one rank, over that of `point`."""
        return self.weak[0].median.seconds / point.median.seconds

    def model_error(self, point: Point) -> float | None:
        """The relative error of a modelled time, if it was also measured with a core for each rank."""
        real = self.find(point.size, point.ranks) if 1 < point.ranks <= self.cores else None
        return point.median.seconds / real.median.seconds - 1 if real and real is not point else None

    def _on(self, basis: Basis) -> list[Point]:
        timed = (point for point in self.points if point.basis is basis and point.seconds)
        return sorted(timed, key=lambda point: (point.ranks, point.size))
