import os
import time

import numba
import pytest

from tests import toy
from twinbench.benchmarks.results import Comparison, Status, Timing, mean_ratio
from twinbench.benchmarks.timing.turns import Plan, children, time_benchmark
from twinbench.core.cores import usable_cores
from twinbench.verification.problem import Contender, Role

ONE_CORE = frozenset({min(usable_cores())})


def peer(name, solve, **options):
    return Contender(name, Role.PEER, solve, **options)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("race") / "calls"


@pytest.fixture(scope="module")
def comparisons(log):
    def logging_as(name):
        def solve(values):
            with log.open("a") as file:
                print(name, len(values), numba.get_num_threads(), os.environ["OMP_NUM_THREADS"], file=file)
            time.sleep(0.021)
            return values.sum()

        return solve

    def wrong_on_its_third_call(values):
        os.environ["CALLS"] = os.environ.get("CALLS", "") + "."
        return values.sum() + (len(os.environ["CALLS"]) > 4)

    compiled = numba.njit(lambda values: values[0] * len(values))
    contenders = [
        Contender("ours", Role.TUNED, logging_as("ours")),
        peer("right", logging_as("right")),
        peer("compiled", compiled, whole_job=False, caveat="reads one value"),
        peer("erratic", wrong_on_its_third_call),
        peer("slow", lambda values: time.sleep(1000) if len(values) > 3 else values.sum()),
        peer("absent", sum, packages=("no-such-package",)),
    ]
    workloads = [
        toy.workload(5, series="ones"),
        toy.workload(9, series="ones"),
        toy.workload(1, packages=("nothing",)),
    ]
    plan = Plan(ONE_CORE, limit=1.0, repeats=3, our_repeats=3)
    with children(plan) as child_of:
        timed = time_benchmark(toy.BENCHMARK, contenders, workloads, plan, child_of)
        return list({comparison.workload: comparison for comparison in timed}.values())


def test_contenders_are_warmed_then_take_turns(comparisons, log):
    calls = [line.split()[:2] for line in log.read_text().splitlines()]
    assert calls[:4] == [["ours", "3"], ["ours", "5"], ["right", "3"], ["right", "5"]]
    rounds = [{name for name, _ in calls[start : start + 2]} for start in (4, 6, 8)]
    assert rounds == [{"ours", "right"}] * 3
    assert len(comparisons[0].timing("ours").seconds) == len(comparisons[0].yardstick) == 3


def test_every_contender_is_held_to_the_same_cores(comparisons, log):
    assert {tuple(line.split()[2:]) for line in log.read_text().splitlines()} == {("1", "1")}


def test_every_timed_answer_is_checked_and_a_wrong_peer_enters_no_ratio(comparisons):
    erratic = comparisons[0].timing("erratic")
    assert (erratic.status, erratic.note) == (Status.FAILED, "the total: got 6, expected 5")
    assert comparisons[0].ratio().peer == "right"


def test_compiling_is_counted_apart(comparisons):
    assert comparisons[0].timing("compiled").compile_seconds > 0
    assert comparisons[1].timing("compiled").compile_seconds == 0


def test_a_slow_peer_is_stopped_and_spared_the_larger_sizes(comparisons):
    assert comparisons[0].timing("slow").status is Status.OUT_OF_TIME
    assert comparisons[1].timing("slow").note == "out of time on the smaller ones-5"


def test_a_call_that_ends_past_the_limit_has_no_time():
    late = peer("late", lambda values: time.sleep(0.025) or values.sum())
    with children(plan := Plan(ONE_CORE, limit=0.02)) as child_of:
        *_, timed = time_benchmark(toy.BENCHMARK, [late], toy.BENCHMARK.workloads, plan, child_of)
    assert timed.timings[0].status is Status.OUT_OF_TIME
    assert 0 < timed.on_core[0] <= 1.01


def test_what_is_not_installed_is_a_row_that_says_so(comparisons):
    assert comparisons[0].timing("absent").note == "no-such-package is not installed"
    assert comparisons[2].note == "nothing is not installed"


def comparison(*timings):
    return Comparison(
        "graphs", "total", "adding", "", True, "ours", "w", "", 0, True, 5.0, timings=list(timings)
    )


OURS = Timing("ours", Role.TUNED, seconds=[1.0, 2.0, 4.0])


def test_a_ratio_is_of_medians_against_the_fastest_peer():
    peers = Timing("a", Role.PEER, seconds=[30.0]), Timing("b", Role.PEER, seconds=[8.0, 20.0, 21.0])
    assert comparison(OURS, *peers, Timing("reference", Role.REFERENCE, seconds=[3.0])).ratio() == (
        10,
        2,
        21,
        "b",
        False,
    )


def test_the_limit_bounds_a_ratio_where_no_peer_finished():
    ratio = comparison(OURS, Timing("a", Role.PEER, status=Status.OUT_OF_TIME)).ratio()
    assert (ratio.value, ratio.at_least) == (2.5, True)


def test_the_mean_of_ratios_is_geometric():
    comparisons = [comparison(OURS, Timing("a", Role.PEER, seconds=[seconds])) for seconds in (4.0, 16.0)]
    assert mean_ratio(comparisons).value == pytest.approx(4)


def test_a_caveat_is_stored_with_the_times(comparisons):
    assert [comparisons[0].timing(name).caveat for name in ("right", "compiled")] == ["", "reads one value"]
