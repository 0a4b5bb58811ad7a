import numpy as np
import pytest

from twinbench.benchmarks.graphs import on_ranks
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.graphs.labels import simple
from twinbench.core.graphs.patterns import COUNTED
from twinbench.core.ranks import Ranks
from twinbench.reference import graphs as reference
from twinbench.verification.expect import Mismatch


@pytest.mark.parametrize(
    ("share", "pattern"),
    [(on_ranks.rmat_share, "triangle"), (on_ranks.rmat_share, "square"), (on_ranks.band_share, "4-clique")],
)
def test_shares_make_one_simple_graph_whose_count_the_judge_knows(share, pattern):
    whole, vertices = share(1500, Ranks())
    right = reference.count(whole, pattern)

    def judged(comm):
        case = share(1500, Ranks(comm))
        judge = on_ranks.count_judge(
            COUNTED[pattern], lambda e, _: reference.count(e, pattern), case, Ranks(comm)
        )
        judge(right)
        with pytest.raises(Mismatch):
            judge(right + 1)
        return case[0]

    edges = np.concatenate(each_rank(judged, 3))
    assert len(edges) == len(whole)
    assert simple(edges).tolist() == simple(whole).tolist()
    assert right > 0
    assert edges.max() < vertices


@pytest.mark.parametrize("vertices", [1, 2, 47, 96, 1024])
def test_labels_are_shuffled_by_a_permutation(vertices):
    assert sorted(on_ranks._shuffled_labels(np.arange(vertices), vertices)) == list(range(vertices))
