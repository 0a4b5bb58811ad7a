"""A sequential test of a mean, which states its power."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.verification.expect import Inconclusive, expect

FALSE_ALARM = 1e-10
"""Of one look at one statistic. A verdict at effort 1 takes fewer than 10,000 looks that could fail."""

_LOG = math.log(4 / FALSE_ALARM)
_FEWEST_TO_FAIL = 64
"""With so many draws, no part of a distribution that has a third of the chance is missed."""
_PLAINLY_RIGHT = 2.5
"""Standard errors within which a mean passes at once. This saves time, and costs only power."""
_FOR_POWER = 2.5
"""Standard errors by which a bias must pass a limit, to be detected about 19 times in 20 over all looks."""
_ENOUGH_HITS = 32
_HEAVY = 4
"""An item is heavy if it gives this many times the mean."""


class RareValues(NamedTuple):
    """What a right estimator may give too rarely to be seen."""

    spread: float = 0.0
    """How far from the rest such values may lie."""
    spread_of_hits: float = 0.0
    """The same where nearly all draws are 0, as when a sampler waits for a hit."""
    populations: tuple[Floats, ...] = ()
    """For each kind of item that a sampler may pick uniformly, the items' estimates, in order."""


def expect_mean(
    draw: Callable[[], float], wanted: float, tolerance: float, draws: tuple[int, int], rare: RareValues
) -> float:
    """Fail if the mean of independent draws is surely not `wanted`, and return the detectable bias.

    The draws double, from the first of `draws` up to the second, until the mean is plainly right or surely
    wrong. Sure means past the empirical Bernstein bound (Maurer and Pontil 2009), with the range that was
    seen or that `rare` allows. The bias is relative, and one of 100% or more raises `Inconclusive`.
    """
    first, most = draws[0], max(_FEWEST_TO_FAIL, draws[1])
    values = np.array([draw() for _ in range(first)])
    while True:
        count, mean, deviation = len(values), values.mean(), values.std(ddof=1)
        stderr, rounding = deviation / math.sqrt(count), tolerance * max(wanted, np.abs(values).max())
        gap = abs(mean - wanted) - rounding
        expect(
            count < _FEWEST_TO_FAIL or gap <= _bound(values, count, rare, mean < wanted),
            f"mean estimate: got {mean:.12g} ± {stderr:.2g} in {count:,} draws, expected {wanted:.12g}",
        )
        hopeless = gap + _FOR_POWER * stderr < _bound(values, most, rare, mean < wanted)
        if gap <= _PLAINLY_RIGHT * stderr or count >= most or hopeless:
            break
        values = np.append(values, [draw() for _ in range(min(count, most - count))])
    # A few draws may understate the deviation, and further draws would widen the range.
    deviation *= 1 + 1 / math.sqrt(count)
    widened = max(0, 2 * deviation * math.sqrt(2 * math.log(most)) - np.ptp(values)) * _per_range(most)
    past_the_first_look = (_PLAINLY_RIGHT + _FOR_POWER) * deviation / math.sqrt(first)
    past_the_bound = _bound(values, most, rare, True) + widened + 2 * _FOR_POWER * deviation / math.sqrt(most)
    detectable = (rounding + max(past_the_first_look, past_the_bound)) / max(wanted, 1)
    if detectable >= 1:
        raise Inconclusive
    return float(detectable)


def _bound(values: Floats, count: int, rare: RareValues, too_low: bool) -> float:
    """How far the mean of `count` draws such as `values` may stray."""
    spread = max(np.ptp(values), rare.spread)
    if np.count_nonzero(values) < min(_ENOUGH_HITS, len(values) / 2):
        spread = max(spread, rare.spread_of_hits)
    mostly_equal = 2 * np.unique_counts(values).counts.max() >= len(values)
    missed = max((_missed(each, count, too_low, mostly_equal) for each in rare.populations), default=0.0)
    return float(values.std(ddof=1) * math.sqrt(2 * _LOG / count) + _per_range(count) * spread + missed)


def _missed(population: Floats, count: int, too_low: bool, mostly_equal: bool) -> float:
    """How far the mean is moved by the most extreme items that `count` picks could all pass by.

    Draws that vary show the range of ordinary items for themselves, so then only heavy items count.
    """
    unseen, mean = int(len(population) * _LOG / count), population.mean()
    if not mostly_equal:
        unseen = min(unseen, int(np.sum(population > _HEAVY * mean))) if too_low else 0
    rest = population[: len(population) - unseen] if too_low else population[unseen:]
    return float(abs(rest.mean() - mean))


def _per_range(count: int) -> float:
    return 7 * _LOG / (3 * (count - 1))
