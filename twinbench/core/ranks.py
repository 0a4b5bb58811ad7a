"""The communicator: MPI ranks, or one process that behaves as a single rank.

Every method is collective, so all ranks call it at the same point. mpi4py is never imported here unless the
caller has passed one of its communicators.
"""

import hashlib
import socket
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from twinbench.core.cores import at_most, thread_cap, usable_cores
from twinbench.core.launcher import end_job, separate_jobs

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Value = TypeVar("Value")
Scalar = TypeVar("Scalar", bound=np.generic)


_GLIMPSE = 16
"""Shares that differ nearly always do so in this many evenly spaced rows, which spares hashing the rest."""


class Ranks:
    """The ranks of `comm`, or this process alone."""

    def __init__(self, comm: "Intracomm | None" = None) -> None:
        if comm is not None and not hasattr(comm, "Allreduce"):
            raise TypeError(f"comm must be an mpi4py communicator, not {comm!r}")
        self.rank = 0 if comm is None else comm.Get_rank()
        self.size = 1 if comm is None else comm.Get_size()
        self._comm = comm if self.size > 1 else None
        self._raised_everywhere: Exception | None = None
        if comm is not None and self.size == 1 and (complaint := separate_jobs()):
            warnings.warn(complaint, stacklevel=_callers_level())

    def allgather(self, value: Value) -> list[Value]:
        """Every rank's `value`, in rank order."""
        return [value] if self._comm is None else self._comm.allgather(value)

    def alltoall(self, values: Sequence[Value]) -> list[Value]:
        """Send ``values[r]`` to rank r; return what each rank sent here."""
        return list(values) if self._comm is None else self._comm.alltoall(values)

    def broadcast(self, value: Value, root: int = 0) -> Value:
        """The `value` of rank `root`."""
        return value if self._comm is None else self._comm.bcast(value, root)

    def concatenate(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        """Every rank's `share`, joined along the first axis."""
        return share if self._comm is None else np.concatenate(self.allgather(share))

    def sum(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        """The elementwise sum of every rank's `share`."""
        if self._comm is None:
            return share
        total = np.empty(share.shape, share.dtype)
        self._comm.Allreduce(np.ascontiguousarray(share), total)
        return total

    def pool(self, whole: NDArray[Any], cuts: Sequence[int]) -> None:
        """Complete the contiguous `whole`, of which rank r has filled ``whole[cuts[r] : cuts[r + 1]]``."""
        if self._comm is None:
            return
        from mpi4py import MPI

        row = MPI.BYTE.Create_contiguous(whole[:1].nbytes).Commit()
        self._comm.Allgatherv(MPI.IN_PLACE, [whole.view(np.uint8), np.diff(cuts), cuts[:-1], row])
        row.Free()

    @contextmanager
    def working(self) -> Iterator[None]:
        """Enclose a public call: share out the host's cores, and end the job on an unexpected failure.

        A rank that left by an exception of its own would leave the others waiting for ever.
        """
        if self._comm is None:
            yield
            return
        host, cores = socket.gethostname(), usable_cores()
        sharing = sum(host == other and bool(cores & used) for other, used in self.allgather((host, cores)))
        threads = max(1, len(cores) // sharing)
        try:
            with at_most(min(threads, thread_cap.get() or threads)):
                yield
        except Exception as error:
            if error is not self._raised_everywhere:
                end_job(self._comm, f"rank {self.rank} failed:\n{traceback.format_exc()}", 1)
            raise

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Enclose checks that send no message: what one rank refuses, all refuse in the same words."""
        if self._comm is None:
            yield
            return
        refusal = None
        try:
            yield
        except (ValueError, TypeError) as error:
            refusal = (TypeError if isinstance(error, TypeError) else ValueError, str(error))
        refusals = self.allgather(refusal)
        for rank, found in enumerate(refusals):
            if found is not None:
                kind, message = found
                unanimous = all(other == found for other in refusals)
                self._raised_everywhere = (
                    kind(message) if unanimous else ValueError(f"rank {rank}: {message}")
                )
                raise self._raised_everywhere

    def agree(self, **values: Any) -> None:
        """Raise on every rank unless all passed equal `values`, which must compare with ``==``."""
        first, *others = self.allgather(values)
        with self.checking():
            for rank, theirs in enumerate(others, 1):
                for name, value in first.items():
                    if theirs[name] != value:
                        raise ValueError(
                            f"ranks disagree on {name}: {value!r} on rank 0, {theirs[name]!r} on rank {rank}"
                        )

    def warn_if_identical(self, share: NDArray[Any]) -> None:
        """Warn if every rank has this same `share`, whose first axis runs over rows or edges."""
        if self._comm is None:
            return
        for part in share[:: len(share) // _GLIMPSE + 1], share:
            if len(set(self.allgather((share.shape, _digest(part))))) > 1 or not len(share):
                return
        warnings.warn(
            f"all {self.size} ranks passed identical data, which is taken as {self.size} copies of it. "
            "With comm, each rank passes its own share.",
            stacklevel=_callers_level(),
        )


def _digest(values: NDArray[Any]) -> bytes:
    content = repr(values.tolist()).encode() if values.dtype.hasobject else values.tobytes()
    return hashlib.sha256(content).digest()


def _callers_level() -> int:
    """The ``stacklevel`` of the nearest caller outside twinbench."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return next((level for level, name in enumerate(modules, 1) if not name.startswith("twinbench.")), 1)
