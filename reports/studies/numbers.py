"""A study's numbers, as its report prints them."""

import math
import statistics
from collections.abc import Sequence

from twinbench.benchmarks.studies.means import Mean
from twinbench.benchmarks.studies.records import MEMORY, TIME, Quantity, StudyResults
from twinbench.reports.document import Cell, Tone
from twinbench.reports.wording import counted, duration, figure

_MOST_DECIMALS = 6
_NOISE = 1e-9
"""A spread below this share of its mean is rounding error."""
_SECONDS = {"s": 1, "ms": 1e-3, "µs": 1e-6}
_SPACE = "\N{NO-BREAK SPACE}"


def short(measure: Quantity) -> str:
    """Its name in a sentence, where values carry their unit."""
    return {TIME: "time", MEMORY: "peak memory"}.get(measure.name, measure.name)


def value(number: float, measure: Quantity) -> str:
    return {TIME: duration(number), MEMORY: f"{figure(number)} MB"}.get(measure.name, figure(number))


def decimals(rows: Sequence[Sequence[Mean]], measure: Quantity) -> int:
    """One number of decimals for a whole table: what the typical mean and spread of each row need."""
    spread, constant = list[int](), list[int]()
    for row in rows:
        means = [abs(each.mean) for each in row if each.mean]
        sds = [each.sd for each in row if each.sd and each.sd > _NOISE * abs(each.mean or 0)]
        mean, sd = (statistics.median(each or [0]) for each in (means, sds))
        if (needed := _decimals(measure, sd, mean)) <= _MOST_DECIMALS:
            (spread if sds else constant).append(needed)
    return max(spread or constant, default=0)


def with_sd(found: Mean, measure: Quantity, places: int) -> Cell:
    """To so many decimal `places`, but for a time, which has its own unit."""
    if found.mean is None or found.sd is None:
        return plain(found, measure, places)
    if measure.name == TIME:
        mean, unit = duration(found.mean).split()
        sd = f"{found.sd / _SECONDS[unit]:,.{len(mean.partition('.')[2])}f}{_SPACE}{unit}"
    else:
        mean, sd = _rounded(measure, places, found.mean, found.sd)
    return Cell(f"{mean} ±{_SPACE}{sd}{_of_fewer(found)}")


def with_interval(found: Mean, measure: Quantity, places: int | None = None) -> Cell:
    """To so many decimal `places`, or to as many as its interval needs."""
    if found.mean is None or found.low is None or found.high is None or found.low == found.high:
        return plain(found, measure, places)
    if places is None or measure.is_cost:
        places = _decimals(measure, (found.high - found.low) / 2, found.mean)
    mean, low, high = _rounded(measure, places, found.mean, found.low, found.high)
    return Cell(f"{mean} ({low} to {high}){_of_fewer(found)}")


def plain(found: Mean, measure: Quantity, places: int | None = None) -> Cell:
    if found.mean is None:
        return _lacking(found)
    free = places is None or measure.is_cost
    text = value(found.mean, measure) if free else _rounded(measure, places or 0, found.mean)[0]
    return Cell(text + _of_fewer(found))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.2g}"


def grid(study: StudyResults) -> str:
    """Such as "90 cells (6 truths × 3 values of rows × 5 seeds)"."""
    sizes = {f"of {axis}": len({cell.point[axis] for cell in study.cells}) for axis in study.axes}
    seeds = len({cell.seed for cell in study.cells})
    factors = [f"{size} values {axis}" for axis, size in sizes.items() if size > 1]
    whole = len(study.truths) * math.prod(sizes.values()) * seeds == len(study.cells)
    parts = [counted(len(study.truths), study.noun), *factors, counted(seeds, "seed")]
    return f"{counted(len(study.cells), 'cell')} ({(' × ' if whole else ', ').join(parts)})"


def _lacking(found: Mean) -> Cell:
    if found.unfinished:
        return Cell(
            f"{found.unfinished} of {found.unfinished + found.n + found.undefined} unfinished", Tone.BAD
        )
    return Cell("undefined", Tone.FAINT)


def _of_fewer(found: Mean) -> str:
    return f" (n={found.n})" if found.undefined else ""


def _decimals(measure: Quantity, spread: float, mean: float) -> int:
    """For the first digit of a third of `spread`, and two digits of a mean that is not expected to be 0."""
    scales = [(spread or abs(mean) / 30) / 3, abs(mean) / 10 if measure.target != 0 else 0]
    least = min(filter(None, scales), default=1)
    return max(0, -math.floor(math.log10(least))) if math.isfinite(least) else _MOST_DECIMALS + 1


def _rounded(measure: Quantity, places: int, mean: float, *others: float) -> list[str]:
    """To so many decimal `places`, unless that would show as 0 a mean that neither is nor should be 0."""
    shown = (mean, *others) if measure.target == 0 else (mean,)
    vanishes = mean and not any(round(each, places) for each in shown)
    if vanishes or places > _MOST_DECIMALS:
        return [figure(0 if abs(each) < _NOISE * abs(mean) else each) for each in (mean, *others)]
    return [f"{each:z,.{places}f}" for each in (mean, *others)]
