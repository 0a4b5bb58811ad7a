"""Repeat the experiments of the papers that our algorithms come from.

The report shows our results beside the published ones, and says whether each claim holds.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import launch, measuring
from twinbench.cli.bounds import Once
from twinbench.cli.reading import add_reading_arguments, read_data
from twinbench.cli.terminal import SILENCE, Outcome, progress

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.benchmarks.results import Results
    from twinbench.core.arrays import Floats


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "family",
        nargs="?",
        metavar="FAMILY",
        help="Repeat only the experiments on outliers, bayesnet or graphs. By default, all three are run.",
    )
    add(
        "--full",
        action="store_true",
        help="Use the data sizes of the papers. This takes several times as long.",
    )
    add(
        "--covtype",
        type=Path,
        action=Once,
        metavar="FILE",
        help="Your copy of UCI's Covertype data, for the outlier experiments. Its first 10 columns are used.",
    )
    add(
        "--2mass",
        type=Path,
        action=Once,
        metavar="FILE",
        help="Your copy of the 2MASS sky survey data, for the outlier experiments. Its first 3 columns are "
        "used.",
    )
    measuring.add_arguments(parser)
    add_reading_arguments(parser, ["outliers"])
    parser.set_defaults(threads=None)


def run(arguments: argparse.Namespace) -> Outcome:
    """Some steps are timed, so under a launcher the first rank works and the others sleep."""
    if not launch.speaks():
        return SILENCE
    from twinbench.benchmarks import store
    from twinbench.benchmarks.benchmark import digest
    from twinbench.core.arguments import choice
    from twinbench.reports.papers import catalogue
    from twinbench.reports.papers.experiment import Request

    if arguments.family is not None:
        choice("the family", arguments.family, catalogue.PAPERS)
    request = Request(arguments.full, _brought(arguments))
    if request.points:
        arguments.digest_of_files = digest(tuple(request.points.values()))  # Only these data can resume it.
    with progress() as tell, measuring.recording(arguments, catalogue.packages()) as results:
        catalogue.measure(request, results, lambda: store.save(results, arguments.out), tell)
        tell("drawing the report")
    return _outcome(results, arguments.out)


def _brought(arguments: argparse.Namespace) -> "dict[str, Floats]":
    """The thesis's data sets that the user has given a file for."""
    from twinbench.reports.papers.outliers.sets import COVTYPE, TWO_MASS

    found = {}
    for data in COVTYPE, TWO_MASS:
        if path := getattr(arguments, data.name.lower()):
            if arguments.family not in (None, "outliers"):
                raise ValueError(f"{data.option} is for the family outliers, not {arguments.family}")
            points, _ = read_data("outliers", path, arguments)
            found[data.name] = data.cut_from(points, str(path))
    return found


def _outcome(results: "Results", folder: Path) -> Outcome:
    """A claim that does not hold is a finding and no failure of ours, so the status is 0."""
    from twinbench.benchmarks.store import REPORT_FILE, RESULTS_FILE
    from twinbench.cli.tables import show_table
    from twinbench.core.families import FAMILIES
    from twinbench.reports.papers.compose import findings, tally, verdicts

    found = findings(results)

    def show(console: "Console") -> None:
        for family, each in found.items():
            show_table(console, verdicts(FAMILIES[family], each))
        console.print(f"{tally(found)}\nReport: {folder / REPORT_FILE}", soft_wrap=True)

    claims = [
        {"family": family, "claim": each.claim.statement, "rule": each.claim.rule}
        | {"verdict": each.verdict, "evidence": each.evidence}
        for family, own in found.items()
        for each in own
    ]
    files = {"results": str(folder / RESULTS_FILE), "report": str(folder / REPORT_FILE)}
    return Outcome({"claims": claims, **files}, show)
