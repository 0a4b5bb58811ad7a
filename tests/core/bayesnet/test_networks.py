import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from twinbench import bayesnet
from twinbench.reference import bayesnet as reference

BIF = """// A comment, and the forms that older writers use.
network "two" { property "software; any"; }
variable rain { type discrete [ 2 ] { yes, no }; property position = (1, 2); }
variable "wet grass" { type discrete[3] { "<5" 5-12 a/b }; } /* another */
probability ( rain ) { table 0.25 0.75; }
probability ( "wet grass" | rain ) { (no) 0.1, 0.2, 0.7; default 0.33, 0.33, 0.33; }
"""


def joint(network):
    """By enumeration."""
    model, table = network.model, np.empty(network.states)
    for row in itertools.product(*map(range, network.states)):
        families = enumerate(model.parents)
        table[row] = math.prod(model.factor(v)[*(row[p] for p in parents), row[v]] for v, parents in families)
    return table


def same(a, b):
    tables = zip(a.model.tables, b.model.tables, strict=True)
    return (a.names, a.labels, a.arcs) == (b.names, b.labels, b.arcs) and all(
        (x == y).all() for x, y in tables
    )


def test_samples_follow_the_joint_distribution_in_both_twins():
    network = bayesnet.random_network(4, states=(2, 2), seed=1)
    frame = network.sample(40_000, seed=2**64 - 1)
    assert frame[:500].equals(reference.random_network(4, states=(2, 2), seed=1).sample(500, seed=2**64 - 1))
    assert (
        stats.chisquare(
            frame.groupby(list(frame), observed=False).size(), 40_000 * joint(network).ravel()
        ).pvalue
        > 1e-6
    )
    assert pickle.loads(pickle.dumps(network)).sample(9).equals(network.sample(9))


def test_fit_gives_posterior_means_and_frequencies(twin):
    rows, dag = [[0, 0], [0, 0], [0, 1]], [[0, 1], [0, 0]]
    assert twin.fit(rows, dag, ess=4, states=[2, 2]).model.tables[1] == pytest.approx(
        np.array([[0.6, 0.4], [0.5, 0.5]])
    )
    assert twin.fit(rows, dag, ess=0, states=[2, 2]).model.tables[1] == pytest.approx(
        np.array([[2 / 3, 1 / 3], [0.5, 0.5]])
    )


def test_equivalent_dags_fit_one_distribution(twin):
    frame, chain = twin.random_network(4, seed=1).sample(30), np.eye(4, k=1)
    assert joint(twin.fit(frame, chain)) == pytest.approx(joint(twin.fit(frame, chain.T)))


def test_kl_is_the_sum_over_the_joint_distribution(twin):
    p = twin.random_network(6, states=(2, 3), seed=1)
    frame = p.sample(50)
    q = twin.fit(frame, np.eye(6, k=1))
    assert twin.kl(p, q) == pytest.approx(stats.entropy(joint(p).ravel(), joint(q).ravel()))
    turned = twin.fit(frame.iloc[:, ::-1], q)
    assert (twin.kl(p, turned).value, twin.kl(p, turned).stderr) == pytest.approx((twin.kl(p, q), 0))
    assert twin.kl(q, twin.fit(frame[:2], q, ess=0)) == math.inf


@pytest.mark.parametrize("cells", [0, 2**14], ids=["each group apart", "all at once"])
@pytest.mark.parametrize("seed", range(5))
def test_marginals_are_sums_of_the_joint_distribution(monkeypatch, cells, seed):
    monkeypatch.setattr("twinbench.impl.bayesnet.inference.SHARED_CELLS_PER_GROUP", cells)
    drawn = bayesnet.random_network(6, states=(1, 3), seed=seed)
    network = bayesnet.fit(drawn.sample(8), drawn, ess=0)  # Many of its probabilities are 0.
    groups = [(4, 0, 2), (5,), (1, 3), *((*own, child) for child, own in enumerate(network.model.parents))]
    for some in groups, groups[:1], groups[3:]:
        for group, found in zip(some, bayesnet.twin.marginals(network.model, some), strict=True):
            assert found == pytest.approx(np.einsum(joint(network), range(6), group))


def test_an_intractable_kl_is_sampled(twin, monkeypatch):
    p = twin.random_network(6, seed=1)
    q = twin.fit(p.sample(50), np.eye(6, k=1))
    exact = twin.kl(p, q)
    monkeypatch.setattr(f"{twin.twin.marginals.__module__}.MOST_CELLS", 3)
    sampled = twin.kl(p, q, samples=20_000)
    assert 0 < abs(sampled - exact) < 5 * sampled.stderr < 0.1


@pytest.mark.parametrize("cells", [1, 4], ids=["no family is tractable", "the family is"])
def test_a_sampled_kl_is_infinite_however_rare_the_case_that_q_rules_out(twin, monkeypatch, cells):
    dag, rows = [[0, 0, 1], [0, 0, 1], [0, 0, 0]], [[0, 0, 0], [0, 1, 1], [0, 1, 0]]
    rare, never = (twin.fit(rows, dag, ess=ess, states=[2] * 3) for ess in (1e-9, 0))
    loose = twin.fit(rows, np.zeros((3, 3)), ess=0, states=[2] * 3)
    monkeypatch.setattr(f"{twin.twin.marginals.__module__}.MOST_CELLS", cells)
    assert twin.kl(rare, loose, samples=200) == math.inf
    assert 0 < twin.kl(never, loose, samples=200).stderr < 1


@pytest.mark.parametrize("name", ["network.bif", "network.bif.gz"])
def test_saving_and_loading_keeps_every_bit_and_any_name(tmp_path, name):
    labels = ["", 'a "b"', "}; //", "é\n\\", "table", "None"]
    frame = pd.DataFrame({"x, y": labels, "property": labels[::-1], "(": ["|", "/*"] * 3})
    network = bayesnet.fit(frame, np.triu(np.ones((3, 3)), 1))
    network.save(tmp_path / name)
    assert same(bayesnet.load(tmp_path / name), network)


@pytest.mark.parametrize("line", ["", "table 0.333 0.1 0.333 0.2 0.333 0.7;"])
def test_older_forms_of_bif_are_read(tmp_path, line):
    text = BIF.replace("(no) 0.1, 0.2, 0.7;", line) if line else BIF
    (tmp_path / "a.bif").write_text(text, encoding="utf-8-sig", newline="\r\n")
    network = bayesnet.load(tmp_path / "a.bif")
    assert network.labels == (("yes", "no"), ("<5", "5-12", "a/b"))
    assert network.model.tables[1] == pytest.approx(np.array([[1 / 3] * 3, [0.1, 0.2, 0.7]]))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.33; }", "0.33;", "ends inside a block"),
        ("[ 2 ]", "[ 3 ]", "declares 3 states and lists 2"),
        ("0.25 0.75", "0.25 0.5", "sum to 1"),
        ("0.25 0.75", "nan 0.75", "sum to 1"),
        ("0.25 0.75", "0.25 most", "'most' is no number"),
        ("0.25 0.75", "0,25 0,75", "4 probabilities, where 2"),
        ("(no)", "(maybe)", "'maybe' is no state of 'rain'"),
        ("default", "(no)", "two rows"),
        ("default 0.33, 0.33, 0.33;", "", "1 of its 2 rows"),
        ("| rain", "| snow", "'snow' is not declared"),
        ("( rain ) { table", '( rain | "wet grass" ) { default', "has a cycle"),
        ("network", "a,b", "expected network"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.bif").write_text(BIF.replace(old, new))
    with pytest.raises(ValueError, match=message):
        bayesnet.load(tmp_path / "a.bif")


def test_pgmpy_reads_what_we_write_and_we_take_its_models(tmp_path):
    reader = pytest.importorskip("pgmpy.readwrite").BIFReader
    network = bayesnet.load("asia")
    assert same(bayesnet.load(network.to_pgmpy()), network)
    network.save(tmp_path / "asia.bif")
    model, frame = reader(str(tmp_path / "asia.bif")).get_model(), network.sample(100)
    assert model.get_cpds("dysp").get_value(dysp="yes", bronc="no", either="yes") == 0.7
    assert bayesnet.kl(network, model) == pytest.approx(0, abs=1e-12)
    learned = bayesnet.learn(frame, method="pc")
    assert bayesnet.score(frame, learned.to_pgmpy()) == bayesnet.score(frame, learned)


@pytest.mark.parametrize(
    "values",
    [
        ["b", "a", "b"],
        pd.array([3, "a", 3], object),
        pd.array([(1, 2), (0, 1), (1, 2)], object),
        pd.array([7, 2, 7], "Int64"),
        [True, False, True],
        np.float32([2, -1, 2]),
        pd.to_datetime(["2020-02-01", "2020-01-01", "2020-02-01"]),
    ],
)
def test_a_plain_column_has_the_states_that_pandas_gives_it(values):
    plain = pd.DataFrame({"a": values})
    assert same(bayesnet.fit(plain, [[0]]), bayesnet.fit(plain.astype("category"), [[0]]))


def test_a_dictionary_column_keeps_the_order_of_its_states():
    encoded = pytest.importorskip("pyarrow").array(list("cabbcaac")).dictionary_encode()
    frame = pd.DataFrame({"letter": pd.arrays.ArrowExtensionArray(encoded)})
    assert list(bayesnet.fit(frame, [[0]]).labels[0]) == ["c", "a", "b"]
