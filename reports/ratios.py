"""The table of a race's ratios, which both the page and the terminal show."""

from collections.abc import Sequence

from twinbench.benchmarks.results import Heat, Ratio, Results, Status, Timing, mean_ratio
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.wording import duration, figure, times
from twinbench.verification.problem import Role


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
    return Table(f"{heats[0].race}: median times, and speed over the fastest right peer", header, rows)


def _row(results: Results, heat: Heat, entrant: str) -> list[Cell | str]:
    ours, peer = heat.timing(entrant), heat.fastest_peer
    no_peer = "none finished" if any(each.competes and each.ran for each in heat.timings) else "none ran"
    return [
        heat.label + (" (large)" if heat.large else ""),
        heat.size,
        _name(results, heat, entrant),
        _time(ours) if ours else Cell(heat.note or "not run", Tone.FAINT),
        _name(results, heat, peer.contender) if peer else Cell(no_peer, Tone.FAINT),
        _time(peer) if peer else "",
        *_ratio(heat.ratio(entrant)),
    ]


def _name(results: Results, heat: Heat, contender: str) -> Cell:
    verdict = results.verdict(heat.problem, contender)
    if verdict and not verdict.passed:
        return Cell(f"{contender} (fails the gate)", Tone.BAD if verdict.blocks else Tone.PLAIN)
    return Cell(contender)


def _time(timing: Timing) -> Cell:
    if not timing.timed:
        tone = Tone.BAD if timing.status is Status.FAILED else Tone.FAINT
        return Cell(f"{timing.status}: {timing.note}" if timing.note else "interrupted", tone)
    quality = "".join(f", {name} {figure(value)}" for name, value in list(timing.quality.items())[:2])
    return Cell(duration(timing.median) + quality)


def _ratio(ratio: Ratio | None) -> list[Cell | str]:
    return (
        [Cell(times(ratio), Tone.STRONG), f"{figure(ratio.low)} to {figure(ratio.high)}"]
        if ratio
        else ["", ""]
    )
