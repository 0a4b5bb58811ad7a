"""The course that ``run``, ``bench`` and ``compare`` share: the gate, the timing, and the report."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import launch, measuring
from twinbench.cli.bounds import at_least, positive
from twinbench.cli.terminal import SILENCE, Outcome, progress

if TYPE_CHECKING:
    from twinbench.benchmarks.results import Results
    from twinbench.benchmarks.timing.schedule import Selection
    from twinbench.core.progress import Tell
    from twinbench.verification.gate import Terms
    from twinbench.verification.gate.parallel import Entry

_QUICK_LIMIT, _PATIENT_LIMIT = 4.0, 30.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    measuring.add_arguments(parser)
    add = parser.add_argument
    add(
        "--full",
        action="store_true",
        help="Include every library and every workload. This takes much longer.",
    )
    add(
        "--threads",
        type=at_least(1),
        metavar="N",
        help="The number of cores that each contender may use (default: all).",
    )
    explanation = (
        f"Stop a timed call after S seconds (default: {_QUICK_LIMIT:g}, or {_PATIENT_LIMIT:g} with --full "
        "or --data)."
    )
    add("--limit", type=positive, metavar="S", help=explanation)


def verify_and_time(
    arguments: argparse.Namespace,
    selections: "Sequence[Selection]",
    entries: "Sequence[Entry]",
    terms: "Terms",
    draw_answers: bool = False,
) -> Outcome:
    """Timing needs the cores to itself, so under a launcher the first rank works and the others sleep."""
    if not launch.speaks():
        return SILENCE
    with timed(arguments, selections, entries, terms) as results:
        if draw_answers and results.passed:
            from twinbench.benchmarks.answers import answers

            results.answers = answers()
    return measuring.outcome(results, arguments.out)


@contextmanager
def timed(
    arguments: argparse.Namespace,
    selections: "Sequence[Selection]",
    entries: "Sequence[Entry]",
    terms: "Terms",
) -> "Iterator[Results]":
    """Verify `entries` and time `selections`. Both files are written when the block ends."""
    from twinbench.benchmarks import store
    from twinbench.benchmarks.timing import schedule
    from twinbench.benchmarks.timing.turns import Plan

    patient = arguments.full or getattr(arguments, "data", None)
    plan = Plan(measuring.cores(arguments), arguments.limit or (_PATIENT_LIMIT if patient else _QUICK_LIMIT))
    packages = schedule.packages(selections) | {name for _, each in entries for name in each.packages}
    with progress() as tell, measuring.recording(arguments, packages) as results:
        verify(entries, terms, results, arguments.out, tell)
        save = store.throttled(lambda: store.save(results, arguments.out))
        schedule.time_all(selections, plan, results, save, tell)
        yield results
        tell("drawing the report")


def verify(
    entries: "Sequence[Entry]", terms: "Terms", results: "Results", folder: Path, tell: "Tell"
) -> None:
    """Take through the gate those `entries` on which `results` have no verdict yet, and save each."""
    from twinbench.benchmarks import store
    from twinbench.verification.gate.parallel import in_order, verdicts_of

    remaining = [(problem, each) for problem, each in entries if not results.verdict(problem.name, each.name)]
    for verdict in verdicts_of(remaining, terms, tell):
        results.verdicts.append(verdict)
        store.save(results, folder)
    results.verdicts = in_order(results.verdicts, entries)
