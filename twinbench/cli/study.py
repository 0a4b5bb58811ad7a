"""Compare methods over several data sets, sizes and seeds, with significance tests, tables and figures.

A truth is what the inputs are drawn from, such as a known Bayesian network. A cell is one input, drawn from
one truth at one size with one seed. Every contender is called once in each cell, and the quality of its
answer is measured. Answers are stored, so you can add a contender later without repeating the other calls.

Example:

  twinbench study structure-learner --candidate mine.py:learn \\
      --truth asia alarm --rows 500 5000 --seeds 0..4 --contender pc
"""

import argparse
import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twinbench.cli import candidates, documents, launch, measuring, study_grid, suites
from twinbench.cli.bounds import at_least, positive
from twinbench.cli.reading import add_reading_arguments
from twinbench.cli.terminal import SILENCE, Outcome, progress

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.benchmarks.results import Results
    from twinbench.benchmarks.studies.grid import Entry
    from twinbench.benchmarks.studies.significance import Ranking
    from twinbench.reports.document import Document

_FORMATS = "html", "latex", "pdf", "csv"
_PROCESS_BYTES = 2**29
"""About what a contender's process takes with its libraries. Each job has one for each contender."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False  # An axis such as --n is no abbreviation.
    parser.set_defaults(further=[])
    add = parser.add_argument
    add("problem", help="The problem to study. `twinbench list` shows the problems.")
    study_grid.add_arguments(parser)
    add(
        "--lead",
        metavar="MEASURE",
        help="The measure, such as SHD, that the report's summary is about. By default it is the problem's "
        "first measure.",
    )
    add(
        "--no-gate",
        action="store_true",
        help="Skip the gate, which searches for wrong answers from your candidates before the study starts.",
    )
    add(
        "--limit",
        type=positive,
        default=60.0,
        metavar="S",
        help="Stop a call after S seconds, and rank that contender last in the cell (default: 60).",
    )
    add(
        "--threads",
        type=at_least(1),
        default=1,
        metavar="N",
        help="The number of cores that each call may use (default: 1).",
    )
    add(
        "--jobs",
        type=at_least(1),
        metavar="N",
        help="The number of cells to run at the same time. By default it is as many as the cores and the "
        "memory allow.",
    )
    add(
        "--out",
        type=Path,
        default=Path("twinbench-results"),
        metavar="DIR",
        help="The folder for the report, the results and the stored answers (default: %(default)s).",
    )
    add(
        "--resume",
        action="store_true",
        help="Reuse the stored answers whose code and input have not changed. This is the default.",
    )
    add("--fresh", action="store_true", help="Ignore the stored answers, and make every call again.")
    documents.add_format(parser, " ".join(_FORMATS))
    candidates.add_arguments(parser)
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    """Under a launcher each rank runs a share of the cells, and the first does all else."""
    from twinbench.benchmarks import store
    from twinbench.benchmarks.studies import grid, running, significance
    from twinbench.benchmarks.studies.declaring import study_of
    from twinbench.benchmarks.studies.records import MEMORY, TIME, StudyResults
    from twinbench.core.arguments import choice
    from twinbench.reports.studies.compose import compose_study
    from twinbench.verification.catalogue import problem_named
    from twinbench.verification.gate.parallel import in_order, verdicts_of
    from twinbench.verification.problem import Role

    problem, (study, benchmark) = problem_named(arguments.problem), study_of(arguments.problem)
    if arguments.lead:
        choice("--lead", arguments.lead, [*benchmark.goals, TIME, MEMORY])
    places = study_grid.places(arguments, study, problem)
    entries, absent = study_grid.entries(arguments, study, benchmark, problem)
    if (runs := len(places) * len(entries)) > grid.MOST_RUNS:
        raise ValueError(f"the grid has {runs:,} runs, and a study takes at most {grid.MOST_RUNS:,}")
    jobs, comm = _jobs(arguments, entries), launch.world()
    rank, ranks = (comm.Get_rank(), comm.Get_size()) if comm else (0, 1)
    runner = running.Runner(
        study, benchmark, entries, arguments.out, arguments.limit, arguments.threads, arguments.fresh
    )
    runner.check(places)
    entrants = [each.entrant for each in entries]
    record = StudyResults(
        problem.name,
        [each.name for each in study.axes],
        entrants,
        arguments.limit,
        len(jobs) * ranks,
        absent,
        noun=study.noun,
    )
    packages = {name for each in entries for name in each.contender.packages}
    with progress() as tell, ExitStack() as stack:
        if not rank:
            fresh = store.begin(measuring.request(arguments), arguments.threads, packages)
            results = stack.enter_context(store.recording(arguments.out, fresh, resume=False))
            results.study = record
            gated_roles = () if arguments.no_gate else (Role.CANDIDATE,)
            gated = [(problem, each.contender) for each in entries if each.contender.role in gated_roles]
            results.verdicts = in_order(list(verdicts_of(gated, candidates.terms(arguments), tell)), gated)
        launch.gathered(None)
        shares = launch.gathered(runner.run(places[rank::ranks], jobs, tell))
        if rank:
            return SILENCE
        record.cells = [shares[number % ranks][number // ranks] for number in range(len(places))]
        record.measures = running.quantities(benchmark, record.cells, arguments.lead)
        record.traits = runner.traits
        results.study = record.without_idle_peers()
        tell("drawing the report")
    rankings = significance.rankings(results.study)
    document = compose_study(results, rankings)
    written = documents.write(document, [results], ["html", *(arguments.format or _FORMATS)], arguments.out)
    return _outcome(results, rankings, document, arguments.out, written)


def _jobs(arguments: argparse.Namespace, entries: "Sequence[Entry]") -> list[frozenset[int]]:
    """The cores of each cell that this process runs at once. A rank runs one."""
    import psutil

    from twinbench.benchmarks.studies.running import core_sets
    from twinbench.core.cores import usable_cores

    measuring.cores(arguments)
    sets = list(core_sets(sorted(usable_cores()), arguments.threads))
    if comm := launch.world():
        from mpi4py import MPI

        return [sets[comm.Split_type(MPI.COMM_TYPE_SHARED).Get_rank() % len(sets)]]
    if (arguments.jobs or 0) > len(sets):
        raise ValueError(f"--jobs is {arguments.jobs}, but there are cores for only {len(sets)}")
    return sets[
        : arguments.jobs or max(1, psutil.virtual_memory().available // (_PROCESS_BYTES * len(entries)))
    ]


def _outcome(
    results: "Results",
    rankings: "Mapping[str, Ranking]",
    document: "Document",
    folder: Path,
    written: Sequence[str],
) -> Outcome:
    from twinbench.benchmarks.store import REPORT_FILE, RESULTS_FILE
    from twinbench.benchmarks.studies import means
    from twinbench.cli.tables import show_table
    from twinbench.cli.verdicts import failures, show_verdicts
    from twinbench.reports.document import Table
    from twinbench.reports.studies.opening import cautions

    study = results.study
    assert study
    runs = [(cell, name, run) for cell in study.cells for name, run in cell.runs.items()]
    reused = sum(run.reused for *_, run in runs)

    def show(console: "Console") -> None:
        show_verdicts(console, [each for each in results.verdicts if each.blocks])
        for table in [each for each in document.walk() if isinstance(each, Table)][:2]:
            show_table(console, table)
        made = f"Runs: {len(runs):,}, of which {reused:,} were reused from an earlier command."
        for line in *cautions(study), made, document.verdict.text, f"Report: {folder / REPORT_FILE}":
            console.print(line, soft_wrap=True)

    data = {
        "passed": results.passed,
        "verdict": document.verdict.text,
        "summary": [{name: _finite(value) for name, value in row.items()} for row in means.summary(study)],
        "rankings": [
            {"measure": name, "units": each.units, "ranks": each.ranks, "friedman": each.friedman}
            | {"pairs": [pair._asdict() for pair in each.pairs]}
            for name, each in rankings.items()
        ],
        "unfinished": [
            {"contender": name, "truth": cell.truth, **study.axis_columns(cell), "seed": cell.seed}
            | {"status": run.ending, "message": run.note}
            for cell, name, run in runs
            if not run.measures
        ],
        "failures": failures(results.verdicts)
        + [
            {
                "problem": study.problem,
                "contender": name,
                "input": cell.label,
                "message": cell.runs[name].note,
            }
            for cell, name in study.wrong_runs
        ],
        "cautions": cautions(study),
        "runs": len(runs),
        "reused": reused,
        "results": str(folder / RESULTS_FILE),
        "report": str(folder / REPORT_FILE),
        "files": written,
    }
    return Outcome(data, show, 0 if results.passed else 1)


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
