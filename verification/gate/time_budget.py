"""What the search does about a slow contender: which inputs wait until the end, and when it stops."""

import math
from collections import defaultdict

from twinbench.verification.gate.terms import Terms
from twinbench.verification.inputs.draw import Sizes

_SECONDS_PER_UNIT = 0.33e-6
"""A contender may take this long for each unit of the budget, at the default limit for a large input. A plain
NumPy solution takes under half of it."""
_RESTART_SECONDS = 1.0
_FOR_THE_ROUNDS = 0.7
"""The share of the time that is spread over the rounds. The rest is for inputs that pass the limit."""
_BRISK = 1000
"""An input should not take the limit for small ones, if a larger one was answered this many times as fast."""


class TimeBudget:
    """The contender's seconds, against the work that the search has planned."""

    def __init__(self, terms: Terms, work: float) -> None:
        self._terms, self._work = terms, work
        patience = terms.large_seconds / Terms.large_seconds
        for_timeouts = 2 * terms.large_seconds * math.sqrt(min(1, terms.effort))
        self._limit = _SECONDS_PER_UNIT * patience * work + for_timeouts
        self._granted = self._answering = self._lost = 0.0
        self._too_slow: dict[str, list[Sizes]] = defaultdict(list)
        self._answered: dict[str, list[tuple[Sizes, float]]] = defaultdict(list)
        self._suspect: dict[tuple[str, str], float] = {}
        """For a property and a size, the value from which inputs wait."""

    @property
    def is_spent(self) -> bool:
        return self._answering + self._lost > self._limit

    def grant(self, work: float) -> None:
        """Make the time for so much of the planned work available."""
        self._granted += _FOR_THE_ROUNDS * self._limit * work / self._work

    def record_answer(self, name: str, sizes: Sizes, seconds: float) -> None:
        self._answering += seconds
        self._answered[name].append((sizes, seconds))

    def record_exhaustion(self, name: str, sizes: Sizes, seconds: float) -> None:
        """It ran out of time or memory. The size that most exceeds those it answered is suspected."""
        self._lost += seconds + _RESTART_SECONDS * (seconds > _RESTART_SECONDS)
        if sizes:
            self._too_slow[name].append(sizes)
            reached = {at: max((each[at] for each, _ in self._answered[name]), default=0) for at in sizes}
            culprit = max(sizes, key=lambda at: sizes[at] / (1 + reached[at]))
            limits = sizes[culprit] / 2, reached[culprit] + 1, self._suspect.get((name, culprit), math.inf)
            self._suspect[name, culprit] = min(limits)

    def is_hopeless(self, name: str, sizes: Sizes) -> bool:
        """Whether the input is at least as large, in every dimension, as one that was too slow."""
        return any(_covers(sizes, slow) for slow in self._too_slow[name])

    def should_wait(self, name: str, sizes: Sizes) -> bool:
        """Whether to put the input off until the end, so that other rounds and sizes get a turn."""
        return bool(self.suspicion(name, sizes)) or self._answering > self._granted

    def suspicion(self, name: str, sizes: Sizes) -> float:
        """How many times the input passes a suspected size, or 0. Those that pass it least go first."""
        ratio = max(
            value / max(1, self._suspect.get((name, size), math.inf)) for size, value in sizes.items()
        )
        return ratio if ratio >= 1 else 0.0

    def was_brisk_on_larger(self, name: str, sizes: Sizes) -> bool:
        """Whether it took no time on an input that is at least as large: then it is stuck, and not slow."""
        brisk = self._terms.small_seconds / _BRISK
        return any(seconds < brisk and _covers(larger, sizes) for larger, seconds in self._answered[name])


def _covers(larger: Sizes, smaller: Sizes) -> bool:
    return all(larger[name] >= value for name, value in smaller.items())
