"""Workloads as tests for pytest-benchmark."""

import operator
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

import pytest

from twinbench.benchmarks.catalogue import leading
from twinbench.benchmarks.history.trials import Prepared, Trial, trials_of
from twinbench.verification.candidate import candidate, runs_elsewhere
from twinbench.verification.catalogue import using
from twinbench.verification.problem import Mode


def speed(
    problem: str,
    function: str | Callable[..., Any],
    *,
    suite: str | Path | None = None,
    mode: str = "exact",
    full: bool = False,
) -> Callable[..., None]:
    """A pytest-benchmark test with one case for each workload of `problem`.

    Assign it to a name that pytest collects: ``test_speed = speed("triangle-count", my_count)``. The
    function runs in pytest's own process. The arguments are those of `twinbench.suite.asv_benchmarks`.
    """
    with using(filter(None, [suite])):
        found = leading(problem, one=True)[0].problem
        return timing(trials_of(candidate(function, Mode(mode), problem=found), problem, full))


def timing(trials: Sequence[Trial]) -> Callable[..., None]:
    """A test that times each of `trials`, unless its first answer is wrong or it keeps results."""

    def test(benchmark: Any, trial: Trial) -> None:
        try:
            prepared = Prepared(trial)
            prepared.quality(prepared.first_answer())
            prepared.expect_no_cache()
        except NotImplementedError as reason:
            pytest.skip(str(reason))
        benchmark.group = f"{trial.benchmark.name}: {trial.workload.name}"
        if runs_elsewhere(trial.contender):  # Each of its calls must be staged anew.
            answer = benchmark.pedantic(
                operator.call, setup=lambda: ((prepared.fresh_call(),), {}), rounds=prepared.rounds()
            )
        else:
            answer = benchmark(prepared.fresh_call())
        benchmark.extra_info.update(prepared.quality(answer))

    cases = pytest.mark.parametrize("trial", trials, ids=[trial.name for trial in trials])
    return cast("Callable[..., None]", cases(test))
