"""The pool of threads on which kernels run side by side. `partition` decides how to split a job among them.

Kernels release the GIL, so plain threads serve. Unlike ``prange`` they add no compile time, survive a
``fork``, may be called from several threads, and sleep while they wait, which matters when the cores are
shared.
"""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, get_ident
from typing import TypeVar

import numba

from twinbench.core.cores import thread_cap
from twinbench.impl.jit.interrupts import callers_gave_up

Item = TypeVar("Item")
Result = TypeVar("Result")


def count() -> int:
    """The threads to use: numba's setting, or this rank's share of the host's cores if that is less."""
    try:
        numba.threading_layer()
    except ValueError:
        # Nobody has called set_num_threads. To ask numba would start its own threads, which fixes the start
        # method of multiprocessing, and makes the caller's `prange` unsafe after a fork.
        threads: int = numba.config.NUMBA_NUM_THREADS
    else:
        threads = numba.get_num_threads()
    return min(threads, thread_cap.get() or threads)


def each(work: Callable[[Item], Result], items: Sequence[Item], most: int | None = None) -> list[Result]:
    """``[work(item) for item in items]``, with each thread taking the next item as it comes free.

    It uses `most` threads, or else all. If the caller is interrupted, the other threads stop at their next
    `interrupts.checkpoint`.
    """
    helpers = min(most or count(), len(items)) - 1
    if helpers < 1:
        return [work(item) for item in items]
    pending = iter(range(len(items)))
    results: dict[int, Result] = {}

    def drain() -> None:
        try:
            for index in pending:
                results[index] = work(items[index])
        finally:
            for _ in pending:  # After a failure or Ctrl-C, no thread starts another item.
                pass

    def assist(events: tuple[Event, ...]) -> None:
        callers_gave_up.set(events)
        drain()

    gave_up = Event()
    try:
        started = [_pool().submit(assist, (*callers_gave_up.get(), gave_up)) for _ in range(helpers)]
        drain()
        for helper in started:
            if not helper.cancel():
                helper.result()
    except BaseException:
        gave_up.set()
        raise
    return [results[index] for index in range(len(items))]


def per_thread(make: Callable[[int], Result]) -> Callable[[int], Result]:
    """`make`, which each thread calls once for each argument: scratch space that outlives a chunk of work."""
    made: dict[tuple[int, int], Result] = {}

    def own(argument: int) -> Result:
        key = get_ident(), argument
        return made[key] if key in made else made.setdefault(key, make(argument))

    return own


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS, thread_name_prefix="twinbench")


os.register_at_fork(after_in_child=_pool.cache_clear)
