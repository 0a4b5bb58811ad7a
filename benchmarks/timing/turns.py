"""Times contenders side by side: warmed, interleaved, repeated, and every answer checked."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from twinbench.benchmarks.benchmark import Benchmark, Judge, Task, Workload, digest
from twinbench.benchmarks.results import CACHED, NOT_INSTALLED, OUTGROWN, Comparison, Status, Timing
from twinbench.benchmarks.timing import caching
from twinbench.benchmarks.timing.process import ContenderProcess
from twinbench.core.families import FAMILIES
from twinbench.verification.child import Child, Lost, OutOfMemory, OutOfTime
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Contender, Mode, Role, missing

_WARM_ENOUGH = 0.5
"""A first call on a workload counts if it is this long: cold caches are then a small part of it."""
_SETTLING = 0.002
"""Seconds for the yardstick's threads to start. Their waits for each other would look like a busy machine."""
_CLOSE = 2.0
"""A peer within this factor of the fastest might decide the ratio."""
_LEAST_OURS, _LEAST_DECIDING, _LEAST_OTHER = 5, 3, 2
"""The fewest runs of the tuned twin or a candidate, of a peer that decides a ratio, and of the others."""


@dataclass(frozen=True)
class Plan:
    """How hard to measure."""

    cores: frozenset[int]
    """Every contender is held to these."""
    limit: float = 5.0
    """Seconds for one call."""
    repeats: int = 11
    our_repeats: int = 40
    """Of the tuned twin or a candidate, whose times `twinbench compare` tests."""
    budget: float = 1.0
    """A contender stops repeating on a workload once its runs add up to this many seconds."""


def time_benchmark(
    benchmark: Benchmark,
    contenders: Sequence[Contender],
    workloads: Sequence[Workload],
    plan: Plan,
    child_of: Callable[[str], Child],
) -> Iterator[Comparison]:
    """Yield each workload's comparison when it starts, after each call, and when it is finished."""
    warm_up = benchmark.workloads[0].build().case
    outgrown: dict[tuple[str, str], str] = {}
    processes = [
        ContenderProcess(benchmark.problem, each, warm_up, child_of(each.name)) for each in contenders
    ]
    for workload in workloads:
        comparison = _comparison(benchmark, contenders, workload, plan)
        yield comparison
        if not comparison.note:
            comparison.timings = [
                _timing(each, outgrown.get((workload.series, each.name))) for each in contenders
            ]
            task = workload.build()
            yield from _rounds(benchmark, task, processes, comparison, plan)
            for process, timing in zip(processes, comparison.timings, strict=True):
                times = partial(process.first_and_repeat, task.case, plan.limit, workload.seed)
                if _may_be_cached(timing, comparison) and caching.keeps_results(times, workload, task.case):
                    timing.status, timing.note, timing.seconds = Status.NOT_RUN, CACHED, []
        for timing in comparison.timings:
            if workload.series and timing.status is Status.OUT_OF_TIME:
                outgrown[workload.series, timing.contender] = workload.name
        comparison.finished = True
        yield comparison


@contextmanager
def children(plan: Plan) -> Iterator[Callable[[str], Child]]:
    """A child process for each contender's name. They all end with this block."""
    with ExitStack() as stack:
        yield cache(lambda _name: stack.enter_context(Child(plan.cores)))


def _comparison(
    benchmark: Benchmark, contenders: Sequence[Contender], workload: Workload, plan: Plan
) -> Comparison:
    absent = missing(workload.packages)
    return Comparison(
        family=benchmark.problem.family,
        problem=benchmark.problem.name,
        benchmark=benchmark.name,
        title=benchmark.title,
        main=benchmark.main,
        tuned=next((each.name for each in contenders if each.role is Role.TUNED), ""),
        workload=workload.name,
        source=workload.source,
        seed=workload.seed,
        large=workload.large,
        limit=plan.limit,
        goals=benchmark.goals,
        note=absent and NOT_INSTALLED.format(absent),
    )


def _timing(contender: Contender, outgrown_on: str | None) -> Timing:
    timing = Timing(
        contender.name, contender.role, contender.mode, contender.whole_job, caveat=contender.caveat
    )
    if contender.missing:
        timing.status, timing.note = Status.NOT_RUN, NOT_INSTALLED.format(contender.missing)
    elif outgrown_on:
        timing.status, timing.note = Status.NOT_RUN, OUTGROWN.format(outgrown_on)
    return timing


def _rounds(
    benchmark: Benchmark,
    task: Task,
    processes: Sequence[ContenderProcess],
    comparison: Comparison,
    plan: Plan,
) -> Iterator[Comparison]:
    if len(task.case) != len(parameters := benchmark.problem.parameters):
        raise ValueError(f"the workload {comparison.workload} must give the tuple ({', '.join(parameters)})")
    comparison.size, comparison.digest = task.size, digest(task.case)
    judges = cache(partial(benchmark.judge_for, task))
    entries = list(zip(processes, comparison.timings, strict=True))
    for process, timing in entries:
        if timing.status is Status.TIMED:
            with _noting(timing):
                process.load(task.case)
                _run(process, timing, judges, comparison)
                timing.traits = process.traits()
                if timing.seconds[0] < _WARM_ENOUGH:
                    timing.seconds.clear()
            if timing.note:  # No round may follow, and a busy machine may be why it has stopped.
                comparison.on_core.append(_yardstick(plan.cores)[1])
            yield comparison
    while True:
        fastest = comparison.fastest_peer
        if not (due := [each for each in entries if _is_due(each[1], fastest, comparison, plan)]):
            return
        seconds, on_core = _yardstick(plan.cores)
        comparison.yardstick.append(seconds)
        comparison.on_core.append(on_core)
        first = len(comparison.yardstick) % len(due)  # No contender always follows the same one.
        for process, timing in due[first:] + due[:first]:
            with _noting(timing):
                _run(process, timing, judges, comparison)
            yield comparison


def _may_be_cached(timing: Timing, comparison: Comparison) -> bool:
    """Whether this is a user's code. A first call that is long is among the times, so they can clear it."""
    if not timing.timed or (timing.role is not Role.CANDIDATE and comparison.family in FAMILIES):
        return False
    return min(timing.seconds) < max(_WARM_ENOUGH, timing.seconds[0] / caching.FACTOR)


def _run(
    process: ContenderProcess, timing: Timing, judges: Callable[[Mode], Judge], comparison: Comparison
) -> None:
    try:
        timed = process.call(comparison.limit, comparison.seed)
    finally:
        timing.compile_seconds = process.compile_seconds
    timing.quality = dict(judges(timing.mode)(timed.answer))
    timing.seconds.append(timed.seconds)


@contextmanager
def _noting(timing: Timing) -> Iterator[None]:
    """Turn whatever stops a contender into its status."""
    try:
        yield
    except OutOfTime as error:
        timing.status, timing.note = Status.TIMED if timing.seconds else Status.OUT_OF_TIME, str(error)
    except (NotImplementedError, OutOfMemory) as error:
        timing.status, timing.note = Status.NOT_RUN, str(error) or "it skipped this input"
    except (Mismatch, Lost) as error:
        timing.status, timing.note = Status.FAILED, str(error)


def _is_due(timing: Timing, fastest: Timing | None, comparison: Comparison, plan: Plan) -> bool:
    runs = len(timing.seconds)
    least, most = _LEAST_OTHER, plan.repeats
    if timing.role is Role.CANDIDATE or timing.contender == comparison.tuned:
        least, most = _LEAST_OURS, plan.our_repeats
    elif timing.competes and runs and fastest and timing.median < _CLOSE * fastest.median:
        least = _LEAST_DECIDING
    return not timing.note and runs < most and (runs < least or sum(timing.seconds) < plan.budget)


def _yardstick(cores: frozenset[int]) -> tuple[float, float]:
    """The seconds of a fixed job on every core, and the least share of its time that a thread ran."""
    values = np.sin(np.arange(2**17))

    def work(core: int) -> tuple[float, float]:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, {core})  # Of this thread alone.
        time.sleep(_SETTLING)
        start, used = time.perf_counter(), time.thread_time()
        np.sort(values, kind="stable")
        seconds = time.perf_counter() - start
        return seconds, (time.thread_time() - used) / seconds

    with ThreadPoolExecutor(len(cores)) as pool:
        jobs = pool.map(work, cores)
    seconds, shares = zip(*jobs, strict=True)
    return max(seconds), round(max(min(shares), 0.01), 2)
