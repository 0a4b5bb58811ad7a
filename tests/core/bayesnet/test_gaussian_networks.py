"""Linear-Gaussian networks: random ones, samples, fits, divergences and files."""

import gzip
import json
import pickle

import numpy as np
import pytest
from scipy import stats

from twinbench import bayesnet
from twinbench.impl.bayesnet import gaussian_networks
from twinbench.impl.jit import threads
from twinbench.impl.jit.thresholds import overridden
from twinbench.reference import bayesnet as reference

DOCUMENT = {
    "nodes": ["yield", "rain", "sun"],
    "arcs": [["sun", "yield"], ["rain", "yield"], ["rain", "sun"]],
    "cpds": {
        "sun": {"coefficients": {"(Intercept)": [8], "rain": [-0.5]}, "variance": [1], "parents": ["rain"]},
        "rain": {"coefficients": {"(Intercept)": [2]}, "variance": [4], "parents": []},
        "yield": {
            "coefficients": {"(Intercept)": [1], "sun": [3], "rain": [1]},
            "variance": [0.25],
            "parents": ["sun", "rain"],
        },
    },
}
MEANS, COVARIANCES = np.array([24, 2, 7]), np.array([[10.25, -2, 4], [-2, 4, -2], [4, -2, 2]])
TEXT = json.dumps(DOCUMENT)


@pytest.fixture
def farm(tmp_path):
    (tmp_path / "farm.json").write_text(TEXT)
    return tmp_path / "farm.json"


def same(a, b):
    numbers = (np.vstack([each.weights, each.intercepts, each.variances]) for each in (a.model, b.model))
    return a.names == b.names and a.arcs == b.arcs and np.array_equal(*numbers)


def test_a_sample_has_the_normal_distribution_that_the_file_implies(twin, farm):
    rows = twin.load(farm).sample(40_000, seed=3)
    assert list(rows) == DOCUMENT["nodes"]
    white = np.linalg.solve(np.linalg.cholesky(COVARIANCES), (rows.to_numpy() - MEANS).T)
    assert np.cov(white) == pytest.approx(np.eye(3), abs=0.02)
    assert min(stats.kstest(column, "norm").pvalue for column in white) > 0.01


def test_a_sample_depends_on_the_seed_alone(farm, monkeypatch):
    expected, network = reference.load(farm).sample(300, seed=5), bayesnet.load(farm)
    monkeypatch.setattr(threads, "count", lambda: 3)
    with overridden(gaussian_networks, SAMPLED_ROWS_PER_THREAD=10):
        assert network.sample(300, seed=5).equals(expected)
    assert network.sample(7, seed=5).equals(expected[:7])
    assert not (network.sample(300, seed=6) == expected).any(axis=None)
    assert network.sample(0).shape == (0, 3)


@pytest.mark.parametrize("graph", ["erdos-renyi", "scale-free"])
@pytest.mark.parametrize(
    ("variables", "degree", "arcs"), [(1, 2, 0), (9, 0, 0), (6, 99, 15), (9, 1, 4), (20, 16, 160)]
)
def test_a_random_network_has_the_mean_degree(graph, variables, degree, arcs):
    assert len(bayesnet.random_gaussian_network(variables, degree=degree, graph=graph).arcs) == arcs


def test_random_networks_have_the_published_parameters_and_hubs_only_if_scale_free():
    even, hubs = (
        bayesnet.random_gaussian_network(500, degree=4, graph=g) for g in ("erdos-renyi", "scale-free")
    )
    assert (even.adjacency | even.adjacency.T).sum(axis=0).max() < 15
    assert (hubs.adjacency | hubs.adjacency.T).sum(axis=0).max() > 30
    for network in even, hubs:
        weights = network.model.weights[network.adjacency]
        assert stats.kstest(abs(weights), stats.uniform(0.25, 0.75).cdf).pvalue > 0.001
        assert stats.kstest(network.model.variances, stats.uniform(0.5, 1.5).cdf).pvalue > 0.001
        assert (weights > 0).mean() == pytest.approx(0.5, abs=0.06)
        assert np.triu(network.adjacency).sum() / 1000 == pytest.approx(0.5, abs=0.1)
    assert same(even, bayesnet.random_gaussian_network(500, degree=4))
    assert not same(even, bayesnet.random_gaussian_network(500, degree=4, seed=1))


def test_the_fit_is_least_squares_on_the_rows(twin):
    truth = twin.random_gaussian_network(12, degree=4)
    rows = truth.sample(50).to_numpy() * np.logspace(-3, 3, 12) + np.arange(12)
    model = twin.fit(rows, truth.adjacency).model
    for child, parents in enumerate(model.parents):
        beta, squares = np.linalg.lstsq(np.column_stack([np.ones(50), rows[:, parents]]), rows[:, child])[:2]
        found = model.intercepts[child], *model.coefficients[child], model.variances[child]
        assert found == pytest.approx([*beta, *squares / 50], rel=1e-6)


def test_equivalent_dags_fit_one_distribution(twin):
    truth = twin.random_gaussian_network(12, degree=2)
    rows, other = truth.sample(30), twin.extend(twin.cpdag(truth))
    assert twin.covered_reversals(truth, other)
    assert twin.kl(twin.fit(rows, truth), twin.fit(rows, other)) < 1e-12


def test_kl_and_the_held_out_likelihood_are_those_of_the_joint_normals(twin, farm):
    p = twin.load(farm)
    rows, unseen = p.sample(20)[["sun", "yield", "rain"]], p.sample(9, seed=1)
    # This DAG has one edge, so its joint distribution is the sample's with two covariances set to 0.
    q = twin.fit(rows, [("yield", "sun")])
    means, covariances = rows[list(p.names)].mean(), rows[list(p.names)].cov(ddof=0).to_numpy().copy()
    covariances[[0, 1, 1, 2], [1, 0, 2, 1]] = 0
    joint = stats.multivariate_normal(means, covariances)
    cross = -joint.logpdf(MEANS) + np.trace(np.linalg.solve(covariances, COVARIANCES)) / 2
    divergence = twin.kl(farm, q)
    assert divergence == pytest.approx(cross - stats.multivariate_normal(MEANS, COVARIANCES).entropy())
    assert (divergence.stderr, twin.kl(p, p)) == (0, pytest.approx(0, abs=1e-12))
    assert twin.held_out_log_likelihood(rows, q, unseen) == pytest.approx(joint.logpdf(unseen).mean())
    whole = unseen.round()[:1]  # Held-out rows are of the kind of the data, whatever they look like.
    assert twin.held_out_log_likelihood(rows, q, whole) == pytest.approx(joint.logpdf(whole))


def test_functions_of_graphs_take_a_gaussian_network(twin, farm):
    network = twin.load(farm)
    assert twin.shd(network, DOCUMENT["arcs"][:2]) == 3
    assert twin.accuracy(network, network)["skeleton F1"] == 1
    assert twin.markov_blanket(network, "sun") == ("yield", "rain")
    assert not twin.d_separated(network, "sun", "rain", ["yield"])
    assert set(network.to_networkx().edges) == set(map(tuple, DOCUMENT["arcs"]))


@pytest.mark.parametrize("name", ["a.json", "a.json.gz"])
def test_a_saved_or_pickled_network_comes_back_to_the_bit(twin, tmp_path, name):
    network = twin.random_gaussian_network(3000 if twin is bayesnet else 5)  # Its names pass a file's head.
    network.save(tmp_path / name)
    for back in twin.load(tmp_path / name), pickle.loads(pickle.dumps(network)):
        assert same(back, network)
        assert back.sample(2).equals(network.sample(2))


def test_a_file_may_have_its_keys_in_any_order_and_bare_numbers(farm, tmp_path):
    text = json.dumps(DOCUMENT, sort_keys=True, indent=1).replace(
        '"variance": [\n    4\n   ]', '"variance": 4'
    )
    assert '"variance": 4' in text
    (tmp_path / "a.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    assert same(bayesnet.load(tmp_path / "a.gz"), bayesnet.load(farm))


@pytest.mark.parametrize(
    ("name", "variables", "arcs"),
    [("ecoli70", 46, 70), ("magic-niab", 44, 66), ("magic-irri", 64, 102), ("arth150", 107, 150)],
)
def test_the_networks_of_pgmpy_load_by_name(name, variables, arcs):
    pytest.importorskip("pgmpy")
    network = bayesnet.load(name)
    assert (len(network.names), len(network.arcs)) == (variables, arcs)
    assert bayesnet.kl(network, bayesnet.fit(network.sample(5000), network)) < (2 * variables + arcs) / 5000


def test_pgmpy_takes_our_networks_and_files_and_we_take_its(farm, tmp_path):
    theirs = pytest.importorskip("pgmpy.models").LinearGaussianBayesianNetwork
    network = bayesnet.load(farm)
    network.save(tmp_path / "ours.json")
    for model in network.to_pgmpy(), theirs.load(tmp_path / "ours.json"):
        means, covariances = model.to_joint_gaussian()
        assert means == pytest.approx(MEANS[[1, 2, 0]])
        assert covariances == pytest.approx(COVARIANCES[np.ix_([1, 2, 0], [1, 2, 0])])
        model.save(tmp_path / "theirs.json")
        assert max(bayesnet.kl(network, model), bayesnet.kl(network, tmp_path / "theirs.json")) < 1e-12
    learned = reference.learn(network.sample(200), method="pc")
    assert type(learned.to_pgmpy()) is type(learned.dag.to_pgmpy()) is theirs
    with pytest.raises(ValueError, match="no coefficients for 'yield'"):
        bayesnet.load(learned.to_pgmpy())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[4]", "[0]", "variance of 'rain' must be positive"),
        ("[4]", "[NaN]", "variance of 'rain' must be finite"),
        ("[4]", "[4, 5]", "variance of 'rain' must be one number"),
        ("[-0.5]", '["-0.5"]', "coefficient 'rain' of 'sun' must be one number"),
        ('"rain": [-0.5]', '"snow": [-0.5]', "coefficients of 'sun' disagree on 'rain'"),
        (', ["rain", "sun"]]', "]", "disagree on rain -> sun"),
        ('"rain", "sun"], "arcs"', '"rain"], "arcs"', "'sun' .*not among the variables"),
        ('"rain", "sun"], "arcs"', '"rain", "sun", "wind"], "arcs"', "no coefficients for 'wind'"),
        ('"rain": {', '"sun": {', "'sun' is repeated"),
        ('"cpds"', '"tables"', "must have 'cpds'"),
        (', "parents": []', "", "'rain' in cpds must have 'parents'"),
        ("}}}", "}", "farm.json"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(farm, old, new, message):
    assert TEXT.count(old) == 1
    farm.write_text(TEXT.replace(old, new))
    with pytest.raises(ValueError, match=message):
        bayesnet.load(farm)
