"""Time a benchmark on more and more MPI ranks and at growing sizes, and model it up to 1,023 nodes."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import launch, measuring, suites
from twinbench.cli.bounds import Once, at_least
from twinbench.cli.reading import add_reading_arguments, read_data
from twinbench.cli.terminal import SILENCE, Outcome, progress

if TYPE_CHECKING:
    from twinbench.benchmarks.benchmark import Benchmark
    from twinbench.benchmarks.results import Results
    from twinbench.benchmarks.scaling.sweep import Input
    from twinbench.benchmarks.scaling.workers import Workers

_QUICK, _FULL = (7, 1.5), (11, 20.0)
"""The repeats of a point, and the seconds that it may take."""
_FULL_SIZE = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("problem", help="a problem that has an MPI path, or a family for its first benchmark")
    add(
        "--data",
        type=Path,
        action=Once,
        metavar="FILE",
        help="use this file, and random parts of it for smaller sizes",
    )
    add("--size", type=at_least(1), metavar="N", help="the rows or edges to generate")
    add("--ranks", type=at_least(2), metavar="N", help="default: Slurm's tasks, or one for each core")
    add(
        "--launcher",
        default="mpiexec",
        metavar="COMMAND",
        help="what starts the ranks, such as 'srun --mpi=pmi2'; -n N follows it, unless it holds {ranks}",
    )
    measuring.add_arguments(parser)
    add("--full", action="store_true", help=f"{_FULL_SIZE} times the size, more repeats, all of a family")
    add_reading_arguments(parser, ("outliers", "bayesnet", "graphs"))
    parser.set_defaults(threads=1)
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    if arguments.data and arguments.size:
        raise ValueError("--size is for generated data: with --data, the size is that of the file")
    world = launch.world()
    if world is None:
        return measuring.outcome(_start_ranks(arguments), arguments.out)
    from twinbench.benchmarks.scaling.workers import Workers

    workers = Workers(world)
    if arguments.ranks not in (None, workers.size):
        raise ValueError(f"--ranks is {arguments.ranks}, but the launcher started {workers.size}")
    arguments.ranks = workers.size
    if not launch.speaks():
        workers.serve()
        return SILENCE
    with workers.leading():
        return measuring.outcome(_sweep(arguments, workers), arguments.out)


def _sweep(arguments: argparse.Namespace, workers: "Workers") -> "Results":
    from twinbench.benchmarks import store
    from twinbench.benchmarks.catalogue import scalable
    from twinbench.benchmarks.scaling.sweep import Effort, Sweeper

    chosen, effort = (
        scalable(arguments.problem, arguments.full),
        Effort(*(_FULL if arguments.full else _QUICK)),
    )
    with progress() as tell:
        inputs = zip(chosen, _inputs(chosen, arguments), strict=True)
        sweepers = [Sweeper(each, data, workers, effort, tell) for each, data in inputs]
        with measuring.recording(arguments, ["mpich"]) as results:
            while sweepers:
                for _ in sweepers.pop(0).fill(results.sweeps):
                    store.save(results, arguments.out)
            tell("drawing the report")
    return results


def _inputs(chosen: "list[Benchmark]", arguments: argparse.Namespace) -> "list[Input]":
    from twinbench.benchmarks.scaling.sweep import generated, sampled

    if arguments.data:
        data, notes = read_data(chosen[0].problem.family, arguments.data, arguments)
        return [sampled(data, " ".join([f"Your file {arguments.data.name}.", *notes]))] * len(chosen)
    factor = _FULL_SIZE if arguments.full else 1
    scalings = (benchmark.scaling for benchmark in chosen if benchmark.scaling)
    return [generated(each, arguments.size or factor * each.size) for each in scalings]


def _start_ranks(arguments: argparse.Namespace) -> "Results":
    """Run this same command under the launcher, and read what it has stored."""
    from twinbench.benchmarks import store
    from twinbench.core.cores import physical_cores
    from twinbench.core.launcher import on_ranks

    ranks = arguments.ranks or max(2, int(os.environ.get("SLURM_NTASKS") or len(physical_cores())))
    name, *words = arguments.argv
    command = [*on_ranks("twinbench", ranks, arguments.launcher), name, "--json", *words]
    with tempfile.TemporaryFile("w+") as output:
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, text=True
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
        raise OSError(
            f"the ranks ended early, with status {job.returncode}. Their measurements are kept for --resume."
            f"\n{printed}".strip()
        )
    if answer[1] == "error":
        raise ValueError(json.loads(answer[0])["error"])
    return store.load(arguments.out)


def _relay(lines: Iterable[str]) -> None:
    """Show the ranks' progress as our own. Their complaint comes back with their output."""
    with progress() as tell:
        for line in lines:
            if step := re.fullmatch(r"\[(\d+)/(\d+)\] (.*)\n", line):
                tell(step[3], int(step[1]), int(step[2]))
            elif not re.match(r"twinbench: (?!rank \d)", line):
                print(line, end="", file=sys.stderr, flush=True)
