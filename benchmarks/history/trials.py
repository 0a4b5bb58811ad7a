"""One contender on one workload, as a call in this process: what asv and pytest-benchmark time."""

import re
import time
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

from twinbench.benchmarks.benchmark import Benchmark, Judge, Workload
from twinbench.benchmarks.catalogue import benchmarks, leading
from twinbench.benchmarks.results import CACHED, NOT_INSTALLED
from twinbench.benchmarks.timing import caching
from twinbench.benchmarks.timing.process import ContenderProcess
from twinbench.verification.child import Child
from twinbench.verification.expect import expect
from twinbench.verification.problem import Contender, Role, missing
from twinbench.verification.runners.call import Staged
from twinbench.verification.solver import copy_of

_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 200
_CACHE_LIMIT = 60.0
"""Seconds for a call in the search for a cache."""


def identifier(*names: str) -> str:
    """A name for asv that depends on `names` alone, so that its history survives other changes."""
    return "__".join(re.sub(r"\W+", "_", name).strip("_") for name in names)


class Trial(NamedTuple):
    benchmark: Benchmark
    contender: Contender
    workload: Workload

    @property
    def name(self) -> str:
        return identifier(*(part.name for part in self))


class _Uncollected(NamedTuple):
    """An answer that may still lie in another process. Collect it before the next call is staged."""

    collect: Callable[[Any], Any]
    returned: Any


def _collected(answer: Any) -> Any:
    return answer.collect(answer.returned) if isinstance(answer, _Uncollected) else answer


class Prepared:
    """A trial whose input is built. A missing package raises `NotImplementedError`, which is a skip."""

    def __init__(self, trial: Trial) -> None:
        if absent := missing(trial.workload.packages):
            raise NotImplementedError(NOT_INSTALLED.format(absent))
        self._trial, self._task = trial, trial.workload.build()
        self._first_seconds = 0.0

    def fresh_call(self) -> Callable[[], Any]:
        """All that is on the clock: the contender, on a copy of the input."""
        _, contender, workload = self._trial
        case = map(copy_of, self._task.case)
        seed = {"seed": workload.seed} if contender.random else {}
        if isinstance(contender.solve, Staged):
            run, collect = contender.solve.stage(tuple(case), seed)
            return lambda: _Uncollected(collect, run())
        return partial(contender.solve, *(contender.prepare(*case) if contender.prepare else case), **seed)

    def first_answer(self) -> Any:
        """This call compiles, and is no part of the times."""
        answer, self._first_seconds = self._timed()
        return answer

    def rounds(self) -> int:
        """How many calls take about a second."""
        return max(_FEWEST_ROUNDS, min(_MOST_ROUNDS, round(1 / self._timed()[1])))

    @cached_property
    def _keeps_results(self) -> bool:
        """Only a candidate whose first call was far slower is searched, in a process that it may crash."""
        benchmark, contender, workload = self._trial
        if contender.role is not Role.CANDIDATE or self._first_seconds < caching.FACTOR * self._timed()[1]:
            return False
        with Child() as child:
            process = ContenderProcess(benchmark.problem, contender, self._task.case, child)
            times = partial(process.first_and_repeat, self._task.case, _CACHE_LIMIT, workload.seed)
            return caching.keeps_results(times, workload, self._task.case)

    def expect_no_cache(self) -> None:
        """Raise `Mismatch` if the calls after `first_answer` are cache hits."""
        expect(not self._keeps_results, CACHED)

    def _timed(self) -> tuple[Any, float]:
        call, start = self.fresh_call(), time.perf_counter()
        answer, seconds = call(), time.perf_counter() - start
        return _collected(answer), seconds

    def quality(self, answer: Any) -> Mapping[str, float]:
        """The measures of an answer. A wrong one raises `Mismatch`."""
        return self._judge(self._trial.benchmark.problem.accept(_collected(answer), *self._task.case))

    @cached_property
    def _judge(self) -> Judge:
        return self._trial.benchmark.judge_for(self._task, self._trial.contender.mode)


def trials() -> list[Trial]:
    """Each benchmark's first contender on all of its workloads, and its other twins on the smallest."""
    return [
        Trial(benchmark, contender, workload)
        for benchmark in benchmarks()
        for workload in benchmark.workloads
        for contender in benchmark.contenders
        if contender is benchmark.contenders[0]
        or (contender.role is not Role.PEER and workload is benchmark.workloads[0])
    ]


def trials_of(candidate: Contender, name: str, full: bool) -> list[Trial]:
    """`candidate` on the workloads that ``twinbench compare --problem NAME`` times."""
    benchmark = leading(name, one=True)[0]
    return [Trial(benchmark, candidate, each) for each in benchmark.workloads if full or each.quick]
