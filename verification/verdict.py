"""What the gate finds. These records are stored in results files."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from twinbench.verification.problem import Mode, Role


class Fault(StrEnum):
    """The ways to fail."""

    WRONG = "wrong answer"
    MALFORMED = "malformed answer"
    RAISED = "exception"
    CHANGED = "changed argument"
    STATE = "state kept between calls"
    CRASH = "crash"
    HANG = "out of time"
    MEMORY = "out of memory"
    PROTOCOL = "broken message"
    SPLIT = "answer that depends on the split"
    DEADLOCK = "deadlock"


EXHAUSTED = Fault.HANG, Fault.MEMORY
"""These are failures only on a small input."""
STUCK = *EXHAUSTED, Fault.DEADLOCK
"""These cost too much to provoke again."""
_CALL_LIMIT = "because a call of that size or less took too much time or memory"
_TOTAL_TIME = "because the time allowed for all calls together ran out"


def in_words(sizes: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {size:,}" for name, size in sizes.items())


def _largest(all_sizes: Iterable[Mapping[str, int]]) -> dict[str, int]:
    largest: dict[str, int] = {}
    for sizes in all_sizes:
        largest |= {name: max(size, largest.get(name, 0)) for name, size in sizes.items()}
    return largest


def _inputs(count: int) -> str:
    return f"{count:,} input{'s' * (count != 1)}"


def _share(value: float | None) -> str:
    """As a percentage, unless it is tiny."""
    value = value or 0.0
    return f"{100 * value:.2g}%" if value >= 1e-4 else f"{value:.1g}"


@dataclass
class Failure:
    fault: Fault
    message: str
    """What came out, and what should have."""
    input: str = ""
    script: str = ""
    """Python that shows the failure again."""
    output: str = ""
    """What a tool or the contender printed as it crashed, raised or hung."""


@dataclass
class Traits:
    """How a contender runs."""

    prepares: bool = False
    """Whether it has a step off the clock."""
    ranks: list[int] = field(default_factory=list)
    """The numbers of MPI ranks that it ran on, if it takes ``comm``."""
    tools: dict[str, str] = field(default_factory=dict)
    """Its compiler and flags, or the versions of R and its packages, or those that its program names."""
    mostly_untimed: bool = False
    """Whether its program took longer before ``ready`` and after ``done`` than in the step that is timed."""


@dataclass
class Check:
    """One property, tried on one contender."""

    name: str
    words: str
    tried: int = 0
    skipped: int = 0
    skip_reason: str = ""
    unchecked_from: str = ""
    """The first large input on which the contender ran out of time or memory."""
    failure: Failure | None = None
    waiver: str = ""
    """The reason why a failure here is allowed."""
    left_out: int = 0
    """The inputs of the search that the contender lacked the time or the memory for."""
    inconclusive: int = 0
    """The inputs on which it could not have failed. They do not count as tried."""
    stopped_early: bool = False
    """Whether the search ended at small inputs, because another property had failed."""
    largest: dict[str, int] = field(default_factory=dict)
    """The largest size in each dimension, among the generated inputs that were tried."""
    largest_of_data: dict[str, int] = field(default_factory=dict)
    """The same among the parts of the user's data."""
    least_bias: float | None = None
    """The smallest relative bias that a test would have detected on any input."""
    median_bias: float | None = None
    """The same on the median input."""
    over_total_time: int = 0
    """Those of `left_out` that were not tried because the contender's time for the whole search was spent."""

    @property
    def over_call_limit(self) -> int:
        """The others: each passed the limits on one call, or was as large as one that did."""
        return (self.left_out or bool(self.unchecked_from)) - self.over_total_time

    @property
    def status(self) -> str:
        if self.failure:
            return "waived" if self.waiver else "failed"
        return "passed" if self.tried else "skipped"

    @property
    def explanation(self) -> str:
        """The failure in full: the property in words, what went wrong, on what input, and the script."""
        if not self.failure:
            return ""
        given, script = (textwrap.indent(text, "    ") for text in (self.failure.input, self.failure.script))
        output = f"It printed:\n{textwrap.indent(self.failure.output, '    ')}\n" * bool(self.failure.output)
        return (
            f"{self.words}\n{self.failure.fault.capitalize()}: {self.failure.message}\n{output}"
            f"Input:\n{given}\nTo see it again:\n{script}"
        )

    @property
    def remarks(self) -> list[str]:
        """What a reader should know beside the status."""
        remarks = {
            f"waived: {self.waiver}": self.status == "waived",
            f"it no longer fails, so you can remove its waiver ({self.waiver})": self.waiver
            and self.status == "passed",
            f"skipped {_inputs(self.skipped)}: {self.skip_reason}": self.skipped,
            f"not run: {self.skip_reason}": self.status == "skipped"
            and self.skip_reason
            and not self.skipped,
            f"left out {_inputs(self.over_call_limit)} {_CALL_LIMIT}": self.over_call_limit,
            f"left out {_inputs(self.over_total_time)} {_TOTAL_TIME}": self.over_total_time,
            f"the first that was left out: {self.unchecked_from}": self.unchecked_from,
            "the search stopped when another property failed": self.stopped_early,
            f"the test would have detected a bias of {_share(self.least_bias)} on its most sensitive input, "
            f"and of {_share(self.median_bias)} on half of the inputs": self.status == "passed"
            and self.least_bias,
            f"not counted: {_inputs(self.inconclusive)} on which no answer "
            "could have failed": self.inconclusive,
        }
        return [remark for remark, applies in remarks.items() if applies]


@dataclass
class Verdict:
    """All the properties of one problem, tried on one contender."""

    family: str
    problem: str
    contender: str
    role: Role
    mode: Mode = Mode.EXACT
    checks: list[Check] = field(default_factory=list)
    missing: str = ""
    """The package for want of which the contender could not run."""
    printed: str = ""
    """The end of what it printed."""
    seconds: float = 0.0
    compile_seconds: float = 0.0
    effort: float | None = None
    seed: int = 0
    traits: Traits = field(default_factory=Traits)

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.status == "failed"]

    @property
    def passed(self) -> bool:
        """Nothing failed without a waiver, and something passed: skipping everything is no pass."""
        return not self.failed and any(check.status == "passed" for check in self.checks)

    @property
    def blocks(self) -> bool:
        """Whether this verdict fails the run. A peer's failure is only reported."""
        return self.role is not Role.PEER and not self.passed

    @property
    def summary(self) -> str:
        if self.missing:
            return f"not run: {self.missing} is not installed"
        if self.failed:
            outcome = f"failed {len(self.failed)} of {len(self.checks)} properties"
        elif self.passed:
            kept = sum(check.status == "passed" for check in self.checks)
            outcome = f"passed {kept} of {len(self.checks)} properties"
        else:
            outcome = "did not pass, because every property was skipped or waived"
        cut_short = (
            f", but the search was cut short: {self.shortfall}" if self.shortfall and self.passed else ""
        )
        return f"{outcome} in {self.mode} mode{cut_short} ({self.reach})"

    @property
    def shortfall(self) -> str:
        """The inputs that the contender's slowness or its skips took from the search, if any."""
        too_large = sum(check.over_call_limit for check in self.checks)
        too_late = sum(check.over_total_time for check in self.checks)
        skipped = sum(check.skipped for check in self.checks)
        parts = {
            f"the gate left out {_inputs(too_large)} {_CALL_LIMIT}": too_large,
            f"the gate left out {_inputs(too_late)} {_TOTAL_TIME}": too_late,
            f"it skipped {_inputs(skipped)}": skipped,
        }
        return ", and ".join(part for part, applies in parts.items() if applies)

    @property
    def reach(self) -> str:
        """How far the search went."""
        tried = f"{_inputs(sum(check.tried for check in self.checks))} tried"
        settings = f" at effort {self.effort:g} with seed {self.seed}" if self.effort else ""
        if ranks := self.traits.ranks:
            counts = " and ".join(", ".join(map(str, ranks)).rsplit(", ", 1))
            settings += f", on {counts} rank{'s' * (ranks != [1])}"
        largest = {
            "largest sizes": _largest(check.largest for check in self.checks),
            "largest part of your data": _largest(check.largest_of_data for check in self.checks),
        }
        return "; ".join([tried + settings, *(f"{of}: {in_words(at)}" for of, at in largest.items() if at)])
