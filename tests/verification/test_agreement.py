import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import eye_array

from twinbench.verification.agreement import accept_finished, expect_same
from twinbench.verification.expect import Mismatch


@pytest.mark.parametrize(
    ("wanted", "right", "wrong"),
    [
        (3, np.float64(3), 3 + 1e-12),
        (2**60 + 1, np.int64(2**60 + 1), float(2**60)),
        (2**70, 2**70, 2**70 + 1),
        (0.3, 0.1 + 0.2, 0.300001),
        (np.array([1, 2]), [1, 2], [[1, 2]]),
        (np.array([1, 1]), (1, 1), 1),
        (np.array([1e12, 0.5]), [1e12 + 1, 0.5], [1e12, 7.5]),
        ([10**12, 0.5], np.array([1e12, 0.5]), [10**12 + 1, 0.5]),
        ([(0, 1.7e18)], [(0, 1.7e18 + 256)], [(1, 1.7e18)]),
        ([2**60, 1], [2**60, 1.0], [2**60 + 1, 1.0]),
        ([np.int64(2**60 + 1), 0.5], [2**60 + 1, 0.5], [float(2**60), 0.5]),
        ([np.array([10**12]), np.array([0.5])], [[10**12], [0.5]], [[10**12 + 1], [0.5]]),
        (pd.DataFrame({"id": [10**12], "x": [0.5]}), [[10**12, 0.5]], [[10**12 + 1, 0.5]]),
        (np.array([1j, 1e12]), [1j, 1e12], [-1j, 1e12]),
        (np.array([np.nan, np.inf]), [np.nan, np.inf], [0, np.inf]),
        (np.array([1.0]), [1], [np.nan]),
        (np.empty((0, 2)), [], [[0, 0]]),
        ((np.array([10**12]), 0.5), [[10**12], 0.5], [[10**12], 0.6]),
        ([[1], [2, 3]], ([1], np.array([2, 3])), [[1], [3, 2]]),
        ({"a": 1.0}, {"a": 1}, {"a": 1, "b": 2}),
        ({1, 2}, frozenset([2, 1]), {1}),
        (np.array(["a"]), ["a"], "a"),
        ("1", "1", 1),
        (None, None, 0),
        (0, False, None),
    ],
)
def test_an_answer_agrees_in_any_form_but_with_no_other_value(wanted, right, wrong):
    expect_same("it", right, wanted, 1e-9)
    with pytest.raises(Mismatch):
        expect_same("it", wrong, wanted, 1e-9)


@pytest.mark.parametrize(
    ("wanted", "scale", "right", "wrong"),
    [
        (1e-16, 1.0, -1e-16, 1e-8),
        ([0.0, 0.0], [1e9, 1], [0.1, 0], [0, 0.1]),
        ({"a": 0.0, "b": 0.0}, {"a": 1e9}, {"a": 0.1, "b": 0}, {"a": 0, "b": 0.1}),
        ((3, 0.0), 1e12, (3, 1), (4, 0)),
        ([0.0, 0.0], [1, np.inf], [1e-12, 0], [0, 1]),
    ],
)
def test_a_scale_excuses_only_rounding_in_its_own_floats(wanted, scale, right, wrong):
    with pytest.raises(Mismatch, match="`scale`"):
        expect_same("it", right, wanted, 1e-9)
    expect_same("it", right, wanted, 1e-9, scale)
    with pytest.raises(Mismatch):
        expect_same("it", wrong, wanted, 1e-9, scale)


@pytest.mark.parametrize("answer", [nx.path_graph(3), eye_array(2)])
def test_an_answer_that_cannot_be_compared_asks_for_a_check(answer):
    with pytest.raises(TypeError, match="give the problem a `check`"):
        expect_same("it", answer, answer, 1e-9)


def test_an_iterator_is_no_answer():
    with pytest.raises(Mismatch):
        accept_finished(map(abs, [1]))
