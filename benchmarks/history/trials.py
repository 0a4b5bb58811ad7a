"""Each of our twins on each workload, as one call in this process: what asv and pytest-benchmark time."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from twinbench.benchmarks.benchmark import Benchmark, Workload
from twinbench.benchmarks.catalogue import benchmarks
from twinbench.verification.problem import Contender, Role, missing


class Prepared(NamedTuple):
    call: Callable[[], Any]
    quality: Callable[[Any], Mapping[str, float]]
    """Raises `Mismatch` at a wrong answer of `call`."""


class Trial(NamedTuple):
    benchmark: Benchmark
    contender: Contender
    workload: Workload

    @property
    def name(self) -> str:
        """An identifier that depends on this trial alone, so its history survives other changes."""
        return "__".join(re.sub(r"\W+", "_", part.name).strip("_") for part in self)

    def prepare(self) -> Prepared:
        """Build the input. A missing package raises `NotImplementedError`, which asv takes for a skip."""
        if absent := missing(self.workload.packages):
            raise NotImplementedError(f"{absent} is not installed")
        task, prepare = self.workload.build(), self.contender.prepare
        return Prepared(
            partial(self.contender.solve, *(prepare(*task.case) if prepare else task.case)),
            lambda answer: self.benchmark.judge_for(task)(self.benchmark.problem.accept(answer, *task.case)),
        )


def trials() -> list[Trial]:
    """Each tuned twin on all of its workloads, and the other twins on the first, which is small."""
    return [
        Trial(benchmark, contender, workload)
        for benchmark in benchmarks()
        for workload in benchmark.workloads
        for contender in benchmark.contenders
        if contender is benchmark.tuned
        or (contender.role is not Role.PEER and workload is benchmark.workloads[0])
    ]
