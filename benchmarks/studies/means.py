"""The means of a study's measures, with their standard deviations and intervals."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
import scipy  # It loads scipy.stats on first use. That takes half a second, and many commands never need it.

from twinbench.benchmarks.studies.records import Cell, Ending, Quantity, StudyResults, Value

Key = TypeVar("Key", bound=Hashable)

LEVEL = 0.95


class Mean(NamedTuple):
    """One contender's measure over some cells."""

    mean: float | None
    """None if it did not finish them all. Leaving its hardest cells out would flatter it."""
    sd: float | None
    """Between the seeds, as the interval is."""
    n: int
    """The cells that have a value."""
    low: float | None
    high: float | None
    unfinished: int
    undefined: int
    mean_of_finished: float | None


def grouped(cells: Iterable[Cell], key: Callable[[Cell], Key]) -> dict[Key, list[Cell]]:
    groups = defaultdict[Key, list[Cell]](list)
    for cell in cells:
        groups[key(cell)].append(cell)
    return dict(groups)


def settings(cells: Iterable[Cell]) -> dict[tuple[Value, ...], list[Cell]]:
    """The cells of each truth and point of the axes, which differ only in their seeds."""
    return grouped(cells, lambda cell: (cell.truth, *cell.point.values()))


def mean_of(cells: Sequence[Cell], contender: str, measure: Quantity) -> Mean:
    """The cells of each seed are averaged first, so the spread is that of repeating the whole of `cells`."""
    finished = [cell for cell in cells if cell.runs[contender].ending is Ending.FINISHED]
    by_seed = defaultdict[int, list[float]](list)
    for cell in finished:
        if not math.isnan(value := cell.runs[contender].measures.get(measure.name, math.nan)):
            by_seed[cell.seed].append(value * value if measure.average == "rms" else value)
    values = [value for each in by_seed.values() for value in each]
    unfinished, undefined = len(cells) - len(finished), len(finished) - len(values)
    mean = sum(values) / len(values) if values else math.nan
    sd = low = high = None
    if len(by_seed) > 1 and math.isfinite(mean) and not unfinished:
        repeats = np.array([sum(each) / len(each) for each in by_seed.values()])
        sd = float(np.std(np.sqrt(repeats) if measure.average == "rms" else repeats, ddof=1))
        if len({cell.unit for cell in cells}) >= len(by_seed):  # Or the seeds are no independent draws.
            low, high = _interval(mean, values, repeats, measure)
    mean = math.sqrt(mean) if measure.average == "rms" else mean
    if low is not None and high is not None:  # The true mean is within the bounds, so no coverage is lost.
        least, greatest = measure.bounds
        low = low if least is None else min(mean, max(low, float(least)))
        high = high if greatest is None else max(mean, min(high, float(greatest)))
    known = None if math.isnan(mean) else mean
    return Mean(None if unfinished else known, sd, len(values), low, high, unfinished, undefined, known)


def _interval(
    mean: float, values: Sequence[float], repeats: np.ndarray, measure: Quantity
) -> tuple[float, float]:
    """Student's, or for a share Wilson's, which has some width even if every value is 1."""
    if measure.average == "share":
        low, high = scipy.stats.binomtest(round(sum(values)), len(values)).proportion_ci(LEVEL, "wilson")
        return float(low), float(high)
    half = _student(len(repeats) - 1) * float(repeats.std(ddof=1)) / math.sqrt(len(repeats))
    if measure.average == "rms":
        return math.sqrt(max(0.0, mean - half)), math.sqrt(mean + half)
    return mean - half, mean + half


@functools.cache
def _student(degrees: int) -> float:
    return float(scipy.stats.t.ppf((1 + LEVEL) / 2, degrees))


def summary(study: StudyResults) -> list[dict[str, Any]]:
    """A row for each contender, truth, point of the axes and measure."""
    groups = [(cells, study.axis_columns(cells[0])) for cells in settings(study.cells).values()]
    return [
        {"contender": name, "truth": cells[0].truth, "rows": None, **point}
        | {"measure": measure.name}
        | mean_of(cells, name, measure)._asdict()
        for measure in study.measures
        for name in ([each.name for each in study.entrants] if measure.is_cost else study.giving(measure))
        for cells, point in groups
    ]
