"""One named asv benchmark of time, of peak memory and of each measure of quality, for every trial.

asv files a parameter's results by its index, so nothing here is a parameter: a trial keeps its history under
its own name, until its workload's version is raised.
"""

from collections.abc import Callable
from typing import Any

from twinbench.benchmarks.history.trials import Prepared, Trial, trials

_TIMEOUT = 600.0


class _Benchmark:
    trial: Trial
    prepared: Prepared
    timeout = _TIMEOUT

    def setup(self) -> None:
        self.prepared = self.trial.prepare()
        self.answer = self.prepared.call()  # Compiles, off the clock.


def _benchmark(trial: Trial) -> type:
    def time(self: _Benchmark) -> None:
        self.prepared.call()

    def peakmem(self: _Benchmark) -> None:
        self.prepared.call()

    def track(measure: str) -> Callable[[_Benchmark], float]:
        def quality(self: _Benchmark) -> float:
            return self.prepared.quality(self.answer)[measure]

        vars(quality)["unit"] = measure
        return quality

    methods: dict[str, Any] = {"time_call": time, "peakmem_call": peakmem}
    methods |= {
        f"track_{'_'.join(each.name.split())}": track(each.name)
        for each in trial.benchmark.measures
        if each.tracked
    }
    for name, method in methods.items():
        method.__name__, method.version = name, str(trial.workload.version)
    return type(trial.name, (_Benchmark,), {"trial": trial, "__module__": __name__, **methods})


globals().update({trial.name: _benchmark(trial) for trial in trials()})
