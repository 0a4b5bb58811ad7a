import numpy as np
import pytest

from twinbench.benchmarks.outliers import judges_on_ranks
from twinbench.benchmarks.scaling.hosting import each_rank
from twinbench.core.outliers.generators import g3d
from twinbench.core.ranks import Ranks
from twinbench.reference import outliers as reference
from twinbench.verification.expect import Mismatch
from twinbench.verification.outliers.answers import Found

POINTS, N, K = g3d(700), 4, 5
WEIGHTS = reference.weights(POINTS, K)
ORDER = np.argsort(-WEIGHTS)


def complaint(make, rows, weights=None, members=()):
    found = Found(rows, WEIGHTS[rows] if weights is None else weights, np.sort(members).astype(int))

    def on_rank(comm):
        try:
            make((np.split(POINTS, [3, 3, 400])[comm.Get_rank()], N, K), Ranks(comm))(found)
        except Mismatch as error:
            return str(error)
        return ""

    return max(each_rank(on_rank, 4))


def test_the_top_rows_pass_and_any_other_answer_fails():
    exact, top = judges_on_ranks.exact, ORDER[:N]
    assert not complaint(exact, top)
    assert f"row {ORDER[N - 1]} weighs" in complaint(exact, ORDER[[0, 1, 2, N]])
    assert "is not reported" in complaint(exact, ORDER[-N:])
    assert "in order" in complaint(exact, top[::-1])
    assert "of the reported rows" in complaint(exact, top, WEIGHTS[top] * (1 + 1e-7))


@pytest.mark.parametrize("dropped", ["nothing", "an outlier", "all others"])
def test_a_solving_set_must_prove_the_answer(dropped):
    members = reference.top(POINTS, N, K, method="solving-set", m=10).solving_set
    members = {"nothing": members, "an outlier": members[members != ORDER[0]], "all others": ORDER[: K + N]}
    found = complaint(judges_on_ranks.solving_set, ORDER[:N], members=members[dropped])
    assert bool(found) == (dropped != "nothing")
