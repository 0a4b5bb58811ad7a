"""Decides from raw times whether code has become slower.

A change must be large and sure. Noise only ever adds time, so each series is first cut into blocks of
consecutive runs, and the fastest of each block stands for it. Yuen's test, which is Welch's on trimmed means,
then asks of their logarithms whether the new pass the old by more than a margin. The level is shared among
all comparisons (Bonferroni). What the whole machine has lost or gained between two runs, as the yardstick
shows it, is allowed for.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy import stats

from twinbench.benchmarks.results import Comparison, Results, Status, Timing
from twinbench.verification.problem import Role

LEVEL = 0.05
"""The chance of any alarm in one comparison of two runs, were every slowdown exactly the margin."""
_TRIM = 0.2
_BLOCKS = 8


class Finding(StrEnum):
    SLOWER = "slower"
    BROKEN = "no longer finishes with a right answer"
    FASTER = "faster"
    SAME = "no change shown"
    NOT_COMPARABLE = "not comparable"


class Pair(NamedTuple):
    """A contender's old and new times on one workload."""

    comparison: Comparison
    old: Timing | None
    new: Timing | None
    drift: float = 1.0
    """The yardstick's new time over its old."""
    obstacle: str = ""
    """Why the two cannot be compared."""


@dataclass
class Change:
    benchmark: str
    workload: str
    contender: str
    finding: Finding
    note: str = ""
    old_seconds: float | None = None
    new_seconds: float | None = None
    p_value: float | None = None

    @property
    def regression(self) -> bool:
        return self.finding in (Finding.SLOWER, Finding.BROKEN)


def between_runs(old: Results, new: Results) -> list[Pair]:
    """The tuned twins and the candidates of two runs, paired by workload."""
    for name in "machine", "threads":
        if getattr(old, name) != getattr(new, name):
            raise ValueError(
                f"not comparable: they differ in {name}: {getattr(old, name)}, {getattr(new, name)}"
            )
    olds, news = (
        {comparison.key: comparison for comparison in run.comparisons if comparison.finished}
        for run in (old, new)
    )
    pairs = []
    for key, comparison in (olds | news).items():
        before, after = olds.get(key), news.get(key)
        timings = [each for side in (before, after) if side for each in side.timings]
        for name in dict.fromkeys(t.contender for t in timings if t.role in (Role.TUNED, Role.CANDIDATE)):
            pair = Pair(
                comparison, before.timing(name) if before else None, after.timing(name) if after else None
            )
            if before and after and before.digest != after.digest:
                pair = pair._replace(obstacle="the inputs differ")
            elif before and after and before.yardstick and after.yardstick:
                pair = pair._replace(drift=_undisturbed(after.yardstick) / _undisturbed(before.yardstick))
            pairs.append(pair)
    return pairs


def within_run(results: Results, old: str, new: str) -> list[Pair]:
    """Two contenders that one run has interleaved."""
    return [
        Pair(comparison, comparison.timing(old), comparison.timing(new))
        for comparison in results.comparisons
        if comparison.timings
    ]


def changes(pairs: Sequence[Pair], margin: float) -> list[Change]:
    """What each pair shows, where a time must grow by over the factor `margin` to count."""
    return [_change(pair, margin, LEVEL / len(pairs)) for pair in pairs]


def _change(pair: Pair, margin: float, level: float) -> Change:
    comparison, old, new, drift, obstacle = pair
    either = new or old
    change = Change(
        comparison.benchmark,
        comparison.label,
        either.contender if either else "",
        Finding.NOT_COMPARABLE,
        obstacle,
    )
    if not old or not new:
        change.note = "only one run has it"
    elif obstacle:
        pass
    elif new.status is Status.FAILED or (new.status is Status.OUT_OF_TIME and old.timed):
        sure = new.status is Status.FAILED or max(old.seconds) * margin * max(drift, 1) < comparison.limit
        change.finding, change.note = Finding.BROKEN if sure else Finding.NOT_COMPARABLE, new.note
    elif not (old.timed and new.timed) or min(len(old.seconds), len(new.seconds)) < 2:
        change.note = old.note or new.note
    else:
        change.old_seconds, change.new_seconds = old.median, new.median
        change.p_value = _p_value(new.seconds, old.seconds, margin * max(drift, 1))
        change.finding = Finding.SLOWER if change.p_value < level else Finding.SAME
        if _p_value(old.seconds, new.seconds, margin / min(drift, 1)) < level:
            change.finding = Finding.FASTER
        if not 1 / margin < drift < margin:
            change.note = f"the machine itself took {drift:.2f} times as long"
    return change


def _p_value(longer: Sequence[float], shorter: Sequence[float], factor: float) -> float:
    """Against the hypothesis that `longer` are at most `factor` times `shorter`."""
    block = max(1, min(len(longer), len(shorter)) // _BLOCKS)
    high, low = (
        np.log(np.reshape(each[: len(each) // block * block], (-1, block)).min(axis=1))
        for each in (longer, shorter)
    )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # SciPy warns of equal times.
        test = stats.ttest_ind(high, low + np.log(factor), equal_var=False, trim=_TRIM, alternative="greater")
    return float(np.nan_to_num(test.pvalue, nan=1.0))


def _undisturbed(seconds: Sequence[float]) -> float:
    """About where the fastest runs of the blocks lie."""
    return float(np.quantile(seconds, 0.15))
