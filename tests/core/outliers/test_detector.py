import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from twinbench import outliers
from twinbench.core.outliers.generators import g3d
from twinbench.reference import outliers as reference

twins = pytest.mark.parametrize("twin", [outliers, reference], ids=["tuned", "reference"])


@twins
@pytest.mark.filterwarnings("ignore:.*too large for the data")
def test_passes_the_checks_of_scikit_learn(twin):
    assert all(result["status"] != "failed" for result in check_estimator(twin.Detector(), on_skip=None))


@twins
def test_the_compact_predictor_flags_the_top_n_and_keeps_only_the_solving_set(twin):
    points = g3d(1500)
    detector = twin.Detector(n=7, k=5, compact=True).fit(points)
    flagged = np.flatnonzero(detector.predict(points) == -1)
    assert set(np.argsort(-reference.weights(points, 5))[:7]) <= set(flagged) <= set(detector.solving_set_)
    assert detector.offset_ == np.nextafter(-detector.weights_[-1], 0)
    assert len(pickle.dumps(detector)) < points.nbytes / 2
    assert np.array_equal(
        -detector.score_samples(points), twin.weights(points, 5, among=detector.solving_points_)
    )


def test_the_compact_predictor_misses_no_new_outlier():
    points, new = g3d(1500), 1.5 * g3d(500, seed=1)
    detector = outliers.Detector(n=7, k=5, compact=True).fit(points)
    heavy = among(new, points, 5) >= detector.weights_[-1]
    assert 0 < heavy.sum() < 500
    assert np.all(detector.predict(new[heavy]) == -1)


@twins
def test_works_in_a_pipeline_and_pickles(twin):
    frame = pd.DataFrame(g3d(400) * (1, 100, 1), columns=list("xyz"))
    pipeline = make_pipeline(StandardScaler(), twin.Detector(n=3, k=5)).fit(frame)
    copy = pickle.loads(pickle.dumps(pipeline))
    assert type(copy[-1]) is twin.Detector
    assert np.array_equal(copy.score_samples(frame), pipeline.score_samples(frame))


def test_lowers_a_k_that_is_too_large_with_a_warning():
    with pytest.warns(UserWarning, match="k=50 is too large for the data, so 19 is used"):
        assert outliers.Detector().fit(g3d(20)).k_ == 19


def test_names_a_missing_value():
    with pytest.raises(ValueError, match="NaN at row 1, column 0"):
        outliers.Detector(1, 1).fit([[0], [np.nan], [2]])


def among(new, points, k):
    return np.sort(np.linalg.norm(new[:, None] - points, axis=2))[:, :k].sum(axis=1)


@twins
@pytest.mark.parametrize("columns", [2, 20])
def test_predictions_are_those_of_the_weights_among_all_rows(twin, columns):
    points, new = np.split(np.random.default_rng(0).normal(size=(1000, columns)), [800])
    detector, new = twin.Detector(n=10, k=5, m=10).fit(points), 1.3 * new
    weights = reference.weights(points, 5)
    assert np.array_equal(detector.predict(points) == -1, weights >= np.sort(weights)[-10])
    assert detector.score_samples(new) == pytest.approx(-among(new, points, 5), rel=1e-12)
    assert np.array_equal(detector.predict(new) == -1, among(new, points, 5) >= np.sort(weights)[-10])
    assert np.array_equal(detector.predict(new) == -1, detector.decision_function(new) < 0)
    assert set(detector.predict(new)) == {-1, 1}


@twins
@pytest.mark.parametrize(
    ("n", "flagged"), [(1, [5]), (2, [5]), (3, [3, 4, 5]), (5, [3, 4, 5]), (6, range(6))]
)
def test_a_tie_is_flagged_only_if_that_flags_at_most_n_rows(twin, n, flagged):
    points = [[0], [0], [0], [100], [110], [200]]
    detector = twin.Detector(n, 1).fit(points)
    assert np.flatnonzero(detector.predict(points) == -1).tolist() == list(flagged)
    assert np.flatnonzero(detector.decision_function(points) < 0).tolist() == list(flagged)
    assert len(detector.rows_) == len(detector.weights_) == n


def test_ratings_that_all_tie_are_normal_and_a_new_one_is_not():
    ratings = np.random.default_rng(0).integers(1, 6, (5000, 2))
    detector = outliers.Detector().fit(ratings)
    assert np.all(detector.predict(ratings) == 1)
    assert detector.predict([[3, 3], [3, 6]]).tolist() == [1, -1]


def test_the_training_rows_may_change_after_the_fit():
    points = g3d(300)
    detector = outliers.Detector(3, 5).fit(points)
    scores = detector.score_samples(g3d(20, seed=1))
    points[:] = 0
    assert np.array_equal(detector.score_samples(g3d(20, seed=1)), scores)


@twins
@pytest.mark.parametrize("form", [np.ma.array, list], ids=["array", "rows"])
def test_a_masked_value_is_refused_as_top_refuses_it(twin, form):
    masked, fitted = form(np.ma.masked_equal([[0], [-99], [2]], -99)), twin.Detector(1, 1).fit([[0], [1]])
    for call in twin.top, twin.Detector(1, 1).fit, fitted.predict, fitted.score_samples:
        with pytest.raises(ValueError, match="masked value at row 1, column 0"):
            call(masked)
