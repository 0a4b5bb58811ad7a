"""Fail if NEW is slower than OLD: two stored results, or two functions timed in turns."""

import argparse
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import launch, timing
from twinbench.cli.bounds import positive
from twinbench.cli.terminal import SILENCE, Outcome

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.benchmarks.history.regression import Change, Pair


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a results file or its folder; with --problem, a candidate")
    add("new", metavar="NEW", help="the same")
    add(
        "--margin", type=positive, default=10.0, metavar="PERCENT", help="the slowdown to allow (default: 10)"
    )
    add("--problem", help="time OLD and NEW, each module:function or file.py:function, on this problem")
    add("--workload", action="append", default=[], metavar="NAME", help="with --problem: only this workload")
    timing.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import store
    from twinbench.benchmarks.history import regression

    if not launch.speaks():
        return SILENCE
    if arguments.problem:
        pairs = _interleave(arguments)
    else:
        pairs = regression.between_runs(store.load(Path(arguments.old)), store.load(Path(arguments.new)))
    changes = regression.changes(pairs, 1 + arguments.margin / 100)
    if all(change.finding is regression.Finding.NOT_COMPARABLE for change in changes):
        reasons = "; ".join(dict.fromkeys(change.note for change in changes)) or "they hold no times"
        raise ValueError(f"not comparable: {reasons}")
    passed = not any(change.regression for change in changes)
    data = {"passed": passed, "changes": [asdict(change) for change in changes]}
    return Outcome(data, lambda console: _show(console, changes), 0 if passed else 1)


def _interleave(arguments: argparse.Namespace) -> "list[Pair]":
    from twinbench.benchmarks.catalogue import leading
    from twinbench.benchmarks.history import regression
    from twinbench.benchmarks.timing import schedule
    from twinbench.verification.candidate import candidate, expect_to_load
    from twinbench.verification.child import Child
    from twinbench.verification.gate import Terms

    benchmarks = leading(arguments.problem)[:1]
    both = [
        replace(candidate(vars(arguments)[age]), name=f"{age}: {vars(arguments)[age]}")
        for age in ("old", "new")
    ]
    for contender in both:
        with Child() as child:
            expect_to_load(contender, benchmarks[0].problem.parameters, child)
    selections = schedule.choose(benchmarks, arguments.full, workloads=arguments.workload)
    selections = [selection._replace(contenders=both) for selection in selections]
    results = timing.results_of(arguments, selections, [], Terms())
    return regression.within_run(results, *(contender.name for contender in both))


def _show(console: "Console", changes: "list[Change]") -> None:
    from twinbench.cli.tables import show_table
    from twinbench.reports.document import Cell, Table, Tone
    from twinbench.reports.wording import counted, duration

    rows: list[list[Cell | str]] = []
    for change in changes:
        old, new = change.old_seconds, change.new_seconds
        measured = (
            [duration(old), duration(new), f"{new / old:.2f}", f"{change.p_value:.2g}"]
            if old and new
            else [""] * 4
        )
        finding = Cell(
            ": ".join(filter(None, [change.finding, change.note])),
            Tone.BAD if change.regression else Tone.PLAIN,
        )
        rows.append([change.benchmark, change.workload, change.contender, *measured, finding])
    header = ["Benchmark", "Workload", "Contender", "Old", "New", "New / old", "p", "Finding"]
    show_table(console, Table("Median times", header, rows))
    console.print(f"{counted(sum(change.regression for change in changes), 'regression')}.")
