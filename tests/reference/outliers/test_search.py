import numpy as np
import pytest

from twinbench.core.outliers.stats import CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.reference import outliers
from twinbench.reference.outliers import merging


def test_a_duplicate_is_a_neighbour_at_no_distance():
    assert outliers.weights([[0, 0], [0, 0], [3, 4]], 2).tolist() == [5, 5, 10]


@pytest.mark.parametrize("method", outliers.METHODS)
def test_ties_go_to_the_lower_row(method):
    found = outliers.top([[5], [0], [1], [6], [20]], 3, 1, method=method, m=1, nodes=2)
    assert (found.rows.tolist(), found.weights.tolist()) == ([4, 0, 1], [14, 1, 1])


def test_duplicates_do_not_all_become_candidates():
    assert len(outliers.top(np.ones((1000, 2)), 3, 4, method="solving-set", m=10).solving_set) <= 30


def test_the_supervisor_asks_again_only_where_nearer_distances_may_lie():
    lists = np.array([[[1, 2, 3, 4, 5, 6]], [[10, 11, 12, 13, 14, 15]]], float)
    costs = CostRecorder(2, Ranks())
    assert merging.lazily(lists, costs).tolist() == [[1, 2, 3, 4, 5, 6]]
    costs.end_round()
    stats = costs.close()
    # Four distances from each node, one request of three numbers, and the first node's last two.
    assert (stats.rounds.sent.tolist(), stats.requests.tolist()) == ([[6, 4, 3]], [1])


def test_takes_no_communicator():
    with pytest.raises(TypeError, match="one process"):
        outliers.top([[0], [1]], 1, 1, comm=None)
