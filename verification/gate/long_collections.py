"""Makes a hypothesis strategy draw long lists and texts.

Left to itself, hypothesis draws about five elements, whatever ``max_size`` allows. It adds each element
after a coin that is biased towards going on. This backend biases those coins further. Either side of a coin
is allowed, so every value is still one that the strategy could have given.
"""

from collections import defaultdict
from typing import Any

from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, HypothesisProvider

_MEAN_LENGTHS = 16, 32, 64, 128, 256, 512
_MOST_IN_ALL = 4
"""All the collections of one input get this many times the mean length, so that nested ones stay cheap."""
_CHANCE_OF_A_DEPTH = 0.8
"""Some depths of nesting stay short, so that there are many short rows as well as a few long ones."""
_SHARE_OF_THE_BUFFER = 0.7
"""Hypothesis discards an input whose choices overflow its buffer, so room is left for further arguments."""


class _LongCollections(HypothesisProvider):
    mean_length: int

    def __init__(self, data: Any, /) -> None:
        super().__init__(data)
        self._data, self._left = data, _MOST_IN_ALL * self.mean_length
        self._is_long_at: dict[int, bool] = defaultdict(lambda: self._coin(_CHANCE_OF_A_DEPTH))

    def _coin(self, chance: float) -> bool:
        return super().draw_boolean(chance)

    def draw_boolean(self, p: float = 0.5) -> bool:
        data = self._data
        has_room = self._left > 0 and data.length < _SHARE_OF_THE_BUFFER * data.max_length
        if p > 0.5 and has_room and self._is_long_at[data.depth]:
            self._left -= 1
            return self._coin(max(p, 1 - 1 / self.mean_length))
        return self._coin(p)


def _register(mean_length: int) -> str:
    name = f"twinbench-{mean_length}"
    AVAILABLE_PROVIDERS[name] = type(name, (_LongCollections,), {"mean_length": mean_length})
    return name


BACKENDS = tuple(map(_register, _MEAN_LENGTHS))
"""Values for hypothesis's setting ``backend``, from the shortest collections to the longest."""
