"""The hard inputs, and the large ones in order of cost."""

from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.outliers.generators import normal, poker
from twinbench.verification.problem import Input, changed

UNIX_TIME = 1.7e9


def _input(name: str, points: Callable[[], Floats], n: int, k: int, large: bool = False) -> Input:
    return Input(name, lambda: (np.ascontiguousarray(points(), np.float64), n, k), large)


def _grid(*sides: int) -> Floats:
    return np.indices(sides, np.float64).reshape(len(sides), -1).T


def _integers(rows: int, columns: int, values: int) -> Floats:
    return np.random.default_rng(0).integers(values, size=(rows, columns)).astype(np.float64)


def _tight_clusters(rows: int, size: int) -> Floats:
    """Normal rows, and three far specks of `size` rows: outliers, though their first neighbours are close."""
    points = normal(rows, 3)
    points[: 3 * size] = 1e-3 * points[: 3 * size] + np.repeat(np.diag([9.0, 12.0, 15.0]), size, axis=0)
    return points[::-1]


def _hollow(rows: int, columns: int) -> Floats:
    """A sphere, with outliers near its centre, where no distance from the mean or the hull finds them."""
    points = normal(rows, columns)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points[rows // 2 : rows // 2 + 2] *= 0.05
    return points


def _far_apart(rows: int, columns: int) -> Floats:
    """Two clusters so distant that centring the data does not save a matrix product from cancellation."""
    points = normal(rows, columns)
    points[::2] += 1e8
    return points


def _with_offset(rows: int, columns: int) -> Floats:
    return np.asarray(normal(rows, columns) + UNIX_TIME * (np.arange(columns) == 0))


def _mixed_scales() -> Floats:
    """A speck at the origin beside huge values, whose weights no single scale keeps."""
    return np.vstack([_grid(4, 3) * 2e-150, _grid(2, 2) * 4e149 + 1e149])


def _near_ties() -> Floats:
    """Pairs on a line whose gaps differ in the eighth digit."""
    starts = 4.0 * np.arange(20)
    return np.concatenate([starts, starts + 1 + 3e-8 * (np.arange(20) * 7 % 20)], dtype=np.float64)[:, None]


def _ring(rows: int) -> Floats:
    """Evenly spaced and shuffled, so all weights tie, and a sample often holds a row's nearest neighbour."""
    angles = np.random.default_rng(0).permutation(rows) * 2 * np.pi / rows
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]) * rows / (2 * np.pi))


def _shaken(name: str, points: Floats, shake: float, n: int, k: int) -> Input:
    return _input(f"{name}, shaken by {shake:g}", lambda: points + shake * normal(*points.shape), n, k)


def _heavy_tails(rows: int, columns: int) -> Floats:
    return np.random.default_rng(0).standard_cauchy((rows, columns))


def _planted(rows: int, columns: int) -> Floats:
    """Outliers in the first and last rows, and on both sides of each power of two."""
    points = normal(rows, columns)
    powers = 2 ** np.arange(5, (rows - 1).bit_length())
    places = np.unique([0, *powers - 1, *powers, rows - 1])
    points[places] *= np.linspace(8, 30, len(places))[:, None] / np.abs(points[places]).max(1, keepdims=True)
    return points


def _repeated(rows: int, distinct: int) -> Floats:
    """Copies of a few rows, some with hundreds and some with one."""
    return normal(distinct, 3)[np.random.default_rng(0).zipf(1.3, rows) % distinct]


HARD = (
    _input("two rows", lambda: _grid(2), 2, 1),
    _input("all rows equal", lambda: np.full((70, 3), 0.1), 5, 4),
    _input("a grid, full of ties", lambda: _grid(12, 12), 10, 4),
    _input("many duplicates", lambda: _integers(150, 2, 5), 30, 6),
    _input("more outliers asked for than have weight", lambda: np.eye(90, 3), 8, 2),
    _input("n = N", lambda: normal(130, 2), 130, 3),
    _input("k = N - 1", lambda: normal(70, 4), 5, 69),
    _input("one column, sorted", lambda: np.sort(normal(200, 1), axis=0), 10, 7),
    _input("tight clusters of fewer than k rows", lambda: _tight_clusters(200, 6), 20, 8),
    _input("tight clusters of k rows", lambda: _tight_clusters(200, 8), 26, 8),
    _input("outliers inside the hull", lambda: _hollow(250, 2), 3, 5),
    _input("weights that differ in the eighth digit", _near_ties, 5, 1),
    _input("heavy tails", lambda: _heavy_tails(200, 3), 25, 5),
    _input("magnitudes of 1e150", lambda: (_integers(60, 3, 1000) - 500) * 1e147, 5, 4),
    _input("magnitudes of 1e-150", lambda: _integers(60, 3, 9) * 2e-150, 5, 4),
    _input("magnitudes of 1e150 and 1e-150 together", _mixed_scales, 16, 3),
    _input("a large common offset", lambda: normal(100, 2) + 1e12, 5, 5),
    _input("a Unix time in one of 20 columns", lambda: _with_offset(150, 20), 10, 5),
    _input("two distant clusters in 20 columns", lambda: _far_apart(120, 20), 10, 5),
    _input("hundreds of columns", lambda: normal(50, 301), 5, 6),
    _input("k in the hundreds", lambda: _tight_clusters(330, 20), 70, 260),
)

NEAR_TIES = tuple(
    _shaken(name, points, shake, n, k)
    for shake in (1e-2, 1e-4, 1e-7)
    for name, points, n, k in (
        ("a ring of 90 rows", _ring(90), 5, 1),
        ("a ring of 400 rows", _ring(400), 40, 2),
        ("a grid of 144 rows", _grid(12, 12), 60, 3),
        ("a simplex of 110 rows", np.eye(110), 12, 4),
    )
)
"""Pruning that is a little too eager shows only where bounds are tight and many rows weigh almost w*. In a
simplex, all distances are alike, so any bound is tight."""

LARGE = (
    _input("600 rows, all of them ranked", lambda: normal(600, 5), 600, 130, large=True),
    _input("1,100 rows and k = 1,030", lambda: _tight_clusters(1_100, 30), 100, 1_030, large=True),
    _input("1,100 Poker hands", lambda: poker(1_100), 10, 50, large=True),
    _input("600 rows of two distant clusters", lambda: _far_apart(600, 40), 10, 10, large=True),
    _input("4,200 rows with heavy tails", lambda: _heavy_tails(4_200, 1), 300, 17, large=True),
    _input("140 rows of 1,030 columns", lambda: _hollow(140, 1_030), 10, 20, large=True),
    _input("1,100 rows on a sphere in 33 columns", lambda: _hollow(1_100, 33), 10, 10, large=True),
    _input("17,000 rows around a hollow", lambda: _hollow(17_000, 3), 20, 33, large=True),
    _input("18,000 rows, mostly duplicates", lambda: _repeated(18_000, 3_000), 10, 5, large=True),
    _input("70,000 rows with outliers at block edges", lambda: _planted(70_000, 2), 40, 4, large=True),
    _input("270,000 rows of one column", lambda: _planted(270_000, 1), 32, 2, large=True),
)


def on_nodes(inputs: tuple[Input, ...], m: int, nodes: int) -> tuple[Input, ...]:
    """The same inputs, for a distributed method."""
    return changed(inputs, lambda case: (*case, m, nodes), f", on {nodes:,} nodes")
