"""The part of a report that shows times."""

from collections.abc import Iterator, Sequence
from functools import partial

from twinbench.benchmarks.results import Comparison, Results, Status, Timing
from twinbench.reports import figures
from twinbench.reports.document import Block, Cell, Chart, Charts, Section, Table, Tone
from twinbench.reports.gate import standing
from twinbench.reports.ratios import ratio_table
from twinbench.reports.wording import duration, figure, if_busy, manner, run_cells

_NO_COMPILING = 0.02
"""Seconds. Merely importing numba holds its compiler for a moment."""


def benchmark_section(results: Results, comparisons: Sequence[Comparison]) -> Section:
    """The ratios of one benchmark, a figure for each workload, and every time."""
    drawn = [comparison for comparison in comparisons if any(each.timed for each in comparison.timings)]
    blocks: list[Block] = [comparisons[0].title]
    if not results.old_contender:
        blocks.append(ratio_table(results, comparisons))
    blocks += [Charts([*map(_comparison_chart, drawn)]), Charts([*_quality_charts(drawn)])]
    tables = [table for each in comparisons if each.timings for table in _comparison_tables(results, each)]
    return Section(
        f"Speed: {comparisons[0].benchmark}",
        [*blocks, Section("All times and measures", tables, folded=True)],
    )


def _comparison_chart(comparison: Comparison) -> Chart:
    return Chart(f"{comparison.label}: {comparison.size}", partial(figures.comparison_figure, comparison))


def _quality_charts(comparisons: Sequence[Comparison]) -> Iterator[Chart]:
    """Time against the first measure, where answers differ in it: on the large workloads, or else all."""
    for comparison in [each for each in comparisons if each.large] or comparisons:
        timed = [each for each in comparison.timings if each.timed and each.quality]
        measure = next((name for each in timed for name in each.quality), "")
        timed = [each for each in timed if measure in each.quality]
        if len({each.quality[measure] for each in timed}) > 1:
            yield Chart(
                f"{comparison.label}: time against {measure}", partial(figures.quality_figure, timed, measure)
            )


def _comparison_tables(results: Results, comparison: Comparison) -> Iterator[Table]:
    """The times, and then the measures. Together they would be too wide for a page."""
    yield _times_table(results, comparison)
    if measures := list(dict.fromkeys(name for timing in comparison.timings for name in timing.quality)):
        rows = [
            [
                each.contender,
                *(figure(each.quality[name]) if name in each.quality else "" for name in measures),
            ]
            for each in comparison.timings
            if each.quality
        ]
        yield Table(f"{comparison.label}: the measures of each answer.", ["Contender", *measures], rows)


def _times_table(results: Results, comparison: Comparison) -> Table:
    return Table(
        f"{comparison.label}: {comparison.size}; {comparison.source.rstrip('.')}; seed {comparison.seed}."
        + if_busy([comparison]),
        ["Contender", "Role", "Median", "Fastest to slowest", "Runs", "Compiling", "Gate"],
        [
            [
                timing.contender,
                ", ".join(
                    [timing.role, *["part of the job"] * (not timing.whole_job), *manner(timing.traits)]
                ),
                *_times(timing),
                duration(timing.compile_seconds) if timing.compile_seconds > _NO_COMPILING else "",
                standing(results.verdict(comparison.problem, timing.contender)),
            ]
            for timing in sorted(
                comparison.timings, key=lambda each: each.median if each.timed else float("inf")
            )
        ],
    )


def _times(timing: Timing) -> list[Cell | str]:
    if not timing.timed:
        tone = Tone.BAD if timing.status is Status.FAILED else Tone.FAINT
        status = "interrupted" if timing.status is Status.TIMED else timing.status
        return [Cell(status, tone), Cell(timing.note, tone), ""]
    return [duration(timing.median), *run_cells(timing.seconds)[1:]]  # In a paper, bold would mean the best.
