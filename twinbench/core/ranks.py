"""The communicator: MPI ranks, or one process that behaves as a single rank.

Every method is collective, so all ranks call it at the same point. mpi4py is never imported here unless the
caller has passed one of its communicators.
"""

import hashlib
import math
import pickle
import signal
import socket
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from twinbench.core import collectives
from twinbench.core.arrays import Ints
from twinbench.core.collectives import Bytes, as_bytes, starts_of
from twinbench.core.cores import at_most, thread_cap, usable_cores
from twinbench.core.launcher import end_job, separate_jobs

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Value = TypeVar("Value")
Scalar = TypeVar("Scalar", bound=np.generic)


_GLIMPSE = 16
"""Shares that differ nearly always do so in this many evenly spaced rows, which spares hashing the rest."""
_MASK_BITS = 1024
"""Ranks compare their cores as masks of this length. Higher numbers wrap around, which only costs threads."""

work_done: ContextVar[list[int] | None] = ContextVar("work_done", default=None)
"""Where `note_work` writes, if anywhere."""


class Ranks:
    """The ranks of `comm`, or this process alone."""

    def __init__(self, comm: "Intracomm | None" = None) -> None:
        if comm is not None and not hasattr(comm, "Allreduce"):
            raise TypeError(f"comm must be an mpi4py communicator, not {comm!r}")
        if comm is not None and not comm:
            raise ValueError(
                "comm is COMM_NULL: this process belongs to no such communicator, or it was freed"
            )
        self.rank = 0 if comm is None else comm.Get_rank()
        self.size = 1 if comm is None else comm.Get_size()
        self._comm = comm if self.size > 1 else None
        self._raised_everywhere: Exception | None = None
        if comm is not None and self.size == 1 and (complaint := separate_jobs()):
            warnings.warn(complaint, stacklevel=callers_level())

    def sum(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        """The elementwise sum of every rank's `share`, which all have one shape and type."""
        return self._reduce(share, "SUM")

    def max(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        """The same for the greatest value. It takes signed integers, and floats that are not NaN."""
        return self._reduce(share, "MAX")

    def min(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        return self._reduce(share, "MIN")

    def bitwise_or(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        return self._reduce(share, "BOR")

    def total(self, number: int) -> int:
        """The sum of every rank's `number`, which must fit in 64 bits."""
        return int(self.sum(np.array([number], np.int64))[0])

    def any(self, flag: object) -> bool:
        return self.total(bool(flag)) > 0

    def all(self, flag: object) -> bool:
        return not self.any(not flag)

    def counts(self, number: int) -> Ints:
        """Every rank's `number`."""
        return self.stack(np.array(number, np.int64))

    def stack(self, share: NDArray[Scalar]) -> NDArray[Scalar]:
        """Every rank's `share`, which all have one shape and type, along a new first axis."""
        whole = np.empty((self.size, *share.shape), share.dtype)
        whole[self.rank] = share
        self.pool(whole, np.arange(self.size + 1))
        return whole

    def concatenate(self, share: NDArray[Scalar], counts: Ints | None = None) -> NDArray[Scalar]:
        """Every rank's `share`, joined along the first axis.

        `counts` are the shares' lengths, if all ranks know them and have one type. That saves a message.
        """
        if self._comm is None:
            return share
        if counts is None:
            form = _checksum(repr((share.dtype, share.shape[1:])).encode())
            counts, forms = self.stack(np.array([len(share), form])).T
            if (forms != form).any() or share.dtype.hasobject:
                return np.concatenate(self.allgather(share))
        cuts = np.append(0, np.cumsum(counts))
        whole = np.empty((cuts[-1], *share.shape[1:]), share.dtype)
        whole[cuts[self.rank] : cuts[self.rank + 1]] = share
        self.pool(whole, cuts)
        return whole

    def pool(self, whole: NDArray[Any], cuts: Sequence[int] | Ints) -> None:
        """Complete the contiguous `whole`, of which rank r has filled ``whole[cuts[r] : cuts[r + 1]]``."""
        if self._comm is not None:
            places = np.asarray(cuts, np.int64) * _row_bytes(whole)
            collectives.all_gather(self._comm, as_bytes(whole), places[:-1], places[1:] - places[:-1])

    def fill(self, buffer: NDArray[Any], root: int = 0) -> None:
        """Overwrite the contiguous `buffer` with that of rank `root`, which has the same shape and type."""
        if self._comm is not None:
            collectives.broadcast(self._comm, as_bytes(buffer), root)

    def exchange(
        self,
        rows: NDArray[Scalar],
        counts: Sequence[int] | Ints,
        starts: Sequence[int] | Ints | None = None,
        into: NDArray[Scalar] | None = None,
    ) -> tuple[NDArray[Scalar], Ints]:
        """Send ``counts[r]`` of the `rows` to rank r. Return what arrives, and how many rows each rank sent.

        The runs lie end to end, or begin at `starts`, and may then overlap. They arrive in rank order. All
        ranks' rows have one type and one shape, with at least one element. They arrive at the front of
        the contiguous `into` if they fit there, which spares a loop the page faults of new memory.
        """
        sizes = np.asarray(counts, np.int64)
        first = starts_of(sizes) if starts is None else np.asarray(starts, np.int64)
        if (
            sizes.shape != (self.size,)
            or min(sizes.min(), first.min()) < 0
            or (first + sizes).max() > len(rows)
        ):
            raise IndexError(f"{len(rows)} rows do not hold a run for each of {self.size} ranks: {counts}")
        if self._comm is None:
            return rows[first[0] : first[0] + sizes[0]], sizes
        row = _row_bytes(rows)
        received, incoming = collectives.all_to_all(
            self._comm,
            as_bytes(np.ascontiguousarray(rows)),
            first * row,
            sizes * row,
            None if into is None else as_bytes(into),
        )
        return received.view(rows.dtype).reshape(-1, *rows.shape[1:]), incoming // row

    def allgather(self, value: Value) -> list[Value]:
        """Every rank's `value`, in rank order. Each rank unpickles them all, so it is not for hot paths."""
        if self._comm is None:
            return [value]
        parcel = _pickled(value)
        sizes = self.counts(len(parcel))
        return _unpickled(self.concatenate(parcel, sizes), sizes)

    def alltoall(self, values: Sequence[Value]) -> list[Value]:
        """Send ``values[r]`` to rank r; return what each rank sent here. They are pickled too."""
        if self._comm is None:
            return list(values)
        parcels = [_pickled(value) for value in values]
        return _unpickled(*self.exchange(np.concatenate(parcels), list(map(len, parcels))))

    def broadcast(self, value: Value, root: int = 0) -> Value:
        """A copy of the `value` of rank `root`."""
        if self._comm is None:
            return value
        parcel = _pickled(value if self.rank == root else None)
        self.fill(size := np.array([len(parcel)]), root)
        self.fill(parcel := parcel if self.rank == root else np.empty(size, np.uint8), root)
        received: Value = pickle.loads(parcel.data)
        return received

    def _reduce(self, share: NDArray[Scalar], operation: str) -> NDArray[Scalar]:
        return share if self._comm is None else collectives.all_reduce(self._comm, share, operation)

    def _unanimous(self, content: bytes) -> bool:
        """Whether all ranks have the same `content`."""
        checksum = _checksum(content)
        greatest, least = self.max(np.array([checksum, -checksum]))
        return bool(greatest == -least)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Enclose a public call: share out the host's cores, and end the job on an unexpected failure.

        A rank that left by an exception of its own would leave the others waiting for ever.
        """
        if self._comm is None:
            yield
            return
        cores = usable_cores()
        mask = sum(1 << core for core in {core % _MASK_BITS for core in cores}).to_bytes(_MASK_BITS // 8)
        ours = np.append(_checksum(socket.gethostname().encode()), np.frombuffer(mask, np.int64))
        everyone = self.stack(ours)
        sharing = np.count_nonzero((everyone[:, 0] == ours[0]) & (everyone[:, 1:] & ours[1:]).any(axis=1))
        threads = max(1, len(cores) // int(sharing))
        try:
            with at_most(min(threads, thread_cap.get() or threads)):
                yield
        except KeyboardInterrupt:
            end_job(self._comm, f"rank {self.rank} was interrupted", 128 + signal.SIGINT)
            raise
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
        if not self.any(refusal):
            return
        refusals = self.allgather(refusal)
        for rank, found in enumerate(refusals):
            if found is not None:
                kind, message = found
                unanimous = all(other == found for other in refusals)
                self._raised_everywhere = (
                    kind(message) if unanimous else ValueError(f"rank {rank}: {message}")
                )
                raise self._raised_everywhere

    def refuse(self, error: Exception) -> NoReturn:
        """Raise `error`, which every rank is known to raise at this point, so that the job may go on."""
        self._raised_everywhere = error
        raise error

    def on_first(self, function: Callable[[], Value]) -> Value:
        """Call a user's `function` on rank 0 alone. Every rank gets its result, or raises its exception."""
        if self._comm is None:
            return function()
        result, error = None, None
        try:
            result = function() if self.rank == 0 else None
        except Exception as caught:
            error = caught
        result, copy = self.broadcast((result, None if error is None else _sendable(error)))
        if copy is not None:
            self.refuse(copy if error is None else error)
        return cast(Value, result)

    def agree(self, **values: Any) -> None:
        """Raise on every rank unless all passed equal `values`, which must compare with ``==``."""
        if self._comm is None or self._unanimous(pickle.dumps(values)):
            return
        first, *others = self.allgather(values)  # Equal values need not pickle alike.
        with self.checking():
            for rank, theirs in enumerate(others, 1):
                if theirs.keys() != first.keys():
                    raise ValueError(f"rank 0 and rank {rank} called different functions")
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
            if not self._unanimous(repr(share.shape).encode() + _digest(part)) or not len(share):
                return
        warnings.warn(
            f"all {self.size} ranks passed identical data, which is taken as {self.size} copies of it. "
            "With comm, each rank passes its own share.",
            stacklevel=callers_level(),
        )


def note_work(amount: int) -> None:
    """Count work that this rank has done, in its algorithm's own unit, for a benchmark that is listening."""
    if (amounts := work_done.get()) is not None:
        amounts.append(int(amount))


def _row_bytes(rows: NDArray[Any]) -> int:
    return rows.itemsize * math.prod(rows.shape[1:])


def _sendable(error: Exception) -> Exception:
    """`error`, or one that quotes it if it does not survive pickling."""
    try:
        copy: Exception = pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"rank 0 raised {error!r}")
    return copy


def _pickled(value: object) -> Bytes:
    return np.frombuffer(pickle.dumps(value, pickle.HIGHEST_PROTOCOL), np.uint8)


def _unpickled(parcels: Bytes, sizes: Ints) -> list[Any]:
    view = parcels.data
    return [pickle.loads(view[start:stop]) for start, stop in pairwise([0, *np.cumsum(sizes).tolist()])]


def _checksum(content: bytes) -> int:
    """63 bits, so that it and its negative fit in an int64."""
    return int.from_bytes(hashlib.sha256(content).digest()[:8]) >> 1


def _digest(values: NDArray[Any]) -> bytes:
    content = repr(values.tolist()).encode() if values.dtype.hasobject else values.tobytes()
    return hashlib.sha256(content).digest()


def callers_level() -> int:
    """The ``stacklevel`` of the nearest caller outside twinbench."""
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return next((level for level, name in enumerate(modules, 1) if not name.startswith("twinbench.")), 1)
