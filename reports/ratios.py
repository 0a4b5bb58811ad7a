"""The table of a benchmark's ratios, which both the page and the terminal show."""

import math
from collections.abc import Iterator, Sequence

from twinbench.benchmarks.results import Comparison, Ratio, Results, Status, Timing, mean_ratio
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.quality import Quality, qualities
from twinbench.reports.wording import duration, figure, if_busy, manner, times


def ratio_table(results: Results, comparisons: Sequence[Comparison]) -> Table:
    """On each workload, every contender against the fastest peer. The candidates and tuned twin lead."""
    first = comparisons[0]
    entrants = [*results.candidates, *filter(None, [first.tuned])]
    entrants = entrants or [timing.contender for each in comparisons for timing in each.timings][:1]
    rows = [row for each in comparisons for row in _rows(results, each, entrants)]
    for entrant in entrants:
        counting = headline_comparisons(comparisons, entrant)
        if len(counting) > 1 and (mean := mean_ratio(counting, entrant)):
            over = Cell("Geometric mean" + " of the large workloads" * counting[0].large, Tone.STRONG)
            rows.append([over, entrant, "", *_ratio(mean, qualities(counting, entrant), Tone.STRONG)])
    caption = (
        f"{first.benchmark}: median times, and speed-ups over the fastest correct peer (another library)"
    )
    if any(not t.competes for each in comparisons for name in entrants for t in each.baselines(name)):
        caption += ". Where no peer ran, the speed-up is over the reference or the tuned implementation"
    timings = [each for comparison in comparisons for each in comparison.timings if each.timed]
    manners = {
        name: manner(*(each.traits for each in timings if each.contender == name))
        for name in results.candidates
    }
    caption += "".join(f". {name}: {', '.join(words)}" for name, words in manners.items() if words)
    if warning := if_busy(comparisons):
        caption += f".{warning}"
    return Table(caption, ["Workload", "Contender", "Time", "Speed-up", "Range"], rows, keys=2)


def headline_comparisons(comparisons: Sequence[Comparison], contender: str) -> list[Comparison]:
    """Those that give `contender` a ratio: on the large workloads, or else on all."""
    found = [each for each in comparisons if each.ratio(contender)]
    return [each for each in found if each.large] or found


def _rows(results: Results, comparison: Comparison, entrants: Sequence[str]) -> Iterator[list[Cell | str]]:
    others = [each for each in comparison.timings if each.contender not in entrants and each.whole_job]
    others.sort(key=lambda each: each.median if each.timed else math.inf)
    baselines = {other.contender for name in entrants if (other := comparison.baseline(name))}
    workload = Cell(
        comparison.label + " (large)" * comparison.large + f": {comparison.size}" * bool(comparison.size)
    )
    for name in *entrants, *(each.contender for each in others):
        own, tone = comparison.timing(name), Tone.STRONG if name in entrants else Tone.PLAIN
        found = qualities([comparison], name)
        if name in baselines and name not in entrants:
            ratio: list[Cell | str] = [
                ", ".join(["1×", *(str(each._replace(other=None)) for each in found)]),
                "",
            ]
        else:
            ratio = _ratio(comparison.ratio(name), found, tone)
        time = time_cell(own, []) if own else Cell(comparison.note or "not run", Tone.FAINT)
        yield [workload, _name(results, comparison, name), time, *ratio]
        workload = Cell(comparison.label, Tone.FAINT)


def _name(results: Results, comparison: Comparison, contender: str) -> Cell:
    verdict, own = results.verdict(comparison.problem, contender), comparison.timing(contender)
    name = f"{contender} ({own.caveat})" if own and own.caveat and own.ran else contender
    if verdict and not verdict.passed:
        return Cell(f"{name} (fails the gate)", Tone.BAD if verdict.blocks else Tone.PLAIN)
    return Cell(name)


def time_cell(timing: Timing, measures: Sequence[str]) -> Cell:
    """The median with some measures, or why there is none."""
    if not timing.timed:
        tone = Tone.BAD if timing.status is Status.FAILED else Tone.FAINT
        return Cell(f"{timing.status}: {timing.note}" if timing.note else "interrupted", tone)
    quality = "".join(
        f", {name} {figure(timing.quality[name])}" for name in measures if name in timing.quality
    )
    return Cell(duration(timing.median) + quality)


def _ratio(ratio: Ratio | None, found: Sequence[Quality], tone: Tone) -> list[Cell | str]:
    """The quality is in the cell of the speed-up, so that no format can part the two."""
    if not ratio:
        return [", ".join(map(str, found)), ""]
    return [
        Cell(", ".join([times(ratio), *map(str, found)]), tone),
        f"{figure(ratio.low)} to {figure(ratio.high)}",
    ]
