import math

import numpy as np
import pytest
from hypothesis import strategies as st

from twinbench.suite import Measure, Problem
from twinbench.verification.candidate import candidate
from twinbench.verification.expect import Mismatch
from twinbench.verification.solver import Solver


def claims(solve, **declared):
    """Each property of a sum by its name, ready to be tried on some values."""
    problem, _ = Problem(
        "sum", reference=lambda values: math.fsum(values), inputs=st.nothing(), **declared
    ).parts("own")
    solver = Solver(candidate(solve), problem.parameters, problem.accept)
    return {each.name: lambda values, each=each: each.claim(solver, values) for each in problem.properties}


def test_a_scale_passes_a_sum_that_cancels_but_not_one_in_single_precision():
    def agrees(solve, **declared):
        claims(solve, **declared)["agrees_with_the_reference"]([0.1, 0.2, -0.3])

    with pytest.raises(Mismatch, match="`scale`"):
        agrees(lambda values: np.sum(values))
    agrees(lambda values: np.sum(values), scale=lambda values: np.abs(values).sum())
    with pytest.raises(Mismatch):
        agrees(lambda values: float(np.float32(values).sum(dtype=float)), scale=0.6)


@pytest.mark.parametrize("outcome", [iter([False]), [iter([False])], "too small", 2, {False}, all])
def test_a_check_or_a_property_must_return_truth_values(outcome):
    for claim in claims(lambda _: 0, check=lambda *_: outcome, properties=[lambda *_: outcome]).values():
        with pytest.raises(ValueError, match="must return True, False or nothing"):
            claim([1])


def test_lambdas_are_properties_that_go_by_their_place():
    found = claims(lambda _: 0, properties=[lambda *_: [True, np.ones(2) > 0], lambda *_: [True, False]])
    found["property_1"]([1])
    with pytest.raises(Mismatch, match="returned False"):
        found["property_2"]([1])


def test_a_scale_is_not_suggested_for_an_answer_that_should_be_infinite():
    with pytest.raises(Mismatch, match=r"expected inf$"):
        claims(lambda values: 1e308)["agrees_with_the_reference"]([math.inf])


def test_a_measure_must_say_which_way_is_better():
    with pytest.raises(ValueError, match='size needs better="lower" or better="higher"'):
        Measure("size", len)
