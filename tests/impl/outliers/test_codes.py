"""The two facts on which searches in many columns rest."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from twinbench.benchmarks.outliers import workloads
from twinbench.impl.outliers.codes import encode, frame_for


@pytest.fixture(params=[workloads.clusters, workloads.heavy_tails, workloads.offset])
def coded(request):
    points = request.param(150, 37, 0)
    frame = frame_for(points)
    codes = encode(points, frame)
    return points - frame.centre, codes.words[:150].view(np.int16)[:, :37] * codes.terms[:, 1:], codes


def test_no_code_misses_its_point_by_more_than_the_error(coded):
    offsets, decoded, codes = coded
    misses = np.linalg.norm(decoded - offsets, axis=1) / np.linalg.norm(offsets, axis=1)
    assert misses.max() <= codes.error < 1e-4


def test_sketches_lie_no_farther_apart_than_their_codes(coded):
    _, decoded, codes = coded
    assert np.all(cdist(codes.sketches, codes.sketches) <= cdist(decoded, decoded))


def test_tight_clusters_far_apart_get_no_codes():
    assert frame_for(workloads.normal(300, 40) + 1e6 * (np.arange(300) // 100)[:, None]) is None
