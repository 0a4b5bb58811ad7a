"""The quality of answers, as it stands beside a speed-up. A fast answer that is worse is no gain."""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

from twinbench.benchmarks.results import Comparison, Timing
from twinbench.reports.wording import figure
from twinbench.verification.problem import Mode


class Quality(NamedTuple):
    """A measure of a contender and of its baseline, each a mean over some workloads."""

    measure: str
    own: float
    other: float | None
    worse: bool = False
    better: bool = False
    """Each by more than the measure's margin."""

    def __str__(self) -> str:
        return f"{self.measure} {figure(self.own)}" + (
            "" if self.other is None else f" against {figure(self.other)}"
        )

    @property
    def differs(self) -> bool:
        return self.other is None or figure(self.own) != figure(self.other)


def qualities(comparisons: Sequence[Comparison], contender: str) -> list[Quality]:
    """The first measure and the first that is worse, or else that differs; of an approximate answer, all."""
    pairs = [
        (own, each.baseline(contender))
        for each in comparisons
        if (own := each.timing(contender)) and own.timed
    ]
    if not pairs:
        return []
    goals, found = comparisons[0].goals, []
    for name in dict.fromkeys(name for own, _ in pairs for name in own.quality):
        both = [
            (own, other) for own, other in pairs if other and name in own.quality and name in other.quality
        ]
        if both:
            mine, theirs = (_mean(side, name) for side in zip(*both, strict=True))
            sides = (
                (goals[name].is_worse(theirs, mine), goals[name].is_worse(mine, theirs))
                if name in goals
                else ()
            )
            found.append(Quality(name, mine, theirs, *sides))
        elif pairs[0][0].mode is Mode.APPROXIMATE or not any(other for _, other in pairs):
            found.append(Quality(name, _mean([own for own, _ in pairs], name), None))
    if pairs[0][0].mode is Mode.APPROXIMATE:
        return found
    telling = [each for each in found if each.worse] or [
        each for each in found if each.other is not None and each.differs
    ]
    return found[:1] + [each for each in telling[:1] if each is not found[0]]


def shortfall(found: Sequence[Quality]) -> Quality | None:
    """The measure that makes the answers worse. No other does if the first is better."""
    return next((each for each in found if each.worse and not found[0].better), None)


def _mean(timings: Sequence[Timing], measure: str) -> float:
    return statistics.fmean(each.quality[measure] for each in timings if measure in each.quality)
