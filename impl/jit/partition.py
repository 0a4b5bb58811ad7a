"""Splits a job among threads, and among MPI ranks if it has any.

Waking a thread can take 0.25 ms, so a job gets only as many as it can repay, and a small one stays on the
caller's. The job is cut into several chunks for each thread, and a thread takes the next as it comes free
(dynamic scheduling). So chunks need only be of roughly equal cost.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from twinbench.core.ranks import Ranks
from twinbench.impl.jit import threads

Item = TypeVar("Item")
Result = TypeVar("Result")

GRAIN = 1 << 19
"""The least work for a thread, in array entries read: about what it costs to wake an idle core."""

FEWEST_CHUNKS, MOST_CHUNKS = 4, 256
"""For each thread. A few even the load, and each costs a call from Python."""

GRAINS_PER_CHUNK = 1 << 12
"""A long job gets more chunks, each a fraction of a second, so that the threads finish together."""

_ALONE = Ranks()


class WorkPartition:
    """The threads and chunks for a job of some `size`, of which a thread needs at least `grain`.

    With `ranks`, all of them must make it together, and each gives the size of its own share.
    """

    def __init__(self, size: int, grain: int | None = None, ranks: Ranks = _ALONE) -> None:
        self.ranks = ranks
        self.offsets = [0, *accumulate(ranks.allgather(size))]
        """Where each rank's share begins in the whole, and where the last ends."""
        self.size = self.offsets[-1]
        """Of the whole job."""
        grains = int(self.size) // ((grain or GRAIN) * ranks.size)
        self.threads = min(grains, *ranks.allgather(threads.count())) if grains > 1 else 1
        """On each rank."""
        per_thread = min(max(FEWEST_CHUNKS, grains // GRAINS_PER_CHUNK), MOST_CHUNKS)
        self.chunks = 1 if self.threads == 1 else per_thread * self.threads
        """For each rank to cut its own work into."""
        self.all_chunks = 1 if self.threads == ranks.size == 1 else per_thread * self.threads * ranks.size
        """For the ranks together to cut work into."""

    def each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """``[work(item) for item in items]``, on this rank's threads."""
        if self.threads == 1:
            return [work(item) for item in items]
        return threads.each(work, items, self.threads)

    def split(
        self, work: Callable[[int, int], Result], length: int, chunks: int | None = None, step: int = 1
    ) -> list[Result]:
        """``work(start, stop)`` for each of the `spans` of ``range(length)``, on this rank's threads."""
        if self.threads == 1 and chunks in (None, 1):
            return [work(0, length)]
        return self.each(lambda span: work(*span), self.spans(length, chunks, step))

    def spans(self, length: int, chunks: int | None = None, step: int = 1) -> list[tuple[int, int]]:
        """``range(length)`` in even chunks, cut at multiples of `step`. None is empty unless the range is."""
        steps = -(-length // step)
        count = max(1, min(chunks or self.chunks, steps))
        return list(pairwise(min(steps * chunk // count * step, length) for chunk in range(count + 1)))

    def cuts(self, starts: np.ndarray, finer: int = 1) -> list[int]:
        """Where to cut a run of items into `all_chunks` of equal cost, given the cost before each item.

        Ranks cannot take over each other's chunks. If the costs are rough, they get `finer` times as many.
        """
        chunks = self.all_chunks * (finer if self.ranks.size > 1 else 1)
        inner = range(1, chunks if len(starts) else 1)
        return [0, *(bisect_left(starts, int(starts[-1]) * i // chunks) for i in inner), len(starts)]

    def in_turns(self, work: Callable[[int, int], Result], cuts: Sequence[int]) -> list[Result]:
        """``work(start, stop)`` for this rank's chunks between `cuts`. The ranks take chunks in turn.

        The last go first. So put the costliest items last, and the cheap ones will even the load. Every other
        round takes the ranks in reverse, so that the first does not always get the costlier chunk.
        """
        spans, rank, period = list(pairwise(cuts))[::-1], self.ranks.rank, 2 * self.ranks.size
        mine = [span for turn, span in enumerate(spans) if turn % period in (rank, period - 1 - rank)]
        return self.each(lambda span: work(*span), mine)

    def total(self, work: Callable[[int, int], int], cuts: Sequence[int]) -> int:
        """The sum of `in_turns` over all ranks."""
        return sum(self.ranks.allgather(sum(self.in_turns(work, cuts))))
