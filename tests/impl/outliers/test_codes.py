"""The facts on which searches in many columns rest."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from twinbench.benchmarks.outliers import workloads
from twinbench.impl.outliers.brackets import Bracketer
from twinbench.impl.outliers.codes import encode, frame_for
from twinbench.impl.outliers.index import code_index
from twinbench.impl.outliers.tiles import Round
from twinbench.verification.outliers.answers import true_weights


def flat(rows, columns, seed):
    return workloads.normal(rows, 3, seed) @ workloads.normal(3, columns, seed)


@pytest.fixture(params=[workloads.clusters, workloads.heavy_tails, workloads.offset, flat])
def points(request):
    return request.param(450, 37, 0)


def decode(points):
    frame = frame_for(points)
    codes = encode(points, frame)
    # The steps are kept in float32, whose rounding the margin covers apart.
    decoded = codes.words[: len(points)].view(np.int16)[:, :37] * codes.terms[:, 1:].astype(float)
    return (points - frame.centre) / frame.unit, decoded, codes


def test_no_code_misses_its_point_by_more_than_the_error(points):
    offsets, decoded, codes = decode(points)
    misses = np.linalg.norm(decoded - offsets, axis=1) / np.linalg.norm(offsets, axis=1)
    assert misses.max() - 1e-7 <= codes.error < 1e-4


def test_sketches_lie_no_farther_apart_than_their_codes(points):
    _, decoded, codes = decode(points)
    rounding = 1e-7 * np.linalg.norm(decoded, axis=1)
    assert np.all(
        cdist(codes.sketches, codes.sketches) <= cdist(decoded, decoded) + rounding + rounding[:, None]
    )


@pytest.mark.parametrize("k", [1, 20, 449])
@pytest.mark.parametrize("cutoff", [0.0, np.inf])
def test_bounds_from_codes_are_never_under_the_weights(points, k, cutoff):
    index = code_index(points)
    bounds = index.bound_rows(np.arange(len(points)), k + 1, cutoff).weights
    ratios = bounds / true_weights(points, k)[index.rows]
    assert ratios.min() >= 1
    assert cutoff or np.median(ratios) < 1.1


@pytest.mark.parametrize(("k", "slack"), [(1, 1.01), (20, 1.02), (127, 1.1)])
def test_bounds_from_all_pairs_are_nearly_the_weights(points, k, slack):
    index = code_index(points)
    ratios = index.bound_all(k + 1).weights / true_weights(points, k)[index.rows]
    assert 1 <= ratios.min() <= np.median(ratios) < slack


@pytest.mark.parametrize("k", [1, 20, 200])
def test_brackets_hold_the_bounds_closely(points, k):
    index, members, bounds = code_index(points), points[::2].copy(), np.full(len(points), np.inf)
    bracketer = Bracketer(index, k, bounds)
    for fresh, part in (True, members[:30]), (False, members[30:]):
        bracketer.narrow(encode(part, index.frame), Round(fresh, 0.0, 0.0), len(points))
    exact = np.sort(cdist(points[index.rows], members))[:, :k].sum(axis=1)
    assert np.all(exact <= bounds)
    for cutoff in np.sort(exact)[250::20]:
        doubtful = bracketer.doubtful(cutoff, 1, alone=False)
        assert {*np.flatnonzero(exact <= cutoff), exact.argmax()} <= set(doubtful)
        assert len(doubtful) < np.count_nonzero(exact <= cutoff) + 20


def test_rows_that_codes_would_blur_get_none():
    points = workloads.normal(20_000, 20)
    assert code_index(points) is not None
    assert code_index(points + 1e6 * (np.arange(20_000) % 3)[:, None]) is None
    assert code_index(np.column_stack([points, 60.0 * np.arange(20_000)])) is None
