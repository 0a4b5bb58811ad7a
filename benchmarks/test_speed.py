"""The catalogue's workloads under pytest-benchmark: ``pytest --pyargs twinbench.benchmarks``."""

from typing import Any

import pytest

from twinbench.benchmarks.history.trials import Trial, trials


@pytest.mark.parametrize("trial", trials(), ids=lambda trial: trial.name)
def test_speed(benchmark: Any, trial: Trial) -> None:
    try:
        prepared = trial.prepare()
        prepared.call()  # Compiles, off the clock.
    except NotImplementedError as reason:
        pytest.skip(str(reason))
    benchmark.group = f"{trial.benchmark.name}: {trial.workload.name}"
    benchmark.extra_info.update(prepared.quality(benchmark(prepared.call)))
