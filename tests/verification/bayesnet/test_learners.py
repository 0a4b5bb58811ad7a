import numpy as np
import pytest

from twinbench.verification.bayesnet import learners
from twinbench.verification.expect import Inconclusive, Mismatch

FORK = np.array([[0, 0, 0], [1, 0, 1], [0, 0, 0]], bool)


def finds_no_arc(data, states, seed):
    return np.zeros((3, 3), bool)


def fork_counts(first, last):
    """The middle variable has four states, and each end follows one function of them."""
    first, last = (1 + 4 * (np.array(each)[:, None] == [0, 1]) for each in (first, last))
    return 200 * np.einsum("ba,bc->abc", first, last)


def test_a_fork_whose_ends_are_independent_says_nothing_of_a_learner():
    check = learners.a_chain_a_fork_and_independence_are_recovered
    with pytest.raises(Inconclusive):
        check(finds_no_arc, fork_counts([0, 0, 1, 1], [0, 1, 0, 1]), FORK)
    with pytest.raises(Mismatch):
        check(finds_no_arc, fork_counts([0, 0, 1, 1], [0, 0, 1, 1]), FORK)
