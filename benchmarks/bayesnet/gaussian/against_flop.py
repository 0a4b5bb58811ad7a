"""Sets continuous ``auto`` beside FLOP (Wienöbst, Henckel and Weichwald 2025).

    python -m twinbench.benchmarks.bayesnet.gaussian.against_flop --keep flop-answers

Both get the same standardised sample, with shuffled columns. FLOP has 20 restarts and doubles BIC's penalty,
as its authors advise. It takes minutes on the larger networks, so unlike ``twinbench study`` this can keep
its answers and times for the next run. Times are CPU seconds on one thread, and ours include checking the
data. With ``--threads``, ours are wall-clock seconds. FLOP has no threads.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet.gaussian.peers import FLOP
from twinbench.benchmarks.bayesnet.gaussian.workloads import sampled
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.core.bayesnet.generators import GRAPHS
from twinbench.core.cores import at_most


class Outcome(NamedTuple):
    seconds: float
    shd: float
    precision: float
    """Of the skeleton."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Time continuous auto and FLOP, and count their errors.")
    parser.add_argument("--variables", nargs="*", type=int, default=[50, 100, 200, 500])
    parser.add_argument("--degrees", nargs="+", type=int, default=[4, 8, 16])
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=GRAPHS)
    parser.add_argument("--networks", nargs="+", default=[], help="bundled networks, beside the random ones")
    parser.add_argument("--rows", nargs="+", type=int, default=[1000])
    parser.add_argument("--seeds", nargs="+", type=int, default=[1])
    parser.add_argument("--restarts", type=int, default=20, help="FLOP's")
    parser.add_argument("--threads", type=int, default=1, help="ours")
    parser.add_argument("--keep", type=Path, help="a folder for FLOP's answers and times on this machine")
    options, pairs = parser.parse_args(arguments), []
    print(f"{'':36}{'seconds':>19}{'SHD':>14}{'precision':>16}\n{'':36}{'auto':>10}{'FLOP':>9}", end="")
    print(f"{'auto':>8}{'FLOP':>6}{'auto':>9}{'FLOP':>7}")
    for seed, rows in itertools.product(options.seeds, options.rows):
        for name, network in _networks(options, seed):
            cell, task = f"{name}-{rows}rows-seed{seed}", sampled(network, rows, seed)
            (data,), truth = task.case, task.truth
            if rows <= len(network.names):
                print(f"{cell:36}is left out: FLOP needs more rows than variables")
                continue
            kept = options.keep and options.keep / f"{cell}-{options.restarts}restarts.npz"
            ours = _outcome(*_auto(data, options.threads), truth)
            theirs = _outcome(*_flop(data, options.restarts, kept), truth)
            pairs.append((ours, theirs))
            print(
                f"{cell:36}{ours.seconds:10.3f}{theirs.seconds:9.2f}{ours.shd:8.0f}{theirs.shd:6.0f}", end=""
            )
            print(f"{ours.precision:9.3f}{theirs.precision:7.3f}", flush=True)
    speed = statistics.geometric_mean(theirs.seconds / ours.seconds for ours, theirs in pairs)
    errors = statistics.geometric_mean((ours.shd + 1) / (theirs.shd + 1) for ours, theirs in pairs)
    print(f"Geometric means: auto is {speed:.1f} times as fast, with {errors:.2f} of FLOP's SHD + 1.")


def _networks(options: argparse.Namespace, seed: int) -> Iterator[tuple[str, GaussianNetwork]]:
    for variables, degree, graph in itertools.product(options.variables, options.degrees, options.graphs):
        network = bayesnet.random_gaussian_network(variables, degree=degree, graph=graph, seed=seed)
        yield f"{graph}-{variables}-{degree}", network
    for name in options.networks:
        if not isinstance(loaded := bayesnet.load(name), GaussianNetwork):
            raise SystemExit(f"{name} is not a Gaussian network")
        yield name, loaded


def _auto(data: Floats, threads: int) -> tuple[Bools, float]:
    clock = time.process_time if threads == 1 else time.perf_counter
    with at_most(1):
        bayesnet.learn(data[:, :3])  # Loads the kernels, and scipy's BLAS.
    with at_most(threads):
        start = clock()
        return bayesnet.learn(data).adjacency, clock() - start


def _flop(data: Floats, restarts: int, kept: Path | None) -> tuple[Bools, float]:
    if kept is not None and kept.exists():
        with np.load(kept) as saved:
            return saved["graph"], float(saved["seconds"])
    start = time.process_time()
    graph, seconds = FLOP.solve(data, restarts=restarts), time.process_time() - start
    if kept is not None:
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.savez(kept, graph=graph, seconds=seconds)
    return graph, seconds


def _outcome(graph: Bools, seconds: float, truth: Bools | None) -> Outcome:
    measures = bayesnet.accuracy(graph, truth)
    return Outcome(seconds, measures["SHD"], measures["skeleton precision"])


if __name__ == "__main__":
    main()
