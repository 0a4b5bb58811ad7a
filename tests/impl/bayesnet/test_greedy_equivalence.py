"""GES and XGES against their theorems, against pgmpy, and against each other's twin."""

import functools
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from tests.bayesnet_strategies import dags
from twinbench import bayesnet
from twinbench.core.bayesnet.dags import adjacency_of, parents_of
from twinbench.core.bayesnet.settings import TIE_PER_ROW, read_constraints
from twinbench.impl.bayesnet.search import equivalence_class
from twinbench.impl.bayesnet.search import greedy_equivalence as tuned
from twinbench.impl.bayesnet.search.equivalence_class import EquivalenceClass
from twinbench.impl.jit.partition import WorkPartition
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet import greedy_equivalence as plain
from twinbench.reference.bayesnet.structure import cpdag


def members(dag):
    """All the DAGs of a class, which reversals of covered arcs connect (Chickering 1995)."""
    found = [parents_of(dag)]
    for parents in found:
        for child, own in enumerate(parents):
            for parent in own:
                if {*own} == {parent, *parents[parent]}:
                    turned = adjacency_of(parents)
                    turned[parent, child], turned[child, parent] = False, True
                    found += {parents_of(turned)}.difference(found)
    return list(map(adjacency_of, found))


def one_arc_away(dag):
    for a, b in np.argwhere(~dag.T & ~np.eye(len(dag), dtype=bool)):
        changed = dag.copy()
        changed[a, b] ^= True
        if nx.is_directed_acyclic_graph(nx.DiGraph(changed)):
            yield changed


def limit_of_bic(dag):
    """The score of endless rows from a linear-Gaussian network, with weights that cancel nowhere."""
    weights = dag * np.random.default_rng(0).uniform(0.4, 0.9, dag.shape)
    mixing = np.linalg.inv(np.eye(len(dag)) - weights)
    covariance = mixing.T @ mixing

    @functools.cache
    def score(child, parents):
        family, given = (
            np.linalg.slogdet(covariance[np.ix_(v, v)])[1] for v in ([child, *parents], [*parents])
        )
        return 1e12 * (given - family) - len(parents)

    return score


def as_local_score(score, size, rows):
    def gains(child, parents, free, _max_parents, out, _threaded):
        own = frozenset(np.flatnonzero(parents).tolist())
        out[:] = [score(child, own ^ {v}) - score(child, own) if free[v] else -np.inf for v in range(size)]

    data = SimpleNamespace(variables=size, rows=rows, workers=lambda _: WorkPartition(0))
    return SimpleNamespace(data=data, gains=gains, tie=TIE_PER_ROW * rows)


@pytest.mark.parametrize("xges", [False, True])
@settings(max_examples=25)
@given(dags())
def test_endless_data_give_the_true_class(xges, dag):
    score, free, rows = limit_of_bic(dag), read_constraints(tuple(range(len(dag))), (), (), None), 10**8
    assert (plain.greedy_equivalence_search(score, free, xges, TIE_PER_ROW * rows)[0] == cpdag(dag)).all()
    found = tuned.greedy_equivalence_search(as_local_score(score, len(dag), rows), free, xges)[0]
    assert (found == cpdag(dag)).all()


@settings(max_examples=40)
@given(dags(5, 5), dags(5, 5))
def test_a_class_that_is_changed_has_the_edges_and_the_families_of_its_dags(first, second):
    differing = np.flatnonzero((first != second).any(axis=0)).tolist()
    families = {child: frozenset(parents_of(second)[child]) for child in differing}
    graph, touched = EquivalenceClass.of(parents_of(first)).changed(families)
    assert (cpdag(second) == adjacency_of(graph.successors).T).all()
    differences = cpdag(first) != cpdag(second)
    assert touched == set(np.flatnonzero((differences | differences.T).any(axis=0)))
    for child, own in enumerate(zip(*map(parents_of, members(second)), strict=True)):
        assert sorted(map(sorted, graph.parent_sets(child))) == sorted(map(list, set(own)))


@pytest.mark.parametrize("xges", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_no_dag_of_the_final_class_gains_by_one_arc(xges, seed):
    frame = bayesnet.random_network(7, seed=seed).sample(300)
    learned = bayesnet.learn(frame, method="ges", xges=xges).dag.adjacency
    near = (bayesnet.score(frame, other) for dag in members(learned) for other in one_arc_away(dag))
    assert max(near) < bayesnet.score(frame, learned) + 1e-6


@pytest.mark.parametrize("xges", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_the_twins_agree_under_constraints(xges, seed):
    random, frame = np.random.default_rng(seed), bayesnet.random_network(7, seed=seed).sample(500)
    required = np.triu(random.random((7, 7)) < 0.1 * (seed % 2), 1)
    forbidden = (random.random((7, 7)) < 0.15 * (seed % 3)) & ~required
    options = {"required": np.argwhere(required), "forbidden": np.argwhere(forbidden), "kind": "aic"}
    ours, theirs = (twin.learn(frame, method="ges", xges=xges, **options) for twin in (bayesnet, reference))
    assert (ours.arcs, ours.dag.arcs) == (theirs.arcs, theirs.dag.arcs)
    assert ours.dag.adjacency[required].all()
    assert not ours.adjacency[forbidden].any()


def test_xges_leaves_local_optima_that_hold_ges():
    frames = [bayesnet.random_network(25, seed=seed).sample(1000) for seed in range(6)]
    ges, xges = (
        sum(bayesnet.score(frame, bayesnet.learn(frame, method="ges", xges=option)) for frame in frames)
        for option in (False, True)
    )
    assert xges > ges + 10


@pytest.mark.parametrize("seed", range(2))
def test_pgmpy_finds_the_same_class(seed):
    pytest.importorskip("pgmpy")
    from pgmpy.causal_discovery import GES
    from pgmpy.structure_score import BDeu

    frame = bayesnet.random_network(6, seed=seed).sample(2000)
    theirs = GES(BDeu(frame, equivalent_sample_size=1)).fit(frame).causal_graph_
    assert set(bayesnet.learn(frame, method="ges").arcs) == set(theirs.edges())


def test_xges_forces_only_the_best_deletions_of_each_edge_in_a_clique(monkeypatch):
    random, forced = np.random.default_rng(0), []
    data = random.integers(2, size=(3000, 1)) ^ (random.random((3000, 4)) < 0.15)
    listed = tuned._Search._forced_deletions
    monkeypatch.setattr(
        tuned._Search, "_forced_deletions", lambda *at: forced.append(listed(*at)) or forced[-1]
    )
    for twin in (tuned, plain):
        monkeypatch.setattr(twin, "FORCED_DELETIONS_PER_EDGE", 3)
    ours, theirs = (twin.learn(data, method="ges", xges=True) for twin in (bayesnet, reference))
    assert ours.arcs == theirs.arcs
    assert len(ours.dag.arcs) == 6
    assert len(forced[-1]) == 6 * 3  # Each edge has 4 deletions.


@pytest.mark.parametrize("xges", [False, True])
@pytest.mark.parametrize("twin", [bayesnet, reference])
def test_a_clique_with_too_many_parent_sets_is_refused(twin, xges, monkeypatch):
    for module in (equivalence_class, plain):
        monkeypatch.setattr(module, "MOST_PARENT_SETS", 8)
    copies = np.tile(np.arange(60)[:, None] % 3, 5)
    assert len(twin.learn(copies[:, :4], method="ges", xges=xges).dag.arcs) == 6
    with pytest.raises(ValueError, match="too dense for ges"):
        twin.learn(copies, method="ges", xges=xges)
    assert twin.learn(copies, method="ges", xges=xges, max_parents=1).arcs
