"""A study's numbers, as its report prints them."""

import math

from twinbench.benchmarks.studies.means import Mean
from twinbench.benchmarks.studies.records import MEMORY, TIME, Quantity, StudyResults
from twinbench.reports.document import Cell, Tone
from twinbench.reports.wording import counted, duration, figure

_MOST_DECIMALS = 6


def short(measure: Quantity) -> str:
    """Its name in a sentence, where values carry their unit."""
    return {TIME: "time", MEMORY: "peak memory"}.get(measure.name, measure.name)


def value(number: float, measure: Quantity) -> str:
    return {TIME: duration(number), MEMORY: f"{figure(number)} MB"}.get(measure.name, figure(number))


def with_sd(found: Mean) -> Cell:
    if found.mean is None:
        return _lacking(found)
    mean, sd = _rounded(found.sd, found.mean, found.sd or 0)
    return Cell(mean + ("" if found.sd is None else f" ±\N{NO-BREAK SPACE}{sd}") + _of_fewer(found))


def with_interval(found: Mean) -> Cell:
    if found.mean is None or found.low is None or found.high is None:
        return with_sd(found._replace(sd=None))
    mean, low, high = _rounded((found.high - found.low) / 2, found.mean, found.low, found.high)
    return Cell(f"{mean} ({low} to {high}){_of_fewer(found)}")


def plain(found: Mean, measure: Quantity) -> Cell:
    return _lacking(found) if found.mean is None else Cell(value(found.mean, measure) + _of_fewer(found))


def p_value(p: float) -> str:
    return f"{p:.2g}"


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
    return f" (defined in {found.n} of {found.n + found.undefined})" if found.undefined else ""


def _rounded(spread: float | None, *numbers: float) -> list[str]:
    """To the second digit of `spread`."""
    if (
        not spread
        or not math.isfinite(spread)
        or (decimals := 1 - math.floor(math.log10(spread))) > _MOST_DECIMALS
    ):
        return list(map(figure, numbers))
    return [f"{each:,.{max(0, decimals)}f}" for each in numbers]
