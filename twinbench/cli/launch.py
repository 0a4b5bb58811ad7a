"""Notices an MPI launcher, and ends a command on all of its ranks together."""

import functools
import signal
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from twinbench.core.launcher import NEEDS_MPI, end_job, separate_jobs, told_rank, told_size

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Value = TypeVar("Value")

HOW_TO_RESUME = "To continue from what has been saved, run the same command with --resume."

_HEAD_START = 2.0
"""Seconds that an interrupted rank leaves the first to end the job, so that the message is printed once."""

_PATIENCE = 5.0
"""Seconds that a rank which has refused its input waits for the others, who may be waiting for it."""


def _rank() -> int:
    comm = world() if world.cache_info().currsize else None
    return comm.Get_rank() if comm else told_rank() or 0


def speaks() -> bool:
    """Whether this process is the one that prints."""
    # Where MPI fails to join the ranks and only their places are told, the first cannot know of the others.
    try:
        return _rank() == 0 or not (told_size() or _joined())
    except ValueError:  # A variable holds no number, which `world` reports.
        return True


@functools.cache
def world() -> "Intracomm | None":
    """A communicator of all the ranks that a launcher has started, or None for a process on its own."""
    if told_size() == 1 or (told_size() is None and told_rank() is None):
        return None
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise OSError(f"running under a launcher {NEEDS_MPI}") from error
    if complaint := separate_jobs():
        raise OSError(complaint)
    if MPI.COMM_WORLD.Get_size() == 1:
        return None
    if MPI.COMM_WORLD.Get_rank():
        warnings.filterwarnings("ignore", "all .* ranks passed identical data")
    # `finish` keeps COMM_WORLD to itself, so its messages never meet a command's.
    return MPI.COMM_WORLD.Dup()


def wait_for_all() -> None:
    """A barrier at which ranks sleep, since some may take hours longer. At MPI's own they would spin."""
    if comm := world():
        arrived = comm.Ibarrier()
        while not arrived.Test():
            time.sleep(0.05)


def gathered(value: Value) -> list[Value]:
    """Every rank's `value`, on the first rank."""
    if not (comm := world()):
        return [value]
    wait_for_all()
    return comm.gather(value) or []


def finish(complaint: str | None) -> str | None:
    """Wait, asleep, for every rank to end its command, and return the first complaint that any has."""
    if not _joined():
        return complaint
    from mpi4py import MPI

    arrived, start = MPI.COMM_WORLD.Ibarrier(), time.monotonic()
    while not arrived.Test():
        if complaint and time.monotonic() - start > _PATIENCE:
            end_job(MPI.COMM_WORLD, f"twinbench: rank {_rank()}: {complaint}", 2)
        time.sleep(0.005)
    return next(filter(None, MPI.COMM_WORLD.allgather(complaint)), None)


def abort() -> None:
    """End all ranks over the exception at hand, since the others would wait for this one for ever."""
    if _joined():
        from mpi4py import MPI

        end_job(MPI.COMM_WORLD, f"twinbench: rank {_rank()} failed:\n{traceback.format_exc()}", 1)


@contextmanager
def resumable(comm: "Intracomm") -> Iterator[None]:
    """Enclose work that ranks do together. Ctrl-C then ends them all, and says how to resume.

    Any rank may have to say it, since one that waits inside MPI does not notice the signal.
    """

    def end(number: int, _frame: object) -> None:
        time.sleep(_HEAD_START if comm.Get_rank() else 0)
        end_job(comm, f"twinbench: interrupted. {HOW_TO_RESUME}", 128 + number)

    before = signal.signal(signal.SIGINT, end)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


def _joined() -> bool:
    return bool(world.cache_info().currsize) and world() is not None
