"""The gate on problems whose inputs come from a hypothesis strategy."""

import time

import numpy as np
import pytest
from hypothesis import strategies as st

from twinbench.suite import Problem
from twinbench.verification.candidate import candidate
from twinbench.verification.child import Child
from twinbench.verification.gate import Terms, verify

LISTS = st.tuples(st.lists(st.integers(0, 9), max_size=150))
TEXTS = st.tuples(st.text("acgt", max_size=150))


@pytest.fixture(scope="module")
def judge():
    with Child() as child:

        def verdict(function, inputs, **terms):
            problem, _ = Problem("length", reference=lambda values: len(values), inputs=inputs).parts("own")
            return verify(problem, candidate(function), Terms(effort=0.3, **terms), child)

        yield verdict


@pytest.mark.parametrize("inputs", [LISTS, TEXTS])
def test_a_fault_that_needs_a_long_input_is_found(judge, inputs):
    verdict = judge(lambda values: min(len(values), 127), inputs, explain=False)
    assert "got 127" in verdict.failed[0].failure.message


def test_long_inputs_reach_the_bound_of_the_strategy_and_never_pass_it(judge):
    verdict = judge(lambda values: len(values[:150]), TEXTS)
    assert verdict.passed
    assert "largest sizes: len(values) 150" in verdict.summary


def test_slowness_on_a_long_input_cuts_the_search_short_and_is_no_failure(judge):
    def slow(values):
        time.sleep(1000 * (len(values) > 100))
        return len(values)

    verdict = judge(slow, TEXTS, large_seconds=0.5)
    assert verdict.passed
    assert "cut short" in verdict.summary


def test_an_empty_text_can_be_seen_in_a_failure(judge):
    assert judge(lambda values: -1, TEXTS).failed[0].failure.input == "values = ''"


def test_a_strategy_that_gives_no_tuples_is_refused(judge):
    with pytest.raises(TypeError, match=r"use st\.tuples"):
        judge(lambda values: len(values), st.text())


def test_the_verdict_gives_the_length_of_each_axis_of_an_array(judge):
    verdict = judge(lambda values: len(values), st.tuples(st.just(np.zeros((2, 7)))))
    assert "largest sizes: values.shape[0] 2, values.shape[1] 7" in verdict.summary
