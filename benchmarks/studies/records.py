"""What ``results.json`` holds of a study: all that its report needs."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from itertools import chain
from typing import Literal

from twinbench.verification.problem import Role
from twinbench.verification.verdict import Traits

Value = int | float | str
Average = Literal["mean", "rms", "share"]

TIME, MEMORY = "time (seconds)", "peak memory (MB)"
"""The costs, which every study measures."""
ROUNDING = 1e-9
"""A relative difference up to this is taken for rounding error."""
_COLUMNS = {
    *("contender", "truth", "seed", "cell seed", "status", "note", "message", "measure"),
    *("mean", "sd", "n", "low", "high", "unfinished", "undefined", "mean_of_finished"),
}
"""Of a study's CSV files and JSON, beside those of its axes and measures."""


class Ending(StrEnum):
    FINISHED = "finished"
    FAILED = "failed"
    """A wrong answer, an exception or a crash."""
    OUT_OF_TIME = "out of time"
    DECLINED = "declined"
    """It skipped the input, or ran out of memory."""


@dataclass
class Run:
    """One contender in one cell."""

    ending: Ending = Ending.FINISHED
    note: str = ""
    measures: dict[str, float] = field(default_factory=dict)
    """NaN stands for a measure that this answer leaves undefined."""
    reused: bool = False
    """Whether the answer was stored by an earlier command."""

    @property
    def columns(self) -> dict[str, float]:
        """Its measures, where one that is named like another column gets the word ``measure`` before it."""
        return {"measure " * (name in _COLUMNS) + name: value for name, value in self.measures.items()}


@dataclass
class Cell:
    """One input, and each contender's run on it."""

    truth: str
    point: dict[str, Value]
    """The value on each axis."""
    seed: int
    cell_seed: int
    """What the input was drawn with, and what random contenders got."""
    unit: str
    """Cells that are not independent of each other share this, and count once in a test."""
    runs: dict[str, Run] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return ", ".join(
            [self.truth, *(f"{name} {value}" for name, value in self.point.items()), f"seed {self.seed}"]
        )


@dataclass(frozen=True)
class Entrant:
    """A contender of a study."""

    name: str
    role: Role
    method: str = ""
    """Its name without its options."""
    options: dict[str, Value] = field(default_factory=dict)
    baseline: bool = False


@dataclass(frozen=True)
class Quantity:
    """A measure, less its function."""

    name: str
    better: Literal["lower", "higher"] | None = None
    target: float | None = None
    average: Average = "mean"
    bounds: tuple[float | None, float | None] = (None, None)
    resolution: float = 0.0

    @property
    def is_cost(self) -> bool:
        return self.name in (TIME, MEMORY)


@dataclass
class StudyResults:
    problem: str
    axes: list[str]
    entrants: list[Entrant]
    limit: float
    """Seconds allowed for a call."""
    jobs: int
    """How many cells ran at once."""
    absent: list[str] = field(default_factory=list)
    """A sentence for each contender that is not installed."""
    measures: list[Quantity] = field(default_factory=list)
    """The leading one is first."""
    cells: list[Cell] = field(default_factory=list)
    """Empty until all have run."""
    traits: dict[str, Traits] = field(default_factory=dict)
    """How each contender ran."""
    noun: str = "truth"
    """What reports call the source of a cell's input."""

    @property
    def truths(self) -> list[str]:
        return list(dict.fromkeys(cell.truth for cell in self.cells))

    @property
    def ranked(self) -> list[str]:
        """The contenders that get a rank. With the baseline, any test of ranks would find a difference."""
        return [each.name for each in self.entrants if not each.baseline]

    @property
    def subjects(self) -> list[str]:
        """Those that are tested against all the others: the candidates, or else the first contender."""
        return [each.name for each in self.entrants if each.role is Role.CANDIDATE] or self.ranked[:1]

    @property
    def wrong_runs(self) -> list[tuple[Cell, str]]:
        """Where a twin or a candidate failed."""
        held = [each.name for each in self.entrants if each.role is not Role.PEER]
        return [
            (cell, name) for cell in self.cells for name in held if cell.runs[name].ending is Ending.FAILED
        ]

    def axis_columns(self, cell: Cell) -> dict[str, Value]:
        """Its point, where an axis that is named like another column, as ``n`` is, becomes ``axis n``."""
        taken = _COLUMNS | {each.name for each in self.measures}
        return {"axis " * (name in taken) + name: value for name, value in cell.point.items()}

    def without(self, unwanted: Callable[[Entrant], bool]) -> "StudyResults":
        entrants = [each for each in self.entrants if not unwanted(each)]
        if all(each.baseline for each in entrants):
            raise ValueError(" ".join(["No contender is left in the study.", *self.absent]))
        cells = [
            replace(cell, runs={each.name: cell.runs[each.name] for each in entrants}) for cell in self.cells
        ]
        return replace(self, entrants=entrants, cells=cells)

    def without_idle_peers(self) -> "StudyResults":
        """A peer that declines every cell, as one does without R, has not lost. It is named as absent."""
        idle = {
            each.name: f"{each.name} did not run: {self.cells[0].runs[each.name].note}."
            for each in self.entrants
            if each.role is Role.PEER
            and all(cell.runs[each.name].ending is Ending.DECLINED for cell in self.cells)
        }
        return replace(self, absent=[*self.absent, *idle.values()]).without(lambda each: each.name in idle)

    def giving(self, measure: Quantity) -> list[str]:
        """The contenders that have `measure`. One that never finished is taken to have them all."""

        def gives(name: str) -> bool:
            finished = (run for cell in self.cells if (run := cell.runs[name]).ending is Ending.FINISHED)
            first = next(finished, None)
            return not first or any(measure.name in run.measures for run in chain([first], finished))

        return [
            each.name
            for each in self.entrants
            if gives(each.name) and not (each.baseline and measure.is_cost)
        ]
