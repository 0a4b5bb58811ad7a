"""Random parts of an array, for the generators."""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.verification.inputs.draw import Draw


def some(draw: Draw, name: str, count: int, length: int) -> Ints:
    """`count` of `length` places, in order: the first, the last, a run in between, or scattered ones."""
    count = min(count, length)
    where = draw.one_of(name, {each: each for each in ("first", "last", "a run", "scattered")})
    if where == "scattered":
        return np.sort(draw.rng.choice(length, count, replace=False, shuffle=False))
    starts = {"first": 0, "last": length - count, "a run": int(draw.rng.integers(length - count + 1))}
    return starts[where] + np.arange(count)
