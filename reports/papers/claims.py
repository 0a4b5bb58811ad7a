"""A paper's claim, the rule that decides it, and the verdict that measurements give."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from pandas import DataFrame


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "does not hold"
    UNTESTED = "cannot be tested"


class Check(NamedTuple):
    """A rule, applied to one data set, graph or network."""

    found: str
    """What was measured, or why nothing was."""
    met: bool | None = None


Checks = Callable[[DataFrame], Iterable[Check]]


class Claim(NamedTuple):
    statement: str
    rule: str
    checks: Checks
    """Applies the rule to the rows of the claim's experiment."""


class Finding(NamedTuple):
    claim: Claim
    checks: Sequence[Check]

    @property
    def verdict(self) -> Verdict:
        """One check that fails is enough to sink a claim."""
        made = [check.met for check in self.checks if check.met is not None]
        if not made:
            return Verdict.UNTESTED
        return Verdict.HOLDS if all(made) else Verdict.FAILS

    @property
    def evidence(self) -> str:
        """The checks that decided the verdict."""
        deciding = [check for check in self.checks if check.met is not None and not check.met] or self.checks
        return "; ".join(check.found for check in deciding) or "this run has no measurement of it"


def claim(statement: str, rule: str) -> Callable[[Checks], Claim]:
    """Make a claim of the function that applies its rule."""
    return lambda checks: Claim(statement, rule, checks)


def log_slope(x: ArrayLike, y: ArrayLike) -> float:
    """The least-squares slope of log `y` against `x`."""
    return float(np.polyfit(np.asarray(x, float), np.log(np.asarray(y, float)), 1)[0])
