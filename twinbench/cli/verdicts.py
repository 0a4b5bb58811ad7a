"""The gate's verdicts on a terminal and in JSON."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Console

from twinbench.verification.problem import Role
from twinbench.verification.verdict import Fault, Verdict


def failures(verdicts: Sequence[Verdict]) -> list[dict[str, Any]]:
    """Every reason why the run does not pass."""
    found: list[dict[str, Any]] = []
    for verdict in filter(lambda verdict: verdict.blocks, verdicts):
        whose = {"problem": verdict.problem, "contender": verdict.contender}
        found += [
            whose | {"property": check.name, "words": check.words} | asdict(check.failure)
            for check in verdict.failed
            if check.failure
        ] or [whose | {"message": verdict.summary}]
    return found


def show_verdicts(console: Console, verdicts: Sequence[Verdict]) -> None:
    """A line for each verdict, with each distinct failure in full, and every property for a candidate."""
    for verdict in verdicts:
        label, style = ("PASS", "green") if verdict.passed else ("FAIL", "red")
        if verdict.missing:
            label, style = "SKIP", "dim"
        _line(console, f"{label} {verdict.problem}: {verdict.contender} {verdict.summary}", 0, style)
        raised = set()
        for check in verdict.checks:
            if verdict.role is Role.CANDIDATE or check.failure:
                _line(console, "; ".join([f"{check.status:7} {check.name}", *check.remarks]), 2)
            if check.status == "failed" and (failure := check.failure):
                repeated = failure.fault is Fault.RAISED and failure.message in raised
                _line(
                    console, "It raised the same exception as above." if repeated else check.explanation, 10
                )
                raised.add(failure.message)
        if verdict.printed and not any(check.failure and check.failure.output for check in verdict.failed):
            _line(
                console,
                f"It printed some output, which is allowed. The output ends with: {verdict.printed[-300:]!r}",
                2,
            )


def _line(console: Console, text: str, indent: int, style: str | None = None) -> None:
    console.print(textwrap.indent(text, " " * indent), style=style, soft_wrap=True)
