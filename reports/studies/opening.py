"""A study in a few sentences: where the candidate is better, where it is worse, and what is significant."""

from collections.abc import Iterator, Mapping, Sequence

from twinbench.benchmarks.results import Results
from twinbench.benchmarks.studies.means import grouped, mean_of
from twinbench.benchmarks.studies.records import TIME, Ending, StudyResults
from twinbench.benchmarks.studies.significance import ALPHA, Finding, Ranking, gain
from twinbench.reports.document import Cell, Headline, Tone
from twinbench.reports.studies import numbers
from twinbench.reports.wording import counted

_MOST_NAMED = 6
"""In a list in a sentence. The tables have them all."""


def verdict(results: Results, study: StudyResults, rankings: Mapping[str, Ranking]) -> Cell:
    """Of several candidates, it speaks of the one with the best rank."""
    lead = rankings[study.measures[0].name]
    subject = next((name for name in lead.ranks if name in study.subjects), study.subjects[0])
    sentences = [
        f"Failed: {each.contender} fails the gate on {each.problem}."
        for each in results.verdicts
        if each.blocks
    ]
    sentences.append(f"Over {numbers.grid(study)}, {_comparison(study, lead, subject)}.")
    if len(study.subjects) > 1:
        sentences.append(f"It has the best rank of the {len(study.subjects)} candidates.")
    sentences += _where(study, lead, subject)
    if lead.measure.name != TIME and (speed := _findings(rankings[TIME], subject, "faster", "slower")):
        sentences.append(f"It is {speed}.")
    for name in study.ranked:
        if unfinished := sum(cell.runs[name].ending is not Ending.FINISHED for cell in study.cells):
            sentences.append(
                f"{name} did not finish {counted(unfinished, 'cell')}, and is ranked last there."
            )
    return Cell(" ".join(sentences), Tone.PLAIN if results.passed else Tone.BAD)


def _comparison(study: StudyResults, lead: Ranking, subject: str) -> str:
    measure, pairs = numbers.short(lead.measure), lead.of(subject)
    if subject not in lead.ranks:
        return f"{subject} gives no {measure}"
    if not pairs:
        mean = numbers.plain(mean_of(study.cells, subject, lead.measure), lead.measure).text
        return f"the {measure} of {subject} is {mean}, and no other contender has one to compare"
    if lead.units >= lead.units_needed:
        test = f"Wilcoxon's test with Holm's correction, at the level {ALPHA}"
        if lead.measure.name == TIME:
            return f"{subject} is {_findings(lead, subject, 'faster', 'slower')} ({test})"
        return f"{subject} is, in {measure}, {_findings(lead, subject, 'better', 'worse')} ({test})"
    sides = {
        "ahead of": [each.against for each in pairs if each.wins > each.losses],
        "behind": [each.against for each in pairs if each.wins < each.losses],
        "level with": [each.against for each in pairs if each.wins == each.losses],
    }
    lacking = f"the tests need {lead.units_needed} independent cells and have {lead.units}"
    return f"{subject} is, in {measure}, {_clauses(sides)}; no difference can be significant, since {lacking}"


def _findings(ranking: Ranking, subject: str, better: str, worse: str) -> str:
    words = {
        Finding.BETTER: f"significantly {better} than",
        Finding.WORSE: f"significantly {worse} than",
        Finding.NO_DIFFERENCE: f"not significantly {better} or {worse} than",
    }
    pairs = ranking.of(subject)
    return _clauses(
        {text: [each.against for each in pairs if each.finding is finding] for finding, text in words.items()}
    )


def _where(study: StudyResults, lead: Ranking, subject: str) -> Iterator[str]:
    """On which truths it beats the best of the contenders that are no subject."""
    rival = next((name for name in lead.ranks if name not in study.subjects), None)
    if rival and subject in lead.ranks and len(study.truths) > 1:
        truths = grouped(study.cells, lambda cell: cell.truth)
        gains = {truth: gain(cells, subject, rival, lead.measure) for truth, cells in truths.items()}
        sides = {
            "better on": [truth for truth, each in gains.items() if each > 0],
            "worse on": [truth for truth, each in gains.items() if each < 0],
            "level on": [truth for truth, each in gains.items() if each == 0],
        }
        yield f"Against {rival}, the best of the others, its mean is {_clauses(sides)}."


def _clauses(names: Mapping[str, Sequence[str]]) -> str:
    *first, last = [f"{words} {_listed(each)}" for words, each in names.items() if each] or [""]
    return f"{'; '.join(first)}; and {last}" if len(first) > 1 else ", and ".join([*first, last])


def _listed(names: Sequence[str]) -> str:
    *first, last = (
        names
        if len(names) <= _MOST_NAMED
        else [*names[: _MOST_NAMED - 1], f"{len(names) - _MOST_NAMED + 1} more"]
    )
    return f"{', '.join(first)} and {last}" if first else last


def headlines(study: StudyResults, lead: Ranking) -> list[Headline]:
    """The best of the subjects, and the best of the others."""
    subjects = [name for name in lead.ranks if name in study.subjects][:2]
    others = [name for name in lead.ranks if name not in study.subjects][:1]
    time = next(each for each in study.measures if each.name == TIME)
    found = []
    for name in *subjects, *others:
        mean, seconds = mean_of(study.cells, name, lead.measure), mean_of(study.cells, name, time)
        rank = f"average rank {lead.ranks[name]:.2f} of {len(lead.ranks)}"
        meaning = f"{numbers.short(lead.measure)} over all cells; {rank}"
        if seconds.mean is not None and lead.measure != time:
            meaning += f"; {numbers.value(seconds.mean, time)} a call"
        figure = "no mean" if mean.mean is None else numbers.value(mean.mean, lead.measure)
        found.append(Headline(name + ", the best of the others" * (name in others), figure, meaning))
    return found


def cautions(study: StudyResults) -> list[str]:
    """What a reader must know before trusting the tables."""
    units = len({cell.unit for cell in study.cells})
    shared = (
        f"Cells that have the same input, or share the rows of a file, are not independent. So the "
        f"{len(study.cells):,} cells count as {units:,} in the tests, and such seeds give no interval."
    )
    return [*study.absent, *[shared] * (units < len(study.cells))]
