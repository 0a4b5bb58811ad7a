"""The peak memory of a call, from Linux's accounts of a contender's process and those that it started."""

import ctypes
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_before: dict[Path, int] = {}


def start() -> None:
    """In the contender's process, just before the call."""
    with suppress(AttributeError):  # Or the call could reuse freed memory, and seem to need none.
        ctypes.CDLL(None).malloc_trim(0)
    _before.clear()
    for process in family():
        with suppress(OSError):
            (process / "clear_refs").write_text("5")  # This lowers the recorded peak to the present size.
            _before[process] = _peak(process)


def rise() -> float | None:
    """How many megabytes above their size at `start` the processes have peaked; None if it cannot be told."""
    kilobytes = 0
    for process in family():
        with suppress(OSError):
            kilobytes += _peak(process) - _before.get(process, 0)
    return max(0, kilobytes) / 1024 if _before else None


def family(process: Path = Path("/proc/self")) -> Iterator[Path]:
    """The folders in which Linux describes a process and its descendants."""
    yield process
    for listing in process.glob("task/*/children"):
        with suppress(OSError):
            for child in listing.read_text().split():
                yield from family(Path("/proc", child))


def _peak(process: Path) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", (process / "status").read_text())
    return int(found[1]) if found else 0
