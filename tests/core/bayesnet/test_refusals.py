"""Bad input gets an error that names the cause."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from twinbench import bayesnet as bn

CODES = np.array([[0, 1, 0], [1, 0, 1], [1, 1, 0]])
FRAME = pd.DataFrame({"a": ["x", "y", "y"], "b": ["u", "v", "u"], "c": [True, False, True]})
EMPTY, CYCLE = np.zeros((3, 3), bool), np.roll(np.eye(3, dtype=bool), 1, axis=1)

VALUE_ERRORS = {
    "'a' has a missing value": lambda: bn.learn(FRAME.assign(a=["x", None, "y"])),
    "'b' has a missing value": lambda: bn.score(FRAME.assign(b=[0, np.nan, 1]), EMPTY),
    "'c' has a missing value": lambda: bn.fit(FRAME.assign(c=pd.Categorical([None] * 3)), EMPTY),
    "column 1 has a missing value": lambda: bn.local_score([[0, np.nan]], 1, []),
    "missing value, under its mask": lambda: bn.learn(np.ma.masked_equal(CODES, 1)),
    "the code inf": lambda: bn.learn([[0, np.inf]]),
    "the code -1": lambda: bn.learn(CODES - 1),
    "the code 0.5": lambda: bn.learn(CODES / 2, continuous=False),
    "column 2 has the code 1, outside its 1 states": lambda: bn.ci_test(CODES, 2, 0, states=[2, 2, 1]),
    "measurements such as 0.25": lambda: bn.entropy(FRAME.assign(c=[1, 0.25, 2]), "c"),
    "no rows": lambda: bn.learn(FRAME.iloc[:0]),
    "no columns": lambda: bn.learn(CODES[:, :0]),
    r"shape \[rows, variables\]": lambda: bn.learn([0, 1]),
    "'a' is repeated": lambda: bn.learn(FRAME[["a", "a"]]),
    "each of 3 variables": lambda: bn.learn(CODES, states=[2, 2]),
    "disagrees with the 2 categories of 'b'": lambda: bn.learn(FRAME, states=[2, 3, 2]),
    "unknown variable 'z'": lambda: bn.local_score(FRAME, "a", ["z"]),
    "unknown variable -1": lambda: bn.local_score(CODES, -1, []),
    "unknown variable 'q'": lambda: bn.score(FRAME, nx.DiGraph([("a", "q")])),
    "repeated in child and parents": lambda: bn.local_score(FRAME, "a", [0]),
    "dag has a cycle: a -> b -> c -> a": lambda: bn.score(FRAME, CYCLE),
    "dag has a cycle: 0 -> 1 -> 0": lambda: bn.cpdag([[0, 1], [1, 0]]),
    "b has a cycle: 0 -> 1 -> 2 -> 0": lambda: bn.shd(EMPTY, CYCLE),
    "a has a cycle: 0 -> 0": lambda: bn.shd([[1]], [[0]]),
    "square": lambda: bn.cpdag([[0, 1, 0]]),
    "of booleans": lambda: bn.cpdag([[0, np.nan], [0, 0]]),
    "has 1 variables, where 3": lambda: bn.score(CODES, [[0]]),
    "only one has 'b'": lambda: bn.shd(nx.DiGraph(["ab"]), nx.DiGraph(["ac"])),
    "not equivalent": lambda: bn.covered_reversals(EMPTY, np.triu(CYCLE)),
    "no DAG extends": lambda: bn.extend(nx.cycle_graph(4).to_directed()),
    "ess must be positive": lambda: bn.score(CODES, EMPTY, ess=0),
    "auto has no ess": lambda: bn.learn(CODES, ess=1),
    "ess must be finite": lambda: bn.fit(CODES, EMPTY, ess=np.nan),
    "kind must be one of": lambda: bn.score(CODES, EMPTY, kind="bge"),
    "alpha is needed": lambda: bn.score(CODES, EMPTY, kind="bd"),
    "prior is needed by the kind 'bde', and by no other": lambda: bn.score(CODES, EMPTY, prior="asia"),
    r"must broadcast to \(2, 2\)": lambda: bn.local_score(CODES, 0, [1], kind="bd", alpha=[1, 2, 3]),
    "must be positive and finite": lambda: bn.local_score(CODES, 0, [1], kind="bd", alpha=[1, 0]),
    "method must be one of": lambda: bn.learn(CODES, method="fci"),
    "both required and forbidden": lambda: bn.learn(FRAME, required=[("a", "b")], forbidden=[(0, 1)]),
    "required has a cycle": lambda: bn.learn(FRAME, required=[("a", "b"), ("b", "a")]),
    "required parents than max_parents": lambda: bn.learn(CODES, required=[(0, 2), (1, 2)], max_parents=1),
    "too many variables for exact: 23": lambda: bn.learn(np.zeros((2, 23), int), method="exact"),
    "kind of score for exact": lambda: bn.learn(CODES, method="exact", kind="k2"),
    "too many states to learn from": lambda: bn.learn(np.arange(50_000)[:, None]),
    "a table would pass 67,108,864 cells": lambda: bn.learn(np.arange(20_000).repeat(4).reshape(-1, 4)),
    "too many variables to learn from: 20,000": lambda: bn.learn(np.zeros((2, 20_000), int)),
    "too many variables to learn from: 10,000": lambda: bn.dynamic.learn(np.zeros((1, 2, 5_000), int)),
    "alpha must be at most 0.5": lambda: bn.learn(CODES, alpha=0.95),
    "would pass 16,777,216 cells": lambda: bn.fit(CODES, np.triu(~EMPTY, 1), states=[300] * 3),
    "unknown network 'alram'": lambda: bn.load("alram"),
    "No such file": lambda: bn.load("nowhere/at-all.bif"),
    "same states": lambda: bn.kl(bn.fit([[1]], [[0]]), bn.fit([[2]], [[0]])),
    "rows must be at least 0": lambda: bn.random_network(2).sample(-1),
}

TYPE_ERRORS = {
    "array of integer codes": lambda: bn.learn([["a", "b"]]),
    "states must be integers": lambda: bn.learn(CODES, states=[2.5, 2, 2]),
    "a name or an index": lambda: bn.local_score(CODES, 1.0, []),
    "not an undirected Graph": lambda: bn.cpdag(nx.path_graph(3)),
    "pairs, not 'a'": lambda: bn.learn(FRAME, required=("a", "b")),
    "a name, a path or a pgmpy model": lambda: bn.load(3),
}


@pytest.mark.parametrize("message", [*VALUE_ERRORS, *TYPE_ERRORS])
def test_the_error_names_the_cause(message):
    with pytest.raises(ValueError if message in VALUE_ERRORS else TypeError, match=message):
        (VALUE_ERRORS | TYPE_ERRORS)[message]()


def test_without_pgmpy_a_named_network_says_what_to_install(monkeypatch):
    monkeypatch.setattr("twinbench.core.bayesnet.api.networks.find_spec", lambda name: None)
    with pytest.raises(ValueError, match="pip install pgmpy"):
        bn.load("alarm")


def test_a_long_table_is_checked_and_widened_in_every_block():
    codes = np.zeros((140_000, 2), np.int64)
    codes[-1] = 70_000, 1
    assert bn.fit(codes, np.zeros((2, 2)), ess=0).model.tables[0][0, [0, -1]].tolist() == [
        139_999 / 140_000,
        1 / 140_000,
    ]
    codes[-2, 1] = -3
    with pytest.raises(ValueError, match="column 1 has the code -3, outside its states in row 139998"):
        bn.score(codes, np.zeros((2, 2)))
