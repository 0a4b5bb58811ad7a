"""The facts on which searches in many columns rest."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from twinbench import outliers
from twinbench.benchmarks.outliers import workloads
from twinbench.impl.outliers.dispatch import quantized_index
from twinbench.impl.outliers.quantized.all_pairs import bound_all
from twinbench.impl.outliers.quantized.dot_products import SEGMENT_COLUMNS
from twinbench.impl.outliers.quantized.encoding import MAX_SEGMENT_LENGTH, encode, fit_quantizer
from twinbench.impl.outliers.quantized.index import QuantizedIndex
from twinbench.impl.outliers.solving_set import node
from twinbench.impl.outliers.solving_set.exact_bounds import Round
from twinbench.impl.outliers.solving_set.interval_bounds import IntervalBounds
from twinbench.reference import outliers as reference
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


def test_rounding_cannot_lengthen_a_segment_past_int32():
    assert (MAX_SEGMENT_LENGTH + SEGMENT_COLUMNS**0.5 / 2) ** 2 < 2**31


@pytest.mark.parametrize("columns", [255, 256, 257, 513, 100_001])
def test_the_greatest_products_of_codes_do_not_overflow(columns):
    """Equal and opposite rows reach the bound of Cauchy and Schwarz, in every segment or in a single one."""
    rows = np.ones((4, columns))
    rows[1, SEGMENT_COLUMNS:], rows[2, :-2], rows[3, ::2] = 0, 0, -1
    points = np.vstack([rows, -rows, 0.75 * rows])
    quantizer = fit_quantizer(points, projects=False)._replace(centre=np.zeros((1, columns)))
    index = QuantizedIndex(points, quantizer)
    codes = index.codes.words[: len(points)].view(np.int16).astype(float)
    assert np.vecdot(codes, codes).max() > 0.99 * max(1, columns // SEGMENT_COLUMNS) * MAX_SEGMENT_LENGTH**2

    exact, bounds = cdist(points, points).sum(axis=1)[index.rows], np.full(len(points), np.inf)
    intervals = IntervalBounds(index, len(points), bounds, is_only_node=False)
    intervals.update(encode(points, quantizer), Round(True, 0.0, 0.0), len(points))
    assert np.all((exact <= bounds) & (bounds < 1.01 * exact))
    assert bound_all(index, len(points)).weights == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("rounding", [-0.499, 0.499], ids=["lengthens", "shortens"])
@pytest.mark.parametrize("ratio", [1e-3, 1, 1.24, 1.26, 100])
def test_bounds_hold_where_all_rounding_errors_add_up(rounding, ratio):
    """Two rows lie on opposite sides of the centre, and both codes err as far as they can along that line."""
    columns = 4 * SEGMENT_COLUMNS
    row = np.full(columns, MAX_SEGMENT_LENGTH // SEGMENT_COLUMNS**0.5 + rounding)
    row[0] = np.sqrt(MAX_SEGMENT_LENGTH**2 - np.sum(row[1:SEGMENT_COLUMNS] ** 2))  # Sets the scale to 1.
    points, exact = np.array([row, -ratio * row]), (1 + ratio) * np.linalg.norm(row)
    quantizer = fit_quantizer(points, projects=False)._replace(centre=np.zeros((1, columns)))
    index = QuantizedIndex(points, quantizer)
    assert index.codes.error > 0.99 * 0.5 / row[1]
    assert np.all(bound_all(index, 2).weights >= exact)
    assert np.all(index.bound_rows(np.arange(2), 2, 0.0).weights >= exact)

    # A node's member may come from another node, and be longer than any of its own rows.
    bounds = np.full(1, np.inf)
    intervals = IntervalBounds(QuantizedIndex(points[:1], quantizer), 1, bounds, is_only_node=False)
    intervals.update(encode(points[1:], quantizer), Round(True, 0.0, 0.0), 1)
    lower = intervals._tiles.lower[0]
    assert lower <= exact <= bounds[0]
    assert ratio != 1 or min(exact - lower, bounds[0] - exact) < 0.1 * index.codes.error * exact


@pytest.mark.parametrize("method", ["auto", "solving-set"])
def test_rows_of_several_segments_get_the_answer_of_the_reference(monkeypatch, method):
    monkeypatch.setattr(node, "MIN_INTERVAL_ROWS", 0)
    points = workloads.sphere(200, 601, 0)
    ours, theirs = (twin.top(points, 10, 5, method=method, m=20) for twin in (outliers, reference))
    for field in ("rows", "weights", "solving_set"):
        assert np.array_equal(getattr(ours, field), getattr(theirs, field))


def test_codes_stay_fine_enough_to_prune_a_sphere_in_many_columns():
    points = workloads.sphere(400, 10_000, 0)
    assert quantized_index(points).codes.error < 1.5e-4
    assert outliers.top(points).stats.distances < 0.75 * len(points) ** 2


def test_a_first_stage_decides_about_half_of_the_undecided_rows():
    points = workloads.sphere(1_500, 1_000, 0)
    index, members = quantized_index(points), points[:500]
    intervals = IntervalBounds(index, 50, np.full(len(points), np.inf), is_only_node=True)
    intervals.update(encode(members, index.quantizer), Round(True, 0.0, 0.0), len(points))
    undecided = intervals.undecided(0.0, 200)
    first = intervals.first_stage(undecided, 200)
    intervals.set_exact(first, np.sort(cdist(index.points_at(first), members))[:, :50].sum(axis=1))
    assert len(first) + len(intervals.undecided(0.0, 200)) < 0.6 * len(undecided)


def test_rows_that_codes_cannot_resolve_get_none():
    points = workloads.normal(20_000, 20)
    assert quantized_index(points) is not None
    assert quantized_index(points + 1e6 * (np.arange(20_000) % 3)[:, None]) is None
    assert quantized_index(np.column_stack([points, 60.0 * np.arange(20_000)])) is None
