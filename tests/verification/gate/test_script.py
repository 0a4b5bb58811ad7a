"""How a failing input is described."""

import numpy as np
import pytest

from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.catalogue import problem_named
from twinbench.verification.gate.script import describe, sharing
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Traits, Verdict


def described(problem, claim, *case):
    found = problem_named(problem)
    return describe(found, Examiner(found, found.contenders[0]), Attempt(claim, case))


def test_a_value_that_the_function_does_not_receive_is_explained():
    text = described("triangle-count", "counts_what_brute_force_counts", np.array([[0, 1]]), 2, "triangle")
    assert "called as f(edges, vertices). The property uses `pattern` to" in text


def test_arguments_have_the_names_of_the_contract_and_need_no_note():
    text = described("distributed-solving-set", "meets_the_definition", np.zeros((2, 1)), 1, 1, 5, 3)
    assert text.endswith("k = 1\nm = 5\nnodes = 3")


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        ("top-outliers", "its own part of `points`, and the whole of `n` and `k`"),
        ("cpdag", "the whole of `dag`"),
    ],
)
def test_a_failure_on_ranks_says_what_each_rank_got(problem, words):
    assert sharing(problem_named(problem)) == f"Each rank gets {words}."


@pytest.mark.parametrize(
    ("ranks", "words"), [([1], "on 1 rank"), ([1, 2], "on 1 and 2 ranks"), ([1, 2, 3], "on 1, 2 and 3 ranks")]
)
def test_a_verdict_lists_its_numbers_of_ranks(ranks, words):
    assert Verdict("own", "sum", "mine", Role.CANDIDATE, traits=Traits(ranks=ranks)).reach.endswith(words)
