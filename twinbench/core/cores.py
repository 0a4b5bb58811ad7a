"""The cores that this process may use."""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

import psutil
from threadpoolctl import ThreadpoolController

thread_cap: ContextVar[int | None] = ContextVar("thread_cap", default=None)

_PROCESSORS = Path("/sys/devices/system/cpu")


def usable_cores() -> frozenset[int]:
    """The numbers of the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return frozenset(os.sched_getaffinity(0))
    return frozenset(range(os.cpu_count() or 1))


def physical_cores() -> frozenset[int]:
    """The same, with the hardware threads of a core as one. Open MPI has a slot for each of these."""
    try:
        lists = [
            (_PROCESSORS / f"cpu{each}/topology/thread_siblings_list").read_text() for each in usable_cores()
        ]
    except OSError:  # Only Linux has these files.
        return frozenset(sorted(usable_cores())[: psutil.cpu_count(logical=False)])
    return frozenset(int(siblings.replace("-", ",").split(",")[0]) for siblings in lists)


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
