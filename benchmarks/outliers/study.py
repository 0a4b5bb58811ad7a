"""The study of outlier searches that may be approximate: their recall against their time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Task
from twinbench.benchmarks.outliers import judges, peers, workloads
from twinbench.benchmarks.studies.records import ROUNDING
from twinbench.core.arguments import choice
from twinbench.core.arrays import Floats, Ints
from twinbench.core.cores import usable_cores
from twinbench.core.outliers.generators import normal
from twinbench.suite import Axis, Measure, Study, peer

_GENERATORS: dict[str, Callable[[int, int, int], Floats]] = {
    "normal": normal,
    "clusters": workloads.clusters,
    "uniform": workloads.uniform,
    "heavy-tails": workloads.heavy_tails,
    "sphere": workloads.sphere,
}


def _load(text: str) -> Callable[[int, int], Floats]:
    """``GENERATOR:COLUMNS``, as a function of the rows and a seed."""
    name, _, columns = text.partition(":")
    generate = _GENERATORS[choice("a truth that is not a file", name, _GENERATORS)]
    if not columns.isdecimal() or not int(columns):
        raise ValueError(f"give the generator its number of columns, as in {name}:20")
    return lambda rows, seed: generate(rows, int(columns), seed)


def _make(source: Any, seed: int, rows: int, n: int, k: int) -> Task:
    if not (1 <= n <= rows and 1 <= k < rows):
        raise ValueError(
            f"with {rows:,} rows, --n must be from 1 to {rows:,}, and --k from 1 to {rows - 1:,}"
        )
    if callable(source):
        return workloads.task(source(rows, seed), n, k)
    if rows > len(source):
        raise ValueError(f"--rows is {rows:,}, but the file has {len(source):,}")
    return workloads.task(source[np.random.default_rng(seed).permutation(len(source))[:rows]], n, k)


def _loose_tree(points: Floats, n: int, k: int, eps: float = 1.0) -> tuple[Ints, Floats]:
    """SciPy's tree, where a neighbour may lie 1 + `eps` times as far as the true one."""
    from scipy.spatial import cKDTree

    tree = cKDTree(points, peers.LEAF, balanced_tree=False)
    distances = tree.query(points, k + 1, eps=eps, workers=len(usable_cores()))[0]
    return peers.heaviest(distances.sum(axis=1), n)


def _graph_search(points: Floats, n: int, k: int, ef: int = 64, links: int = 16) -> tuple[Ints, Floats]:
    """faiss's HNSW. Where it finds too few neighbours, the furthest that it found stands for the rest."""
    from faiss import IndexHNSWFlat

    single = (points - points.mean(axis=0)).astype(np.float32)
    index = IndexHNSWFlat(points.shape[1], links)
    index.add(single)
    index.hnsw.efSearch = ef
    squares, neighbours = index.search(single, k + 1)
    squares = np.maximum.accumulate(np.where(neighbours < 0, 0, squares), axis=1)
    return peers.heaviest(np.sqrt(squares).sum(axis=1, dtype=np.float64), n)


STUDY = Study(
    "top-outliers",
    _make,
    truths=("normal:8", "clusters:20", "heavy-tails:5"),
    axes=(Axis("rows", (5_000,), of_file=len), Axis("n", (10,)), Axis("k", (50,))),
    load=_load,
    from_data=np.asarray,
    measures=(
        Measure("recall", better="higher", bounds=(0, 1)),
        Measure("weight error", better="lower", bounds=(0, None), resolution=ROUNDING),
    ),
    judge=judges.approximate,
    contenders=(
        peer("SciPy approximate", _loose_tree, packages=["scipy"], mode="approximate"),
        peer("faiss HNSW", _graph_search, packages=["faiss-cpu"], mode="approximate"),
    ),
    defaults=("tuned auto", "SciPy", "SciPy approximate", "faiss HNSW"),
    seeds=5,
)
