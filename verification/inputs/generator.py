"""A generator of inputs: the sizes that it ranges over, what an input costs, and how one is built."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from twinbench.verification.inputs.draw import Data, Draw, Recipe, Sizes

Bounds = int | tuple[int, int]
"""The most of a size, or the least and the most."""


class Size(NamedTuple):
    """The range of one dimension of a contract."""

    low: int
    high: int
    small: int = 8
    """Up to here, running out of time or memory is a failure: even brute force can do so little."""
    most: Callable[[Sizes], int] | None = None
    """A further bound, from the sizes listed before this one."""

    def within(self, bounds: Bounds | None) -> "Size":
        if bounds is None:
            return self
        low, high = bounds if isinstance(bounds, tuple) else (self.low, bounds)
        if not self.low <= low <= high:
            raise ValueError(
                f"the bounds {bounds} of a size must be in increasing order, and be at least {self.low}"
            )
        return self._replace(low=low, high=high, small=max(low, self.small))

    def top(self, sizes: Sizes) -> int:
        """The greatest value beside the other `sizes`."""
        return max(self.low, min(self.high, self.most(sizes))) if self.most else self.high


class Source(NamedTuple):
    """How a generator takes a user's own data."""

    kind: str
    """``points``, ``measurements``, ``table`` or ``graph``."""
    bounds: Callable[[Data], Mapping[str, tuple[int, int]]]
    """The least and the most of each size, in parts of the data."""

    def arrays(self, read: Any) -> Data:
        """The data in what a file reader returns: points, a DataFrame, or edges."""
        if self.kind in ("points", "measurements"):
            return (np.ascontiguousarray(read, np.float64),)
        if self.kind == "graph":  # The contracts take each edge once and no loop, on vertices from 0.
            ends = np.unique(read, return_inverse=True)[1].reshape(-1, 2)
            ends = ends[ends[:, 0] != ends[:, 1]]
            return (ends[np.sort(np.unique(np.sort(ends), axis=0, return_index=True)[1])],)
        codes = np.column_stack([column.cat.codes for _, column in read.items()]).astype(np.int64)
        return codes, np.array([len(column.cat.categories) for _, column in read.items()], np.int64)


@dataclass(frozen=True)
class Inputs:
    """A generator of argument tuples."""

    sizes: Mapping[str, Size]
    build: Callable[[Draw], tuple[Any, ...]]
    work: Callable[[Sizes], float]
    """The cost of one call and its check, in units of about a microsecond of plain NumPy. It is a formula
    and no measurement, so that every machine tries the same inputs. It must not fall as a size grows."""
    source: Source | None = None
    further: tuple[str, ...] = ()
    """The sizes of the further arguments, which can change while the data stays the same."""

    def then(self, extend: Callable[..., tuple[Any, ...]], **sizes: Size) -> "Inputs":
        """The inputs ``extend(draw, *arguments)``, which may use the further `sizes`.

        >>> from twinbench.verification.inputs import graphs
        >>> with_a_root = graphs().then(lambda draw, edges, n: (edges, n, draw.count("root", 0, n - 1)))
        """

        def build(draw: Draw) -> tuple[Any, ...]:
            case = self.build(draw)
            draw.begin_further_arguments()
            return extend(draw, *case)

        return replace(self, sizes={**self.sizes, **sizes}, build=build, further=(*self.further, *sizes))

    def costing(self, work: Callable[[Sizes], float]) -> "Inputs":
        """The same inputs, for a problem whose calls cost `work`."""
        return replace(self, work=work)

    def small_up_to(self, **sizes: int) -> "Inputs":
        """The same inputs, with other limits on what counts as small."""
        changed = {name: self.sizes[name]._replace(small=most) for name, most in sizes.items()}
        return replace(self, sizes={**self.sizes, **changed})

    def narrowed(self, bounds: Mapping[str, tuple[int, int]]) -> "Inputs":
        """The same inputs, with sizes kept within `bounds` as far as their own ranges allow."""
        sizes = dict(self.sizes)
        for name, (low, high) in bounds.items():
            size = sizes[name]
            high = max(size.low, min(size.high, high))
            sizes[name] = size._replace(low=min(high, max(size.low, low)), high=high)
        return replace(self, sizes=sizes)

    def can_take(self, data: Data) -> bool:
        """Whether `data` is of the right kind, and has parts that are large enough to be inputs."""
        if not data or not self.source or (self.source.kind == "table") != (len(data) == 2):
            return False
        return all(most >= self.sizes[name].low for name, (_, most) in self.source.bounds(data).items())

    def is_small(self, sizes: Sizes) -> bool:
        return all(sizes[name] <= size.small for name, size in self.sizes.items())

    def capped(self, sizes: Sizes) -> dict[str, int]:
        """`sizes`, with each brought within the bound that the earlier ones set."""
        capped: dict[str, int] = {}
        for name, size in self.sizes.items():
            capped[name] = min(sizes[name], size.top(capped))
        return capped

    def make(self, recipe: Recipe, data: Data = ()) -> tuple[tuple[Any, ...], Draw]:
        """The arguments that `recipe` gives, and the record of how they were drawn."""
        draw = Draw(recipe, data)
        return self.build(draw), draw
