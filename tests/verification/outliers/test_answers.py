import numpy as np
import pytest

from twinbench.reference import outliers as reference
from twinbench.verification.expect import Mismatch
from twinbench.verification.gate.plan import examples
from twinbench.verification.outliers.answers import accept_solving_set, accept_top, true_weights
from twinbench.verification.outliers.inputs import FOR_THE_REFERENCE

POINTS = np.array([[0.0], [1], [3], [10]])


def test_true_weights_are_those_worked_by_hand():
    assert true_weights(POINTS, 2).tolist() == [4, 3, 5, 16]


def test_lists_and_sets_are_accepted():
    found = accept_solving_set([[3, 2], [16, 5], {3, 1, 2}], POINTS, 2, 2)
    assert [part.tolist() for part in found[:3]] == [[3, 2], [16, 5], [1, 2, 3]]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (None, "expected \\(rows, weights\\)"),
        (([3], [16]), "expected n = 2"),
        (([3, 3], [16, 16]), "twice"),
        (([-1, 2], [16, 5]), "outside 0 to 3"),
        (([16.0, 5.0], [3, 2]), "expected integers"),
        (([3, 2], [[16], [5]]), "weights: got shape"),
    ],
)
def test_a_malformed_answer_is_described(answer, words):
    with pytest.raises(Mismatch, match=words):
        accept_top(answer, POINTS, 2, 2)


def test_true_weights_are_the_references_on_every_shape():
    for points, _, k in examples(FOR_THE_REFERENCE, 200, 10_000):
        assert np.allclose(true_weights(points, k), reference.weights(points, k), rtol=1e-12, atol=0)
