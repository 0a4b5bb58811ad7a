"""The cores that this process may use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from threadpoolctl import threadpool_limits

thread_cap: ContextVar[int | None] = ContextVar("thread_cap", default=None)


def usable_cores() -> frozenset[int]:
    """The numbers of the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return frozenset(os.sched_getaffinity(0))
    return frozenset(range(os.cpu_count() or 1))


@contextmanager
def at_most(threads: int) -> Iterator[None]:
    """Hold our kernels and BLAS to `threads` threads."""
    token = thread_cap.set(threads)
    try:
        with threadpool_limits(threads, user_api="blas"):
            yield
    finally:
        thread_cap.reset(token)
