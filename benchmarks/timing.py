"""Times the contenders of a race side by side: warmed, interleaved, repeated, and every answer checked."""

import hashlib
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from twinbench.benchmarks.lane import Lane
from twinbench.benchmarks.race import Judge, Race, Task, Workload
from twinbench.benchmarks.results import NOT_INSTALLED, Heat, Status, Timing
from twinbench.verification.child import Child, Lost, OutOfMemory, OutOfTime
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Mode, Role, missing

_WARM_ENOUGH = 0.5
"""A first call on a workload counts if it is this long: cold caches are then a small part of it."""
_CLOSE = 2.0
"""A peer within this factor of the fastest might decide the ratio."""
_LEAST_OURS, _LEAST_DECIDING, _LEAST_OTHER = 5, 3, 2
"""Runs, however long they take, of a champion or candidate, of a peer that decides a ratio, and of others."""


@dataclass(frozen=True)
class Plan:
    """How hard to measure."""

    cores: frozenset[int]
    """Every contender is held to these."""
    limit: float = 5.0
    """Seconds for one call."""
    repeats: int = 11
    our_repeats: int = 40
    """Of a champion or a candidate, whose times `twinbench compare` tests."""
    budget: float = 1.0
    """A contender stops repeating on a workload once its runs add up to this many seconds."""


def time_race(
    race: Race, contenders: Sequence[Contender], workloads: Sequence[Workload], plan: Plan
) -> Iterator[Heat]:
    """Yield each workload's heat when it starts, after each call, and when it is finished."""
    warm_up = race.workloads[0].make(race.workloads[0].seed).case
    outgrown: dict[tuple[str, str], str] = {}
    with ExitStack() as stack:
        lanes = [
            Lane(race.problem, contender, warm_up, stack.enter_context(Child(plan.cores)))
            for contender in contenders
        ]
        for workload in workloads:
            heat = _heat(race, workload, plan)
            yield heat
            if not heat.note:
                heat.timings = [
                    _timing(each, outgrown.get((workload.series, each.name))) for each in contenders
                ]
                yield from _rounds(race, workload.make(workload.seed), lanes, heat, plan)
            for timing in heat.timings:
                if workload.series and timing.status is Status.OUT_OF_TIME:
                    outgrown[workload.series, timing.contender] = workload.name
            heat.finished = True
            yield heat


def _heat(race: Race, workload: Workload, plan: Plan) -> Heat:
    absent = missing(workload.packages)
    return Heat(
        family=race.problem.family,
        problem=race.problem.name,
        race=race.name,
        title=race.title,
        main=race.main,
        champion=race.champion.name,
        workload=workload.name,
        source=workload.source,
        seed=workload.seed,
        large=workload.large,
        limit=plan.limit,
        note=absent and NOT_INSTALLED.format(absent),
    )


def _timing(contender: Contender, outgrown_on: str | None) -> Timing:
    timing = Timing(contender.name, contender.role, contender.mode, contender.rival)
    if contender.missing:
        timing.status, timing.note = Status.NOT_RUN, NOT_INSTALLED.format(contender.missing)
    elif outgrown_on:
        timing.status, timing.note = Status.NOT_RUN, f"out of time on the smaller {outgrown_on}"
    return timing


def _rounds(race: Race, task: Task, lanes: Sequence[Lane], heat: Heat, plan: Plan) -> Iterator[Heat]:
    heat.size, heat.digest = task.size, digest(task.case)
    judges = cache(partial(race.judge_for, task))
    entries = list(zip(lanes, heat.timings, strict=True))
    for lane, timing in entries:
        if timing.status is Status.TIMED:
            with _noting(timing):
                lane.load(task.case)
                _run(lane, timing, judges, heat)
                if timing.seconds[0] < _WARM_ENOUGH:
                    timing.seconds.clear()
            yield heat
    while due := [(lane, timing) for lane, timing in entries if _is_due(timing, heat, plan)]:
        heat.yardstick.append(_yardstick(len(plan.cores)))
        first = len(heat.yardstick) % len(due)  # No contender always follows the same one.
        for lane, timing in due[first:] + due[:first]:
            with _noting(timing):
                _run(lane, timing, judges, heat)
            yield heat


def _run(lane: Lane, timing: Timing, judges: Callable[[Mode], Judge], heat: Heat) -> None:
    try:
        lap = lane.lap(heat.limit, heat.seed)
    finally:
        timing.compile_seconds = lane.compile_seconds
    timing.quality = {name: float(value) for name, value in judges(timing.mode)(lap.answer).items()}
    timing.seconds.append(lap.seconds)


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


def _is_due(timing: Timing, heat: Heat, plan: Plan) -> bool:
    runs, fastest = len(timing.seconds), heat.fastest_peer
    least, most = _LEAST_OTHER, plan.repeats
    if timing.role is Role.CANDIDATE or timing.contender == heat.champion:
        least, most = _LEAST_OURS, plan.our_repeats
    elif timing.competes and runs and fastest and timing.median < _CLOSE * fastest.median:
        least = _LEAST_DECIDING
    return not timing.note and runs < most and (runs < least or sum(timing.seconds) < plan.budget)


def digest(case: Case) -> str:
    """A hash that is equal for equal inputs."""
    hasher = hashlib.sha256()
    for value in case:
        if isinstance(value, np.ndarray):
            hasher.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        else:
            hasher.update(repr(value).encode())
    return hasher.hexdigest()[:16]


def _yardstick(threads: int) -> float:
    """The seconds of a fixed job on every core."""
    values = np.sin(np.arange(2**17))
    with ThreadPoolExecutor(threads) as pool:
        start = time.perf_counter()
        list(pool.map(lambda _: np.sort(values, kind="stable"), range(threads)))
        return time.perf_counter() - start
