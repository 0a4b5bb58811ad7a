import numpy as np
import pytest

from twinbench.benchmarks.bayesnet import judges, workloads
from twinbench.benchmarks.bayesnet.scaling import SCALING
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.ranks import Ranks
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.problems import K2
from twinbench.verification.expect import Mismatch


def test_accuracy_counts_edges_and_arrowheads():
    truth, found = np.zeros((2, 4, 4), bool)
    truth[0, 2] = truth[1, 2] = truth[2, 3] = found[0, 2] = found[1, 2] = True
    assert judges.accuracy(found, truth) == {
        "SHD": 1,
        "SHD of the empty graph": 3,
        "skeleton precision": 1,
        "skeleton recall": 2 / 3,
        "skeleton F1": 0.8,
        "arrowhead F1": 0.8,
        "arrowhead precision": 1,
        "arrowhead recall": 2 / 3,
    }


def test_the_truth_follows_the_shuffled_columns_and_an_empty_graph_is_no_climb():
    network = reference.random_network(8, seed=1)
    task = workloads.sampled(network, 500, seed=3)
    assert (task.truth != network.adjacency).any()
    judge = judges.climber(task)
    assert judge(task.truth)["BDeu"] == pytest.approx(reference.score(network.sample(500, seed=3), network))
    with pytest.raises(Mismatch, match="a climb reaches"):
        judge(np.zeros((8, 8), bool))


def test_a_wrong_score_is_refused():
    task = workloads.families()[0].make(0)
    with pytest.raises(Mismatch):
        judges.same_as_reference(K2, task)(reference.local_score(task.case[0], 0, (1, 2)))


def test_the_judge_on_ranks_has_the_references_score_and_refuses_a_poor_or_changed_climb():
    job, truth = SCALING[0].scaling, reference.random_network(30).adjacency
    data, states = job.share(1_000, Ranks())
    one_arc_less = truth.copy()
    one_arc_less[tuple(np.argwhere(truth)[0])] = False

    def judged(comm):
        judge = job.judge(job.share(1_000, Ranks(comm)), Ranks(comm))
        bdeu = judge(truth)["BDeu"]
        for graph, complaint in (truth & False, "a climb reaches"), (one_arc_less, "against the first"):
            with pytest.raises(Mismatch, match=complaint):
                judge(graph)
        return bdeu

    assert each_rank(judged, 3) == pytest.approx([reference.score(data, truth, states=states)] * 3, rel=1e-12)
