import math

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

from tests.bayesnet_strategies import families
from twinbench import bayesnet
from twinbench.reference import bayesnet as reference

DATA = np.random.default_rng(0).integers([2, 3, 2, 2], size=(90, 4))


def counts(*columns):
    return stats.contingency.crosstab(*columns).count


def test_entropy_and_information_are_scipys(twin):
    def entropy(*variables):
        return stats.entropy(counts(*DATA.T[list(variables)]).ravel())

    assert twin.entropy(DATA, 1) == pytest.approx(entropy(1))
    assert twin.entropy(DATA, [0, 1], given=2) == pytest.approx(entropy(0, 1, 2) - entropy(2))
    wanted = entropy(0, 3) + entropy(1, 2, 3) - entropy(0, 1, 2, 3) - entropy(3)
    assert twin.mutual_information(DATA, 0, [1, 2], [3]) == pytest.approx(wanted)


def test_chi2_sums_scipys_statistic_over_the_configurations(twin):
    parts = [stats.chi2_contingency(counts(*DATA[DATA[:, 2] == z, :2].T)).statistic for z in (0, 1)]
    assert twin.ci_test(DATA, 0, 1, [2], kind="chi2") == pytest.approx(
        (sum(parts), 4, stats.chi2.sf(sum(parts), 4))
    )


def test_the_bayes_test_compares_four_marginal_likelihoods(twin):
    xyz, z, xz, yz = (twin.marginal_likelihood(DATA, each) for each in ([0, 1, 2], [2], [0, 2], [1, 2]))
    test = twin.ci_test(DATA, 0, 1, [2], kind="bayes")
    assert test.statistic == pytest.approx(xyz + z - xz - yz)
    assert test.p_value > 0.5 > twin.ci_test(DATA[:, [0, 0]], 0, 1, kind="bayes").p_value


def test_the_exact_expected_entropy_is_the_mean_over_posterior_draws(twin):
    rows, random = [[0, 0], [0, 0], [1, 0], [2, 1]], np.random.default_rng(0)
    draws = sum(
        stats.entropy(random.dirichlet(np.add(seen, 0.5), 200_000), axis=1) for seen in ([2, 1, 0], [0, 0, 1])
    )
    assert twin.expected_entropy(rows, 0, [1], ess=3) == pytest.approx(draws.mean(), abs=5 * stats.sem(draws))


def test_the_approximate_expected_entropy_nears_the_exact_one(twin):
    assert twin.expected_entropy([[0], [1]], 0, kind="k2", exact=False) == pytest.approx(math.log(2) - 1 / 8)
    exact, near = (
        twin.expected_entropy(np.tile(DATA, (50, 1)), 1, [0], exact=each) for each in (True, False)
    )
    assert near == pytest.approx(exact, abs=1e-6)


def test_bdeu_and_not_bds_prefers_a_copy_of_a_parent(twin):
    rows = [[0, 0, 0], [1, 1, 1]] * 5
    true, learned = np.zeros((2, 3, 3), bool)
    true[0, 2] = learned[0, 2] = learned[1, 2] = True
    (found,) = twin.max_entropy_violations(rows, learned, true)
    assert found[:4] == (2, "bdeu", (0,), (1,))
    gain = 2 * sum(math.log((1 / 8 + n) / (1 / 4 + n) / ((1 / 4 + n) / (1 / 2 + n))) for n in range(5))
    assert found.gain == pytest.approx(gain)
    assert twin.max_entropy_violations(DATA[:, :3], learned, true) == []


@given(families(1))
def test_the_twins_agree(case):
    data, states, x, (y, *others) = case

    def measures(twin):
        found = [twin.entropy(data, x, others), twin.mutual_information(data, x, y, others)]
        for kind in ("moments", "chi2", "bayes"):
            found += twin.ci_test(data, x, y, others, kind=kind, states=states)[:2]
        for kind in ("loglik", "aic", "bic", "qnml"):
            found.append(twin.local_score(data, x, others, kind=kind, states=states))
        for kind, exact in (("bdeu", True), ("bds", False), ("k2", True)):
            found.append(twin.expected_entropy(data, x, others, kind=kind, exact=exact, states=states))
        return found

    assert measures(bayesnet) == pytest.approx(measures(reference), abs=1e-9)
