"""How far the gate searches, and what it allows a contender."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from twinbench.verification.child import GIGABYTE
from twinbench.verification.inputs.draw import Data

QUICK_EFFORT = 0.03
"""For contenders that are only there to be timed, whose answers to the workloads are checked anyway."""


@dataclass(frozen=True)
class Terms:
    small_seconds: float = 10.0
    """For one call on a small input. Passing it is a failure."""
    large_seconds: float = 3.0
    """For one call on any other input, which is left out if the call takes longer."""
    memory: float = 4 * GIGABYTE
    waivers: Mapping[str, str] = field(default_factory=dict)
    """Properties that may fail, by name, and why."""
    explain: bool = True
    """Whether to shrink a failing input, and try it again in a fresh process."""
    effort: float = 1.0
    """Multiplies the budget of the search."""
    seed: int = 0
    data: Data = ()
    """A user's own data, whose parts are searched too."""
    effort_of_others: float | None = None
    """The effort for contenders that are no candidates, if it differs."""

    def __post_init__(self) -> None:
        if not 0 < self.effort < math.inf:
            raise ValueError(f"the effort must be a finite number above 0, not {self.effort}")
