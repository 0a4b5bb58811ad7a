"""Seeded point sets, at n = 10 and k = 50 unless the name says otherwise."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Task, Workload
from twinbench.core.arrays import Floats
from twinbench.core.outliers.generators import g3d, normal, poker

Generator = Callable[[int], Floats]

NODES = (1, 2, 5, 10, 15, 31, 63, 127, 255, 511, 767, 1023)
"""The thesis's sweep."""


def task(points: Floats, n: int = 10, k: int = 50, *settings: int) -> Task:
    """A search of `points`, with n and k lowered to fit."""
    rows, columns = points.shape
    if rows < 2:
        raise ValueError(f"outliers need at least 2 rows, not {rows}")
    case = np.ascontiguousarray(points, np.float64), min(n, rows), min(k, rows - 1), *settings
    return Task(case, f"{rows:,} rows × {columns:,} columns")


def clusters(rows: int, columns: int, seed: int) -> Floats:
    random = np.random.default_rng(seed)
    centres, widths = random.normal(0, 3, (20, columns)), random.uniform(0.5, 1.5, (20, 1))
    home = random.integers(20, size=rows)
    return np.asarray(centres[home] + widths[home] * random.standard_normal((rows, columns)))


def uniform(rows: int, columns: int, seed: int) -> Floats:
    return np.random.default_rng(seed).random((rows, columns))


def heavy_tails(rows: int, columns: int, seed: int) -> Floats:
    return np.random.default_rng(seed).standard_t(1.5, (rows, columns))


def duplicates(rows: int, columns: int, seed: int) -> Floats:
    return np.round(2 * normal(rows, columns, seed))


def offset(rows: int, columns: int, seed: int) -> Floats:
    return np.asarray(normal(rows, columns, seed) + 1.7e9 * (np.arange(columns) == 0))


def sphere(rows: int, columns: int, seed: int) -> Floats:
    points = normal(rows, columns, seed)
    return np.asarray(points / np.linalg.norm(points, axis=1, keepdims=True))


def documents(rows: int, columns: int, seed: int) -> Floats:
    """Five words each, scaled to length 1, so that all rows with no word in common nearly tie."""
    words = np.random.default_rng(seed).integers(columns, size=(rows, 5))
    counts = np.zeros((rows, columns))
    np.add.at(counts, (np.arange(rows)[:, None], words), 1)
    return np.asarray(counts / np.linalg.norm(counts, axis=1, keepdims=True))


def digits(_seed: int) -> Floats:
    from sklearn.datasets import load_digits

    return np.asarray(load_digits().data)


def photograph(_seed: int) -> Floats:
    from sklearn.datasets import load_sample_image

    return np.asarray(load_sample_image("china.jpg").reshape(-1, 3))


def _make(generator: Generator, settings: tuple[int, ...], seed: int) -> Task:
    return task(generator(seed), *settings)


def _workload(name: str, generator: Generator, source: str, *settings: int, **options: Any) -> Workload:
    return Workload(name, partial(_make, generator, settings), source, **options)


_quick = partial(_workload, large=True)
_full = partial(_workload, large=True, quick=False)
_NORMAL = "standard normal"
_G3D = "three unit normals"
_POKER = "five random cards, as suit and rank"
_CLUSTERS = "20 normal clusters of different widths"
_SPHERE = "uniform on a sphere, where all weights are nearly equal"

SMALL = _workload("G3d-2k", partial(g3d, 2_000), _G3D)
G2D = _full("G2d", partial(normal, 1_000_000, 2), _NORMAL)
THESIS = (G2D, _full("G3d", partial(g3d, 500_000), _G3D))

TOP = (
    SMALL,
    _workload(
        "digits",
        digits,
        "UCI handwritten digits (Alpaydin and Kaynak), from scikit-learn",
        packages=("scikit-learn",),
    ),
    _quick("G2d-500k", partial(normal, 500_000, 2), _NORMAL),
    _quick("Poker-25k", partial(poker, 25_000), _POKER),
    _quick("clusters-100d", partial(clusters, 20_000, 100), _CLUSTERS),
    *THESIS,
    _full("10G2d", partial(normal, 10_000_000, 2), _NORMAL),
    _full("Poker-100k", partial(poker, 100_000), _POKER),
    _full(
        "photograph",
        photograph,
        "the pixel colours of china.jpg (danielbuechele, CC BY 2.0), from scikit-learn",
        packages=("scikit-learn",),
    ),
    _full("uniform-2d", partial(uniform, 500_000, 2), "uniform on a square"),
    _full("heavy-tails-5d", partial(heavy_tails, 200_000, 5), "Student's t with 1.5 degrees of freedom"),
    _full("duplicates-3d", partial(duplicates, 300_000, 3), "normal, rounded to half a deviation"),
    _full("offset-20d", partial(offset, 20_000, 20), "normal, with 1.7e9 added to one column"),
    _full("normal-1000d", partial(normal, 10_000, 1_000), _NORMAL),
    _full("sphere-128d", partial(sphere, 20_000, 128), _SPHERE),
    _full("G3d-n=5000", partial(g3d, 500_000), _G3D, 5_000, 50),
    _full("G3d-k=1000", partial(g3d, 100_000), _G3D, 10, 1_000),
)

SOLVING_SET = (SMALL, _quick("G2d-200k", partial(normal, 200_000, 2), _NORMAL), *THESIS)

BY_NODES = tuple(
    _workload(
        f"G3d-20k-on-{nodes}", partial(g3d, 20_000), _G3D, 10, 50, 100, nodes, quick=nodes in (1, 31, 255)
    )
    for nodes in NODES
)
