"""The records of what has changed between an old contender and a new one. They are stored in results."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field


class Finding(StrEnum):
    SLOWER = "slower"
    BROKEN = "no longer finishes with a right answer"
    WORSE = "worse answers"
    SLOWER_AND_WORSE = "slower, with worse answers"
    FASTER = "faster"
    FIXED = "now finishes with a right answer"
    SAME = "no change shown"
    NOT_COMPARABLE = "not comparable"


@dataclass(frozen=True)
class Goal:
    """Which way a measure is better, and the relative worsening that is allowed."""

    better: Literal["lower", "higher"]
    margin: float

    def is_worse(self, old: float, new: float) -> bool:
        """A measure that has become NaN is worse too."""
        loss = new - old if self.better == "lower" else old - new
        return old == old and new != old and not (loss <= 0 or loss <= self.margin * abs(old) < float("inf"))


@dataclass
class MeasureChange:
    name: str
    old: float
    new: float
    worse: bool


@dataclass
class Change:
    """What one contender shows on one workload."""

    benchmark: Annotated[str, Field(alias="race")]
    workload: str
    contender: str
    finding: Finding
    note: str = ""
    old_seconds: float | None = None
    new_seconds: float | None = None
    p_value: float | None = None
    measures: list[MeasureChange] = field(default_factory=list)

    @property
    def regression(self) -> bool:
        return self.finding in (Finding.SLOWER, Finding.BROKEN, Finding.WORSE, Finding.SLOWER_AND_WORSE)
