import numpy as np
import pytest

from twinbench.benchmarks.outliers import judges, workloads
from twinbench.benchmarks.outliers.peers import PEERS
from twinbench.reference import outliers as reference
from twinbench.verification.expect import Mismatch
from twinbench.verification.outliers.answers import accept_solving_set, accept_top


@pytest.fixture(params=[3, 30], ids=["few columns", "many columns"])
def task(request):
    return workloads.task(workloads.clusters(400, request.param, 0), 4, 6)


def ranked(task, places):
    weights = reference.weights(task.case[0], 6)
    rows = np.argsort(-weights)[places]
    return accept_top((rows, weights[rows]), *task.case)


@pytest.mark.parametrize("peer", PEERS, ids=lambda peer: peer.name)
def test_every_peer_is_driven_to_the_right_answer(peer, task):
    if peer.missing:
        pytest.skip(f"{peer.missing} is not installed")
    rows, weights = peer.solve(*task.case)
    wanted = ranked(task, [0, 1, 2, 3])
    assert np.array_equal(rows, wanted.rows)
    assert weights == pytest.approx(wanted.weights, rel=1e-9)


def test_the_judge_refuses_a_missed_outlier(task):
    judge = judges.exact(task)
    assert judge(ranked(task, [0, 1, 2, 3])) == {}
    with pytest.raises(Mismatch, match="the top weights at \\[3\\]"):
        judge(ranked(task, [0, 1, 2, 4]))


def test_the_judge_is_right_where_products_cancel():
    task = workloads.task(workloads.normal(300, 30) + 1e8 * (np.arange(300) % 2)[:, None], 4, 6)
    assert judges.exact(task)(ranked(task, [0, 1, 2, 3])) == {}


def test_an_approximate_answer_is_measured(task):
    found = ranked(task, [0, 1, 2, 90])
    measures = judges.approximate(task)(found._replace(weights=1.25 * found.weights))
    assert measures == pytest.approx({"recall": 0.75, "weight error": 0.25})


def test_the_judge_refuses_a_solving_set_that_proves_nothing(task):
    found = accept_solving_set(reference.top(*task.case, method="solving-set"), *task.case)
    judge = judges.solving_set(task)
    assert judge(found)["solving set"] == len(found.solving_set)
    with pytest.raises(Mismatch, match="outside the solving set"):
        judge(found._replace(solving_set=found.rows))
