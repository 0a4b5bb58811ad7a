"""Rows that hold one value in nearly every column."""

from unittest.mock import Mock

import numpy as np
import pytest

from twinbench import outliers
from twinbench.benchmarks.outliers.workloads import normal, uniform
from twinbench.impl.outliers.quantized import sparse_rows
from twinbench.reference import outliers as reference

ROWS, COLUMNS = 301, 203


def flags(seed):
    return uniform(ROWS, COLUMNS, seed) < 1.5 / COLUMNS


SHAPES = {
    "flags of two sizes": lambda seed: flags(seed) * np.resize([0.1, 0.3], COLUMNS),
    "signed, with minus zeros": lambda seed: flags(seed) * normal(ROWS, COLUMNS, seed + 2),
    "default values other than zero": lambda seed: flags(seed) * 0.3 + normal(1, COLUMNS),
    "a few dense rows": lambda seed: np.where(
        np.arange(ROWS)[:, None] % 100 == 7, normal(ROWS, COLUMNS, seed), flags(seed) / 3
    ),
}


@pytest.fixture
def sparse_search(monkeypatch):
    monkeypatch.setattr(sparse_rows, "search_all", Mock(wraps=sparse_rows.search_all))
    return sparse_rows.search_all


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("k", [90, ROWS - 1])
def test_sparse_rows_weigh_as_in_the_reference_to_the_last_bit(sparse_search, shape, k):
    points, new = SHAPES[shape](0), SHAPES[shape](1)
    assert np.array_equal(outliers.weights(points, k), reference.weights(points, k))
    assert np.array_equal(outliers.weights(new, k, among=points), reference.weights(new, k, among=points))
    ours, theirs = (twin.top(points, 280, k, method="nested-loop") for twin in (outliers, reference))
    assert np.array_equal(ours.rows, theirs.rows)
    assert sparse_search.call_count == 3


def test_dense_rows_and_rows_that_codes_settle_take_the_filter(sparse_search):
    outliers.weights(normal(ROWS, COLUMNS), 90)
    outliers.weights(normal(ROWS, COLUMNS), 90, among=SHAPES["flags of two sizes"](0))
    outliers.weights(np.eye(100)[np.arange(10_000) % 100] * normal(10_000, 1), 5)  # Projections prune these.
    assert not sparse_search.called
