"""The cores that this process may use."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from threadpoolctl import ThreadpoolController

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
        with _pools(len(sys.modules)).limit(limits=threads, user_api="blas"):
            yield
    finally:
        thread_cap.reset(token)


@functools.lru_cache(maxsize=1)
def _pools(_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries takes milliseconds, and a new one comes only with a new module."""
    return ThreadpoolController()
