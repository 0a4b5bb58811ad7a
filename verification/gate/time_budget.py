"""What the search does about a slow contender: which inputs wait until the end, and when it stops."""

import math
from collections import defaultdict
from collections.abc import Hashable

from twinbench.verification.gate.terms import Terms
from twinbench.verification.inputs.draw import Sizes

_SECONDS_PER_UNIT = 0.23e-6
"""A contender may take this long for each unit of the budget, at the default limit for a large input. A plain
NumPy solution takes less."""
_RESTART_SECONDS = 1.0
_BRISK = 1000
"""An input should not take the limit for small ones, if a larger one was answered this many times as fast."""


class TimeBudget:
    """The contender's seconds, against the work that the search has planned."""

    def __init__(self, terms: Terms, work: float) -> None:
        self._terms = terms
        self._seconds_per_unit = _SECONDS_PER_UNIT * terms.large_seconds / Terms.large_seconds
        for_timeouts = 2 * terms.large_seconds * math.sqrt(min(1, terms.effort))
        self._limit, self._spent = self._seconds_per_unit * work + for_timeouts, 0.0
        self._balances: dict[Hashable, float] = defaultdict(float, {None: for_timeouts})
        self._account: Hashable = None
        self._too_slow: dict[str, list[Sizes]] = defaultdict(list)
        self._answered: dict[str, list[Sizes]] = defaultdict(list)
        self._brisk: dict[str, list[Sizes]] = defaultdict(list)
        self._suspect: dict[tuple[str, str], float] = {}
        """For a property and a size, the value from which inputs wait."""

    @property
    def is_spent(self) -> bool:
        return self._spent > self._limit

    def grant(self, work: float, account: Hashable = None) -> None:
        """Add the time for so much of the planned work to an account, and spend from that one from now on.

        The costly rounds share one. Each cheap round has its own, so that no slow input takes the time of
        those that find the most faults for it.
        """
        self._account = account
        self._balances[account] += self._seconds_per_unit * work

    def _spend(self, seconds: float) -> None:
        self._spent += seconds
        self._balances[self._account] -= seconds

    def record_answer(self, name: str, planned: Sizes, built: Sizes, seconds: float) -> None:
        """The `built` sizes may differ from the `planned` ones, as when a graph has a hub or loses edges."""
        self._spend(seconds)
        self._answered[name].append(planned)
        if 0 < seconds < self._terms.small_seconds / _BRISK:
            self._brisk[name].append(built)

    def record_exhaustion(self, name: str, sizes: Sizes, seconds: float) -> None:
        """It ran out of time or memory. The size that most exceeds those it answered is suspected."""
        self._spend(seconds + _RESTART_SECONDS * (seconds > _RESTART_SECONDS))
        if sizes:
            self._too_slow[name].append(sizes)
            reached = {at: max((each[at] for each in self._answered[name]), default=0) for at in sizes}
            culprit = max(sizes, key=lambda at: sizes[at] / (1 + reached[at]))
            limits = sizes[culprit] / 2, reached[culprit] + 1, self._suspect.get((name, culprit), math.inf)
            self._suspect[name, culprit] = min(limits)

    def is_hopeless(self, name: str, sizes: Sizes) -> bool:
        """Whether the input is at least as large, in every dimension, as one that was too slow."""
        return any(_covers(sizes, slow) for slow in self._too_slow[name])

    def should_wait(self, name: str, sizes: Sizes) -> bool:
        """Whether to put the input off until the end, so that other rounds and sizes get a turn."""
        return bool(self.suspicion(name, sizes)) or self._balances[self._account] < 0

    def suspicion(self, name: str, sizes: Sizes) -> float:
        """How many times the input passes a suspected size, or 0. Those that pass it least go first."""
        ratio = max(
            value / max(1, self._suspect.get((name, size), math.inf)) for size, value in sizes.items()
        )
        return ratio if ratio >= 1 else 0.0

    def was_brisk_on_larger(self, name: str, built: Sizes) -> bool:
        """Whether it took no time on an input that is at least as large: then it is stuck, and not slow."""
        return any(_covers(larger, built) for larger in self._brisk[name])


def _covers(larger: Sizes, smaller: Sizes) -> bool:
    return all(larger[name] >= value for name, value in smaller.items())
