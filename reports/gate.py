"""The part of a report that shows the gate's verdicts."""

from collections.abc import Iterator, Sequence

from twinbench.reports.document import Block, Cell, Listing, Section, Table, Tone
from twinbench.reports.wording import counted
from twinbench.verification.verdict import Check, Verdict

_MARKS = {
    "passed": Cell("holds", Tone.GOOD),
    "failed": Cell("FAILS", Tone.BAD),
    "waived": Cell("waived", Tone.BAD),
    "skipped": Cell("skipped", Tone.FAINT),
}


def gate_blocks(verdicts: Sequence[Verdict]) -> Iterator[Block]:
    """For each problem, a table of which contender keeps which property, then every failure in full."""
    for place, problem in enumerate(dict.fromkeys(verdict.problem for verdict in verdicts)):
        own = [verdict for verdict in verdicts if verdict.problem == problem]
        tried = [verdict for verdict in own if not verdict.missing]
        blocks: list[Block] = [_matrix(problem, tried)] if tried else []
        blocks += [f"{each.contender}: {each.summary}." for each in own if each.missing]
        blocks += _remarks(tried)
        blocks += [
            Section(
                f"Where {each.contender} fails: {check.name}", [Listing(check.explanation)], not each.blocks
            )
            for each in tried
            for check in each.checks
            if check.failure
        ]
        yield Section(
            _title(problem, tried), blocks, folded=place > 0 and not any(each.blocks for each in own)
        )


def standing(verdict: Verdict | None) -> Cell:
    """A verdict in a few words, to stand beside a time."""
    if verdict is None or verdict.missing:
        return Cell("not tried", Tone.FAINT)
    if verdict.passed:
        return Cell("passed" if verdict.mode == "exact" else f"passed ({verdict.mode})", Tone.GOOD)
    failed = ", ".join(check.name.replace("_", " ") for check in verdict.failed)
    return Cell(f"FAILED: {failed}" if failed else "all skipped", Tone.BAD)


def _title(problem: str, verdicts: Sequence[Verdict]) -> str:
    properties = counted(
        len({check.name for each in verdicts for check in each.checks}), "property", "properties"
    )
    failing = [each.contender for each in verdicts if not each.passed]
    outcome = f"; {', '.join(failing)} did not pass" if failing else ""
    return f"{problem}: {counted(len(verdicts) - len(failing), 'contender')} passed, on {properties}{outcome}"


def _matrix(problem: str, verdicts: Sequence[Verdict]) -> Table:
    words = {check.name: check.words for verdict in verdicts for check in verdict.checks}
    checks = [{check.name: check for check in verdict.checks} for verdict in verdicts]
    return Table(
        f"Properties of {problem}, with the number of inputs on which each was checked",
        ["Property", *(v.contender + ("" if v.mode == "exact" else f" ({v.mode})") for v in verdicts)],
        [[claim, *(_mark(own.get(name)) for own in checks)] for name, claim in words.items()],
    )


def _mark(check: Check | None) -> Cell:
    if check is None:
        return Cell("does not apply", Tone.FAINT)
    mark = _MARKS[check.status]
    return mark._replace(text=f"{mark.text} ({check.tried})") if check.status == "passed" else mark


def _remarks(verdicts: Sequence[Verdict]) -> list[Block]:
    rows = [
        [verdict.contender, check.name.replace("_", " "), remark]
        for verdict in verdicts
        for check in verdict.checks
        for remark in check.remarks
    ]
    return [Table("Limits of these checks", ["Contender", "Property", "Remark"], rows)] if rows else []
