"""Given d-separation in place of tests, the test-based learners of both twins find the truth."""

import itertools
from types import SimpleNamespace

import networkx as nx
import numpy as np
from hypothesis import given

from twinbench.core.bayesnet.settings import read_constraints
from twinbench.impl.bayesnet import constraint as tuned
from twinbench.reference.bayesnet import constraint as plain
from twinbench.reference.bayesnet.structure import cpdag
from twinbench.verification.bayesnet.strategies import dags


def oracle(dag):
    graph = nx.DiGraph(dag)
    return lambda x, y, given: float(not nx.is_d_separator(graph, {x}, {y}, set(given)))


def as_tester(test, size):
    def screen(x, candidates, given, pool=(), sizes=range(1)):
        strengths, separators = np.ones(len(candidates)), np.zeros((len(candidates), len(pool)), bool)
        for place, y in enumerate(candidates):
            subsets = (subset for count in sizes for subset in itertools.combinations(set(pool) - {y}, count))
            for subset in itertools.islice((each for each in subsets if not test(x, y, given + each)), 1):
                strengths[place], separators[place] = 0, np.isin(pool, subset)
        return SimpleNamespace(strengths=strengths, separators=separators)

    return SimpleNamespace(variables=size, screen=screen, each=lambda work, items: list(map(work, items)))


@given(dags())
def test_pc_and_grow_shrink_return_the_true_cpdag(dag):
    size, test = len(dag), oracle(dag)
    free, marginal = read_constraints(tuple(range(size)), (), (), None), plain.associations(test, size)
    for twin, tests in ((plain, test), (tuned, as_tester(test, size))):
        assert (twin.pc(tests, free, size)[0] == cpdag(dag)).all()
        assert (
            twin.grow_shrink(tests, marginal, twin.blankets(tests, marginal), free, size)[0] == cpdag(dag)
        ).all()


@given(dags())
def test_max_min_neighbours_are_the_true_skeleton(dag):
    size, test = len(dag), oracle(dag)
    assert (plain.max_min_neighbours(test, size, size) == dag | dag.T).all()
    assert (tuned.max_min_neighbours(as_tester(test, size), size) == dag | dag.T).all()
