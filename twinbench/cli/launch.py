"""Notices an MPI launcher, and ends a command on all of its ranks together."""

import functools
import os
import sys
import time
import traceback
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

_LAUNCHERS = (
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
)
"""Where Open MPI, MPICH and its kin, and Slurm's srun put a process's rank and the number of ranks."""

_PATIENCE = 5.0
"""Seconds that a rank which has refused its input waits for the others, who may be waiting for it."""


def _place() -> tuple[int, int]:
    for rank, size in _LAUNCHERS:
        if rank in os.environ and size in os.environ:
            return int(os.environ[rank]), int(os.environ[size])
    return 0, 1


def speaks() -> bool:
    """Whether this process is the one that prints."""
    return _place()[0] == 0


@functools.cache
def world() -> "Intracomm | None":
    """A communicator of all the ranks that a launcher has started, or None for a process on its own."""
    size = _place()[1]
    if size == 1:
        return None
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise OSError(f"running on {size} ranks needs mpi4py and an MPI library (the extra `mpi`)") from error
    if MPI.COMM_WORLD.Get_size() != size:
        raise OSError(
            f"the launcher started {size} separate one-rank jobs, not one job of {size} ranks: "
            f"it does not belong to the MPI that mpi4py uses ({MPI.get_vendor()[0]})"
        )
    # `finish` keeps COMM_WORLD to itself, so its messages never meet a command's.
    return MPI.COMM_WORLD.Dup()


def finish(complaint: str | None) -> str | None:
    """Wait, asleep, for every rank to end its command, and return the first complaint that any has."""
    if not _joined():
        return complaint
    from mpi4py import MPI

    arrived, start = MPI.COMM_WORLD.Ibarrier(), time.monotonic()
    while not arrived.Test():
        if complaint and time.monotonic() - start > _PATIENCE:
            print(f"twinbench: rank {_place()[0]}: {complaint}", file=sys.stderr, flush=True)
            MPI.COMM_WORLD.Abort(2)
        time.sleep(0.005)
    return next(filter(None, MPI.COMM_WORLD.allgather(complaint)), None)


def abort() -> None:
    """End all ranks over the exception at hand, since the others would wait for this one for ever."""
    if _joined():
        from mpi4py import MPI

        print(f"twinbench: rank {_place()[0]} failed:\n{traceback.format_exc()}", file=sys.stderr, flush=True)
        MPI.COMM_WORLD.Abort(1)


def _joined() -> bool:
    return bool(world.cache_info().currsize) and world() is not None
