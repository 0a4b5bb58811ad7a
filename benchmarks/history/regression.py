"""Decides from raw times and measures whether code has become slower or its answers worse.

A change in time must be large and sure. Noise only ever adds time, so each series is first cut into blocks of
consecutive runs, and the fastest of each block stands for it. Yuen's test, which is Welch's on trimmed means,
then asks of their logarithms whether the new pass the old by more than a margin. The level is shared among
all comparisons (Bonferroni). What the whole machine has lost or gained between two runs, as the yardstick
shows it, is allowed for.
"""

import warnings
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # It loads scipy.stats on first use. That takes half a second, and many commands never need it.

from twinbench.benchmarks.history.changes import Change, Finding, MeasureChange
from twinbench.benchmarks.results import Comparison, Results, Status, Timing

LEVEL = 0.05
"""The chance of any alarm in one comparison of two runs, were every slowdown exactly the margin."""
MARGIN = 1.1
"""The factor by which a time must grow to count, unless another is asked for."""
_TRIM = 0.2
_BLOCKS = 8


class _Pair(NamedTuple):
    """A contender's old and new times on one workload."""

    comparison: Comparison
    old: Timing | None
    new: Timing | None
    drift: float = 1.0
    """The yardstick's new time over its old."""
    obstacle: str = ""
    """Why the two cannot be compared."""


def between_runs(old: Results, new: Results, margin: float = MARGIN) -> list[Change]:
    """What has changed for the candidates and the tuned twins of two runs: at the gate, then by workload."""
    for name in "machine", "threads":
        if getattr(old, name) != getattr(new, name):
            raise ValueError(
                f"the runs are not comparable: they differ in {name}. The old has {getattr(old, name)}, and "
                f"the new has {getattr(new, name)}"
            )
    olds, news = ({each.key: each for each in run.comparisons if each.finished} for run in (old, new))
    names = _matched(old.entrants, new.entrants, old.candidates, new.candidates)
    pairs = []
    for key, comparison in (olds | news).items():
        before, after = olds.get(key), news.get(key)
        for old_name, new_name in names:
            timings = before.timing(old_name) if before else None, after.timing(new_name) if after else None
            pair = _Pair(comparison, *timings)
            if before and after and before.digest != after.digest:
                pair = pair._replace(obstacle="the inputs differ")
            elif before and after and before.yardstick and after.yardstick:
                pair = pair._replace(drift=_undisturbed(after.yardstick) / _undisturbed(before.yardstick))
            pairs += [pair] if pair.old or pair.new else []
    return [*_at_the_gate(old, new, names), *_changes(pairs, margin)]


def within_run(results: Results, old: str, new: str, margin: float = MARGIN) -> list[Change]:
    """What has changed between two contenders that one run has interleaved."""
    pairs = [_Pair(each, each.timing(old), each.timing(new)) for each in results.comparisons if each.timings]
    return _changes(pairs, margin)


def _matched(
    olds: Sequence[str], news: Sequence[str], old_candidates: Collection[str], new_candidates: Collection[str]
) -> list[tuple[str, str]]:
    """Each old name with its new one. If just one candidate has gone and one has come, it was renamed."""
    gone, come = set(old_candidates) - set(news), set(new_candidates) - set(olds)
    renamed = list(zip(gone, come, strict=True)) if len(gone) == len(come) == 1 else []
    same = [name for name in dict.fromkeys([*news, *olds]) if not (renamed and name in gone | come)]
    return renamed + [(name, name) for name in same]


def _at_the_gate(old: Results, new: Results, names: Sequence[tuple[str, str]]) -> Iterator[Change]:
    earlier_name = {after: before for before, after in names}
    for verdict in new.verdicts:
        before = old.verdict(verdict.problem, earlier_name.get(verdict.contender, verdict.contender))
        if verdict.blocks and before and before.passed:
            yield Change(verdict.problem, "the gate", verdict.contender, Finding.BROKEN, verdict.summary)


def _changes(pairs: Sequence[_Pair], margin: float) -> list[Change]:
    return [_change(pair, margin, LEVEL / len(pairs)) for pair in pairs]


def _change(pair: _Pair, margin: float, level: float) -> Change:
    comparison, old, new, drift, obstacle = pair
    either = new or old
    name = either.contender if either else ""
    change = Change(comparison.benchmark, comparison.label, name, Finding.NOT_COMPARABLE, obstacle)
    if not old or not new:
        change.note = "only one of the two runs has it"
    elif obstacle:
        pass
    elif new.status is Status.FAILED or (old.timed and new.declined):
        change.finding, change.note = Finding.BROKEN, new.note
    elif old.timed and new.status is Status.OUT_OF_TIME:
        sure = max(old.seconds) * margin * max(drift, 1) < comparison.limit
        change.finding, change.note = Finding.BROKEN if sure else Finding.NOT_COMPARABLE, new.note
    elif new.timed and old.status is Status.FAILED:
        change.finding, change.note = Finding.FIXED, f"before, {old.note}"
    elif old.timed and new.timed:
        _compare_times(change, old, new, margin, drift, level)
        change.measures = measure_changes(comparison, old, new)
        if any(each.worse for each in change.measures):
            change.finding = Finding.SLOWER_AND_WORSE if change.finding is Finding.SLOWER else Finding.WORSE
    elif old.status is Status.OUT_OF_TIME:
        who = "both versions" if new.status is Status.OUT_OF_TIME else "the old version"
        change.note = f"{who} ran out of time, so raise --limit ({old.note})"
    else:
        change.note = old.note or new.note
    return change


def _compare_times(
    change: Change, old: Timing, new: Timing, margin: float, drift: float, level: float
) -> None:
    change.old_seconds, change.new_seconds = old.median, new.median
    if min(len(old.seconds), len(new.seconds)) < 2:
        change.note = old.note or new.note
        return
    change.p_value = _p_value(new.seconds, old.seconds, margin * max(drift, 1))
    change.finding = Finding.SLOWER if change.p_value < level else Finding.SAME
    if _p_value(old.seconds, new.seconds, margin / min(drift, 1)) < level:
        change.finding = Finding.FASTER
    if not 1 / margin < drift < margin:
        change.note = f"a fixed control job took {drift:.2f} times as long, which is allowed for"


def measure_changes(comparison: Comparison, old: Timing, new: Timing) -> list[MeasureChange]:
    """Each measure that has a direction, and that both answers have."""
    return [
        MeasureChange(name, before, after, goal.is_worse(before, after))
        for name, goal in comparison.goals.items()
        if (before := old.quality.get(name)) is not None and (after := new.quality.get(name)) is not None
    ]


def _p_value(longer: Sequence[float], shorter: Sequence[float], factor: float) -> float:
    """Against the hypothesis that `longer` are at most `factor` times `shorter`."""
    block = max(1, min(len(longer), len(shorter)) // _BLOCKS)
    high, low = (
        np.log(np.reshape(each[: len(each) // block * block], (-1, block)).min(axis=1))
        for each in (longer, shorter)
    )
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # SciPy warns of equal times.
        test = scipy.stats.ttest_ind(
            high, low + np.log(factor), equal_var=False, trim=_TRIM, alternative="greater"
        )
    return float(np.nan_to_num(test.pvalue, nan=1.0))


def _undisturbed(seconds: Sequence[float]) -> float:
    """About where the fastest runs of the blocks lie."""
    return float(np.quantile(seconds, 0.15))
