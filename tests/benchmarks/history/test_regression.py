from dataclasses import replace

import numpy as np
import pytest

from tests.runs import run
from twinbench.benchmarks.history.regression import Finding, between_runs, changes
from twinbench.benchmarks.results import Status


def finding(old, new):
    (change,) = changes(between_runs(old, new), 1.1)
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


@pytest.mark.parametrize("status", [Status.FAILED, Status.OUT_OF_TIME])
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
