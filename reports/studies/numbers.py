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


def with_sds(row: Sequence[Mean], measure: Quantity) -> list[Cell]:
    """The means of one row, to a common number of decimals, but for times, which have their own units."""
    spreads = [each.sd for each in row if each.sd and each.sd > _NOISE * abs(each.mean or 0)]
    spread = statistics.median(spreads) if spreads else None
    return [_with_sd(each, measure, each.sd if measure.is_cost else spread) for each in row]


def _with_sd(found: Mean, measure: Quantity, spread: float | None) -> Cell:
    if found.mean is None or found.sd is None:
        return plain(found, measure)
    if measure.name == TIME:
        mean, unit = duration(found.mean).split()
        sd = f"{found.sd / _SECONDS[unit]:,.{len(mean.partition('.')[2])}f}{_SPACE}{unit}"
    else:
        mean, sd = _rounded(measure, spread, found.mean, found.sd)
    return Cell(f"{mean} ±{_SPACE}{sd}{_of_fewer(found)}")


def with_interval(found: Mean, measure: Quantity) -> Cell:
    if found.mean is None or found.low is None or found.high is None or found.low == found.high:
        return plain(found, measure)
    mean, low, high = _rounded(measure, (found.high - found.low) / 2, found.mean, found.low, found.high)
    return Cell(f"{mean} ({low} to {high}){_of_fewer(found)}")


def plain(found: Mean, measure: Quantity) -> Cell:
    return _lacking(found) if found.mean is None else Cell(value(found.mean, measure) + _of_fewer(found))


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.2g}"


def grid(study: StudyResults) -> str:
    """Such as "90 cells (6 truths × 3 values of rows × 5 seeds)"."""
    sizes = {f"of {axis}": len({cell.point[axis] for cell in study.cells}) for axis in study.axes}
    seeds = len({cell.seed for cell in study.cells})
    factors = [f"{size} values {axis}" for axis, size in sizes.items() if size > 1]
    whole = len(study.truths) * math.prod(sizes.values()) * seeds == len(study.cells)
    parts = [counted(len(study.truths), "truth"), *factors, counted(seeds, "seed")]
    return f"{counted(len(study.cells), 'cell')} ({(' × ' if whole else ', ').join(parts)})"


def _lacking(found: Mean) -> Cell:
    if found.unfinished:
        return Cell(
            f"{found.unfinished} of {found.unfinished + found.n + found.undefined} unfinished", Tone.BAD
        )
    return Cell("undefined", Tone.FAINT)


def _of_fewer(found: Mean) -> str:
    return f" (n={found.n})" if found.undefined else ""


def _rounded(measure: Quantity, spread: float | None, mean: float, *others: float) -> list[str]:
    """To the first digit of a third of `spread`, and to two digits of a mean that is not expected to be 0."""
    scales = [(spread or abs(mean) / 30) / 3, abs(mean) / 10 if measure.target != 0 else 0]
    least = min(filter(None, scales), default=1)
    if not math.isfinite(least) or (decimals := -math.floor(math.log10(least))) > _MOST_DECIMALS:
        return [figure(0 if abs(each) < _NOISE * abs(mean) else each) for each in (mean, *others)]
    return [f"{each:z,.{max(0, decimals)}f}" for each in (mean, *others)]
