"""What ``twinbench compare`` has found, as a sentence, a table and a comment for a pull request."""

from collections.abc import Sequence

from twinbench.benchmarks.history.changes import Change, Finding, MeasureChange
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.wording import counted, duration, figure

_MOST_NAMED = 5
"""Regressions in one sentence. The table has them all."""


def regressions(changes: Sequence[Change]) -> list[str]:
    """A clause for each regression."""
    found = [_clause(change) for change in changes if change.regression]
    return found[:_MOST_NAMED] + [f"{len(found) - _MOST_NAMED} more"] * (len(found) > _MOST_NAMED)


def tally(changes: Sequence[Change]) -> str:
    """How many regressions there are, and how much could not be compared."""
    left_out = sum(change.finding is Finding.NOT_COMPARABLE for change in changes)
    found = f"{counted(sum(change.regression for change in changes), 'regression')}."
    return found + f" {left_out} of {len(changes)} could not be compared." * bool(left_out)


def changes_table(changes: Sequence[Change]) -> Table:
    """Old and new times, and the measures that differ."""
    measured = any(change.measures for change in changes)
    rows: list[list[Cell | str]] = []
    for change in changes:
        old, new, p = change.old_seconds, change.new_seconds, change.p_value
        times = [duration(old), duration(new), figure(new / old)] if old and new else [""] * 3
        differing = [each for each in change.measures if each.old != each.new]
        quality = "; ".join(map(_from_to, differing)) or ("the same" if change.measures else "")
        finding = ": ".join(filter(None, [change.finding, change.note]))
        rows.append(
            [
                *(change.benchmark, change.workload, change.contender, *times),
                "" if p is None else f"{p:.2g}",
                *[quality] * measured,
                Cell(finding, Tone.BAD if change.regression else Tone.PLAIN),
            ]
        )
    header = ["Benchmark", "Workload", "Contender", "Old", "New", "New / old", "p"]
    return Table("Median times", [*header, *["Measures"] * measured, "Finding"], rows)


def _clause(change: Change) -> str:
    old, new, faults = change.old_seconds, change.new_seconds, []
    if change.finding in (Finding.SLOWER, Finding.SLOWER_AND_WORSE) and old and new:
        faults.append(f"is slower on {change.workload} ({figure(new / old)} times as long)")
    if worse := next((each for each in change.measures if each.worse), None):
        faults.append(f"gives worse answers on {change.workload} ({_from_to(worse)})")
    return f"{change.contender} {' and '.join(faults) or f'{change.finding} on {change.workload}'}"


def _from_to(measure: MeasureChange) -> str:
    return f"{measure.name} from {figure(measure.old)} to {figure(measure.new)}"
