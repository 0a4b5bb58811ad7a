"""A graph as flat arrays, so that a pass over it makes no Python object for each variable."""

from collections.abc import Collection, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Bools, Ints

Parents = tuple[tuple[int, ...], ...]
"""The parents of each variable, in rising order. Each end of an undirected edge is a parent of the other."""


class Arcs(NamedTuple):
    """The arcs ``parents[i] → children[i]``, by child and then by parent. An undirected edge is two arcs."""

    parents: Ints
    children: Ints
    starts: Ints
    """The arcs into v are those from ``starts[v]`` up to ``starts[v + 1]``."""

    @classmethod
    def between(cls, parents: Ints, children: Ints, size: int) -> "Arcs":
        """From distinct arcs in any order, among `size` variables."""
        children, parents = np.divmod(np.sort(children * size + parents), size)
        return cls(parents, children, np.bincount(children + 1, minlength=size + 1).cumsum())

    @classmethod
    def of(cls, adjacency: Bools) -> "Arcs":
        """From the matrix whose ``[a, b]`` means a → b."""
        parents, children = np.divmod(np.flatnonzero(adjacency), len(adjacency))
        return cls.between(parents, children, len(adjacency))

    @classmethod
    def into(cls, parents: Sequence[Collection[int]]) -> "Arcs":
        """From the parents of each variable, in any order."""
        children = np.arange(len(parents)).repeat(list(map(len, parents)))
        return cls.between(np.fromiter(chain.from_iterable(parents), np.int64), children, len(parents))

    @property
    def size(self) -> int:
        """The number of variables."""
        return len(self.starts) - 1

    def keys(self) -> Ints:
        """A number for each arc. They rise, and are equal for equal graphs."""
        return self.children * self.size + self.parents

    def undirected(self) -> Bools:
        """Whether each arc is half of an undirected edge. A loop is not."""
        keys, turned = self.keys(), self.parents * self.size + self.children
        found: Bools = (keys.take(keys.searchsorted(turned), mode="clip") == turned) & (keys != turned)
        return found

    def only(self, kept: Bools) -> "Arcs":
        """Without the arcs that are not `kept`."""
        places = np.flatnonzero(kept)
        return Arcs(self.parents[places], self.children[places], places.searchsorted(self.starts))

    def matrix(self) -> Bools:
        """The matrix whose ``[a, b]`` means a → b."""
        adjacency = np.zeros((self.size, self.size), bool)
        adjacency[self.parents, self.children] = True
        return adjacency

    def listed(self) -> Parents:
        """The parents of each variable."""
        parents = tuple(self.parents.tolist())
        return tuple(parents[start:end] for start, end in pairwise(self.starts.tolist()))
