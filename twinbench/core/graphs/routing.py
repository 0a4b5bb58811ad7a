"""Sends each row of an array to the rank that owns it, and brings back an answer for each.

Whatever several ranks may hold, such as a label or an edge, is owned by the rank that its hash names. Its
copies meet there, and the owners' loads are even whatever the shares were.
"""

import zlib
from itertools import pairwise
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints
from twinbench.core.ranks import Ranks
from twinbench.core.stream import draw


class Route:
    """The way from each of some rows to its owner. All ranks call its methods together."""

    def __init__(self, owners: NDArray[Any], ranks: Ranks) -> None:
        self._ranks = ranks
        # NumPy sorts integers of up to 16 bits in linear time.
        order = owners.astype(np.min_scalar_type(ranks.size)).argsort(kind="stable")
        self._order = order.astype(np.min_scalar_type(len(order)))
        self._sent = np.bincount(owners.astype(np.int64, copy=False), minlength=ranks.size)
        self._received = np.zeros(ranks.size, np.int64)

    def send(self, rows: NDArray[Any]) -> NDArray[Any]:
        """Return the rows of all ranks that this one owns, in the order of their ranks."""
        rows = rows.take(self._order, axis=0)
        if rows.dtype != object:
            received, self._received = self._ranks.exchange(rows, self._sent)
            return received
        cuts = pairwise(np.append(0, self._sent.cumsum()))
        parcels = self._ranks.alltoall([rows[start:stop] for start, stop in cuts])
        self._received = np.array(list(map(len, parcels)))
        return np.concatenate(parcels)

    def reply(self, answers: NDArray[Any]) -> NDArray[Any]:
        """Take an answer for each row that `send` returned, and return one for each row that it was given."""
        received, _ = self._ranks.exchange(answers, self._received)
        in_order = np.empty_like(received)
        in_order[self._order] = received
        return in_order


def by_hash(values: NDArray[Any], ranks: Ranks) -> Route:
    """Return the route on which equal `values` meet. They are 64-bit integers, or objects on all ranks."""
    if values.dtype == object:
        values = np.fromiter(map(_stable_hash, values), np.int64, len(values))
    bits = draw(np.zeros(1, np.uint64), values.view(np.uint64)) >> np.uint64(32)
    owners: Ints = bits.view(np.int64) * ranks.size >> 32
    return Route(owners, ranks)


def _stable_hash(label: object) -> int:
    """Return the same for equal labels in every process, which Python's own hash does not do for text."""
    if isinstance(label, str):
        return zlib.crc32(label.encode(errors="surrogatepass"))
    if isinstance(label, bytes):
        return zlib.crc32(label)
    if isinstance(label, tuple):
        return hash(tuple(map(_stable_hash, label)))
    if isinstance(label, frozenset):
        return hash(frozenset(map(_stable_hash, label)))
    return hash(label) if isinstance(label, Number | np.bool_) else 0
