import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from twinbench import outliers
from twinbench.core.outliers.generators import g3d
from twinbench.core.outliers.results import DISTRIBUTED, Search
from twinbench.core.outliers.stats import CostRecorder
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.distributed.knn_merge import Merger
from twinbench.reference import outliers as reference
from twinbench.reference.outliers.merging import BY_METHOD


@given(
    st.sampled_from(DISTRIBUTED),
    st.integers(1, 9),
    st.integers(1, 12),
    st.integers(1, 20),
    st.integers(0, 99),
)
def test_the_twins_merge_alike_and_count_the_same_messages(method, nodes, candidates, k, seed):
    random = np.random.default_rng(seed)
    lists = np.sort(
        random.integers(30, size=(nodes, candidates, k)) * random.integers(1, 9, (nodes, 1, 1)), axis=2
    )
    lists = np.where(np.arange(k) < random.integers(2 * k, size=(nodes, 1, 1)), lists, np.inf)
    ours, theirs = CostRecorder(nodes, Ranks()), CostRecorder(nodes, Ranks())
    merged = Merger(Search(1, k, method, 1, nodes, 0, (1,)), np.array([0, nodes]), Ranks(), ours).merge(lists)
    assert np.array_equal(merged, np.sort(np.hstack(lists))[:, :k])
    assert np.array_equal(merged, BY_METHOD[method](lists, theirs))
    for field in ("sent", "received", "messages", "held"):
        assert np.array_equal(getattr(ours.round, field), getattr(theirs.round, field)), field
    ours.end_round()
    theirs.end_round()
    assert np.array_equal(ours.close().requests, theirs.close().requests)


@pytest.mark.parametrize("twin", [outliers, reference], ids=["tuned", "reference"])
def test_numbers_sent_follow_the_formula(twin):
    # One round takes all 40 rows. Each of 4 nodes returns 3 distances for each and its active count. The
    # supervisor broadcasts 40 rows of 3 columns with their numbers, the cutoff, its row and the active total.
    stats = twin.top(g3d(40), 1, 3, method="distributed", nodes=4).stats
    assert stats.rounds.sent.tolist() == [[121, 121, 121, 121, 163]]
    assert stats.rounds.received.tolist() == [[163, 163, 163, 163, 484]]
    assert stats.rounds.messages.tolist() == [[3, 3, 3, 3, 9]]
    assert (stats.numbers_sent, stats.busiest_sent, stats.busiest_handled) == (647, 163, 647)
    assert stats.distances_per_node.tolist() == [400] * 4


@pytest.mark.parametrize("method", ["distributed", "peer-to-peer"])
def test_the_twins_count_the_same_messages_in_a_whole_search(method):
    ours, theirs = (
        twin.top(g3d(600), 5, 8, method=method, m=20, nodes=7).stats for twin in (outliers, reference)
    )
    assert ours.iterations > 3
    for field in ("sent", "received", "messages", "held"):
        assert np.array_equal(getattr(ours.rounds, field), getattr(theirs.rounds, field)), field


def test_lazy_sends_less_and_peers_share_the_load():
    found = {method: outliers.top(g3d(20_000), method=method, nodes=255) for method in DISTRIBUTED}
    distributed, lazy, peers = (found[method].stats for method in DISTRIBUTED)
    assert lazy.numbers_sent < distributed.numbers_sent / 10
    assert peers.busiest_handled < distributed.busiest_handled / 10
    assert (peers.supervisor_seconds, distributed.requests_per_iteration) == (0, 0)
    assert 0 < lazy.requests_per_iteration < 4
    assert np.array_equal(found["lazy"].solving_set, found["distributed"].solving_set)


@pytest.mark.parametrize("method", DISTRIBUTED)
def test_1023_nodes_most_of_them_empty_find_the_top(method):
    points = g3d(300)
    found = outliers.top(points, 5, 20, method=method, nodes=1023)
    assert np.array_equal(found.rows, reference.top(points, 5, 20).rows)
    assert found.stats.rounds.seconds.shape == (found.stats.iterations, 1024)
