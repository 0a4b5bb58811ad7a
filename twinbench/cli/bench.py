"""Time our twins, the peers and your own functions side by side, on our workloads or your file."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import candidates, racing
from twinbench.cli.bounds import at_least
from twinbench.cli.reading import add_reading_arguments, read_data
from twinbench.cli.terminal import Outcome

if TYPE_CHECKING:
    from twinbench.benchmarks.race import Task
    from twinbench.benchmarks.schedule import Fixture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("problem", nargs="?", help="a problem, a race or a family (default: each family's main job)")
    add("--data", type=Path, metavar="FILE", help="time on this file, not on our workloads")
    add("--workload", action="append", default=[], metavar="NAME", help="only this workload; may be repeated")
    add("--contender", action="append", default=[], metavar="NAME", help="only this one beside our champion")
    add("--seeds", type=at_least(0), nargs="+", metavar="S", help="each workload once with each seed")
    add("--no-gate", action="store_true", help="skip the properties; timed answers are still checked")
    racing.add_arguments(parser)
    candidates.add_arguments(parser)
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import schedule
    from twinbench.benchmarks.catalogue import leading, races

    named = (races if arguments.full else leading)(arguments.problem)
    theirs = candidates.chosen(arguments, list({race.problem.name: race.problem for race in named}.values()))
    fixtures = schedule.choose(named, arguments.full, arguments.contender, arguments.workload)
    fixtures = [fixture._replace(contenders=[*fixture.contenders, *theirs]) for fixture in fixtures]
    if arguments.data:
        fixtures = _on_file(fixtures, arguments)
    if arguments.seeds:
        fixtures = [schedule.reseeded(fixture, arguments.seeds) for fixture in fixtures]
    entries = [] if arguments.no_gate else schedule.entries(fixtures)
    return racing.race(arguments, fixtures, entries, candidates.terms(arguments))


def _on_file(fixtures: "list[Fixture]", arguments: argparse.Namespace) -> "list[Fixture]":
    from twinbench.benchmarks.race import Workload
    from twinbench.benchmarks.timing import digest

    families = {fixture.race.problem.family for fixture in fixtures}
    if len(families) > 1 or arguments.workload:
        raise ValueError("--data needs the name of one problem, and takes the place of --workload")
    builders = [(fixture, fixture.race.from_data) for fixture in fixtures if fixture.race.from_data]
    if not builders:
        raise ValueError(f"{arguments.problem} cannot be timed on a file")
    data, notes = read_data(families.pop(), arguments.data, arguments)
    source, found, cases = " ".join(["Your file.", *notes]), [], list[object]()
    for fixture, build in builders:
        task = build(data)
        workload = Workload(arguments.data.name, partial(_at_any_seed, task), source, large=True)
        found.append(fixture._replace(workloads=[workload]))
        cases += task.case
    arguments.digest_of_files = digest(tuple(cases))  # Only these data can resume the run.
    return found


def _at_any_seed(task: "Task", _seed: int) -> "Task":
    return task
