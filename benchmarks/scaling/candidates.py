"""Times a user's candidate on the ranks of a sweep, which it may crash or leave waiting for ever."""

import faulthandler
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from filelock import FileLock

from twinbench.benchmarks.scaling.inputs import Place, shared_arguments
from twinbench.benchmarks.scaling.workers import Held, Workers
from twinbench.benchmarks.timing import caching
from twinbench.core.cores import at_most
from twinbench.core.launcher import end_job
from twinbench.verification.candidate import Named
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Case, Contender, Problem
from twinbench.verification.runners.call import Refusal
from twinbench.verification.runners.rank import Share
from twinbench.verification.runners.source import COMPILED

_GRACE = 2.0
"""Seconds that a rank which has failed waits for the others, who may be waiting for it."""
_REPEATS = 2
"""Of a call that may be a cache hit. The least time counts, since ranks can hold each other up."""


def keeps_results(
    workers: Workers, problem: Problem, candidate: Contender, place: Place, limit: float
) -> bool:
    """Whether a warm candidate's repeats are far faster than its first calls on new shares."""
    shared = shared_arguments(problem)

    def first_and_repeat(step: int) -> tuple[float, float]:
        rotate = partial(caching.rotated_share, shared=shared, step=step)
        first, *repeats = (
            time_candidate(workers, candidate, place, limit, rotate)[1] for _ in range(1 + _REPEATS)
        )
        return first, min(repeats)

    return bool(shared) and caching.keeps_results_on_ranks(first_and_repeat)


def time_candidate(
    workers: Workers, candidate: Contender, place: Place, limit: float, alter: Callable[[Case], Case] = tuple
) -> tuple[Any, float]:
    """The first rank's answer and the slowest rank's seconds. A call of over `limit` seconds ends the job."""
    source = candidate.solve
    assert isinstance(source, Named)
    options = {"seed": 0} if candidate.random else {}
    replies = workers.ask(
        range(place.ranks), _call, source, {**options, **source.options}, place, limit, alter
    )
    for rank, reply in enumerate(replies):
        if isinstance(reply, Mismatch):
            raise Mismatch(f"rank {rank}: {reply}")
    for reply in replies:
        if isinstance(reply, Exception):
            raise ValueError(f"{candidate.name} cannot take this input: {reply!r}")
    return replies[0][0], max(seconds for _, seconds in replies)


def _call(
    comm: Any,
    held: Held,
    source: Named,
    options: dict[str, Any],
    place: Place,
    limit: float,
    alter: Callable[[Case], Case],
) -> Any:
    if source.scratch not in held:
        # The first rank of each host compiles it.
        with FileLock(source.workspace() / "lock") if source.language in COMPILED else nullcontext():
            held[source.scratch] = Share(source)
    if (key := ("comm", place.ranks)) not in held:
        held[key] = comm.Dup()  # The candidate's messages never meet ours.
    reply: Any
    faulthandler.dump_traceback_later(limit, exit=True)
    try:
        with at_most(1):
            answer, seconds = held[source.scratch].solve(
                alter(held[place]), options | {"comm": held[key]}, held[key].Barrier
            )
        reply = None if comm.Get_rank() else answer, seconds
    except (Mismatch, NotImplementedError, MemoryError, Refusal) as error:
        reply = error
    finally:
        faulthandler.cancel_dump_traceback_later()
    arrived, start = comm.Ibarrier(), time.monotonic()
    while not arrived.Test():
        if isinstance(reply, Exception) and time.monotonic() - start > _GRACE:
            end_job(comm, f"twinbench: rank {comm.Get_rank()}: {reply}", 1)
    return reply
