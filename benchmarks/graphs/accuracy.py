"""Measures the estimators' errors and the interval's coverage, on generated graphs and on any files given.

Run as ``python -m twinbench.benchmarks.graphs.accuracy {error,coverage} [FILE...]``.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from twinbench import graphs
from twinbench.core.arrays import Ints
from twinbench.core.files.graphs import as_arrays, read_edges
from twinbench.core.files.options import Options
from twinbench.core.graphs import generators
from twinbench.core.ranks import Ranks

GENERATED: dict[str, Callable[[], Ints]] = {
    "rmat-10": partial(generators.rmat, 10, 8),
    "power-law-2k": partial(generators.power_law, 2_000, 6_000, 2.1),
    "geometric-1k": partial(generators.geometric, 1_000, 10),
    "ring-1k": partial(generators.ring, 1_000, 3),
    "windmill-300": partial(generators.windmill, 300),
    "book-300": partial(generators.book, 300),
}

METHODS = ("plain", "thesis", "reuse", "auto")
BUDGET = 40


def error(edges: Ints, trials: int) -> list[str]:
    """Each method's relative RMSE of triangles, from two samples at p = 0.5."""
    truth = graphs.count(edges)
    found = (
        graphs.simulate(edges, 0.5, trials=trials, samples=2, budget=BUDGET, method=each) for each in METHODS
    )
    return [f"{np.sqrt(np.mean((estimates / truth - 1) ** 2)):.2%}" for estimates in found]


def coverage(edges: Ints, trials: int, pattern: str, p: float) -> str:
    """How often our interval and the normal one hold the truth, and the ratio of their mean widths."""
    truth = graphs.count(edges, pattern)
    found = (
        graphs.estimate(graphs.hide(edges, p, seed=seed), p=p, pattern=pattern) for seed in range(trials)
    )
    values, stderrs, lows, highs = np.array(
        [(each.value, each.stderr, *(each.interval or ())) for each in found]
    ).T
    ours, normal = (
        np.mean((lows <= truth) & (truth <= highs)),
        np.mean(np.abs(values - truth) <= 1.96 * stderrs),
    )
    return f"{ours:.0%} / {normal:.0%} / {np.mean(highs - lows) / np.mean(2 * 1.96 * stderrs):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["error", "coverage"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--pattern", choices=["edge", "triangle"], default="triangle", help="for coverage")
    arguments = parser.parse_intermixed_args()
    sources = GENERATED | {path.name.split(".")[0]: partial(_read, path) for path in arguments.files}
    chances = (0.1, 0.5, 0.9)
    print("Graph", *(METHODS if arguments.measure == "error" else (f"p = {p}" for p in chances)), sep=" | ")
    for name, source in sources.items():
        if arguments.measure == "error":
            cells = error(source(), arguments.trials)
        else:
            cells = [coverage(source(), arguments.trials, arguments.pattern, p) for p in chances]
        print(name, *cells, sep=" | ", flush=True)


def _read(path: Path) -> Ints:
    edges: Ints = as_arrays([read_edges([path], Options(), Ranks())], Ranks())[0]
    return edges


if __name__ == "__main__":
    main()
