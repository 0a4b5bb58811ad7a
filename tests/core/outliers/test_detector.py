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
def test_flags_the_top_n_and_nothing_lighter_within_the_solving_set(twin):
    points = g3d(1500)
    detector = twin.Detector(n=7, k=5).fit(points)
    flagged = np.flatnonzero(detector.predict(points) == -1)
    assert set(np.argsort(-reference.weights(points, 5))[:7]) <= set(flagged) <= set(detector.solving_set_)
    assert detector.offset_ == np.nextafter(-detector.weights_[-1], 0)
    assert len(detector.solving_points_) < 500


def test_misses_no_new_outlier():
    points, new = g3d(1500), 1.5 * g3d(500, seed=1)
    detector = outliers.Detector(n=7, k=5).fit(points)
    heavy = np.sort(np.linalg.norm(new[:, None] - points, axis=2))[:, :5].sum(axis=1) >= detector.weights_[-1]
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
