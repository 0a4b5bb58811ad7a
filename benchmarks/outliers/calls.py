"""The public functions as users call them, on inputs that the benchmarks of the contracts leave out."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from twinbench import outliers
from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.calls import Function, call_benchmark
from twinbench.benchmarks.outliers import peers
from twinbench.benchmarks.outliers.workloads import clusters, documents, heavy_tails, sphere, uniform
from twinbench.core.arrays import Floats
from twinbench.core.cores import usable_cores
from twinbench.core.outliers.results import DISTRIBUTED
from twinbench.verification.problem import Case

Shape = Callable[[int, int, int], Any]
"""Makes points from their rows, columns and seed."""

PRODUCT_TOLERANCE = 1e-7
"""Matrix products in float64 leave a row about this share of its length from itself."""

TREE_COLUMNS, PRODUCT_COLUMNS = 12, 8
"""Trees are timed up to the first, and matrix products from the second."""


def _float64_products(points: Floats, k: int) -> Floats:
    return peers.Products(points, np.float64).weights(k)


def _weighers(columns: int) -> dict[str, peers.Weigh]:
    trees = {"scipy": peers.scipy_tree, "pykdtree": peers.pykdtree, "pynanoflann": peers.pynanoflann}
    products = {"numpy": _float64_products, "scikit-learn": peers.scikit_learn}
    return {**(trees if columns <= TREE_COLUMNS else {}), **(products if columns >= PRODUCT_COLUMNS else {})}


def _top_weights(weigh: peers.Weigh, points: Any, n: int, k: int) -> Floats:
    """A peer's way to the top, conversion included. NumPy may search in float32."""
    values = np.ascontiguousarray(points, np.float64)
    if weigh is _float64_products:
        return peers.numpy_products(values, n, k)[1]
    return peers.heaviest(weigh(values, k), n)[1]


def _case(shape: Shape, columns: int, settings: Case, rows: int, seed: int) -> Case:
    return shape(rows, columns, seed), *settings


def _call(
    name: str,
    solve: Function,
    others: Mapping[str, Function],
    shape: Shape,
    columns: int,
    sizes: tuple[int, ...],
    *settings: int,
) -> Benchmark:
    make = partial(_case, shape, columns, settings)
    return call_benchmark(
        "outliers", name, make, solve, sizes, f"rows × {columns:,}", others, tolerance=PRODUCT_TOLERANCE
    )


def _weights(shape: Shape, columns: int, sizes: tuple[int, ...], k: int = 50) -> Benchmark:
    name = f"weights-{columns}d-k={k}"
    return _call(name, lambda api, *case: api.weights(*case), _weighers(columns), shape, columns, sizes, k)


def _top(
    name: str,
    shape: Shape,
    columns: int,
    sizes: tuple[int, ...],
    n: int = 10,
    k: int = 50,
    solve: Function = lambda api, *case: api.top(*case).weights,
) -> Benchmark:
    others = {package: partial(_top_weights, weigh) for package, weigh in _weighers(columns).items()}
    return _call(name, solve, others, shape, columns, sizes, n, k)


def _method(method: str, shape: Shape, columns: int, sizes: tuple[int, ...]) -> Benchmark:
    """No peer has nodes, so a distributed method is timed against its reference."""

    def solve(api: Any, *case: Any) -> Any:
        return api.top(*case, method=method, nodes=4).weights

    name = f"{method}-{columns}d"
    if method in DISTRIBUTED:
        return _call(name, solve, {}, shape, columns, sizes, 10, 50)
    return _top(name, shape, columns, sizes, solve=solve)


def _fit(api: Any, points: Floats, n: int, k: int) -> Any:
    return api.Detector(n, k).fit(points).weights_


def _skewed(rows: int, columns: int, seed: int) -> Floats:
    """Like measurements: positive, correlated, and on unequal scales."""
    random = np.random.default_rng(seed)
    causes = random.standard_normal((rows, 12)) @ random.normal(0, 0.15, (12, columns))
    return np.exp(causes + random.normal(0, 0.2, (rows, columns))) * random.uniform(1, 5, columns)


def _frame(rows: int, columns: int, seed: int) -> Any:
    """Columns of floats, integers and flags."""
    import pandas as pd

    frame = pd.DataFrame(_skewed(rows, columns, seed)).add_prefix("x")
    return frame.assign(x0=frame.x0.astype(int), x1=frame.x1 > 3)


def _bytes(rows: int, columns: int, seed: int) -> Any:
    return np.minimum(12 * _skewed(rows, columns, seed), 255).astype(np.uint8)


def _tags(rows: int, columns: int, seed: int) -> Floats:
    """Three flags a row, so that nearly all distances tie."""
    return np.asarray(np.eye(columns)[np.random.default_rng(seed).integers(columns, size=(3, rows))].sum(0))


def _singles(rows: int, columns: int, seed: int) -> Any:
    return clusters(rows, columns, seed).astype(np.float32)


def _fortran(rows: int, columns: int, seed: int) -> Floats:
    return np.asfortranarray(heavy_tails(rows, columns, seed))


def _fitted(columns: int, rows: int, seed: int) -> Case:
    """A detector, the points that it was fitted to, and `rows` new ones like them."""
    known, new = np.split(_skewed(10_000 + rows, columns, seed), [10_000])
    return outliers.Detector().fit(known), known, new


def _scipy_scores(detector: Any, known: Floats, points: Floats) -> Floats:
    from scipy.spatial import cKDTree

    tree = cKDTree(known, peers.LEAF, balanced_tree=False)
    return np.asarray(-tree.query(points, detector.k, workers=len(usable_cores()))[0].sum(axis=1))


def _scikit_learn_scores(detector: Any, known: Floats, points: Floats) -> Floats:
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=detector.k, algorithm="brute").fit(known)
    return np.asarray(-search.kneighbors(points)[0].sum(axis=1))


_FROM_SCORES: dict[str, Function] = {
    "score_samples": lambda _, scores: scores,
    "decision_function": lambda detector, scores: scores - detector.offset_,
    "predict": lambda detector, scores: np.where(scores < detector.offset_, -1, 1),
}


def _scoring(method: str, columns: int, sizes: tuple[int, ...]) -> Benchmark:
    def peer(score: Function, detector: Any, known: Floats, points: Floats) -> Any:
        return _FROM_SCORES[method](detector, score(detector, known, points))

    def solve(_api: Any, detector: Any, _known: Floats, points: Floats) -> Any:
        return getattr(detector, method)(points)

    others = {"scipy": partial(peer, _scipy_scores)} if columns <= TREE_COLUMNS else {}
    others["scikit-learn"] = partial(peer, _scikit_learn_scores)
    name, unit = f"{method}-{columns}d", f"new rows × {columns:,}"
    return call_benchmark(
        "outliers", name, partial(_fitted, columns), solve, sizes, unit, others, tolerance=PRODUCT_TOLERANCE
    )


CALLS = (
    _weights(uniform, 1, (5_000, 200_000)),
    _weights(clusters, 2, (5_000, 200_000), k=1),
    _weights(_skewed, 3, (10_000, 200_000), k=5),
    _weights(clusters, 4, (3_000, 30_000), k=500),
    _weights(heavy_tails, 6, (3_000, 30_000)),
    _weights(uniform, 10, (2_000, 15_000), k=10),
    _weights(_skewed, 30, (2_000, 15_000)),
    _weights(uniform, 100, (1_500, 12_000)),
    _weights(_tags, 250, (2_500, 10_000), k=100),
    _weights(documents, 800, (2_000, 8_000), k=100),
    _weights(_skewed, 1_000, (1_000, 6_000)),
    _top("top-DataFrame", _frame, 7, (4_000, 50_000)),
    _top("top-float32", _singles, 384, (1_200, 12_000)),
    _top("top-uint8", _bytes, 48, (2_000, 20_000)),
    _top("top-tags", _tags, 300, (2_000, 10_000), k=20),
    _top("top-Fortran", _fortran, 3, (10_000, 200_000)),
    _top("top-sphere-100d", sphere, 100, (2_000, 10_000)),
    _top("top-sphere-700d", sphere, 700, (1_700, 6_000)),
    _top("top-k=1", uniform, 2, (30_000, 500_000), k=1),
    _top("top-n=2000", _skewed, 24, (2_500, 20_000), n=2_000),
    _top("top-k=1000", uniform, 60, (2_000, 15_000), k=1_000),
    _method("nested-loop", clusters, 16, (2_000, 15_000)),
    _method("solving-set", _skewed, 40, (2_000, 20_000)),
    _method("distributed", _skewed, 5, (1_000, 10_000)),
    _method("lazy", clusters, 3, (1_000, 10_000)),
    _method("peer-to-peer", heavy_tails, 20, (1_000, 10_000)),
    _top("fit-4d", _skewed, 4, (5_000, 100_000), solve=_fit),
    _top("fit-200d", clusters, 200, (1_500, 15_000), solve=_fit),
    _scoring("predict", 2, (5_000, 200_000)),
    _scoring("decision_function", 9, (5_000, 100_000)),
    _scoring("score_samples", 120, (3_000, 60_000)),
)
