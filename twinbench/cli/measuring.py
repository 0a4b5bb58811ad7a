"""What the commands that write ``results.json`` and ``report.html`` share."""

import argparse
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli.terminal import Outcome
from twinbench.core.files.options import Options

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.benchmarks.results import Results, Timing

_NOT_MEASURED = "run", "argv", "json", "out", "resume", "launcher", "format"
"""Options that change nothing that is measured."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        type=Path,
        default=Path("twinbench-results"),
        metavar="DIR",
        help="The folder for results.json and report.html (default: %(default)s). Earlier results are "
        "moved to its subfolder `earlier`.",
    )
    add(
        "--resume",
        action="store_true",
        help="Continue an interrupted run from the results saved in the --out folder.",
    )


def cores(arguments: argparse.Namespace) -> frozenset[int]:
    """The cores that ``--threads`` picks."""
    from twinbench.core.cores import usable_cores

    usable = sorted(usable_cores())
    if (arguments.threads or 0) > len(usable):
        raise ValueError(f"--threads is {arguments.threads}, but only {len(usable)} cores can be used")
    return frozenset(usable[: arguments.threads])


@contextmanager
def recording(arguments: argparse.Namespace, packages: Iterable[str]) -> "Iterator[Results]":
    """Results to fill in. They are saved however the block ends, and drawn if it ends well."""
    from twinbench.benchmarks import store

    fresh = store.begin(request(arguments), len(cores(arguments)), packages)
    with store.recording(arguments.out, fresh, arguments.resume) as results:
        yield results
    draw(results, arguments.out)


def draw(results: "Results", folder: Path) -> None:
    """Write the report."""
    from twinbench.benchmarks.store import REPORT_FILE
    from twinbench.cli.documents import document_of
    from twinbench.core.writing import write_text
    from twinbench.reports.formats import html

    write_text(folder / REPORT_FILE, html(document_of([results])))


def request(arguments: argparse.Namespace) -> dict[str, str]:
    """The options that decide what is measured, as results store them."""
    return {
        name.replace("_", " "): _without_folders(value)
        for name, value in vars(arguments).items()
        # A reading option is there only if it was given, so its 0 or False says something.
        if name in Options.__annotations__ or (value and name not in _NOT_MEASURED)
    }


def _without_folders(value: object) -> str:
    if isinstance(value, list | tuple):  # A tuple is a name and its value, as from --grid.
        return (", " if isinstance(value, list) else "=").join(map(_without_folders, value))
    return value.name if isinstance(value, Path) else str(value)


def outcome(results: "Results", folder: Path) -> Outcome:
    """The ratios and the verdict of a run, and where its files are."""
    from twinbench.benchmarks.store import REPORT_FILE, RESULTS_FILE
    from twinbench.cli.tables import show_table
    from twinbench.cli.verdicts import failures, show_verdicts
    from twinbench.reports import scaling
    from twinbench.reports.ratios import ratio_table
    from twinbench.reports.summary import cautions, headlines, verdict

    candidates = results.candidates
    warnings = cautions(results) + [line for sweep in results.sweeps for line in scaling.cautions(sweep)]

    def show(console: "Console") -> None:
        show_verdicts(console, [each for each in results.verdicts if each.blocks])
        for comparisons in results.benchmarks.values():
            show_table(console, ratio_table(results, comparisons))
        for table in (table for sweep in results.sweeps for table in scaling.tables(sweep)):
            show_table(console, table)
        lines = [f"{subject}: {value} {meaning}" for subject, value, meaning in headlines(results)]
        for line in *warnings, *lines, verdict(results).text, f"Report: {folder / REPORT_FILE}":
            console.print(line, soft_wrap=True)

    data = {
        "passed": results.passed,
        "failures": failures(results.verdicts)
        + [
            {
                "problem": comparison.problem,
                "contender": timing.contender,
                "input": comparison.label,
                "message": timing.note,
            }
            for comparison, timing in results.wrong_timings
        ]
        + [
            {"problem": sweep.benchmark, "message": sweep.failure}
            for sweep in results.sweeps
            if sweep.failure
        ],
        "ratios": [
            {
                "race": comparison.benchmark,
                "workload": comparison.workload,
                "seed": comparison.seed,
                "contender": name,
                **ratio._asdict(),
                "quality": _quality(comparison.timing(name)),
                "peer_quality": _quality(comparison.timing(ratio.peer)),
            }
            for comparison in results.comparisons
            for name in (*candidates, comparison.tuned)
            if (ratio := comparison.ratio(name))
        ],
        "cautions": warnings,
        "scaling": [row for sweep in results.sweeps for row in scaling.rows(sweep)],
        "results": str(folder / RESULTS_FILE),
        "report": str(folder / REPORT_FILE),
    }
    return Outcome(data, show, 0 if results.passed else 1)


def _quality(timing: "Timing | None") -> dict[str, float | None]:
    """JSON has no NaN."""
    return (
        {name: value if math.isfinite(value) else None for name, value in timing.quality.items()}
        if timing
        else {}
    )
