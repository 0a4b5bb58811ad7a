"""Both twins against bnlearn 5.1 on real tables."""

import json

import networkx as nx
import pandas as pd
import pytest


@pytest.fixture(scope="module", params=["asia", "alarm", "child", "insurance"])
def known(request, shared):
    stem = shared / "data/tables" / request.param
    truth = json.loads(stem.with_suffix(".json").read_text())
    types = {name: pd.CategoricalDtype(states) for name, states in truth["states"].items()}
    frame = pd.read_csv(stem.with_suffix(".csv"), dtype=str, keep_default_na=False).astype(types)
    expected = json.loads((shared / "expected/tables.json").read_text())[request.param]
    return frame, graph(frame, truth["arcs"]), expected


def graph(frame, arcs):
    dag = nx.DiGraph()
    dag.add_nodes_from(frame)
    dag.add_edges_from(arcs)
    return dag


def test_scores(twin, known):
    frame, dag, expected = known
    for setting, scores in expected["local_scores"].items():
        kind, _, ess = setting.partition(" ess=")
        options = {"kind": kind, "ess": float(ess or 1)}
        got = {child: twin.local_score(frame, child, dag.predecessors(child), **options) for child in scores}
        assert got == pytest.approx(scores, rel=1e-10, abs=1e-10)
        assert twin.score(frame, dag, **options) == pytest.approx(sum(scores.values()), rel=1e-12)


def test_g2(twin, known):
    frame, _, expected = known
    for test in expected["g2_tests"]:
        got = twin.ci_test(frame, test["x"], test["y"], test["given"], kind="g2")
        assert got == pytest.approx((test["g2"], test["dof"], test["p_value"]), rel=1e-9)


def test_cpdag_and_shd(twin, known):
    frame, dag, expected = known
    cpdag = graph(frame, expected["cpdag"]["directed"] + expected["cpdag"]["undirected"])
    assert (twin.cpdag(dag) == nx.to_numpy_array(cpdag)).all()
    assert (
        twin.shd(dag, graph(frame[frame.columns[::-1]], expected["other_dag"]["arcs"]))
        == expected["other_dag"]["shd"]
    )
