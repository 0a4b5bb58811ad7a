"""The part of a report that shows times."""

from collections.abc import Iterator, Sequence

from twinbench.benchmarks.results import Heat, Results, Status, Timing
from twinbench.reports import figures
from twinbench.reports.document import Block, Cell, Chart, Charts, Section, Table, Tone
from twinbench.reports.gate import standing
from twinbench.reports.ratios import ratio_table
from twinbench.reports.wording import duration, figure, run_cells

_NO_COMPILING = 0.02
"""Seconds. Merely importing numba holds its compiler for a moment."""


def race_section(results: Results, heats: Sequence[Heat]) -> Section:
    """The ratios of one race, a figure for each workload, and every time."""
    drawn = [heat for heat in heats if any(each.timed for each in heat.timings)]
    blocks: list[Block] = [heats[0].title, ratio_table(results, heats)]
    blocks += [Charts([*map(_heat_chart, drawn)]), Charts([*_quality_charts(drawn)])]
    tables = [_heat_table(results, heat) for heat in heats if heat.timings]
    return Section(f"Speed: {heats[0].race}", [*blocks, Section("Every time", tables, folded=True)])


def _heat_chart(heat: Heat) -> Chart:
    return Chart(f"{heat.label}: {heat.size}", figures.heat_figure(heat))


def _quality_charts(heats: Sequence[Heat]) -> Iterator[Chart]:
    """Time against a judge's first measure, on the large workloads where answers differ in it."""
    for heat in heats:
        timed = [each for each in heat.timings if each.timed and each.quality]
        measure = next((name for each in timed for name in each.quality), "")
        timed = [each for each in timed if measure in each.quality]
        if heat.large and len({each.quality[measure] for each in timed}) > 1:
            yield Chart(f"{heat.label}: time against {measure}", figures.quality_figure(timed, measure))


def _heat_table(results: Results, heat: Heat) -> Table:
    measures = list(dict.fromkeys(name for timing in heat.timings for name in timing.quality))
    return Table(
        f"{heat.label}: {heat.size}. {heat.source.rstrip('.')}; seed {heat.seed}.",
        ["Contender", "Role", "Median", "Least to most", "Runs", "Compiling", *measures, "Gate"],
        [
            [
                timing.contender,
                timing.role if timing.rival else f"{timing.role}, part of the job",
                *_times(timing),
                duration(timing.compile_seconds) if timing.compile_seconds > _NO_COMPILING else "",
                *(figure(timing.quality[name]) if name in timing.quality else "" for name in measures),
                standing(results.verdict(heat.problem, timing.contender)),
            ]
            for timing in sorted(heat.timings, key=lambda each: each.median if each.timed else float("inf"))
        ],
    )


def _times(timing: Timing) -> list[Cell | str]:
    if not timing.timed:
        tone = Tone.BAD if timing.status is Status.FAILED else Tone.FAINT
        status = "interrupted" if timing.status is Status.TIMED else timing.status
        return [Cell(status, tone), Cell(timing.note, tone), ""]
    return run_cells(timing.seconds)
