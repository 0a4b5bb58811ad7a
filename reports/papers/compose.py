"""Turns the measurements of the papers' experiments into a report: the verdicts first, then the evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from twinbench.benchmarks.results import Results
from twinbench.core.families import FAMILIES
from twinbench.reports.document import Cell, Document, Headline, Section, Table, Tone
from twinbench.reports.papers.catalogue import asked_for
from twinbench.reports.papers.claims import Finding, Verdict
from twinbench.reports.papers.experiment import Paper
from twinbench.reports.wording import counted

_TONES = {Verdict.HOLDS: Tone.GOOD, Verdict.FAILS: Tone.BAD, Verdict.UNTESTED: Tone.FAINT}


def findings(results: Results) -> dict[str, list[Finding]]:
    """The verdict on every claim of the papers that a run asked for, by family."""
    return {family: paper.findings(results) for family, paper in asked_for(results).items()}


def reproduction(document: Document, results: Results) -> Document:
    """`document`, which says how a run was measured, with that run's findings at its head."""
    found = findings(results)
    summary = f"{tally(found)}{'' if results.finished else ' The run was interrupted.'}"
    sections = [
        Section(
            FAMILIES[family], [paper.source, verdicts("Claims", found[family]), *_evidence(paper, results)]
        )
        for family, paper in asked_for(results).items()
    ]
    return replace(
        document,
        title="The papers, reproduced",
        verdict=Cell(summary),
        headlines=[_headline(FAMILIES[family], each) for family, each in found.items()],
        blocks=[*sections, *document.blocks],
    )


def tally(found: Mapping[str, Iterable[Finding]]) -> str:
    counts = Counter(finding.verdict for each in found.values() for finding in each)
    holding = counted(counts[Verdict.HOLDS], "claim holds", "claims hold")
    failing = counted(counts[Verdict.FAILS], "does not", "do not")
    return f"{holding}, {failing}, and {counts[Verdict.UNTESTED]} cannot be tested."


def verdicts(caption: str, found: Iterable[Finding]) -> Table:
    """Each claim, its verdict, its rule, and the figures that decided it."""
    rows: list[list[Cell | str]] = [
        [each.claim.statement, Cell(each.verdict, _TONES[each.verdict]), each.claim.rule, each.evidence]
        for each in found
    ]
    return Table(caption, ["Claim", "Verdict", "It holds if", "Deciding figures"], rows)


def _headline(subject: str, found: Sequence[Finding]) -> Headline:
    counts = Counter(finding.verdict for finding in found)
    tested = len(found) - counts[Verdict.UNTESTED]
    meaning = f"tested claims hold, and {counts[Verdict.UNTESTED]} cannot be tested"
    return Headline(subject, f"{counts[Verdict.HOLDS]} of {tested}", meaning)


def _evidence(paper: Paper, results: Results) -> Iterator[Section]:
    for experiment in paper.experiments:
        if len(rows := experiment.rows(results)):
            yield Section(experiment.title, [experiment.method, *experiment.exhibits(rows)])
