import numpy as np
import pytest
from hypothesis import given

from tests import graph_strategies as strategies
from twinbench.core.graphs.labels import numbered
from twinbench.core.graphs.patterns import ESTIMATED
from twinbench.reference import graphs
from twinbench.reference.graphs import copies
from twinbench.verification.graphs.properties import by_brute_force


@pytest.mark.parametrize("name", ESTIMATED)
@given(case=strategies.graphs(7))
def test_every_copy_is_listed_once_and_counted(name, case):
    pattern, (_, graph) = ESTIMATED[name], numbered(case[0])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(copies, "BLOCK", 5)
        listed = np.hstack(list(copies.Walker(graph).copies(pattern)))
    as_edges = {frozenset(map(frozenset, copy[pattern.ends.T].tolist())) for copy in listed.T}
    assert len(as_edges) == listed.shape[1] == graphs.count(case[0], name) == by_brute_force(*case, name)
    assert set().union(*as_edges) <= set(map(frozenset, graph.edges.tolist()))


def test_the_reference_takes_no_communicator():
    with pytest.raises(TypeError, match="one process"):
        graphs.count([(0, 1)], comm=None)
