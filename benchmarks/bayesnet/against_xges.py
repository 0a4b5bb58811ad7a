"""Sets discrete ``auto`` beside XGES (Nazaret and Blei 2024), and beside an earlier release, on one thread.

    python -m twinbench.benchmarks.bayesnet.against_xges --seeds 77 --release ../twinbench-0.3.0

All get the same sample, with shuffled columns. XGES is our own ``method="ges"`` with ``xges=True``. Its score
is BDeu with ess = 1, and its prior expects one parent for each variable. Times are CPU seconds.
"""

import argparse
import io
import itertools
import math
import os
import signal
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet.workloads import sampled
from twinbench.benchmarks.benchmark import Task
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.network import Network
from twinbench.core.cores import at_most

NETWORKS = (
    *("child", "insurance", "water", "mildew", "alarm", "barley"),
    *("hailfinder", "hepar2", "win95pts", "andes", "munin1", "pathfinder"),
)

_IN_RELEASE = """
import io, signal, sys, time, numpy as np
from twinbench import bayesnet
data = np.load(io.BytesIO(sys.stdin.buffer.read()))["codes"]
bayesnet.learn(data[:200, :8])
signal.setitimer(signal.ITIMER_PROF, float(sys.argv[1]))
start = time.thread_time()  # While that timer runs, Linux rounds the process's time to ticks.
graph = bayesnet.learn(data).adjacency
np.savez(answer := io.BytesIO(), graph=graph, seconds=time.thread_time() - start)
sys.stdout.buffer.write(answer.getvalue())
"""


class Outcome(NamedTuple):
    seconds: float
    shd: float = math.nan
    precision: float = math.nan
    """Of the skeleton. An empty graph has none."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time discrete auto and XGES, and count their errors.")
    parser.add_argument("--networks", nargs="+", default=NETWORKS, help="bundled ones, or random:VARIABLES")
    parser.add_argument("--rows", nargs="+", type=int, default=[1000, 10_000])
    parser.add_argument("--seeds", nargs="+", type=int, default=[77])
    parser.add_argument("--release", type=Path, help="a checkout of another version, whose auto also runs")
    parser.add_argument("--limit", type=float, default=30, help="the seconds after which that one is stopped")
    options, outcomes = parser.parse_args(arguments), defaultdict[str, list[Outcome]](list)
    if options.release and not (options.release / "twinbench").is_dir():
        parser.error(f"{options.release} is not a checkout of twinbench")
    print("Seconds, SHD and precision of auto, XGES and any release:")
    for name, seed in itertools.product(options.networks, options.seeds):
        network = _network(name, seed)
        for rows in options.rows:
            task = sampled(network, rows, seed)
            found = {
                "auto": _learn(task),
                "XGES": _learn(task, method="ges", xges=True, penalty=math.log(len(network.names) - 2)),
            }
            if options.release:
                found["the release"] = _learn_in_release(task, options.release, options.limit)
            for learner, outcome in found.items():
                outcomes[learner].append(outcome)
            figures = (f"{each.seconds:11.3f}{each.shd:6.0f}{each.precision:6.2f}" for each in found.values())
            print(f"{f'{name}-{rows}rows-seed{seed}':32}", *figures, flush=True)
    ours = outcomes.pop("auto")
    for learner, theirs in outcomes.items():
        print(f"Against {learner}, {summary(list(zip(ours, theirs, strict=True)))}")


def summary(pairs: list[tuple[Outcome, Outcome]]) -> str:
    """A run that was stopped counts with the limit as its time, and has no errors to compare."""
    speed = f"auto is {statistics.geometric_mean(b.seconds / a.seconds for a, b in pairs):.1f} times as fast"
    if not (finished := [(a, b) for a, b in pairs if not math.isnan(b.shd)]):
        return f"{speed} at least."
    errors = statistics.geometric_mean((a.shd + 1) / (b.shd + 1) for a, b in finished)
    ours, theirs = np.nanmean([(a.precision, b.precision) for a, b in finished], axis=0)
    return f"{speed}, with {errors:.3f} of the SHD + 1 and a mean precision of {ours:.3f} to {theirs:.3f}."


def _network(name: str, seed: int) -> Network:
    if name.startswith("random:"):
        return bayesnet.random_network(int(name.removeprefix("random:")), seed=seed)
    if not isinstance(loaded := bayesnet.load(name), Network):
        raise SystemExit(f"{name} is not a discrete network")
    return loaded


def _learn(task: Task, **options: Any) -> Outcome:
    """The learner is not told of states that never occur, which would only hurt BDeu."""
    data = _observed_codes(task)
    with at_most(1):
        bayesnet.learn(data[:200, :8], **options)  # Loads the kernels.
        start = time.process_time()
        return _outcome(bayesnet.learn(data, **options).adjacency, time.process_time() - start, task)


def _learn_in_release(task: Task, checkout: Path, limit: float) -> Outcome:
    np.savez(sample := io.BytesIO(), codes=_observed_codes(task))
    run = subprocess.run(
        [sys.executable, "-c", _IN_RELEASE, str(limit)],
        input=sample.getvalue(),
        stdout=subprocess.PIPE,
        cwd=checkout,
        env=os.environ | {"NUMBA_NUM_THREADS": "1", "PYTHONPATH": str(checkout.resolve())},
        check=False,
    )
    if run.returncode == -signal.SIGPROF:
        return Outcome(limit)
    run.check_returncode()
    answer = np.load(io.BytesIO(run.stdout))
    return _outcome(answer["graph"], float(answer["seconds"]), task)


def _observed_codes(task: Task) -> np.ndarray:
    return np.column_stack([np.unique(column, return_inverse=True)[1] for column in task.case[0].T])


def _outcome(graph: Bools, seconds: float, task: Task) -> Outcome:
    measures = bayesnet.accuracy(graph, task.truth)
    return Outcome(seconds, measures["SHD"], measures["skeleton precision"])


if __name__ == "__main__":
    main()
