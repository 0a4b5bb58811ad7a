"""The memory that this process may use: the machine's, or less under a container's or a job's cgroup."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

_MEMBERSHIP = Path("/proc/self/cgroup")
_MOUNT = Path("/sys/fs/cgroup")


def total_memory() -> int:
    """In bytes. The kernel kills a process that passes its cgroup's limit, with no message."""
    return min([psutil.virtual_memory().total, *_cgroup_limits()])


def available_memory() -> int:
    """The bytes that it may still take. Of the others in its cgroup it knows nothing."""
    return min(psutil.virtual_memory().available, total_memory() - psutil.Process().memory_info().rss)


def _cgroup_limits() -> Iterator[int]:
    """Those of its own cgroup and of each above it, in either version. Slurm limits the job, not the task."""
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        group = Path(name.lstrip("/"))
        for folder in group, *group.parents:
            file = _MOUNT / controllers / folder / ("memory.limit_in_bytes" if controllers else "memory.max")
            with suppress(OSError, ValueError):  # A level may be hidden, or have the limit "max".
                yield int(file.read_text())
