"""The recipe of one input, and the named choices that a generator makes while it follows a recipe."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import takewhile
from random import Random
from typing import Any, TypeVar

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.verification.inputs.thresholds import real_number, whole_number

Option = TypeVar("Option")
Sizes = Mapping[str, int]
Data = tuple[np.ndarray, ...]
"""A user's own data: ``(points,)``, ``(measurements,)``, ``(codes, states)`` or ``(edges,)``."""


@dataclass(frozen=True, repr=False)
class Recipe:
    """All that a generator needs to build one input again."""

    seed: int
    sizes: Sizes
    constants: tuple[float, ...] = ()
    """The thresholds that random choices aim at."""
    aim: int = 0
    """Unless 0, the threshold that a size has just passed. Counts within the input aim at it too."""
    choices: Mapping[str, Any] | None = None
    """If given, no choice is random: it is the one listed here, or else the simplest."""
    cuts: tuple[tuple[str, int, int], ...] = ()
    """Ranges of rows, columns or edges to delete, one after another."""
    edit: int = 0
    """Unless 0, the seed of a change to one cell, which keeps the shapes."""
    question: int = 0
    """Unless 0, the seed of other further arguments for the same data."""
    from_data: bool = False
    """Whether the input is a part of the user's data."""

    def __repr__(self) -> str:
        given = (each.name for each in fields(self) if getattr(self, each.name) != each.default)
        return f"Recipe({', '.join(f'{name}={getattr(self, name)!r}' for name in given)})"


class Draw:
    """What a generator draws from. Each choice has a name, so a failing input can be made simpler by name.

    ``draw["rows"]`` is the size of that name.
    """

    def __init__(self, recipe: Recipe, data: Data = ()) -> None:
        self.recipe = recipe
        self.data = data if recipe.from_data else ()
        self.sizes = dict(recipe.sizes)
        """A generator corrects these to what it has built. Verdicts report them."""
        self.chosen: dict[str, Any] = {}
        """The choices so far that were not the simplest."""
        self.simpler: dict[str, Sequence[Any]] = {}
        """For each of those, the simpler values, simplest first."""
        self.lengths: dict[str, int] = {}
        """How many rows, columns or edges the cuts have left."""
        self._asked: set[str] = set()
        self._question = 0

    def __getitem__(self, name: str) -> int:
        return self.recipe.sizes[name]

    @cached_property
    def rng(self) -> np.random.Generator:
        """For filling arrays."""
        return np.random.default_rng([self.recipe.seed, self._salt("arrays") or min(1, self._question)])

    @property
    def editing(self) -> np.random.Generator | None:
        """For changing one cell, if the recipe asks for that."""
        return np.random.default_rng([self.recipe.seed, self.recipe.edit]) if self.recipe.edit else None

    def begin_further_arguments(self) -> None:
        """From here on, the choices depend on the recipe's question, and not on what was drawn before."""
        self._question = self.recipe.question + 1
        vars(self).pop("rng", None)

    def flag(self, name: str, chance: float = 0.2) -> bool:
        """Whether a feature is on."""
        return bool(self._choose(name, False, lambda random: random.random() < chance, lambda _: [False]))

    def one_of(self, name: str, options: Mapping[str, Option]) -> Option:
        """One of `options`, which are listed from the simplest."""
        keys = list(options)
        key = self._choose(
            name, keys[0], lambda random: random.choice(keys), lambda at: list(takewhile(at.__ne__, keys))
        )
        return options.get(key, options[keys[0]])

    def count(self, name: str, low: int, high: int) -> int:
        """A whole number from `low` to `high` (or `low`, if that is more), aimed at thresholds."""

        def pick(random: Random) -> int:
            if low < self.recipe.aim <= high and random.random() < 0.5:
                return self.recipe.aim + random.choice((0, 1, 1, 2))
            return whole_number(random, low, high, self.recipe.constants)

        return max(low, min(high, int(self._choose(name, low, pick, lambda at: range(low, at)))))

    def real(self, name: str, low: float, high: float, simplest: float = 1.0) -> float:
        """A positive number from `low` to `high`, log-uniform and aimed at thresholds."""
        value = self.number(
            name, simplest, lambda random: real_number(random, low, high, self.recipe.constants)
        )
        return float(max(low, min(high, value)))

    def chance(self, name: str, margin: float = 1e-6) -> float:
        """A probability that is 0, or else at least `margin` from both 0 and 1."""

        def pick(random: Random) -> float:
            near_an_end = real_number(random, min(margin, 0.5), 0.5, self.recipe.constants)
            anywhere = random.random()
            return random.choice((0.0, round(anywhere, 1), *[anywhere, near_an_end, 1 - near_an_end] * 3))

        value = self.number(name, 0.0, pick)
        return max(min(margin, 0.5), min(max(1 - margin, 0.5), value)) if value else 0.0

    def number(self, name: str, simplest: float, pick: Callable[[Random], float]) -> float:
        """The real number that `pick` draws. One with fewer digits is simpler."""

        def rounded(value: float) -> list[float]:
            shorter = [simplest, *(float(f"{value:.{digits}g}") for digits in range(1, 8)), value]
            return list(dict.fromkeys(shorter[: shorter.index(value)]))

        return float(self._choose(name, simplest, pick, rounded))

    def kept(self, name: str, length: int, least: int = 0) -> Ints | slice:
        """The index of those of `length` rows, columns or edges that the recipe's cuts leave."""
        index: Ints | None = None
        for axis, start, stop in self.recipe.cuts:
            if axis == name:
                index = np.arange(length) if index is None else index
                shorter = np.delete(index, slice(start, stop))
                index = shorter if len(shorter) >= least else index
        self.sizes[name] = self.lengths[name] = length if index is None else len(index)
        return slice(None) if index is None else index

    def _salt(self, name: str) -> int:
        """Another question redraws half of the further arguments, so that a cache meets near misses."""
        anew = self._question > 1 and Random(f"{self.recipe.seed} {self._question} {name}").random() < 0.5
        return self._question if anew else 0

    def _choose(
        self, name: str, simplest: Any, pick: Callable[[Random], Any], simpler: Callable[[Any], Sequence[Any]]
    ) -> Any:
        if name in self._asked:
            return self.chosen.get(name, simplest)
        self._asked.add(name)
        if self.recipe.choices is not None:
            value = self.recipe.choices.get(name, simplest)
        else:
            value = pick(Random(f"{self.recipe.seed} {name} {self._salt(name)}"))
        if value != simplest:
            self.chosen[name], self.simpler[name] = value, simpler(value)
        return value
