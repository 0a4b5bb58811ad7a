import itertools
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

FIVE_ROWS = [[0, 0, 0], [1, 1, 1], [2, 2, 2], [0, 0, 1], [3, 3, 3]]
KINDS = ["bdeu", "bds", "k2", "loglik", "aic", "bic", "qnml", "bdm"]
CHAIN = np.eye(3, k=1, dtype=bool)


@pytest.fixture
def data():
    return np.random.default_rng(0).integers([2, 3, 2], size=(40, 3))


def test_the_scores_that_pgmpy_gets_wrong(twin):
    assert twin.local_score(FIVE_ROWS, 2, [0, 1], kind="k2") == pytest.approx(-7.154615, abs=1e-6)
    assert twin.local_score(FIVE_ROWS, 2, [0, 1], kind="bds") == pytest.approx(-8.540910, abs=1e-6)
    for dag in ([[0, 1], [0, 0]], [[0, 0], [1, 0]]):
        score = twin.score([[0, 0], [1, 1], [0, 1], [1, 1]], dag, states=[2, 3])
        assert score == pytest.approx(-8.399182, abs=1e-6)


@pytest.mark.parametrize("parents", [70, 1100])
def test_rows_alone_in_their_configurations_each_cost_ln_r(twin, parents):
    data = np.column_stack([np.arange(parents) % 2, np.eye(parents, dtype=int)])
    states = [3] + [2] * parents
    for kind in ("bdeu", "bds", "k2"):
        score = twin.local_score(data, 0, range(1, parents + 1), kind=kind, states=states)
        assert score == pytest.approx(-parents * math.log(3), rel=1e-10)
    wanted = -(2.0**71) if parents == 70 else -math.inf
    assert twin.local_score(data, 0, range(1, parents + 1), kind="aic", states=states) == pytest.approx(
        wanted
    )
    qnml = twin.local_score(data, 0, range(1, parents + 1), kind="qnml", states=states)
    assert qnml == pytest.approx(-parents * math.log(3), rel=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_a_constant_column_scores_0_and_tells_nothing(twin, data, kind):
    data[:, 2] = 0
    assert twin.local_score(data, 2, [0, 1], kind=kind) == pytest.approx(0, abs=1e-10)
    assert twin.local_score(data, 0, [1, 2], kind=kind) == pytest.approx(
        twin.local_score(data, 0, [1], kind=kind)
    )


@pytest.mark.parametrize("ess", [1e-300, 1e-9, 1e6, 1e15])
def test_an_extreme_ess_keeps_its_digits(twin, ess):
    logs = [math.log(ess / 2 + n) for count in (500, 3) for n in range(count)]
    wanted = math.fsum(logs + [-math.log(ess + n) for n in range(503)])
    assert twin.local_score([[0]] * 500 + [[1]] * 3, 0, [], ess=ess) == pytest.approx(wanted, rel=1e-10)


def test_qnml_is_a_ratio_of_normalised_maximum_likelihoods(twin):
    def likelihood(sequence):
        return math.prod(Fraction(sequence.count(value), len(sequence)) for value in sequence)

    def nml(sequence, states):
        return likelihood(sequence) / sum(
            map(likelihood, itertools.product(range(states), repeat=len(sequence)))
        )

    rows = [(0, 0), (1, 2), (1, 2), (1, 0)]
    wanted = math.log(nml(rows, 6) / nml([row[0] for row in rows], 2))
    assert twin.local_score(rows, 1, [0], kind="qnml") == pytest.approx(wanted, rel=1e-12)


def test_bd_is_the_product_of_its_predictions(twin, data):
    alpha = np.random.default_rng(1).uniform(0.1, 3, (3, 2, 2))
    urn, wanted = alpha.copy(), 0.0
    for child, first, second in data:
        wanted += math.log(urn[first, second, child] / urn[first, second].sum())
        urn[first, second, child] += 1
    assert twin.local_score(data, 0, [1, 2], kind="bd", alpha=alpha.reshape(6, 2)) == pytest.approx(wanted)


@pytest.mark.parametrize("usual", [0.3, 0.99])
def test_bdm_is_the_mean_of_eight_bd_likelihoods_less_their_charges(twin, usual):
    data = np.random.default_rng(0).geometric([0.5, usual], size=(3000, 2)) - 1
    data[:, 0] *= 2  # Half the states never occur.
    _, codes, counts = np.unique(data[:, 0], return_inverse=True, return_counts=True)
    seen, q = np.column_stack([codes, data[:, 1]]), len(set(data[:, 1]))
    priors = [(0.02, 0), (0.5, 0), (2, 0), (0.15, 0.5), (0.7, 0.75), (3, 0.75), (12, 1), (60, 1)]
    alphas = [size * counts**tilt / np.sum(counts**tilt) for size, tilt in priors]

    def likelihoods(parents):
        return np.array([twin.local_score(seen, 0, parents, kind="bd", alpha=alpha) for alpha in alphas])

    def at_its_mean(alpha, n):
        return np.sum(stats.nbinom.logpmf(n, alpha, alpha / (alpha + n)) + special.gammaln(n + 1))

    alone = np.logaddexp.reduce(likelihoods([])) - math.log(8)
    pooled = [((a.sum() + 1) * q * 2999 / (3000 - q) - 1) * a / a.sum() for a in alphas]
    charges = np.maximum(0, [at_its_mean(a, counts) - at_its_mean(a.sum(), 3000) - alone for a in pooled])
    wanted = np.logaddexp.reduce(likelihoods([1]) - charges) - math.log(8)
    assert charges.max() > 1
    assert twin.local_score(data, 0, [], kind="bdm") == pytest.approx(alone, rel=1e-12)
    assert twin.local_score(data, 0, [1], kind="bdm") == pytest.approx(wanted, rel=1e-12)


def test_bdm_gains_nothing_from_an_identifier(twin):
    data = np.column_stack([np.random.default_rng(0).integers(40, size=2000), np.arange(2000)])
    assert twin.local_score(data, 0, [1], kind="bdm") <= twin.local_score(data, 0, [], kind="bdm")


def test_bd_with_ones_is_k2(twin, data):
    big = np.tile(data, (30, 1))
    for alpha in (1, {0: [1, 1], 1: np.ones((2, 3)), 2: 1}):
        assert twin.score(big, CHAIN, kind="bd", alpha=alpha) == pytest.approx(
            twin.score(big, CHAIN, kind="k2")
        )


def test_bde_takes_its_parameters_from_the_prior(twin, data):
    prior = twin.fit(data[:9], CHAIN, states=[2, 3, 2])
    joint = np.einsum("a,ab,bc->cab", *map(prior.model.factor, range(3)))
    wanted = twin.local_score(data, 1, [2, 0], kind="bd", alpha=5 * joint.reshape(4, 3))
    assert twin.local_score(data, 1, [2, 0], kind="bde", ess=5, prior=prior) == pytest.approx(wanted)
    forward, backward = (twin.score(data, dag, kind="bde", prior=prior) for dag in (CHAIN, CHAIN.T))
    assert forward == pytest.approx(backward, rel=1e-12)


def test_bde_matches_variables_and_states_by_name(twin):
    prior = twin.random_network(4, seed=1)
    frame = prior.sample(50)
    turned = frame.iloc[:, ::-1].apply(
        lambda column: column.cat.reorder_categories(column.cat.categories[::-1])
    )
    first, second = (twin.score(each, prior, kind="bde", prior=prior) for each in (frame, turned))
    assert first == pytest.approx(second)


def test_bde_refuses_data_that_the_prior_rules_out(twin):
    prior = twin.fit([[0]], [[0]], ess=0, states=[2])
    assert twin.score([[0]], [[0]], kind="bde", prior=prior, states=[2]) == pytest.approx(0, abs=1e-12)
    with pytest.raises(ValueError, match="probability 0"):
        twin.score([[0], [1]], [[0]], kind="bde", prior=prior)


def test_a_family_scores_the_difference_of_two_sets(twin, data):
    difference = twin.marginal_likelihood(data, [0, 1, 2], ess=3) - twin.marginal_likelihood(
        data, [1, 2], ess=3
    )
    assert difference == pytest.approx(twin.local_score(data, 0, [1, 2], ess=3))
    assert twin.marginal_likelihood(data, []) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda data: data.astype(np.uint8),
        lambda data: data.astype(float),
        pd.DataFrame,
        lambda data: pd.DataFrame(data * 10 - 5).astype(str),
        lambda data: pd.DataFrame(data).astype("Int64"),
        lambda data: pd.DataFrame(data + 0.5).astype("category"),
    ],
)
def test_every_form_of_a_table_scores_the_same(twin, data, convert):
    assert twin.score(convert(data), CHAIN) == pytest.approx(twin.score(data, CHAIN))


def test_unseen_categories_are_states(twin, data):
    frame = pd.DataFrame(data).astype(pd.CategoricalDtype(range(4)))
    assert twin.score(frame, CHAIN) == pytest.approx(twin.score(data, CHAIN, states=[4, 4, 4]))
    assert twin.score(pd.DataFrame(data), CHAIN, states=[4, 4, 4]) == pytest.approx(twin.score(frame, CHAIN))
