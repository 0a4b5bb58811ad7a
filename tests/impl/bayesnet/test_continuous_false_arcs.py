"""Continuous `auto` finds no arc among independent columns of any shape, and still finds the real ones."""

import numpy as np
import pytest

from twinbench import bayesnet
from twinbench.benchmarks.bayesnet.gaussian.false_arcs import LAWS, samples_with_arcs
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.reference import bayesnet as reference


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize(
    ("variables", "rows"), [(2, 4), (2, 1000), (3, 8), (10, 5), (10, 100), (50, 30), (100, 6), (100, 400)]
)
def test_no_arc_in_19_of_20_samples(law, variables, rows):
    assert samples_with_arcs(law, variables, rows, 40) <= 2


@pytest.mark.parametrize(("variables", "rows"), [(2, 1_000_000), (1000, 4), (1000, 50)])
def test_no_arc_in_19_of_20_long_or_wide_samples(variables, rows):
    assert samples_with_arcs("normal", variables, rows, 20) <= 1


def mostly_zeros(seed):
    generator = np.random.default_rng(seed)
    return generator.exponential(size=(1000, 30)) * (generator.random((1000, 30)) < 0.015)


def test_no_arc_in_19_of_20_samples_of_mostly_zeros():
    assert sum(bayesnet.learn(mostly_zeros(seed)).adjacency.any() for seed in range(40)) <= 2


@pytest.mark.parametrize("twin", [bayesnet, reference])
def test_columns_that_are_zero_in_the_same_rows_are_joined(twin):
    data = mostly_zeros(0)[:, :8]
    data[:, 1] = np.sqrt(data[:, 0])
    assert twin.learn(data).arcs in ([(0, 1)], [(1, 0)])


def skewed_pairs(law, rows, seed):
    """Columns 0 and 1 are dependent, so are 2 and 3, and no others."""
    data = getattr(np.random.default_rng(seed), law)(size=(rows, 12))
    data[:, [1, 3]] = data[:, [0, 2]] + 0.1 * np.tanh(data[:, [1, 3]])
    return data


@pytest.mark.parametrize("law", ["exponential", "lognormal", "standard_cauchy"])
@pytest.mark.parametrize("rows", [25, 2000])
def test_dependent_columns_with_outliers_are_joined(law, rows):
    for seed in range(10):
        graph = bayesnet.learn(skewed_pairs(law, rows, seed)).adjacency
        assert (graph | graph.T)[[0, 2], [1, 3]].all()


def with_shared_shocks(shocks):
    data = np.random.default_rng(0).normal(size=(1000, 4))
    data[:shocks, :2] += 30
    return data


@pytest.mark.parametrize("twin", [bayesnet, reference])
def test_one_shared_outlier_is_chance_and_twenty_are_not(twin):
    assert len(twin.learn(with_shared_shocks(1), kind="bic", penalty=5.0).arcs) == 1
    assert twin.learn(with_shared_shocks(1)).arcs == []
    assert twin.learn(with_shared_shocks(1), required=[(0, 1)]).arcs == [(0, 1)]
    assert len(twin.learn(with_shared_shocks(20)).arcs) == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_twins_and_the_ranks_drop_the_same_components(seed):
    data = skewed_pairs("standard_cauchy", 40, seed).round(1)  # Some values tie.
    alone, shares = bayesnet.learn(data).arcs, np.split(data, [0, 15])
    assert alone == reference.learn(data).arcs
    assert each_rank(lambda comm: bayesnet.learn(shares[comm.Get_rank()], comm=comm).arcs, 3) == [alone] * 3


def clusters(rows, variables, spread, seed):
    random = np.random.default_rng(seed)
    return random.integers(2, size=(rows, variables)) + random.normal(0, spread, (rows, variables))


@pytest.mark.parametrize("spread", [0.01, 0.1])
@pytest.mark.parametrize(("variables", "rows"), [(3, 6), (30, 8), (30, 12), (40, 20), (40, 70)])
def test_no_arc_in_19_of_20_samples_of_two_clusters(variables, rows, spread):
    samples = (clusters(rows, variables, spread, seed) for seed in range(100))
    assert sum(bayesnet.learn(sample).adjacency.any() for sample in samples) <= 5


def test_dependent_columns_of_two_clusters_are_joined_on_any_ranks():
    data = clusters(20, 10, 0.05, seed=0)
    data[:, 1] = data[:, 0] + np.random.default_rng(1).normal(0, 0.02, 20)
    shares = np.split(data, [0, 7])
    found = each_rank(lambda comm: bayesnet.learn(shares[comm.Get_rank()], comm=comm).arcs, 3)
    assert [set(map(frozenset, arcs)) for arcs in found] == [{frozenset((0, 1))}] * 3
