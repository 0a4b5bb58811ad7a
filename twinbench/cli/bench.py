"""Time your functions side by side with our implementations and other libraries.

Each contender first goes through the gate, which is the search for wrong answers that `twinbench verify`
runs. It is then timed on the problem's workloads (its standard inputs) or on your own files, and every timed
answer is checked. The command writes results.json and report.html.

Examples:

  twinbench bench triangle-count --candidate mine.py:count
  twinbench bench top-outliers --candidate mine.py:top --data points.csv
"""

import argparse
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import candidates, suites, timing
from twinbench.cli.bounds import at_least
from twinbench.cli.reading import add_reading_arguments
from twinbench.cli.terminal import Outcome
from twinbench.core.families import FAMILIES

if TYPE_CHECKING:
    from twinbench.benchmarks.benchmark import Task
    from twinbench.benchmarks.timing.schedule import Selection


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "problem",
        nargs="?",
        help="The problem, benchmark or suite to time. By default, the main benchmarks are timed.",
    )
    add(
        "--data",
        type=Path,
        action="append",
        metavar="FILE",
        help="Time on this file instead of the workloads. Repeat the option for several files.",
    )
    add(
        "--workload",
        action="append",
        default=[],
        metavar="NAME",
        help="Time only this workload. Repeat the option for several. `twinbench list PROBLEM` names them.",
    )
    add(
        "--contender",
        action="append",
        default=[],
        metavar="NAME",
        help="Time only this library or method beside your candidates and our tuned implementation. Repeat "
        "the option for several.",
    )
    add("--no-tuned", action="store_true", help="Do not time our tuned implementations.")
    add(
        "--seeds",
        type=at_least(0),
        nargs="+",
        action="extend",
        metavar="S",
        help="Generate and time each workload once with each of these seeds.",
    )
    add(
        "--no-gate",
        action="store_true",
        help="Skip the gate. The answers to the timed calls are still checked.",
    )
    timing.add_arguments(parser)
    candidates.add_arguments(parser)
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks.catalogue import benchmarks, benchmarks_on, leading
    from twinbench.benchmarks.timing import schedule
    from twinbench.verification.gate import QUICK_EFFORT

    named = (benchmarks if arguments.full else leading)(arguments.problem)
    if own := suites.own_problems(arguments):
        named = [each for problem in own for each in benchmarks_on(problem)] or benchmarks(own[0].name)
    selections = schedule.choose(named, arguments.full, arguments.contender, arguments.workload)
    problems = {benchmark.problem.name: benchmark.problem for benchmark in named}
    theirs = candidates.chosen(arguments, list(problems.values()), load=True)
    for name in {each.name for each in theirs} & {
        each.name for benchmark in named for each in benchmark.contenders
    }:
        raise ValueError(
            f"{name} is the name of another contender: give the candidate a different name, as in "
            "--candidate NAME=file.py:function"
        )
    selections = [each._replace(contenders=[*each.contenders, *theirs]) for each in selections]
    if arguments.no_tuned:
        selections = list(map(schedule.without_tuned, selections))
    if arguments.data:
        selections = _on_files(selections, arguments)
    if arguments.seeds:
        selections = [schedule.reseeded(selection, arguments.seeds) for selection in selections]
    entries = [] if arguments.no_gate else schedule.entries(selections)
    terms = replace(candidates.terms(arguments), effort_of_others=QUICK_EFFORT * arguments.effort)
    return timing.verify_and_time(arguments, selections, entries, terms)


def _on_files(selections: "list[Selection]", arguments: argparse.Namespace) -> "list[Selection]":
    """The selections that can be timed on a file, with a workload for each of the user's files."""
    from twinbench.benchmarks.benchmark import Workload, digest
    from twinbench.cli.own_data import read_to_time

    problems = [selection.benchmark.problem for selection in selections]
    kinds = {each.family if each.family in FAMILIES else each.name for each in problems}
    if len(kinds) > 1 or arguments.workload:
        raise ValueError("--data needs the name of one problem, and cannot be combined with --workload")
    builders = [
        (each, each.benchmark.from_data, list[Workload]()) for each in selections if each.benchmark.from_data
    ]
    if not builders:
        raise ValueError(f"{arguments.problem} cannot be timed on a file")
    paths, cases = list(dict.fromkeys(arguments.data)), list[object]()
    names_differ = len({path.name for path in paths}) == len(paths)
    for path in paths:
        data, notes = read_to_time(problems[0], path, arguments)
        name, source = path.name if names_differ else str(path), " ".join(["Your file.", *notes])
        for _, build, workloads in builders:
            task = build(data)
            workloads.append(Workload(name, partial(_at_any_seed, task), source))
            cases += task.case
    arguments.digest_of_files = digest(tuple(cases))  # Only these data can resume the run.
    return [selection._replace(workloads=workloads) for selection, _, workloads in builders]


def _at_any_seed(task: "Task", _seed: int) -> "Task":
    return task
