"""Several runs side by side: the candidates' times and measures, or the tuned twins' if there are none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from twinbench.benchmarks.history.changes import Change
from twinbench.benchmarks.history.regression import between_runs
from twinbench.benchmarks.results import Results, Timing
from twinbench.reports import figures
from twinbench.reports.changes import changes_table
from twinbench.reports.document import Block, Cell, Chart, Charts, Section, Table
from twinbench.reports.ratios import time_cell
from twinbench.reports.summary import verdict
from twinbench.reports.wording import when

_Series = dict[tuple[str, str, str], dict[int, Timing]]
"""For a contender, a workload and the hash of its input: the timing in each run, by the run's number."""


def latest_changes(runs: Sequence[Results]) -> list[Change]:
    """What has changed between the last two runs, if they can be compared."""
    with suppress(ValueError):
        return between_runs(runs[-2], runs[-1]) if len(runs) > 1 else []
    return []


def history_section(runs: Sequence[Results], changes: Sequence[Change]) -> Section:
    """The runs, oldest first, each under the commit of the code that is shown."""
    theirs = any(run.candidates for run in runs)
    names = [
        f"{number}: {_short(run.project_commit if theirs else run.commit) or run.started[:10]}"
        for number, run in enumerate(runs, 1)
    ]
    rows: list[list[Cell | str]] = [
        [name, when(run), f"{run.threads} of {run.machine.processor}", verdict(run)]
        for name, run in zip(names, runs, strict=True)
    ]
    blocks: list[Block] = [Table("The runs", ["Run", "Started", "Cores", "Verdict"], rows)]
    if len({(run.machine, run.threads) for run in runs}) > 1:
        blocks.insert(0, "These runs differ in machine or in cores, so their times are not comparable.")
    for benchmark, series in _series(runs, theirs).items():
        blocks += _benchmark_blocks(benchmark, names, series)
    if changes:
        blocks.append(Section("Changes since the run before", [changes_table(changes)]))
    return Section("History", blocks)


def _short(commit: str) -> str:
    return commit[:7] + "".join(commit.partition("+")[1:])


def _series(runs: Sequence[Results], theirs: bool) -> dict[str, _Series]:
    """If no run has two candidates, they are one candidate, under its latest name."""
    shown = [run.candidates if theirs else run.entrants for run in runs]
    one = theirs and all(len(names) < 2 for names in shown)
    latest = next((names[0] for names in reversed(shown) if names), "")
    found: dict[str, _Series] = {}
    for number, (run, names) in enumerate(zip(runs, shown, strict=True)):
        for comparison in run.comparisons:
            for timing in filter(None, map(comparison.timing, names)):
                key = latest if one else timing.contender, comparison.label, comparison.digest
                found.setdefault(comparison.benchmark, {}).setdefault(key, {})[number] = timing
    return found


def _benchmark_blocks(benchmark: str, runs: Sequence[str], series: _Series) -> Iterator[Block]:
    rows: list[list[Cell | str]] = []
    lines: dict[str, dict[str, dict[int, Timing]]] = {}
    inputs = Counter(key[:2] for key in series)
    for (contender, workload, digest), timings in series.items():
        if inputs[contender, workload] > 1:
            workload = f"{workload} (input {digest[:4]})"
        rows += [
            [timing.contender, workload, runs[number], time_cell(timing, list(timing.quality)[:1])]
            for number, timing in timings.items()
        ]
        if timed := {number: timing for number, timing in timings.items() if timing.timed}:
            lines.setdefault(contender, {})[workload] = timed
    yield Charts(
        [
            Chart(f"{benchmark}: the times of {name}", partial(figures.history_figure, runs, own))
            for name, own in lines.items()
        ]
    )
    yield Table(f"{benchmark}: median times in each run", ["Contender", "Workload", "Run", "Time"], rows)
