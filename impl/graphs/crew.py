"""The ranks and threads that share a count. A small graph stays on the caller's thread."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, starmap
from typing import TypeVar

import numpy as np

from twinbench.core.ranks import Ranks
from twinbench.impl.jit import threads

Result = TypeVar("Result")

STRETCHES = 4
"""For each thread. Stretches have equal edges but not equal work, so a few of them even the load."""


class Crew:
    """For a graph of which this rank has `edges`, with at least `grain` of all edges for each thread."""

    def __init__(self, ranks: Ranks, edges: int, grain: int) -> None:
        self.ranks = ranks
        self.shares = [0, *accumulate(ranks.allgather(edges))]
        """Where each rank's edges begin among all, and where the last end."""
        self.edges = self.shares[-1]
        most = self.edges // (grain * ranks.size)
        self.threads = min(most, *ranks.allgather(threads.count())) if most > 1 else 1
        """On each rank."""
        self.stretches = 1 if self.threads == 1 else STRETCHES * self.threads
        """For each rank to cut its work into."""
        self.parts = 1 if self.threads == ranks.size == 1 else STRETCHES * self.threads * ranks.size
        """For all ranks together to cut work into."""

    def cuts(self, starts: np.ndarray) -> list[int]:
        """Where to cut the vertices whose lists begin at `starts`, for parts of equal edges."""
        parts = range(1, self.parts if len(starts) else 1)
        return [
            0,
            *(bisect_left(starts, int(starts[-1]) * part // self.parts) for part in parts),
            len(starts),
        ]

    def each(self, work: Callable[[int, int], Result], stretches: Sequence[tuple[int, int]]) -> list[Result]:
        """``work(start, stop)`` for each of `stretches`, on this rank."""
        if self.threads == 1:
            return list(starmap(work, stretches))
        return threads.each(lambda stretch: work(*stretch), stretches)

    def split(self, work: Callable[[int, int], Result], length: int, parts: int) -> list[Result]:
        """`each` over ``range(length)``, cut evenly."""
        if parts == 1:
            return [work(0, length)]
        return self.each(work, list(pairwise(length * part // parts for part in range(parts + 1))))

    def in_turns(self, work: Callable[[int, int], Result], cuts: Sequence[int]) -> list[Result]:
        """`each` over this rank's stretches between `cuts`, at which the ranks take turns.

        The last go first: their edges cost most, and the cheap ones then even the load.
        """
        return self.each(work, list(pairwise(cuts))[::-1][self.ranks.rank :: self.ranks.size])

    def total(self, work: Callable[[int, int], int], cuts: Sequence[int]) -> int:
        """The sum of `work` over all stretches between `cuts`."""
        return sum(self.ranks.allgather(sum(self.in_turns(work, cuts))))
