from dataclasses import replace

import numpy as np
import pytest

from tests.runs import run
from twinbench.benchmarks.history.changes import Finding, Goal
from twinbench.benchmarks.history.regression import between_runs
from twinbench.benchmarks.results import Status, Timing
from twinbench.reports.compose import compose
from twinbench.reports.summary import verdict
from twinbench.verification.problem import Role
from twinbench.verification.verdict import Failure, Fault


def finding(old, new):
    (change,) = between_runs(old, new)
    return change.finding


def noisy(rng, factor):
    """Eleven times that vary by 4%, of which a neighbour has disturbed one."""
    seconds = factor * 0.01 * rng.lognormal(0, 0.04, 11)
    seconds[rng.integers(11)] *= 3
    return seconds.tolist()


@pytest.mark.parametrize(
    ("factor", "wanted"), [(1, Finding.SAME), (1.5, Finding.SLOWER), (0.6, Finding.FASTER)]
)
def test_noise_neither_raises_an_alarm_nor_hides_a_change(factor, wanted):
    rng = np.random.default_rng(0)
    assert {finding(run(noisy(rng, 1)), run(noisy(rng, factor))) for _ in range(100)} == {wanted}


def test_a_slower_machine_is_no_regression_and_hides_none_beyond_itself():
    rng = np.random.default_rng(1)
    assert finding(run(noisy(rng, 1)), run(noisy(rng, 1.5), yardstick=1.5)) is Finding.SAME
    assert finding(run(noisy(rng, 1)), run(noisy(rng, 2.5), yardstick=1.5)) is Finding.SLOWER


def test_a_workload_that_was_too_slow_already_says_for_whom_and_what_to_do():
    slow = run([])
    slow.comparisons[0].timings[0].status = Status.OUT_OF_TIME
    for new, who in (slow, "both versions"), (run(), "the old version"):
        (change,) = between_runs(slow, new)
        assert change.finding is Finding.NOT_COMPARABLE
        assert change.note.startswith(f"{who} ran out of time, so raise --limit")


@pytest.mark.parametrize("status", [Status.FAILED, Status.OUT_OF_TIME, Status.NOT_RUN])
def test_losing_the_answer_is_a_regression(status):
    new = run([])
    new.comparisons[0].timings[0].status = status
    assert finding(run(), new) is Finding.BROKEN


def test_other_inputs_are_not_comparable():
    new = run([1.0, 1.1, 1.2])
    new.comparisons[0].digest = "other"
    assert finding(run(), new) is Finding.NOT_COMPARABLE


@pytest.mark.parametrize("change", [{"threads": 1}, {"machine": replace(run().machine, processor="Another")}])
def test_other_machines_and_thread_counts_are_not_comparable(change):
    with pytest.raises(ValueError, match=f"not comparable: they differ in {next(iter(change))}"):
        between_runs(run(), replace(run(), **change))


@pytest.mark.parametrize(
    ("better", "old", "new", "wanted"),
    [
        ("lower", 10, 46, Finding.WORSE),
        ("lower", 0, 1, Finding.WORSE),
        ("lower", 10, np.nan, Finding.WORSE),
        ("higher", -100, -120, Finding.WORSE),
        ("higher", np.inf, 1, Finding.WORSE),
        ("higher", -100, -105, Finding.FASTER),
        ("lower", 46, 10, Finding.FASTER),
        ("lower", np.nan, np.nan, Finding.FASTER),
    ],
)
def test_a_worse_answer_is_a_regression_however_fast(better, old, new, wanted):
    runs = run([1.0, 1.01, 1.02]), run()
    for results, value in zip(runs, (old, new), strict=True):
        results.comparisons[0].goals = {"SHD": Goal(better, 0.1)}
        results.comparisons[0].timings[0].quality = {"SHD": value}
    assert finding(*runs) is wanted


def test_a_slowdown_with_worse_answers_is_named_as_both_and_no_verdict_hides_it():
    old, new = run(), run([1.0, 1.01, 1.02], started="2027-01-02T00:00:00+00:00")
    new.comparisons[0].goals = {"ours": Goal("lower", 0.1)}
    new.comparisons[0].timings[0].quality = {"ours": 2.0}
    assert finding(old, new) is Finding.SLOWER_AND_WORSE
    assert "says nothing about regressions" in verdict(new).text
    document = compose([old, new])
    assert "is slower on ours (91.8 times as long) and gives worse answers" in document.verdict.text
    assert document.blocks[0].blocks[0].rows[-1][-1] == document.verdict


def test_a_fix_is_no_regression():
    old = run([])
    old.comparisons[0].timings[0].status = Status.FAILED
    assert finding(old, run()) is Finding.FIXED


def test_failing_the_gate_anew_is_a_regression():
    new = run()
    new.verdicts[0].checks[0].failure = Failure(Fault.WRONG, "got 1")
    assert [change.workload for change in between_runs(run(), new) if change.regression] == ["the gate"]
    assert not any(change.regression for change in between_runs(new, new))


def test_a_candidate_is_compared_under_a_new_name():
    old, new = run(), run()
    old.comparisons[0].timings.append(Timing("old/a.py:f", Role.CANDIDATE, seconds=[1.0, 1.01, 1.02]))
    new.comparisons[0].timings.append(Timing("new/a.py:f", Role.CANDIDATE, seconds=[2.0, 2.01, 2.02]))
    assert [change.finding for change in between_runs(old, new)] == [Finding.SLOWER, Finding.SAME]
