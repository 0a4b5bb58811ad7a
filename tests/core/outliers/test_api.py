import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from twinbench import outliers
from twinbench.reference import outliers as reference

LINE = [[0], [1], [3], [10]]


@pytest.fixture(params=[outliers, reference], ids=["tuned", "reference"])
def twin(request):
    return request.param


def spoiled(value):
    points = np.zeros((3000, 3))
    points[1700, 2] = value
    return points


@pytest.mark.parametrize(
    ("points", "error", "words"),
    [
        (spoiled(np.nan), ValueError, "NaN at row 1700, column 2"),
        (spoiled(-np.inf), ValueError, "infinity at row 1700, column 2"),
        (spoiled(1e300), ValueError, "beyond the limit .* row 1700, column 2"),
        (pd.DataFrame({"a": [1, 2, 3], "b": [1, None, 3]}), ValueError, "NaN at row 1, column 'b'"),
        (pd.DataFrame({"a": [1, 2, 3], "b": list("123")}), TypeError, "'1' at row 0, column 'b'"),
        (pd.DataFrame({"a": [0.5, 2], "b": pd.array([1, None])}), TypeError, "<NA> at row 1, column 'b'"),
        (np.ma.masked_equal(LINE, 3), ValueError, "masked value at row 2, column 0"),
        (np.ones((4, 2), complex), TypeError, "real numbers"),
        (np.ones((4, 2), "timedelta64[s]"), TypeError, "real numbers"),
        (np.empty((0, 2)), ValueError, "no rows"),
        (np.empty((4, 0)), ValueError, "no columns"),
        ([1, 2, 3], ValueError, "must be 2-d"),
        ([[1, 2], [3]], ValueError, "equal length"),
        (scipy.sparse.eye(4), TypeError, "dense"),
    ],
)
def test_bad_points_are_refused_with_the_cause(points, error, words):
    for call in (outliers.top, outliers.weights):
        with pytest.raises(error, match=words):
            call(points, k=1)


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"k": 4}, ValueError, "k must be less than the number of rows, 4"),
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"k": 1.5}, TypeError, "k must be an integer"),
        ({"n": 5}, ValueError, "n must be at most the number of rows, 4"),
        ({"n": 0}, ValueError, "n must be at least 1"),
        ({"m": 0}, ValueError, "m must be at least 1"),
        ({"nodes": 1024}, ValueError, "nodes must be between 1 and 1023"),
        ({"seed": -1}, ValueError, "seed must be"),
        ({"method": "fast"}, ValueError, "method must be one of auto"),
        ({"comm": "world"}, TypeError, "comm must be"),
    ],
)
def test_bad_arguments_are_named(arguments, error, words):
    with pytest.raises(error, match=words):
        outliers.top(LINE, **{"n": 1, "k": 1} | arguments)


def test_any_real_type_and_layout_gives_one_answer_and_is_left_alone():
    whole = np.random.default_rng(0).integers(200, size=(300, 4))
    wanted = reference.weights(whole.astype(float), 5)
    frozen = whole.astype(float)
    frozen.flags.writeable = False
    mixed = pd.DataFrame(whole).astype({0: "Int64", 1: "float32"})
    strided = np.repeat(whole, 2, axis=1).astype(float)[:, ::2]
    for points in (
        whole.astype(np.uint8),
        whole.astype(">f4"),
        np.asfortranarray(whole),
        frozen,
        mixed,
        strided,
    ):
        assert np.array_equal(outliers.weights(points, 5), wanted)
        for method in outliers.METHODS:
            assert outliers.top(points, 1, 5, method=method).weights[0] == wanted.max()
        assert np.array_equal(np.asarray(points), whole)


@pytest.mark.parametrize("scale", [2.0**-1000, 2.0**-600, 2.0**600, 2.0**900])
def test_squares_neither_overflow_nor_underflow(twin, scale):
    points = np.hstack([np.multiply(LINE, scale), np.full((4, 1), 1e200)])
    assert (twin.weights(points, 2) / scale).tolist() == [4, 3, 5, 16]
    assert (twin.weights(points[:1], 2, among=points[1:]) / scale).tolist() == [4]
    assert (twin.top(points, 2, 2).weights / scale).tolist() == [16, 5]


def test_weights_among_others_leave_out_one_equal_row(twin):
    assert twin.weights([[1], [2]], 2, among=[[1], [1], [4]]).tolist() == [3, 2]
    assert twin.weights([[1], [2]], 2, among=[[1], [4]]).tolist() == [np.inf, 3]
    assert twin.weights([[1]], 2, among=[[4]]).tolist() == [np.inf]
    assert twin.weights(np.empty((0, 1)), 1, among=[[4]]).tolist() == []


def test_weights_among_other_columns_are_refused():
    with pytest.raises(ValueError, match="1 columns, but among has 2"):
        outliers.weights(LINE, 1, among=[[1, 2]])
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 5]})
    with pytest.raises(ValueError, match="among has \\('b', 'a'\\)"):
        outliers.weights(frame, 1, among=frame[["b", "a"]])


def test_functions_and_results_pickle(twin):
    found = pickle.loads(pickle.dumps(twin.top))(LINE, 1, 2, method="lazy", nodes=2)
    assert pickle.loads(pickle.dumps(found)).stats.summary() == found.stats.summary()


def test_only_the_detector_imports_scikit_learn():
    script = "import sys; from twinbench import outliers; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_equal_rows_of_tiny_values_weigh_nothing():
    points = np.full((3, 2), 2e-149)
    assert outliers.top(points, n=1, k=1).weights.tolist() == reference.weights(points, 2)[:1].tolist() == [0]
