"""Given d-separation in place of tests, the test-based learners of both twins find the truth."""

from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

import networkx as nx
from hypothesis import given

from tests.bayesnet_strategies import dags
from twinbench.core.bayesnet.settings import read_constraints
from twinbench.impl.bayesnet.search import constraint_based as tuned
from twinbench.impl.bayesnet.search import separating_sets
from twinbench.impl.jit.partition import WorkPartition
from twinbench.reference.bayesnet import constraint_based as plain
from twinbench.reference.bayesnet.structure import cpdag


def oracle(dag):
    graph = nx.DiGraph(dag)
    return lambda x, y, given: float(not nx.is_d_separator(graph, {x}, {y}, set(given)))


@contextmanager
def as_tester(test, size):
    """The tuned searches run as plain Python, so that `test` can stand in for their counting."""

    def ask(_tests, x, given, candidates, weakest, _ranked):
        for y in candidates:
            weakest[y] = min(weakest[y], test(x, y, given[:-1]))

    searches = {
        name: each.py_func for name, each in vars(separating_sets).items() if hasattr(each, "py_func")
    }
    with (
        patch.multiple(separating_sets, **searches | {"run_tests": ask, "no_unroll": lambda: None}),
        patch.object(tuned, "run_job", searches["run_job"]),
    ):
        data = SimpleNamespace(variables=size, rows=0, workers=lambda _: WorkPartition(0))
        yield SimpleNamespace(data=data, tester=None)


@given(dags())
def test_pc_and_grow_shrink_return_the_true_cpdag(dag):
    size, test = len(dag), oracle(dag)
    free, marginal = read_constraints(tuple(range(size)), (), (), None), plain.associations(test, size)
    with as_tester(test, size) as tester:
        for twin, tests in ((plain, test), (tuned, tester)):
            assert (twin.pc(tests, free, size)[0] == cpdag(dag)).all()
            assert (
                twin.grow_shrink(tests, marginal, twin.blankets(tests, marginal), free, size)[0] == cpdag(dag)
            ).all()


@given(dags())
def test_max_min_neighbours_are_the_true_skeleton(dag):
    size, test = len(dag), oracle(dag)
    assert (plain.max_min_neighbours(test, size, size) == dag | dag.T).all()
    with as_tester(test, size) as tester:
        assert (tuned.max_min_neighbours(tester, size) == dag | dag.T).all()
