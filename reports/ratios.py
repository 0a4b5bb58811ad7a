"""The table of a race's ratios, which both the page and the terminal show."""

from collections.abc import Sequence

from twinbench.benchmarks.results import Heat, Ratio, Results, Status, Timing, mean_ratio
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.wording import duration, figure, times
from twinbench.verification.problem import Mode, Role


def ratio_table(results: Results, heats: Sequence[Heat]) -> Table:
    """For each workload, our champion and any candidates against the fastest peer."""
    candidates = (each.contender for heat in heats for each in heat.timings if each.role is Role.CANDIDATE)
    entrants = [heats[0].champion, *dict.fromkeys(candidates)]
    rows = [_row(results, heat, entrant) for heat in heats for entrant in entrants]
    large = [heat for heat in heats if heat.large]
    rows += [
        [Cell("Geometric mean of the large", Tone.STRONG), "", entrant, "", "", "", *_ratio(mean)]
        for entrant in entrants
        if len(large) > 1 and (mean := mean_ratio(large, entrant))
    ]
    header = ["Workload", "Size", "Contender", "Time", "Fastest peer", "Its time", "Speed-up", "Range"]
    caption = f"{heats[0].race}: median times, and speed over the fastest right peer"
    if len(entrants) == 1 and results.passed:
        header[3] = "Our time"
        del header[2]
        rows = [row[:2] + row[3:] for row in rows]
    return Table(caption, header, rows)


def _row(results: Results, heat: Heat, entrant: str) -> list[Cell | str]:
    ours, peer = heat.timing(entrant), heat.fastest_peer
    measures = _measures(ours, peer) if ours else []
    no_peer = "none finished" if any(each.competes and each.ran for each in heat.timings) else "none ran"
    return [
        heat.label + (" (large)" if heat.large else ""),
        heat.size,
        _name(results, heat, entrant),
        _time(ours, measures) if ours else Cell(heat.note or "not run", Tone.FAINT),
        _name(results, heat, peer.contender) if peer else Cell(no_peer, Tone.FAINT),
        _time(peer, measures) if peer else "",
        *_ratio(heat.ratio(entrant)),
    ]


def _measures(ours: Timing, peer: Timing | None) -> list[str]:
    """What to show beside the times: an approximate answer's errors, or the first measure of both."""
    if ours.mode is Mode.APPROXIMATE:
        return list(ours.quality)
    return [name for name in ours.quality if not peer or name in peer.quality][:1]


def _name(results: Results, heat: Heat, contender: str) -> Cell:
    verdict = results.verdict(heat.problem, contender)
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
