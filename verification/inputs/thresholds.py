"""Log-uniform random numbers that favour the places where code changes course.

Those places are the ends of the range, powers of two and of ten, and the `constants` in a contender's source.
"""

import math
from collections.abc import Sequence
from random import Random

_AT_A_CONSTANT, _AT_A_POWER, _AT_AN_END = 0.3, 0.3, 0.1
"""The shares of the numbers that are aimed. The rest are log-uniform."""


def whole_number(random: Random, low: int, high: int, constants: Sequence[float] = ()) -> int:
    """A number from `low` to `high`, often at or just past a threshold."""
    if low >= high:
        return low
    shift = 1 if low < 1 else 0
    plain = min(high, int(_log_uniform(random, low + shift, high + shift + 1)) - shift)
    aimed, roll = plain, random.random()
    if roll < _AT_AN_END:
        aimed = random.choice((low, high, high))
    elif roll < _AT_AN_END + _AT_A_POWER:
        base = random.choice((2, 2, 2, 10))
        aimed = base ** round(math.log(plain + shift, base)) + random.choice((-1, 0, 0, 1, 1, 2))
    elif roll < _AT_AN_END + _AT_A_POWER + _AT_A_CONSTANT:
        near = [int(each) for each in constants if max(3, low / 3) <= each <= high]
        if near:
            at = random.choice(near)
            past = at * random.randint(2, 3) + random.randint(0, 1), int(at * random.uniform(1, 3))
            aimed = random.choice((at - 1, at, at, at + 1, at + 1, at + 2, *past))
    return aimed if low <= aimed <= high else max(low, plain)


def real_number(random: Random, low: float, high: float, constants: Sequence[float] = ()) -> float:
    """A positive number from `low` to `high`, mostly with all its digits in use."""
    plain = _log_uniform(random, low, high)
    aimed, roll = plain, random.random()
    if roll < _AT_AN_END:
        aimed = random.choice((low, high))
    elif roll < _AT_AN_END + _AT_A_POWER / 2:
        aimed = float(f"{plain:.0e}")
    elif roll < _AT_AN_END + _AT_A_POWER / 2 + _AT_A_CONSTANT:
        near = [each for each in constants if low <= each <= high]
        if near:
            aimed = random.choice(near) * random.choice((1, 1.001, 0.999, 4 ** random.uniform(-1, 1)))
    return float(aimed if low <= aimed <= high else plain)


def _log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))
