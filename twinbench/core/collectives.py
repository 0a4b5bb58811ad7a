"""MPI's collectives on buffers of any size.

Before version 4 of the standard, and so in Open MPI 5, a count or a displacement is a 32-bit integer. Larger
buffers therefore travel in pieces. Every rank works out the same pieces from what all of them know.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints

Bytes = NDArray[np.uint8]

MOST_BYTES = 1 << 30
"""In one call of MPI. It is half of what a count can hold, since libraries add sizes up in the same type."""


def as_bytes(values: NDArray[Any]) -> Bytes:
    """A view of the contiguous `values`."""
    if not values.flags.c_contiguous:
        raise ValueError("a buffer must be contiguous")
    return values.reshape(-1).view(np.uint8)


def starts_of(counts: Ints) -> Ints:
    """Where each of some runs begins, if they lie end to end."""
    return np.asarray(np.cumsum(counts) - counts)


def all_reduce(comm: Any, share: NDArray[Any], operation: str) -> NDArray[Any]:
    """Combine the ranks' arrays, element by element, with MPI's `operation`, such as ``"SUM"``."""
    result, op = np.empty(share.shape, share.dtype), getattr(_constants(comm), operation)
    ours, combined = np.ascontiguousarray(share).reshape(-1), result.reshape(-1)
    for piece in _pieces(len(ours), MOST_BYTES // share.itemsize):
        comm.Allreduce(ours[piece], combined[piece], op)
    return result


def broadcast(comm: Any, buffer: Bytes, root: int) -> None:
    """Fill `buffer` with that of `root`."""
    for piece in _pieces(len(buffer), MOST_BYTES):
        comm.Bcast(buffer[piece], root)


def all_gather(comm: Any, whole: Bytes, starts: Ints, sizes: Ints) -> None:
    """Complete `whole`, of which rank r has filled ``sizes[r]`` bytes from ``starts[r]``."""
    if len(whole) <= MOST_BYTES:
        comm.Allgatherv(_constants(comm).IN_PLACE, [whole, (sizes.tolist(), starts.tolist())])
        return
    for root, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        broadcast(comm, whole[start : start + size], root)


def all_to_all(
    comm: Any, values: Bytes, starts: Ints, sizes: Ints, into: Bytes | None = None
) -> tuple[Bytes, Ints]:
    """Send rank r ``sizes[r]`` bytes from ``starts[r]``. Return what arrives, and how much each rank sent."""
    header = np.empty((len(sizes), 3), np.int64)
    header[:, 0], header[:, 1], header[:, 2] = sizes, sizes.max(), len(values)
    headers = np.empty_like(header)
    comm.Alltoall(header, headers)
    incoming, longest, buffers = headers.T
    size, places = incoming.sum(), starts_of(incoming)
    received = np.empty(size, np.uint8) if into is None or len(into) < size else into[:size]
    if max(longest.sum(), buffers.max()) <= MOST_BYTES:
        _all_to_all(comm, values, starts, sizes, received, incoming)
        return received, incoming
    step = max(1, MOST_BYTES // len(sizes))
    for done in range(0, longest.max(), step):
        going, coming = np.clip(sizes - done, 0, step), np.clip(incoming - done, 0, step)
        packed = np.concatenate(
            [values[at : at + size] for at, size in zip(starts + done, going, strict=True)]
        )
        arrived = np.empty(coming.sum(), np.uint8)
        _all_to_all(comm, packed, starts_of(going), going, arrived, coming)
        for at, piece in zip(places + done, np.split(arrived, starts_of(coming)[1:]), strict=True):
            received[at : at + len(piece)] = piece
    return received, incoming


def _all_to_all(comm: Any, values: Bytes, starts: Ints, sizes: Ints, received: Bytes, incoming: Ints) -> None:
    comm.Alltoallv(
        [values, (sizes.tolist(), starts.tolist())],
        [received, (incoming.tolist(), starts_of(incoming).tolist())],
    )


def _pieces(length: int, most: int) -> Iterator[slice]:
    return (slice(start, start + most) for start in range(0, length, most))


def _constants(comm: Any) -> Any:
    """A stand-in for a communicator brings its own constants, so that it works without MPI."""
    if constants := getattr(comm, "constants", None):
        return constants
    from mpi4py import MPI

    return MPI
