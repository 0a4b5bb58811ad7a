"""Which inputs the search tries: thousands of cheap ones, and ever fewer as they grow.

A property's budget is split evenly among rounds. The first round has small inputs, and in each later one an
input costs up to `_GROWTH` times as much. The budget is counted in units of work, never in seconds.
"""

import bisect
import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from operator import itemgetter
from random import Random
from typing import Any, NamedTuple

from twinbench.verification.inputs import Inputs, Recipe
from twinbench.verification.inputs.draw import Sizes
from twinbench.verification.inputs.thresholds import whole_number

INPUT_WORK, CALL_WORK = 700.0, 150.0
"""What building an input and making a call cost, however small they are."""

_GROWTH = 4
_FIRST_ALLOWANCE = 4_000.0
_COSTLIEST_SHARE, _COSTLIEST = 0.07, 8e6
"""The costliest input of the last round takes this share of the budget, but no more work than this."""
_STRETCH = 3
"""An input that passes a constant of the contender's may cost this many times as much."""
_LEAST_AIM = 8
"""The round of small inputs passes smaller constants often."""
_AIMED_SHARE, _MOST_TRIES = 0.7, 48
"""Beside each round, inputs at the contender's constants get this share of its budget again. One input
seldom has the shape that a fault needs, so a round tries each constant in each size up to so many times."""
_WHOLE_DATA = 20e6
"""The work that all of a user's data may cost, at effort 1 or less."""
_FOLLOWED = 0.25
"""The share of the inputs that are followed at once by near copies, which caches get wrong."""
_FEWEST_SMALL, _SMALL_SHARE = 20, 0.6
"""The round of small inputs gets this share of another round's budget, which buys a thousand or so."""

Series = list[Recipe]
"""Inputs to try one after another in one process."""


class Round(NamedTuple):
    allowance: float
    """About the work of its costliest input, or 0 for the round of small inputs. Cheaper rounds go first."""
    budget: float
    series: Iterator[Series]
    fewest: int = 1
    """So many series are tried, whatever they cost."""


class Planner:
    """Draws the recipes for one property."""

    def __init__(
        self, inputs: Inputs, seed: str, constants: tuple[float, ...], from_data: bool = False
    ) -> None:
        self._inputs, self._seed, self._constants, self._from_data = inputs, seed, constants, from_data
        self._least = {name: size.low for name, size in inputs.sizes.items()}
        self._floor = inputs.work(self._least)

    def rounds(self, budget: float) -> list[Round]:
        most = self._inputs.capped({name: size.high for name, size in self._inputs.sizes.items()})
        costliest = min(_COSTLIEST_SHARE * budget, _COSTLIEST, self._inputs.work(most))
        steps = math.floor(math.log(max(costliest / max(_FIRST_ALLOWANCE, self._floor), 0.5), _GROWTH)) + 1
        allowances = [costliest / _GROWTH**step for step in reversed(range(steps))]
        share = budget / (1 + len(allowances))
        rounds = [Round(0, _SMALL_SHARE * share if allowances else share, self._small(), _FEWEST_SMALL)]
        for allowance in allowances:
            aimed = self._aimed(allowance, allowance / _GROWTH**3 if len(rounds) > 1 else 0)
            if self._constants:
                rounds.append(Round(allowance, _AIMED_SHARE * share, aimed, 0))
            rounds.append(Round(allowance, share, self._sized(allowance)))
        if self._from_data:
            allowance = max(_WHOLE_DATA, budget)
            return [*rounds, Round(allowance, share, self._whole(allowance))]
        past_constants = self._aimed(_STRETCH * costliest, costliest / _GROWTH**2)
        return [*rounds, Round(costliest / 2, 1.5 * share, past_constants, 0)]

    def _small(self) -> Iterator[Series]:
        """They start tiny, so that a plain fault shows on an input that is easy to read."""
        random = self._random("small")
        for turn in itertools.count():
            sizes: dict[str, int] = {}
            for name, size in self._inputs.sizes.items():
                top = min(
                    size.top(sizes), max(size.low, size.small), size.low + 3 + (turn // 4 if sizes else turn)
                )
                evenly = random.random() < (0.5 if top - size.low < 20 else 0.2)
                sizes[name] = random.randint(size.low, top) if evenly else self._pick(random, size.low, top)
            yield self._series(random, sizes, 0)

    def _sized(self, allowance: float) -> Iterator[Series]:
        """Most sizes are ordinary, since a fault that needs one extreme often needs the rest to be so.

        In every other input one size in turn takes its whole range. The first size, which is the
        number of rows or edges, then takes up what is left of the allowance.
        """
        random, (first, *others) = self._random(allowance), self._inputs.sizes
        leading = itertools.cycle(random.sample(others, len(others)) or [first])
        for turn in itertools.count():
            sizes = self._ordinary(random, allowance / _GROWTH, random.uniform(0, 0.7) if turn else 0)
            if turn % 2:
                name = next(leading)
                sizes = max(
                    (self._with_any(random, sizes, name, allowance) for _ in range(3)), key=itemgetter(name)
                )
            for name in first, *random.sample(others, len(others)):
                if name == first or self._inputs.work(sizes) < allowance / _GROWTH:
                    most = self._most(sizes, name, allowance)
                    sizes[name] = self._pick(
                        random, max(sizes[name], most // _GROWTH if turn else most - 9), most
                    )
            yield self._series(random, sizes, allowance)

    def _aimed(self, allowance: float, cheapest: float) -> Iterator[Series]:
        """Inputs that have one size at or just past a constant, for those that cost `cheapest` or more."""
        random = self._random(f"constants {allowance}")
        aims = [
            (name, int(constant))
            for constant, (name, size) in itertools.product(self._constants, self._inputs.sizes.items())
            if max(size.low, _LEAST_AIM) <= constant < size.high
            and cheapest <= self._work_with(self._least, name, int(constant)) < allowance / 2
        ]
        for turn, (name, at) in enumerate(random.sample(aims, len(aims)) * _MOST_TRIES):
            past = at // 4 + 2, at + at // 8 + 2, 1, self._pick(random, 3, at // 2), 0, 2, at, 3
            value = min(at + past[turn // len(aims) % len(past)], self._inputs.sizes[name].high)
            # Little is spent beyond what the constant takes, so that even a slow contender meets many.
            room = min(
                allowance, _GROWTH * self._work_with(self._least, name, value) + _GROWTH * _FIRST_ALLOWANCE
            )
            tries = (self._ordinary(random, room, random.uniform(0, 0.5)) for _ in range(10))
            sizes = next((each for each in tries if self._work_with(each, name, value) <= room), self._least)
            sizes, first = self._with_room({**sizes, name: value}), next(iter(sizes))
            if name != first:
                most = self._most(sizes, first, room)
                sizes[first] = self._pick(random, max(sizes[first], math.isqrt(most) // 4), most)
            yield [replace(each, aim=at) for each in self._series(random, sizes, allowance)]

    def _whole(self, allowance: float) -> Iterator[Series]:
        """All of a user's data, or as much as is affordable, with various further arguments."""
        random = self._random("whole")
        own = [name for name in self._inputs.sizes if name not in self._inputs.further]
        while True:
            sizes = dict(self._least)
            for name in reversed(own):
                sizes[name] = self._most(sizes, name, allowance)
            room = min(allowance, 2 * self._inputs.work(sizes))
            for name in random.sample(self._inputs.further, len(self._inputs.further)):
                sizes[name] = self._pick(random, sizes[name], self._most(sizes, name, room))
            yield self._series(random, sizes, room)[:1]

    def _ordinary(self, random: Random, allowance: float, exponent: float) -> dict[str, int]:
        """The least first size, beside others that are drawn up to the power `exponent` of their ranges."""
        sizes = dict(self._least)
        for name in random.sample(list(sizes)[1:], len(sizes) - 1):
            size = self._inputs.sizes[name]
            top = min(size.high, size.low + 3 + int(size.high**exponent))
            # The round of small inputs has plenty at the least value.
            above = min(top, size.low + (random.random() < 0.85))
            sizes = self._with_any(random, sizes, name, allowance, self._pick(random, above, top))
        return sizes

    def _with_any(
        self, random: Random, sizes: Sizes, name: str, allowance: float, start: int | None = None
    ) -> dict[str, int]:
        """`sizes` with one drawn anew, or set to `start`, and drawn lower until it is affordable."""
        low = sizes[name]
        value = self._pick(random, low, self._inputs.sizes[name].high) if start is None else max(low, start)
        while value > low and self._work_with(sizes, name, value) > allowance:
            value = self._pick(random, low, value - 1)
        return self._with_room({**sizes, name: value})

    def _work_with(self, sizes: Sizes, name: str, value: int) -> float:
        return self._inputs.work(self._with_room({**sizes, name: value}))

    def _with_room(self, sizes: Sizes) -> dict[str, int]:
        """`sizes`, with those that bound a later one raised as far as that one needs."""
        raised = dict(sizes)
        for name, size in reversed(list(self._inputs.sizes.items())):
            for other in itertools.takewhile(name.__ne__, raised):
                high = self._inputs.sizes[other].high
                if size.top(raised) < raised[name] and size.top(raised) < size.top(raised | {other: high}):
                    while raised[other] < high and size.top(raised) < raised[name]:
                        raised[other] = min(high, raised[other] + 1 + raised[other] // 8)
        return self._inputs.capped(raised)

    def _most(self, sizes: Sizes, name: str, allowance: float) -> int:
        """The greatest affordable value of one size beside the others."""
        values = range(sizes[name], self._inputs.sizes[name].top(sizes) + 1)
        affordable = bisect.bisect_right(
            values, allowance, key=lambda at: self._inputs.work({**sizes, name: at})
        )
        return sizes[name] + max(0, affordable - 1)

    def _series(self, random: Random, sizes: Sizes, allowance: float) -> Series:
        """An input, and at times more with one cell changed, other arguments, or only the same sizes."""
        first = Recipe(random.getrandbits(31), sizes, self._constants, from_data=self._from_data)
        series = [first]
        if random.random() < _FOLLOWED:
            cheap = self._inputs.work(sizes) < 10 * _FIRST_ALLOWANCE
            for turn in range(1, 1 + (random.randint(1, 6) if cheap else 1)):
                near_copies = (
                    *[replace(first, edit=turn)] * 2,
                    replace(first, seed=random.getrandbits(31)),
                    *[replace(first, sizes=self._asked_anew(random, sizes, allowance), question=turn)] * 2,
                )
                series.append(random.choice(near_copies))
        return series

    def _asked_anew(self, random: Random, sizes: Sizes, allowance: float) -> Sizes:
        if not self._inputs.further or random.random() < 0.5:
            return sizes
        name = random.choice(self._inputs.further)
        most = self._most(sizes, name, allowance) if allowance else sizes[name]
        return self._inputs.capped({**sizes, name: self._pick(random, self._least[name], most)})

    def _pick(self, random: Random, low: int, high: int) -> int:
        return whole_number(random, low, high, self._constants)

    def _random(self, purpose: object) -> Random:
        return Random(f"{self._seed} {self._from_data} {purpose}")


def examples(inputs: Inputs, count: int, allowance: float, seed: int = 0) -> Iterator[tuple[Any, ...]]:
    """The arguments of `count` inputs, from all the rounds up to the cost `allowance` in turn."""
    rounds = Planner(inputs, str(seed), ()).rounds(allowance / _COSTLIEST_SHARE)[:-1]
    for each in itertools.islice(itertools.cycle(rounds), count):
        yield inputs.make(next(each.series)[-1])[0]


def charge(inputs: Inputs, recipe: Recipe, calls: int = 1) -> float:
    """The work of one input on which the contender was called so often."""
    return INPUT_WORK + calls * (CALL_WORK + inputs.work(recipe.sizes))
