"""The default test of independence holds its level, and keeps its power, on sparse tables."""

import itertools

import numpy as np
import pytest
from scipy import stats

from twinbench import bayesnet
from twinbench.impl.bayesnet.scores.permutation_test import Margin, moments
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet import permutation_test


def statistic(x, y):
    observed = stats.contingency.crosstab(x, y).count
    w_x, w_y = (np.minimum(1, len(x) ** 0.5 / observed.sum(axis=axis)) for axis in (1, 0))
    return w_x @ (observed - stats.contingency.expected_freq(observed)) ** 2 @ w_y


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ("a", "a"),
        ("aab", "aab"),
        ("aabc", "aabb"),
        ("aaabc", "abbcc"),
        ("aabbcd", "aaabbc"),
        ("aaaabbc", "aaaabbc"),
    ],
)
def test_the_moments_are_those_of_all_permutations(x, y):
    found = [statistic(list(x), each) for each in set(itertools.permutations(y))]
    counts = [np.unique(list(each), return_counts=True)[1] for each in (x, y)]
    twice = (Margin(np.tile(each, 2), np.arange(2).repeat(len(each))) for each in counts)
    wanted = np.mean(found), np.var(found), np.mean((found - np.mean(found)) ** 3)
    assert moments(*twice) == pytest.approx(np.multiply(wanted, 2), abs=1e-12)
    assert permutation_test.moments(*counts) == pytest.approx(wanted, abs=1e-12)


def test_the_statistic_and_its_degrees_add_up_over_the_configurations(twin):
    data = np.random.default_rng(0).geometric(0.5, size=(80, 3))
    parts = [data[data[:, 2] == z, :2].T for z in set(data[:, 2])]
    found = twin.ci_test(data, 0, 1, [2])
    assert found.statistic == pytest.approx(sum(statistic(*part) for part in parts))
    assert found.dof == sum((len(set(x)) - 1) * (len(set(y)) - 1) for x, y in parts)


def test_on_a_full_table_it_is_pearsons(twin):
    data = np.random.default_rng(0).integers(3, size=(20_000, 3))
    assert twin.ci_test(data, 0, 1, [2]) == pytest.approx(
        twin.ci_test(data, 0, 1, [2], kind="chi2"), rel=0.01
    )


@pytest.mark.parametrize(
    ("rows", "states", "given", "skew", "least"),
    [(1000, 3, 4, 0, 10), (300, 10, 1, 1.5, 3), (100, 50, 0, 0, 3), (60, 2, 0, 4, 1), (500, 2, 0, 0, 10)],
)
def test_it_holds_its_level(rows, states, given, skew, least):
    """A test of the level 5% rejects over 32 of 400 samples one time in 250."""
    weights = np.arange(1.0, states + 1) ** -skew
    samples = np.random.default_rng(0).choice(states, (400, rows, 2 + given), p=weights / weights.sum())
    rejected = sum(bayesnet.ci_test(data, 0, 1, range(2, 2 + given)).p_value < 0.05 for data in samples)
    assert least <= rejected <= 32


def test_it_finds_a_copy_given_as_many_configurations_as_rows(twin):
    data = np.random.default_rng(0).integers(4, size=(1000, 6))[:, [0, *range(6)]]
    assert twin.ci_test(data, 0, 1, range(2, 7)).p_value < 1e-9
    assert twin.ci_test(data, 0, 1, range(2, 7), kind="g2").p_value == pytest.approx(1)


def test_one_row_in_two_rare_states_gets_a_p_value_between_fishers_and_the_mid_p(twin):
    rows = [[1, 1], [1, 0], [1, 0], [0, 1], [0, 1], *[[0, 0]] * 95]
    exact = stats.fisher_exact([[1, 2], [2, 95]]).pvalue
    assert exact - stats.hypergeom.pmf(1, 100, 3, 3) / 2 < twin.ci_test(rows, 0, 1).p_value < exact


def test_the_reference_refuses_more_states_than_its_matrices_can_hold():
    data = np.arange(permutation_test.MOST_STATES + 1)[:, None] // [1, 1_000]
    with pytest.raises(ValueError, match="at most 4,096 states"):
        reference.ci_test(data, 0, 1)
    assert bayesnet.ci_test(data, 0, 1).p_value == 1


def test_what_no_permutation_changes_has_a_p_value_of_1(twin):
    data = np.column_stack([np.arange(500), np.arange(500) % 7, np.zeros(500, int)])
    assert [twin.ci_test(data, *each).p_value for each in ((0, 1), (1, 2), (1, 2, [0]))] == [1, 1, 1]
