"""Measures the estimators' errors and the interval's coverage, on generated graphs and on any files given.

Run as ``python -m twinbench.benchmarks.graphs.accuracy {error,coverage} [FILE...]``.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from twinbench import graphs
from twinbench.benchmarks.graphs.study import GENERATED, UNSEEN
from twinbench.core.arrays import Ints
from twinbench.core.files.graphs import as_arrays, read_edges
from twinbench.core.files.options import Options
from twinbench.core.ranks import Ranks
from twinbench.verification.graphs.properties import Oracle

METHODS: dict[str, dict[str, Any]] = {
    **{method: {"method": method} for method in ("plain", "thesis", "reuse", "auto")},
    **{f"{method} with hidden": {"method": method, "hidden": True} for method in ("plain", "auto")},
}
BUDGET = 40


def error(edges: Ints, trials: int, p: float) -> list[str]:
    """Each method's relative RMSE of triangles, from two samples."""
    truth = graphs.count(edges)
    found = (
        graphs.simulate(edges, p, trials=trials, samples=2, budget=BUDGET, **each)
        for each in METHODS.values()
    )
    return [f"{np.sqrt(np.mean((estimates / truth - 1) ** 2)):.2%}" for estimates in found]


def coverage(edges: Ints, trials: int, pattern: str, p: float, queries: bool) -> str:
    """How often our interval and the normal one hold the truth, and the ratio of their mean widths."""
    truth, samples = graphs.count(edges, pattern), 1 + queries
    estimate = partial(graphs.estimate, p=p, pattern=pattern)
    if queries:
        estimate = partial(estimate, query=Oracle(edges, int(edges.max()) + 1), budget=BUDGET)
    found = (
        estimate(*(graphs.hide(edges, p, seed=trial * samples + each) for each in range(samples)))
        for trial in range(trials)
    )
    values, stderrs, lows, highs = np.array(
        [(each.value, each.stderr, *(each.interval or ())) for each in found]
    ).T
    ours = np.mean((lows <= truth) & (truth <= highs))
    normal = np.mean(np.abs(values - truth) <= 1.96 * stderrs)
    ratio = f"{np.mean(highs - lows) / np.mean(2 * 1.96 * stderrs):.2f}" if stderrs.any() else "no error"
    return f"{ours:.0%} / {normal:.0%} / {ratio}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["error", "coverage"])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--pattern", choices=["edge", "triangle"], default="triangle", help="for coverage")
    parser.add_argument("--queries", action="store_true", help="coverage from two samples, with queries")
    parser.add_argument("--p", type=float, nargs="+", help="default: 0.5, or for coverage 0.1 0.5 0.9")
    arguments = parser.parse_intermixed_args()
    sources = {path.name.split(".")[0]: partial(_read, path) for path in arguments.files}
    trials = arguments.trials
    if arguments.measure == "error":
        print("Graph", "p", *METHODS, sep=" | ")
        for name, source in (GENERATED | sources).items():
            for p in arguments.p or [0.5]:
                print(name, p, *error(source(), trials, p), sep=" | ", flush=True)
        return
    chances = arguments.p or [0.1, 0.5, 0.9]
    print("Graph", *(f"p = {p}" for p in chances), sep=" | ")
    unseen = {name: partial(_edges_of, make) for name, make in UNSEEN.items()}
    for name, source in (GENERATED | unseen | sources).items():
        cells = [coverage(source(), trials, arguments.pattern, p, arguments.queries) for p in chances]
        print(name, *cells, sep=" | ", flush=True)


def _edges_of(make: Callable[[], Any]) -> Ints:
    return np.array(make().edges())


def _read(path: Path) -> Ints:
    edges: Ints = as_arrays([read_edges([path], Options(), Ranks())], Ranks())[0]
    return edges


if __name__ == "__main__":
    main()
