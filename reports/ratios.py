"""The table of a benchmark's ratios, which both the page and the terminal show."""

from collections.abc import Sequence

from twinbench.benchmarks.results import Comparison, Ratio, Results, Status, Timing, mean_ratio
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.wording import duration, figure, times
from twinbench.verification.problem import Mode, Role


def ratio_table(results: Results, comparisons: Sequence[Comparison]) -> Table:
    """For each workload, the candidates and then the tuned twin against the fastest peer."""
    first = comparisons[0]
    entrants = [*results.candidates, *filter(None, [first.tuned])]
    entrants = entrants or [timing.contender for each in comparisons for timing in each.timings][:1]
    rows = [_row(results, each, entrant) for each in comparisons for entrant in entrants]
    large = [each for each in comparisons if each.large]
    rows += [
        [Cell("Geometric mean of the large", Tone.STRONG), "", entrant, "", "", "", *_ratio(mean)]
        for entrant in entrants
        if len(large) > 1 and (mean := mean_ratio(large, entrant))
    ]
    header = ["Workload", "Size", "Contender", "Time", "Fastest peer", "Its time", "Speed-up", "Range"]
    caption = f"{first.benchmark}: median times, and speed over the fastest right peer"
    if any(not t.competes for each in comparisons for name in entrants for t in each.baselines(name)):
        header[4], caption = "Against", f"{caption}, or over a twin where no peer ran"
    if entrants == [first.tuned] and results.passed:
        header[3] = "Our time"
        del header[2]
        rows = [row[:2] + row[3:] for row in rows]
    return Table(caption, header, rows)


def _row(results: Results, comparison: Comparison, entrant: str) -> list[Cell | str]:
    own, other = comparison.timing(entrant), comparison.baseline(entrant)
    measures = _measures(comparison, own, other) if own else []
    nobody = "none finished" if comparison.baselines(entrant) else "none ran"
    return [
        comparison.label + (" (large)" if comparison.large else ""),
        comparison.size,
        _name(results, comparison, entrant),
        time_cell(own, measures) if own else Cell(comparison.note or "not run", Tone.FAINT),
        _name(results, comparison, other.contender) if other else Cell(nobody, Tone.FAINT),
        time_cell(other, measures) if other else "",
        *_ratio(comparison.ratio(entrant)),
    ]


def _measures(comparison: Comparison, own: Timing, other: Timing | None) -> list[str]:
    """What to show beside the times: an approximate answer's errors, or else measures that both have. Of
    those, a candidate shows the first two that have a direction, and a twin the first."""
    if own.mode is Mode.APPROXIMATE:
        return list(own.quality)
    shared = [name for name in own.quality if not other or name in other.quality]
    directed = [name for name in comparison.goals if name in shared and own.role is Role.CANDIDATE]
    return directed[:2] or shared[:1]


def _name(results: Results, comparison: Comparison, contender: str) -> Cell:
    verdict = results.verdict(comparison.problem, contender)
    if verdict and not verdict.passed:
        return Cell(f"{contender} (fails the gate)", Tone.BAD if verdict.blocks else Tone.PLAIN)
    return Cell(contender)


def time_cell(timing: Timing, measures: Sequence[str]) -> Cell:
    """The median with some measures, or why there is none."""
    if not timing.timed:
        tone = Tone.BAD if timing.status is Status.FAILED else Tone.FAINT
        return Cell(f"{timing.status}: {timing.note}" if timing.note else "interrupted", tone)
    quality = "".join(
        f", {name} {figure(timing.quality[name])}" for name in measures if name in timing.quality
    )
    return Cell(duration(timing.median) + quality)


def _ratio(ratio: Ratio | None) -> list[Cell | str]:
    return (
        [Cell(times(ratio), Tone.STRONG), f"{figure(ratio.low)} to {figure(ratio.high)}"]
        if ratio
        else ["", ""]
    )
