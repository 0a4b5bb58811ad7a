"""What a search for outliers is asked, and what it returns."""

from dataclasses import dataclass, field
from typing import Literal, get_args

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.stats import Stats
from twinbench.core.stream import draw

Method = Literal["auto", "nested-loop", "solving-set", "distributed", "lazy", "peer-to-peer"]
METHODS: tuple[Method, ...] = get_args(Method)
DISTRIBUTED: tuple[Method, ...] = ("distributed", "lazy", "peer-to-peer")


@dataclass(frozen=True)
class Search:
    """The checked arguments of ``top``, and how many rows each rank holds."""

    n: int
    k: int
    method: Method
    m: int
    nodes: int
    seed: int
    shares: tuple[int, ...]

    @property
    def rows(self) -> int:
        return sum(self.shares)

    def first_candidates(self) -> Ints:
        """What `seed` means: a stratified sample of m rows, one from each of m equal runs of the data.

        Any first candidates give the right answer. Both twins take these so that their solving sets compare.
        """
        count = min(self.m, self.rows)
        edges = np.arange(count + 1) * self.rows // count
        bits = draw(np.full(count, self.seed, np.uint64), np.arange(count, dtype=np.uint64))
        return edges[:-1] + (bits % np.diff(edges).astype(np.uint64)).astype(np.int64)


@dataclass(frozen=True, eq=False)
class Top:
    """The top n outliers."""

    rows: Ints
    """Heaviest first. Of two rows with one weight, the lower comes first."""
    weights: Floats
    solving_set: Ints | None = field(repr=False)
    """Its rows in rising order, or None for ``auto`` and ``nested-loop``."""
    stats: Stats = field(repr=False)
