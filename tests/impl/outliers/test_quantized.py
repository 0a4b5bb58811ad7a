"""The facts on which searches in many columns rest."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from twinbench.benchmarks.outliers import workloads
from twinbench.impl.outliers.dispatch import quantized_index
from twinbench.impl.outliers.quantized.all_pairs import bound_all
from twinbench.impl.outliers.quantized.encoding import encode, fit_quantizer
from twinbench.impl.outliers.solving_set.exact_bounds import Round
from twinbench.impl.outliers.solving_set.interval_bounds import IntervalBounds
from twinbench.verification.outliers.answers import true_weights


def flat(rows, columns, seed):
    return workloads.normal(rows, 3, seed) @ workloads.normal(3, columns, seed)


@pytest.fixture(params=[workloads.clusters, workloads.heavy_tails, workloads.offset, flat])
def points(request):
    return request.param(450, 37, 0)


def decode(points):
    quantizer = fit_quantizer(points)
    codes = encode(points, quantizer)
    # The steps are kept in float32, whose rounding the margin covers apart.
    decoded = codes.words[: len(points)].view(np.int16)[:, :37] * codes.scales[:, 1:].astype(float)
    return (points - quantizer.centre) / quantizer.unit, decoded, codes


def test_no_code_misses_its_point_by_more_than_the_error(points):
    offsets, decoded, codes = decode(points)
    misses = np.linalg.norm(decoded - offsets, axis=1) / np.linalg.norm(offsets, axis=1)
    assert misses.max() - 1e-7 <= codes.error < 1e-4


def test_projections_lie_no_farther_apart_than_their_codes(points):
    _, decoded, codes = decode(points)
    rounding = 1e-7 * np.linalg.norm(decoded, axis=1)
    assert np.all(
        cdist(codes.projections, codes.projections) <= cdist(decoded, decoded) + rounding + rounding[:, None]
    )


@pytest.mark.parametrize("k", [1, 20, 449])
@pytest.mark.parametrize("cutoff", [0.0, np.inf])
def test_bounds_from_codes_are_never_under_the_weights(points, k, cutoff):
    index = quantized_index(points)
    bounds = index.bound_rows(np.arange(len(points)), k + 1, cutoff).weights
    ratios = bounds / true_weights(points, k)[index.rows]
    assert ratios.min() >= 1
    assert cutoff or np.median(ratios) < 1.1


@pytest.mark.parametrize(("k", "slack"), [(1, 1.01), (20, 1.02), (127, 1.1)])
def test_bounds_from_all_pairs_are_nearly_the_weights(points, k, slack):
    index = quantized_index(points)
    ratios = bound_all(index, k + 1).weights / true_weights(points, k)[index.rows]
    assert 1 <= ratios.min() <= np.median(ratios) < slack


@pytest.mark.parametrize("k", [1, 20, 200])
def test_intervals_hold_the_bounds_closely(points, k):
    index, members, bounds = quantized_index(points), points[::2].copy(), np.full(len(points), np.inf)
    intervals = IntervalBounds(index, k, bounds, is_only_node=False)
    for fresh, part in (True, members[:30]), (False, members[30:]):
        intervals.update(encode(part, index.quantizer), Round(fresh, 0.0, 0.0), len(points))
    exact = np.sort(cdist(points[index.rows], members))[:, :k].sum(axis=1)
    assert np.all(exact <= bounds)
    for cutoff in np.sort(exact)[250::20]:
        undecided = intervals.undecided(cutoff, 1)
        assert {*np.flatnonzero(exact <= cutoff), exact.argmax()} <= set(undecided)
        assert len(undecided) < np.count_nonzero(exact <= cutoff) + 20


def test_rows_that_codes_cannot_resolve_get_none():
    points = workloads.normal(20_000, 20)
    assert quantized_index(points) is not None
    assert quantized_index(points + 1e6 * (np.arange(20_000) % 3)[:, None]) is None
    assert quantized_index(np.column_stack([points, 60.0 * np.arange(20_000)])) is None
