"""Means over who hides: exact where the vertices are few, and a statistical test where they are not."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.verification.expect import expect

FALSE_ALARM = 1e-10
"""Of one look at one mean. A verdict takes fewer than 10,000 looks, so its false alarms stay below 1e-6."""

STEADY_DRAWS = (16, 256)
"""The fewest and the most draws for a verdict, where only the hiding is random and draws are near normal."""

RANDOM_DRAWS = (512, 2048)
"""The same for a random contender, whose mean may rest on values that are rare and large."""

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


def expect_mean(what: str, draw: Callable[[], float], wanted: float, tolerance: float, random: bool) -> None:
    """Fail if the mean of independent draws is surely not `wanted`.

    The draws double until the mean is plainly right or surely wrong. Sure means past the empirical Bernstein
    bound (Maurer and Pontil 2009), with the range that was seen. A `random` contender that has drawn only
    zeros may be waiting for a rare hit, and is given the benefit of the doubt.
    """
    values: list[float] = []
    size, log = FIRST_LOOK, math.log(4 / FALSE_ALARM)
    fewest, most = RANDOM_DRAWS if random else STEADY_DRAWS
    while size <= most:
        values += [draw() for _ in range(size - len(values))]
        mean, stderr = np.mean(values), np.std(values, ddof=1) / math.sqrt(size)
        gap = abs(mean - wanted) - tolerance * max(wanted, *np.abs(values))
        if gap <= PLAINLY_RIGHT * stderr or (random and size >= STEADY_DRAWS[0] and not any(values)):
            return
        if size >= fewest:
            # A random contender may round at random, and so be off by one copy in draws too rare to see.
            spread = max(np.ptp(values), 1.0 if random else 0.0)
            bound = stderr * math.sqrt(2 * log) + 7 * spread * log / (3 * (size - 1))
            expect(
                gap <= bound,
                f"{what}: got {mean:.12g} ± {stderr:.2g} in {size} draws, expected {wanted:.12g}",
            )
        size *= 2
