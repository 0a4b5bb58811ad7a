import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.bayesnet_strategies import dags
from twinbench import bayesnet
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.impl.bayesnet.equivalence import complete
from twinbench.reference import bayesnet as reference
from twinbench.reference.bayesnet.structure import force_dag
from twinbench.verification.bayesnet.structures import all_dags, pattern

twins = st.sampled_from([reference, bayesnet])


def questions(size):
    for x, y in itertools.combinations(range(size), 2):
        others = set(range(size)) - {x, y}
        for count in range(size - 1):
            yield from ((x, y, given) for given in itertools.combinations(others, count))


def test_there_are_8782_classes_on_five_variables():
    assert len(all_dags(5)) == 29_281
    assert len({bayesnet.twin.cpdag(Arcs.of(dag)).listed() for dag in all_dags(5)}) == 8_782


def test_dags_share_a_cpdag_just_when_they_share_their_separations():
    twin = bayesnet.twin
    pairs = {
        (twin.cpdag(dag).listed(), tuple(twin.d_separated(dag, (x,), (y,), z) for x, y, z in questions(4)))
        for dag in map(Arcs.of, all_dags(4))
    }
    assert [len(pairs), *(len(set(side)) for side in zip(*pairs, strict=True))] == [185] * 3


@given(twins, dags(3, 7), st.data())
def test_separation_is_networkxs(twin, dag, data):
    x, y, *others = data.draw(st.permutations(range(len(dag))))
    cut = data.draw(st.integers(0, len(others)))
    ys, given = {y, *others[cut + 2 :]}, set(others[:cut])
    assert twin.d_separated(dag, x, ys, given) == nx.is_d_separator(nx.DiGraph(dag), {x}, ys, given)


@given(twins, dags())
def test_a_blanket_is_the_neighbourhood_in_the_moral_graph(twin, dag):
    assert set(twin.markov_blanket(dag, 0)) == set(nx.moral_graph(nx.DiGraph(dag))[0])


@given(twins, dags())
def test_covered_reversals_lead_to_the_extension_of_the_cpdag(twin, dag):
    goal = twin.extend(twin.cpdag(dag))
    assert pattern(goal) == pattern(dag)
    reversals, dag = twin.covered_reversals(dag, goal), dag.copy()
    assert len(reversals) == (dag & ~goal).sum()
    for a, b in reversals:
        assert set(np.flatnonzero(dag[:, b])) == {a, *np.flatnonzero(dag[:, a])}
        dag[a, b], dag[b, a] = False, True
    assert (dag == goal).all()


@given(twins, dags(4, 4), dags(4, 4), dags(4, 4))
def test_shd_is_a_metric_on_classes(twin, a, b, c):
    assert twin.shd(a, b) == twin.shd(b, twin.cpdag(a)) <= twin.shd(a, c) + twin.shd(c, b)
    assert twin.equivalent(a, b) == (pattern(a) == pattern(b))


@given(dags(1, 9), st.integers(0, 2**32))
def test_the_twins_complete_any_partly_directed_graph_alike(dag, seed):
    pdag = dag | (dag & (np.random.default_rng(seed).random(dag.shape) < 0.7)).T
    found, faithful = complete(Arcs.of(pdag))
    assert (found.matrix() == force_dag(pdag)).all()
    assert faithful == (reference.twin.extend(Arcs.of(pdag)) is not None)


@pytest.mark.parametrize(
    ("arc", "cycle"), [((7, 7), "7 -> 7$"), ((9, 7), "7 -> 8 -> 9 -> 7$"), ((8, 7), "7 -> 8 -> 7; if")]
)
def test_a_cycle_in_a_large_graph_is_spelled_out(arc, cycle):
    chain = nx.path_graph(3_000, nx.DiGraph)
    assert bayesnet.d_separated(chain, 0, 2_999, 5)
    assert not bayesnet.d_separated(chain, 0, 2_999)
    chain.add_edge(*arc)
    with pytest.raises(ValueError, match=f"dag has a cycle: {cycle}"):
        bayesnet.d_separated(chain, 0, 1)


def test_named_graphs_are_matched_by_name(twin):
    collider = nx.DiGraph(["ac", "bc"])
    assert twin.shd(collider, nx.DiGraph(["bc", "ac"])) == 0
    assert twin.markov_blanket(collider, "a") == ("c", "b")
    assert twin.shd(nx.DiGraph([(2, 0), (1, 0)]), [[0, 0, 0], [1, 0, 0], [1, 0, 0]]) == 0
