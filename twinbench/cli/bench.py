"""Time our twins, the peers and your own functions side by side, on our workloads or your file."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import candidates, timing
from twinbench.cli.bounds import at_least
from twinbench.cli.reading import add_reading_arguments, read_data
from twinbench.cli.terminal import Outcome

if TYPE_CHECKING:
    from twinbench.benchmarks.benchmark import Task
    from twinbench.benchmarks.timing.schedule import Selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("problem", nargs="?", help="a problem, a benchmark or a family (default: each family's main job)")
    add("--data", type=Path, metavar="FILE", help="time on this file, not on our workloads")
    add("--workload", action="append", default=[], metavar="NAME", help="only this workload; may be repeated")
    add("--contender", action="append", default=[], metavar="NAME", help="only this one beside our champion")
    add("--seeds", type=at_least(0), nargs="+", metavar="S", help="each workload once with each seed")
    add("--no-gate", action="store_true", help="skip the properties; timed answers are still checked")
    timing.add_arguments(parser)
    candidates.add_arguments(parser)
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks.catalogue import benchmarks, leading
    from twinbench.benchmarks.timing import schedule

    named = (benchmarks if arguments.full else leading)(arguments.problem)
    theirs = candidates.chosen(
        arguments, list({benchmark.problem.name: benchmark.problem for benchmark in named}.values())
    )
    selections = schedule.choose(named, arguments.full, arguments.contender, arguments.workload)
    selections = [selection._replace(contenders=[*selection.contenders, *theirs]) for selection in selections]
    if arguments.data:
        selections = _on_file(selections, arguments)
    if arguments.seeds:
        selections = [schedule.reseeded(selection, arguments.seeds) for selection in selections]
    entries = [] if arguments.no_gate else schedule.entries(selections)
    return timing.verify_and_time(arguments, selections, entries, candidates.terms(arguments))


def _on_file(selections: "list[Selection]", arguments: argparse.Namespace) -> "list[Selection]":
    from twinbench.benchmarks.benchmark import Workload
    from twinbench.benchmarks.timing.turns import digest

    families = {selection.benchmark.problem.family for selection in selections}
    if len(families) > 1 or arguments.workload:
        raise ValueError("--data needs the name of one problem, and takes the place of --workload")
    builders = [
        (selection, selection.benchmark.from_data)
        for selection in selections
        if selection.benchmark.from_data
    ]
    if not builders:
        raise ValueError(f"{arguments.problem} cannot be timed on a file")
    data, notes = read_data(families.pop(), arguments.data, arguments)
    source, found, cases = " ".join(["Your file.", *notes]), [], list[object]()
    for selection, build in builders:
        task = build(data)
        workload = Workload(arguments.data.name, partial(_at_any_seed, task), source, large=True)
        found.append(selection._replace(workloads=[workload]))
        cases += task.case
    arguments.digest_of_files = digest(tuple(cases))  # Only these data can resume the run.
    return found


def _at_any_seed(task: "Task", _seed: int) -> "Task":
    return task
