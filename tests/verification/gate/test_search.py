"""The search over generated inputs, on a problem that takes no time: add up a matrix."""

import functools
import time
from dataclasses import replace

import numba
import numpy as np
import pytest

from twinbench.verification import inputs
from twinbench.verification.candidate import candidate
from twinbench.verification.child import Child
from twinbench.verification.expect import Inconclusive, expect_equal
from twinbench.verification.gate import Terms, verify
from twinbench.verification.gate.constants import constants_in
from twinbench.verification.problem import Contender, Problem, Property, Role
from twinbench.verification.verdict import Fault


def problem(budget=4e5):
    def the_total_is_the_sum(solve, data):
        """The total is the sum of the cells."""
        expect_equal("the total", solve(data), data.sum())

    tables = inputs.tables(states=50).then(lambda _draw, data, _states: (data,))
    claimed = Property(the_total_is_the_sum, tables, budget=budget)
    reference = Contender("reference", Role.REFERENCE, np.sum)
    return Problem(
        "total", "toys", ("data",), "Add up.", lambda total, _: int(total), (claimed,), (reference,)
    )


@pytest.fixture(scope="module")
def judge():
    with Child() as child:
        yield lambda function, of=None, **terms: verify(
            of or problem(), candidate(function), Terms(**terms), child
        )


def test_the_first_line_says_how_far_the_search_went_and_is_the_same_each_time(judge):
    first, again, other, longer = (judge(np.sum, **terms) for terms in ({}, {}, {"seed": 1}, {"effort": 2}))
    assert first.summary == again.summary
    assert first.checks[0].largest != other.checks[0].largest
    assert longer.checks[0].tried > 1.5 * first.checks[0].tried
    assert (
        f"{first.checks[0].tried} inputs tried at effort 1 with seed 0; largest sizes: rows " in first.summary
    )
    assert "cut short" not in first.summary


def test_a_fault_that_needs_two_conditions_is_found_and_shrunk_to_them(judge):
    def slips(data):
        return data.sum() + (len(data) > 5_000 and data.shape[1] >= 3)

    failure = judge(slips).failed[0].failure
    assert "data has the shape (5001, 3)" in failure.input
    assert "Recipe(seed=" in failure.script


def test_a_fault_in_one_value_is_shrunk_to_one_cell(judge):
    failure = judge(lambda data: data[data != 7].sum()).failed[0].failure
    assert (failure.input, failure.message) == (
        "data has the shape (1, 1)\ndata = [[7]]",
        "the total: got 0, expected 7",
    )


def test_a_size_that_only_the_candidates_source_names_is_found(judge):
    assert not judge(lambda data: data.sum() + (len(data) == 1_237), explain=False).passed


def test_constants_are_found_through_helpers_closures_classes_and_kernels():
    @numba.njit
    def kernel(rows):
        return rows % 4_099

    class Counter:
        LIMIT = 70_001

        def count(self, rows):
            return kernel(rows) > self.LIMIT

    @functools.cache
    def helper(rows, block=1 << 13):
        return Counter().count(rows) * -1e-7

    def unrelated():
        return 555

    assert constants_in(functools.partial(lambda rows, gap: np.sum(helper(rows)), gap=33)) == (
        *(1e-7, 33, 4_099, 8_192, 70_001),
    )


@pytest.mark.parametrize(
    "key",
    [lambda data: (data.shape, data[:2].tobytes()), lambda data: (id(data), data.shape)],
    ids=["the first rows", "identity"],
)
def test_a_cache_that_misses_a_changed_cell_is_found_and_its_script_has_two_calls(judge, key):
    totals = {}

    def remembers(data):
        if len(data) < 100:
            return data.sum()
        return totals.setdefault(key(data), (data.sum(), data))[0]

    failure = judge(remembers).failed[0].failure
    assert failure.fault is Fault.STATE
    assert failure.script.count("the_total_is_the_sum") == 2


def slow_on_rows(then):
    return lambda data: time.sleep(100) if len(data) > 2_000 else then(data)


def test_slowness_in_one_dimension_is_in_the_first_line_and_hides_no_fault_in_another(judge):
    terms = {"large_seconds": 0.3, "small_seconds": 0.3, "explain": False}
    verdict = judge(slow_on_rows(np.sum), **terms)
    assert verdict.passed
    assert "but the search was cut short: the gate left out" in verdict.summary
    assert "took too much time or memory" in verdict.summary
    assert verdict.checks[0].largest["rows"] <= 2_000
    wide = judge(slow_on_rows(lambda data: data[:, :128].sum()), **terms)
    assert wide.failed[0].failure.fault is Fault.WRONG


def test_a_hang_on_an_input_smaller_than_one_that_took_no_time_is_a_failure(judge):
    def sticks(data):
        return time.sleep(100) if len(data) == 301 else data.sum()

    verdict = judge(sticks, large_seconds=0.2, small_seconds=1, explain=False)
    assert verdict.failed[0].failure.fault is Fault.HANG


def test_a_search_that_runs_out_of_total_time_blames_no_single_call(judge):
    def steady(data):
        until = time.process_time() + 0.02
        while time.process_time() < until:
            pass
        return data.sum()

    verdict = judge(steady, large_seconds=0.3)
    assert verdict.passed
    assert "because the time allowed for all calls together ran out" in verdict.summary
    assert "memory" not in " ".join([verdict.summary, *verdict.checks[0].remarks])


def test_slowness_at_a_hub_is_no_hang_though_larger_graphs_without_one_took_no_time(judge):
    def the_total_is_the_sum(solve, edges, _vertices):
        """The total is the sum of the ends."""
        expect_equal("the total", solve(edges), edges.sum())

    def slow_at_hubs(edges):
        return time.sleep(100) if np.bincount(edges.ravel(), minlength=1).max() > 200 else edges.sum()

    of_graphs = replace(problem(), properties=(Property(the_total_is_the_sum, inputs.graphs(), budget=4e5),))
    verdict = judge(slow_at_hubs, of_graphs, large_seconds=0.2, small_seconds=1, explain=False)
    assert verdict.passed
    assert "cut short" in verdict.summary


def test_a_candidate_gets_the_same_search_by_name_as_it_does_as_a_function(judge):
    assert judge("numpy:sum").checks[0].tried == judge(np.sum).checks[0].tried


def test_skips_are_in_the_first_line(judge):
    def declines(data):
        if data.shape[1] > 4:
            raise NotImplementedError("too wide")
        return data.sum()

    verdict = judge(declines)
    assert f"cut short: it skipped {verdict.checks[0].skipped} inputs" in verdict.summary
    assert verdict.checks[0].largest["columns"] == 4


def test_inputs_that_could_not_have_failed_are_no_pass(judge):
    def says_nothing(solve, data):
        """Nothing."""
        raise Inconclusive

    (claimed,) = problem(1e4).properties
    verdict = judge(np.sum, replace(problem(), properties=(replace(claimed, claim=says_nothing),)))
    assert (verdict.passed, verdict.checks[0].tried) == (False, 0)


def test_a_users_data_is_searched_whole_and_in_parts(judge):
    codes = np.random.default_rng(0).integers(3, size=(3_001, 7))
    codes[1_500, 4] = 912_345 % 49
    data = codes, np.full(7, 50)
    assert "largest part of your data: rows 3,001, columns 7" in judge(np.sum, data=data).summary

    def trips(data):
        return data.sum() + (
            np.isin(data, [0, 1, 2, 912_345 % 49]).all() and data.max() > 2 and len(data) > 40
        )

    assert judge(trips, explain=False).passed
    assert "data has the shape (41, 1)" in judge(trips, data=data).failed[0].failure.input
