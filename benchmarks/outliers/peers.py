"""The libraries that people use today. Each finds every row's neighbours, then ranks the rows.

Building an index and converting the points are on the clock, as they are for us.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from twinbench.core.arrays import Floats, Ints
from twinbench.core.cores import usable_cores
from twinbench.verification.problem import Contender, Role

Weigh = Callable[[Floats, int], Floats]

LEAF = 32
BLOCK = 1 << 22
"""The distances that a peer returns at once, which keeps it in cache and out of swap."""

TREE_COLUMNS = 64
"""Past this, a k-d tree is many times slower than matrix products."""
PRODUCT_ROWS = 20_000
PRODUCT_COLUMNS = 8
"""In fewer columns and more rows than these, matrix products are many times slower than a k-d tree."""


def scipy_tree(points: Floats, k: int) -> Floats:
    """Sliding-midpoint splits, and queries in the tree's own order."""
    from scipy.spatial import cKDTree

    tree = cKDTree(points, LEAF, balanced_tree=False)
    return _in_blocks(
        tree.indices, k, lambda rows: tree.query(points[rows], k + 1, workers=len(usable_cores()))[0]
    )


def pykdtree(points: Floats, k: int) -> Floats:
    from pykdtree.kdtree import KDTree

    tree = KDTree(points, LEAF)
    return _in_blocks(_tree_order(points), k, lambda rows: tree.query(points[rows], k + 1)[0])


def pynanoflann(points: Floats, k: int) -> Floats:
    from pynanoflann import KDTree

    tree = KDTree(n_neighbors=k + 1, leaf_size=LEAF)
    tree.fit(points)
    return _in_blocks(
        _tree_order(points), k, lambda rows: tree.kneighbors(points[rows], n_jobs=len(usable_cores()))[0]
    )


def _tree_order(points: Floats) -> Ints:
    """These trees hide their order. A coarse one of SciPy's costs little, and repays it in cache hits."""
    from scipy.spatial import cKDTree

    return np.asarray(cKDTree(points, 8 * LEAF, compact_nodes=False, balanced_tree=False).indices)


def _in_blocks(order: Ints, k: int, distances: Callable[[Ints], Floats]) -> Floats:
    weights = np.empty(len(order))
    for rows in np.array_split(order, len(order) * k // BLOCK + 1):
        weights[rows] = distances(rows).sum(axis=1)
    return weights


def scikit_learn(points: Floats, k: int) -> Floats:
    """Its own choice: a k-d tree up to 15 columns, and matrix products beyond."""
    from sklearn.neighbors import NearestNeighbors

    search = NearestNeighbors(n_neighbors=k, n_jobs=len(usable_cores())).fit(points)
    return np.asarray(search.kneighbors()[0].sum(axis=1))


def pyod(points: Floats, k: int) -> Floats:
    from pyod.models.knn import KNN

    return np.asarray(
        k * KNN(n_neighbors=k, method="mean", n_jobs=len(usable_cores())).fit(points).decision_scores_
    )


def faiss(points: Floats, n: int, k: int) -> tuple[Ints, Floats]:
    """It searches in float32, so we centre the points and weigh the leading rows again in float64."""
    from faiss import IndexFlatL2

    _suits_products(points)
    single = (points - points.mean(axis=0)).astype(np.float32)
    index = IndexFlatL2(points.shape[1])
    index.add(single)
    squares, neighbours = index.search(single, k + 1)
    return _reweighed(points, n, np.sqrt(squares).sum(axis=1), lambda rows: neighbours[rows])


class Products:
    """Brute force on NumPy's BLAS and its vectorised partition, a block to a thread."""

    def __init__(self, points: Floats, precision: type[np.floating]) -> None:
        _suits_products(points)
        self._points = (points - points.mean(axis=0)).astype(precision, copy=False)
        self._halves = np.einsum("ij,ij->i", self._points, self._points) / 2

    def half_squares(self, rows: Ints) -> Floats:
        """Half the squared distances from `rows` to all, less half their own squared lengths."""
        products = self._points[rows] @ self._points.T
        return np.asarray(np.subtract(self._halves, products, out=products))

    def weights(self, k: int) -> Floats:
        def weigh(rows: Ints) -> Floats:
            block = self.half_squares(rows)
            block.partition(k)
            halves = block[:, : k + 1] + self._halves[rows, None]
            return np.asarray(np.sqrt(2 * np.maximum(halves, 0)).sum(axis=1))

        count = len(self._points)
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(len(usable_cores())) as pool:
            return np.concatenate(list(pool.map(weigh, np.array_split(np.arange(count), count // 256 + 1))))


def numpy_products(points: Floats, n: int, k: int) -> tuple[Ints, Floats]:
    """In float32 too, with the leading rows weighed again."""
    products = Products(points, np.float32)
    return _reweighed(
        points, n, products.weights(k), lambda rows: products.half_squares(rows).argpartition(k)[:, : k + 1]
    )


def _reweighed(
    points: Floats, n: int, rough: Floats, neighbours: Callable[[Ints], Ints]
) -> tuple[Ints, Floats]:
    rows, _ = heaviest(rough, 2 * n)
    weights = [
        np.linalg.norm(points[near] - points[row], axis=1).sum()
        for row, near in zip(rows, neighbours(rows), strict=True)
    ]
    places, exact = heaviest(np.array(weights), n)
    return rows[places], exact


def heaviest(weights: Floats, n: int) -> tuple[Ints, Floats]:
    rows = np.argpartition(-weights, min(n, len(weights)) - 1)[:n]
    rows = rows[np.argsort(-weights[rows])]
    return rows, weights[rows]


def _suits_products(points: Floats) -> None:
    if len(points) > PRODUCT_ROWS and points.shape[1] < PRODUCT_COLUMNS:
        raise NotImplementedError(
            "it compares all pairs, and with many rows and few columns a tree is far faster"
        )


def _top(weigh: Weigh, most_columns: float, points: Floats, n: int, k: int) -> tuple[Ints, Floats]:
    if points.shape[1] > most_columns:
        raise NotImplementedError(
            f"it uses a k-d tree, and with over {most_columns} columns matrix products are far faster"
        )
    return heaviest(weigh(points, k), n)


def _with_all_rows(points: Floats, n: int, k: int) -> tuple[Ints, Floats, Ints]:
    """No library finds a solving set, but all the rows are one."""
    return *_top(scipy_tree, TREE_COLUMNS, points, n, k), np.arange(len(points))


def _peer(name: str, weigh: Weigh, most_columns: float = np.inf, quick: bool = False) -> Contender:
    return Contender(
        name, Role.PEER, partial(_top, weigh, most_columns), packages=(name.lower(),), quick=quick
    )


PEERS = (
    _peer("SciPy", scipy_tree, TREE_COLUMNS, quick=True),
    _peer("pykdtree", pykdtree, TREE_COLUMNS, quick=True),
    _peer("pynanoflann", pynanoflann, TREE_COLUMNS, quick=True),
    _peer("scikit-learn", scikit_learn),
    _peer("PyOD", pyod),
    Contender("faiss", Role.PEER, faiss, packages=("faiss-cpu",), quick=False),
    Contender("NumPy products", Role.PEER, numpy_products, packages=("numpy",)),
)
SOLVING_SET_PEER = Contender("SciPy", Role.PEER, _with_all_rows, packages=("scipy",))
