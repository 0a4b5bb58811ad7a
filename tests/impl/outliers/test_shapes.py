"""The tuned twin on data large enough to reach every stage of its pruning."""

import json

import numpy as np
import pandas as pd
import pytest

from twinbench import outliers
from twinbench.benchmarks.outliers import workloads
from twinbench.core.cores import at_most
from twinbench.core.outliers.generators import g3d, normal
from twinbench.impl.outliers.dispatch import quantized_index
from twinbench.impl.outliers.solving_set import node
from twinbench.reference import outliers as reference
from twinbench.verification.outliers.answers import true_weights

SHAPES = {
    "clusters": workloads.clusters,
    "uniform": workloads.uniform,
    "heavy tails": workloads.heavy_tails,
    "duplicates": workloads.duplicates,
    "offset": workloads.offset,
    "sphere": workloads.sphere,
    "sorted": lambda *size: np.sort(normal(*size), axis=0),
    "sparse": lambda *size: workloads.uniform(*size) < 0.03,
    "whole numbers": lambda *size: np.rint(workloads.clusters(*size) * 20) + 2020,
    "scaled flags": lambda *size: np.where(workloads.uniform(*size) < np.linspace(0, 1, size[1]), 0.7, -0.1),
    "nearly all whole": lambda *size: (workloads.uniform(*size) < 0.2) + 1e-20 * (normal(*size) > 3),
    "far apart": lambda *size: normal(*size) + 1e9 * (np.arange(size[0]) % 3)[:, None],
    "one wild row": lambda *size: normal(*size) * np.where(np.arange(size[0]) == 0, 1e12, 1)[:, None],
    "rows past float32": lambda *size: (
        normal(*size) * np.where(np.arange(size[0]) % 97 == 5, 1e40, 1)[:, None]
    ),
    "near duplicates": lambda *size: normal(*size)[np.arange(size[0]) // 3] + 1e-5 * normal(*size[:2], 1),
    "huge": lambda *size: workloads.sphere(*size) * 1e149,
    "tiny": lambda *size: workloads.sphere(*size) * 1e-50,
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("rows", "columns"), [(9_000, 2), (2_000, 9), (800, 70), (1_700, 17)])
def test_auto_ranks_the_weights_that_scipy_finds(shape, rows, columns):
    points = SHAPES[shape](rows, columns, 0).astype(float)
    assert outliers.weights(points, 7) == pytest.approx(true_weights(points, 7), rel=1e-12, abs=0)
    for n, k in [(10, 50), (1, 1), (300, 7), (5, 300)]:
        weights = outliers.weights(points, k)
        found = outliers.top(points, n, k)
        assert np.array_equal(found.rows, np.argsort(-weights, kind="stable")[:n])
        assert np.array_equal(found.weights, weights[found.rows])


def test_lists_of_every_length_are_merged_in_order():
    points = normal(140, 1)
    sums = np.cumsum(np.sort(np.abs(points - points.T)), axis=1)
    for k in range(1, 140):
        assert np.array_equal(outliers.weights(points, k), sums[:, k])


@pytest.mark.parametrize(
    ("low", "high"), [(0, 1.0), (0, 0.1), (-1e6, 1 / 3), (1, 1 + 2**-52), (3e-60, 7e140)]
)
@pytest.mark.parametrize("k", [1, 70, 399])
def test_flags_whose_distances_tie_weigh_as_in_the_reference(low, high, k):
    points = np.where(normal(400, 45) > 1, high, low)
    assert quantized_index(points) is not None
    assert np.array_equal(outliers.weights(points, k), reference.weights(points, k))
    for new in low + high - points[:50], np.nextafter(points[:50], np.inf):
        assert np.array_equal(outliers.weights(new, k, among=points), reference.weights(new, k, among=points))


def test_codes_serve_points_from_far_outside_the_fitted_sample():
    others = workloads.clusters(600, 50, 0)
    points = normal(40, 50) * 10.0 ** np.arange(-40, 40, 2)[:, None]
    assert quantized_index(others) is not None
    assert np.array_equal(
        outliers.weights(points, 9, among=others), reference.weights(points, 9, among=others)
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("k", "m", "nodes"), [(4, 37, 1), (40, 15, 1), (9, 150, 1), (6, 30, 2)])
def test_interval_bounds_grow_the_solving_set_of_the_reference(monkeypatch, shape, k, m, nodes):
    monkeypatch.setattr(node, "MIN_INTERVAL_ROWS", 0)
    points, settings = SHAPES[shape](331, 101, 0).astype(float), {"m": m, "nodes": nodes}
    ours, theirs = (
        twin.top(points, 30, k, method="distributed", **settings) for twin in (outliers, reference)
    )
    for field in ("rows", "weights", "solving_set"):
        assert np.array_equal(getattr(ours, field), getattr(theirs, field))


def test_a_node_gives_up_intervals_that_settle_too_little():
    """Codes cannot resolve the far cluster, so its bounds would be worked out anew in every round."""
    points = workloads.sphere(1_200, 40, 0)
    points[5::16] = 0.9 * points[5::16] + 1e3
    assert quantized_index(points) is not None
    ours, theirs = (twin.top(points, 300, 5, method="solving-set", m=5) for twin in (outliers, reference))
    assert np.array_equal(ours.solving_set, theirs.solving_set)
    assert ours.stats.distances < 3 * len(points) * len(ours.solving_set)


@pytest.mark.parametrize("copies", [7, 8, 9, 300])
def test_copies_of_a_row_keep_every_weight(copies):
    points = normal(500, 40)
    points[: 2 * copies : 2], points[-copies::2] = 0, points[1] / 9
    assert np.array_equal(outliers.weights(points, 7), reference.weights(points, 7))
    assert np.array_equal(outliers.weights(points[:40], 7, among=points), reference.weights(points, 7)[:40])


def test_data_that_does_not_prune_costs_little_over_half_of_all_pairs():
    assert outliers.top(workloads.sphere(4_000, 64, 0)).stats.distances < 0.65 * 4_000**2


def test_auto_computes_few_distances():
    assert outliers.top(g3d(100_000)).stats.distances < 30 * 100_000


@pytest.mark.parametrize("method", ["auto", "solving-set", "lazy"])
def test_one_thread_gives_the_same_answer(method):
    points = g3d(40_000)
    found = outliers.top(points, method=method, nodes=3)
    with at_most(1):
        alone = outliers.top(points, method=method, nodes=3)
    for field in ("rows", "weights", "solving_set"):
        assert np.array_equal(getattr(alone, field), getattr(found, field))


def test_real_data_matches_scipy(shared):
    for name, expected in json.loads((shared / "expected/points.json").read_text()).items():
        path = shared / "data/points" / name
        points = np.load(path)["X"] if name.endswith(".npz") else pd.read_csv(path).iloc[:, :10].to_numpy()
        assert list(points.shape) == expected["shape"]
        for k in (5, 50):
            wanted = pytest.approx(expected[f"k={k}"]["weights"], rel=1e-12)
            for method in ("auto", "lazy") if len(points) < 50_000 else ("auto",):
                found = outliers.top(points, 10, k, method=method, nodes=3)
                assert found.weights == wanted, (name, k, method)
            assert outliers.weights(points[found.rows], k, among=points) == wanted, (name, k)
