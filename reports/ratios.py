"""The table of a benchmark's ratios, which both the page and the terminal show."""

from collections.abc import Sequence

from twinbench.benchmarks.results import Comparison, Ratio, Results, Status, Timing, mean_ratio
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.wording import duration, figure, times
from twinbench.verification.problem import Mode, Role


def ratio_table(results: Results, comparisons: Sequence[Comparison]) -> Table:
    """For each workload, our champion and any candidates against the fastest peer."""
    candidates = (
        each.contender
        for comparison in comparisons
        for each in comparison.timings
        if each.role is Role.CANDIDATE
    )
    entrants = [comparisons[0].tuned, *dict.fromkeys(candidates)]
    rows = [_row(results, comparison, entrant) for comparison in comparisons for entrant in entrants]
    large = [comparison for comparison in comparisons if comparison.large]
    rows += [
        [Cell("Geometric mean of the large", Tone.STRONG), "", entrant, "", "", "", *_ratio(mean)]
        for entrant in entrants
        if len(large) > 1 and (mean := mean_ratio(large, entrant))
    ]
    header = ["Workload", "Size", "Contender", "Time", "Fastest peer", "Its time", "Speed-up", "Range"]
    caption = f"{comparisons[0].benchmark}: median times, and speed over the fastest right peer"
    if len(entrants) == 1 and results.passed:
        header[3] = "Our time"
        del header[2]
        rows = [row[:2] + row[3:] for row in rows]
    return Table(caption, header, rows)


def _row(results: Results, comparison: Comparison, entrant: str) -> list[Cell | str]:
    ours, peer = comparison.timing(entrant), comparison.fastest_peer
    measures = _measures(ours, peer) if ours else []
    no_peer = (
        "none finished" if any(each.competes and each.ran for each in comparison.timings) else "none ran"
    )
    return [
        comparison.label + (" (large)" if comparison.large else ""),
        comparison.size,
        _name(results, comparison, entrant),
        _time(ours, measures) if ours else Cell(comparison.note or "not run", Tone.FAINT),
        _name(results, comparison, peer.contender) if peer else Cell(no_peer, Tone.FAINT),
        _time(peer, measures) if peer else "",
        *_ratio(comparison.ratio(entrant)),
    ]


def _measures(ours: Timing, peer: Timing | None) -> list[str]:
    """What to show beside the times: an approximate answer's errors, or the first measure of both."""
    if ours.mode is Mode.APPROXIMATE:
        return list(ours.quality)
    return [name for name in ours.quality if not peer or name in peer.quality][:1]


def _name(results: Results, comparison: Comparison, contender: str) -> Cell:
    verdict = results.verdict(comparison.problem, contender)
    if verdict and not verdict.passed:
        return Cell(f"{contender} (fails the gate)", Tone.BAD if verdict.blocks else Tone.PLAIN)
    return Cell(contender)


def _time(timing: Timing, measures: Sequence[str]) -> Cell:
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
