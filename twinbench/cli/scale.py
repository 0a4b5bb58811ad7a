"""Measure how our code or yours scales with the number of MPI ranks and the size of the input.

The command starts the ranks itself, and measures strong and weak scaling. For our own code it also models
the time on more ranks than this machine has cores. It writes results.json and report.html.

Examples:

  twinbench scale triangle-count --ranks 4
  twinbench scale top-outliers --candidate mine_mpi.py:top
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import candidates, launch, measuring, scale_jobs, suites, timing
from twinbench.cli.bounds import Once, at_least, positive
from twinbench.cli.reading import add_reading_arguments
from twinbench.cli.terminal import SILENCE, Outcome, progress

if TYPE_CHECKING:
    from twinbench.benchmarks.results import Results
    from twinbench.benchmarks.scaling.workers import Workers

_QUICK, _FULL = (7, 1.5, 64), (11, 20.0, 1023)
"""The repeats of a point, the seconds that it may take, and the most ranks to model."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "problem",
        help="The problem to time. You can also write outliers, bayesnet or graphs for the first benchmark "
        "of that family.",
    )
    add(
        "--data",
        type=Path,
        action=Once,
        metavar="FILE",
        help="Use this file as the input. Smaller sizes use random parts of it.",
    )
    add("--size", type=at_least(1), metavar="N", help="The number of rows or edges to generate as the input.")
    add(
        "--ranks",
        type=at_least(2),
        metavar="N",
        help="The largest number of ranks to run on. By default it is the number of Slurm tasks, or else "
        "the number of cores.",
    )
    add("--workload", metavar="NAME", help="Time your candidates on this workload of the problem.")
    add(
        "--from-ranks",
        type=at_least(1),
        metavar="N",
        help="Start from N ranks instead of one. Use this if the input does not fit in the memory of fewer "
        "ranks.",
    )
    add(
        "--hosted",
        type=at_least(1),
        metavar="N",
        help="The largest number of ranks for which to model the time (default: 64).",
    )
    add(
        "--limit",
        type=positive,
        metavar="S",
        help="Stop a call of a candidate after S seconds (default: 600).",
    )
    add(
        "--launcher",
        default="mpiexec",
        metavar="COMMAND",
        help="The command that starts the ranks, such as 'srun --mpi=pmi2' (default: mpiexec). twinbench "
        "appends -n N, unless the command contains {ranks} where the number belongs.",
    )
    measuring.add_arguments(parser)
    add(
        "--full",
        action="store_true",
        help=f"Use an input {scale_jobs.FULL_SIZE} times as large, repeat each measurement more often, and "
        "run every benchmark of a family.",
    )
    group = parser.add_argument_group("your own functions (candidates), which must have a `comm` parameter")
    candidates.add_naming_arguments(group)
    group.add_argument(
        "--no-gate",
        action="store_true",
        help="Skip the gate, which is the search for wrong answers. The answers to the timed calls are "
        "still checked.",
    )
    candidates.add_gate_arguments(group)
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))
    parser.set_defaults(threads=1)
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    if sum(map(bool, (arguments.data, arguments.size, arguments.workload))) > 1:
        raise ValueError("--size, --data and --workload each choose the input: give only one of them")
    world = launch.world()
    if world is None:
        return measuring.outcome(_start_ranks(arguments), arguments.out)
    from twinbench.benchmarks.scaling.workers import RealWorkers
    from twinbench.verification.child import THREAD_SETTINGS

    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))  # For the libraries that a candidate will load.
    workers = RealWorkers(world)
    if arguments.ranks not in (None, workers.size):
        raise ValueError(f"--ranks is {arguments.ranks}, but the launcher started {workers.size}")
    if (arguments.from_ranks or 1) >= workers.size:
        raise ValueError(f"--from-ranks must be less than the {workers.size} ranks that were started")
    arguments.ranks = workers.size
    with launch.resumable(world):
        if not launch.speaks():
            workers.serve()
            return SILENCE
        with workers.leading():
            return measuring.outcome(_sweep(arguments, workers), arguments.out)


def _sweep(arguments: argparse.Namespace, workers: "Workers") -> "Results":
    from twinbench.benchmarks import store
    from twinbench.benchmarks.scaling.sweep import MOST_NODES, Effort, Sweeper

    if (arguments.hosted or 1) > MOST_NODES:
        raise ValueError(f"--hosted must be at most {MOST_NODES:,}, not {arguments.hosted:,}")
    given = {"hosted": arguments.hosted, "fewest": arguments.from_ranks, "limit": arguments.limit}
    effort = Effort(*(_FULL if arguments.full else _QUICK))._replace(**{k: v for k, v in given.items() if v})
    with progress() as tell:
        sweepers = [Sweeper(job, workers, effort, tell) for job in scale_jobs.chosen(arguments, workers)]
        entries = [entry for sweeper in sweepers for entry in sweeper.entries]
        with measuring.recording(arguments, ["mpich"]) as results:
            if entries and not arguments.no_gate:
                timing.verify(entries, candidates.terms(arguments), results, arguments.out, tell)
            while sweepers and not any(verdict.blocks for verdict in results.verdicts):
                for _ in sweepers.pop(0).fill(results.sweeps):
                    store.save(results, arguments.out)
            tell("drawing the report")
    return results


def _start_ranks(arguments: argparse.Namespace) -> "Results":
    """Run this same command under the launcher, and read what it has stored."""
    from twinbench.benchmarks import store
    from twinbench.benchmarks.scaling.starting import local_environment
    from twinbench.core.cores import physical_cores
    from twinbench.core.launcher import on_ranks

    ranks = arguments.ranks or max(2, int(os.environ.get("SLURM_NTASKS") or len(physical_cores())))
    name, *words = arguments.argv
    command = [*on_ranks("twinbench", ranks, arguments.launcher), name, "--json", *words]
    environment = None if "SLURM_NTASKS" in os.environ else local_environment(ranks)
    started = time.time()
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=environment,
        ) as job:
            assert job.stderr
            try:
                _relay(job.stderr)
            except KeyboardInterrupt:
                job.terminate()
                raise
        output.seek(0)
        printed = output.read()
    if not (answer := re.search(r'\{"(passed|error)".*', printed)):
        if job.returncode and (results := _blame_the_candidate(arguments.out, started)):
            return results
        raise OSError(
            f"the ranks ended early, with status {job.returncode}. {launch.HOW_TO_RESUME}\n{printed}".strip()
        )
    if answer[1] == "error":
        raise ValueError(json.loads(answer[0])["error"])
    return store.load(arguments.out)


def _blame_the_candidate(folder: Path, started: float) -> "Results | None":
    """If the job ended during a call of a candidate, record that as its failure."""
    from twinbench.benchmarks import store

    file = folder / store.RESULTS_FILE
    results = store.load(file) if file.exists() and file.stat().st_mtime >= started else None
    if not results or not (sweep := next((each for each in results.sweeps if each.running), None)):
        return None
    sweep.fail(f"crash, an error or no answer in time from {sweep.running}")
    results.finished = True
    store.save(results, folder)
    measuring.draw(results, folder)
    return results


def _relay(lines: Iterable[str]) -> None:
    """Show the ranks' progress as our own. Their complaint comes back with their output."""
    with progress() as tell:
        for line in lines:
            if step := re.fullmatch(r"\[(\d+)/(\d+)\] (.*)\n", line):
                tell(step[3], int(step[1]), int(step[2]))
            elif not re.match(r"twinbench: (?!rank \d)", line):
                print(line, end="", file=sys.stderr, flush=True)
