"""What the gate finds. These records are stored in results files."""

import textwrap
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


@dataclass
class Failure:
    fault: Fault
    message: str
    """What came out, and what should have."""
    input: str = ""
    script: str = ""
    """Python that shows the failure again."""


@dataclass
class Check:
    """One property, tried on one contender."""

    name: str
    words: str
    tried: int = 0
    skipped: int = 0
    skip_reason: str = ""
    unchecked_from: str = ""
    """The large input on which the contender ran out of time or memory."""
    failure: Failure | None = None
    waiver: str = ""
    """The reason why a failure here is allowed."""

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
        return (
            f"{self.words}\n{self.failure.fault.capitalize()}: {self.failure.message}\n"
            f"Input:\n{given}\nTo see it again:\n{script}"
        )

    @property
    def remarks(self) -> list[str]:
        """What a reader should know beside the status."""
        remarks = {
            f"waived: {self.waiver}": self.status == "waived",
            f"no longer fails, so drop its waiver ({self.waiver})": self.waiver and self.status == "passed",
            f"skipped {self.skipped} inputs: {self.skip_reason}": self.skipped,
            f"not run: {self.skip_reason}": self.status == "skipped"
            and self.skip_reason
            and not self.skipped,
            f"not checked past this size: {self.unchecked_from}": self.unchecked_from,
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
        tried, skipped = sum(c.tried for c in self.checks), sum(c.skipped for c in self.checks)
        if self.failed:
            outcome = f"failed {len(self.failed)} of {len(self.checks)} properties"
        elif self.passed:
            kept = sum(check.status == "passed" for check in self.checks)
            outcome = f"passed {kept} of {len(self.checks)} properties"
        else:
            outcome = "no pass: every property was skipped or waived"
        return f"{outcome} in {self.mode} mode ({tried:,} inputs tried, {skipped:,} skipped)"
