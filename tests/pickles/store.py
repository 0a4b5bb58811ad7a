"""Pickles one of each public result. Run it with a release's Python, on a folder named for it."""

import pickle
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

TWINS = {"tuned": "twinbench", "reference": "twinbench.reference"}
POINTS = np.array([[0, 0], [1, 0], [0, 2], [3, 1], [2, 2], [9, 9], [1, 1], [-6, 0]], float)
QUERIES = np.array([[1, 1.5], [30, 0], [9, 9], [-3, 0], [3, 3]])
ROWS, SEQUENCES = [[0, 0, 0], [1, 1, 1]] * 9 + [[0, 0, 1]], [[[0], [1], [1], [0]] * 3, [[1], [0]] * 5]
EDGES = [(a, b) for a in range(12) for b in range(a) if (a + b) % 5]


def families(twin):
    return (import_module(f"{TWINS[twin]}.{family}") for family in ("bayesnet", "graphs", "outliers"))


def results(twin):
    bayesnet, graphs, outliers = families(twin)
    network, one_parent = bayesnet.random_network(4, seed=1), np.eye(3, k=2, dtype=bool)
    two_parents = one_parent | np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]], bool)
    return {
        "network": network,
        "learned": bayesnet.learn(ROWS, method="pc"),
        "dynamic": bayesnet.dynamic.fit(SEQUENCES, ([[0]], [[0, 1], [0, 0]])),
        "test": bayesnet.ci_test(ROWS, 0, 1, kind="g2"),
        "violations": bayesnet.max_entropy_violations(ROWS[:-1], two_parents, one_parent),
        "divergence": bayesnet.kl(network, bayesnet.fit(network.sample(50), network)),
        "estimate": graphs.estimate(graphs.hide(EDGES, 0.2, seed=1), graphs.hide(EDGES, 0.2, seed=2), p=0.2),
        "plan": graphs.plan(EDGES, 0.3, epsilon=0.1, delta=0.1),
        "top": outliers.top(POINTS, 2, 2, method="solving-set"),
        "detector": outliers.Detector(n=2, k=2, m=2).fit(POINTS),
        "unfitted detector": outliers.Detector(n=1, k=2),
    }


def uses(twin, stored):
    """What a user would get from the `stored` results, as plain values."""
    bayesnet, _, _ = families(twin)
    network, dynamic, detector, top = (stored[name] for name in ("network", "dynamic", "detector", "top"))
    return {
        "sample": network.sample(20, seed=3).to_numpy().tolist(),
        "network": (
            network.arcs,
            network.states.tolist(),
            repr(network),
            round(bayesnet.kl(network, network), 9),
        ),
        "learned": (stored["learned"].arcs, round(bayesnet.score(ROWS, stored["learned"]), 9)),
        "sequences": dynamic.sample(3, 4).to_numpy().tolist(),
        "unrolled": (dynamic.unroll(3).arcs, round(bayesnet.dynamic.kl(dynamic, dynamic, 3), 9)),
        "test": stored["test"]._asdict(),
        "violations": [each._asdict() for each in stored["violations"]],
        "divergence": (stored["divergence"].value, stored["divergence"].stderr),
        "estimate": [
            getattr(stored["estimate"], name) for name in ("value", "stderr", "interval", "p", "queries")
        ],
        "plan": (stored["plan"].samples_bound, stored["plan"].queries_bound, stored["plan"].samples),
        "top": (top.rows.tolist(), top.weights.tolist(), top.solving_set.tolist(), top.stats.distances),
        "scores": detector.decision_function(QUERIES).round(9).tolist(),
        "predictions": (detector.predict(QUERIES).tolist(), detector.get_params()["n"]),
        "fitted later": stored["unfitted detector"].fit(POINTS).predict(QUERIES).tolist(),
    }


if __name__ == "__main__":
    for twin in TWINS:
        stored = pickle.dumps(results(twin))
        Path(sys.argv[1], f"{twin}.pickle").write_bytes(
            pickle.dumps((stored, uses(twin, pickle.loads(stored))))
        )
