"""Means over who hides: exact where the vertices are few, and a statistical test where they are not."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.verification.expect import expect

FALSE_ALARM = 1e-10
"""Of one look at one mean. A verdict takes fewer than 10,000 looks, so its false alarms stay below 1e-6."""

FEW_COPIES = 1000
"""With fewer copies a mean may rest on rare values, so a verdict takes more draws."""

FIRST_LOOK = 4

PLAINLY_RIGHT = 2.0
"""Standard errors within which a mean passes at once. This saves time, and costs only power."""


def visible(edges: Ints, hidden: Bools) -> Ints:
    return edges.compress(~(hidden[edges[:, 0]] & hidden[edges[:, 1]]), axis=0)


def hidden_sets(start: Bools, free: Ints, p: float) -> Iterator[tuple[Bools, float]]:
    """Each way for the `free` vertices to hide that has a chance, with the others as in `start`."""
    for subset in range(2 ** len(free) if p else 1):
        hidden = start.copy()
        hidden[free] = subset >> np.arange(len(free)) & 1
        yield hidden, p ** subset.bit_count() * (1 - p) ** (len(free) - subset.bit_count())


def every_sample(edges: Ints, vertices: int, p: float) -> tuple[list[Ints], Floats]:
    """The samples that a graph can give, and the chance of each."""
    chances: dict[bytes, float] = {}
    for hidden, chance in hidden_sets(np.zeros(vertices, bool), np.arange(vertices), p):
        sample = visible(edges, hidden).tobytes()
        chances[sample] = chances.get(sample, 0.0) + chance
    samples = [np.frombuffer(sample, np.int64).reshape(-1, 2).copy() for sample in chances]
    return samples, np.array(list(chances.values()))


def expect_mean(what: str, draw: Callable[[], float], wanted: float, tolerance: float) -> None:
    """Fail if the mean of independent draws is surely not `wanted`.

    The draws double until the mean is plainly right or surely wrong. Sure means past the empirical Bernstein
    bound (Maurer and Pontil 2009) with the range that was seen, which assumes that the mean does not rest on
    values too rare to come up. Draws that are all 0 may be such a case, and prove nothing if `wanted` is small.
    """
    values: list[float] = []
    size, log = FIRST_LOOK, math.log(4 / FALSE_ALARM)
    fewest, most = (256, 2048) if wanted < FEW_COPIES else (16, 256)
    while size <= most:
        values += [draw() for _ in range(size - len(values))]
        gap = abs(np.mean(values) - wanted) - tolerance * max(wanted, *np.abs(values))
        stderr = float(np.std(values, ddof=1)) / math.sqrt(size)
        if gap <= PLAINLY_RIGHT * stderr:
            return
        if size >= fewest and (any(values) or wanted >= FEW_COPIES):
            bound = stderr * math.sqrt(2 * log) + 7 * np.ptp(values) * log / (3 * (size - 1))
            expect(
                gap <= bound,
                f"{what}: got {np.mean(values):.6g} ± {stderr:.2g} in {size} draws, expected {wanted:.6g}",
            )
        size *= 2
