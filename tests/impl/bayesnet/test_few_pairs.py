"""Scores and fits of a sparse graph multiply only the columns that share a family."""

import numpy as np
import pytest

from twinbench import bayesnet
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.bayesnet.settings import GAUSSIAN_KINDS
from twinbench.impl.bayesnet import moments
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import bayesnet as reference

NETWORK = bayesnet.random_gaussian_network(20, degree=3)


@pytest.fixture(autouse=True)
def few_pairs_in_short_blocks():
    with overridden(moments, FEWEST_PRODUCTS=0, PAIRS_PER_NEEDED=0, BLOCK_CELLS=0, FEWEST_BLOCK_ROWS=27):
        yield


def table(order="C"):
    return np.asarray((NETWORK.sample(100).to_numpy() + 1e4) * np.geomspace(1e-9, 1e9, 20), order=order)


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("kind", GAUSSIAN_KINDS)
def test_the_score_is_the_references(kind, order):
    expected = reference.score(table(), NETWORK.adjacency, kind=kind)
    assert bayesnet.score(table(order), NETWORK.adjacency, kind=kind) == pytest.approx(expected, rel=1e-10)


def test_the_fit_is_the_references_on_uneven_ranks():
    shares, expected = np.split(table(), [0, 31]), reference.fit(table(), NETWORK.adjacency).model
    for found in each_rank(
        lambda comm: bayesnet.fit(shares[comm.Get_rank()], NETWORK.adjacency, comm=comm), 3
    ):
        np.testing.assert_allclose(found.model.weights, expected.weights, rtol=1e-8)
        np.testing.assert_allclose(found.model.variances, expected.variances, rtol=1e-8)


def test_collinear_columns_are_refused_only_in_one_family():
    data = table()
    data[:, 7] = 2 * data[:, 3]
    assert bayesnet.score(data, [(3, 4), (7, 5)]) == pytest.approx(reference.score(data, [(3, 4), (7, 5)]))
    with pytest.raises(ValueError, match="3, 7 are collinear"):
        bayesnet.score(data, [(3, 4), (7, 4)])
