"""A study in a few sentences: where the candidate is better, where it is worse, and what is significant."""

import math
from collections.abc import Iterator, Mapping, Sequence

from twinbench.benchmarks.results import Results
from twinbench.benchmarks.studies.means import grouped, mean_of
from twinbench.benchmarks.studies.records import TIME, Ending, StudyResults
from twinbench.benchmarks.studies.significance import ALPHA, Finding, Pair, Ranking, gain
from twinbench.reports.document import Cell, Headline, Tone
from twinbench.reports.studies import numbers
from twinbench.reports.wording import counted
from twinbench.verification.problem import Role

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
        sentences.append(f"Of your {len(study.subjects)} candidates, it has the best average rank.")
    sentences += [*_contrary_means(study, lead, subject), *_where(study, lead, subject)]
    sentences += _targets(study, subject)
    timed = [each for each in rankings[TIME].of(subject) if _has_times(study, each)]
    if lead.measure.name != TIME and (speed := _findings(timed, "faster", "slower")):
        sentences.append(f"It is {speed}.")
    sentences += _gaps(study, lead)
    if not results.verdicts and any(each.role is Role.CANDIDATE for each in study.entrants):
        sentences.append("The gate was skipped.")
    return Cell(" ".join(sentences), Tone.PLAIN if results.passed else Tone.BAD)


def _targets(study: StudyResults, subject: str) -> Iterator[str]:
    """Measures such as bias and coverage are not ranked, so no finding would show that they are far off."""
    for measure in study.measures:
        if measure.target is not None and (found := mean_of(study.cells, subject, measure)).mean is not None:
            mean = numbers.with_interval(found, measure).text
            yield f"Its {measure.name} is {mean}, and the ideal is {measure.target:g}."


def _has_times(study: StudyResults, pair: Pair) -> bool:
    """A run that failed or declined loses in time too, but that does not show it to be slow."""
    runs = (cell.runs[name] for cell in study.cells for name in (pair.contender, pair.against))
    return all(run.ending in (Ending.FINISHED, Ending.OUT_OF_TIME) for run in runs)


def _gaps(study: StudyResults, lead: Ranking) -> Iterator[str]:
    """The cells in which a contender's rank comes from a rule, and not from a value."""
    measure = lead.measure.name
    valued = [
        cell
        for cell in study.cells
        if not all(math.isnan(run.measures.get(measure, math.nan)) for run in cell.runs.values())
    ]
    for name in study.ranked:
        if unfinished := sum(cell.runs[name].ending is not Ending.FINISHED for cell in study.cells):
            yield f"{name} did not finish {counted(unfinished, 'cell')}, and is ranked last there."
        if name in lead.ranks and (undefined := mean_of(valued, name, lead.measure).undefined):
            yield f"{name} has no {measure} in {counted(undefined, 'cell')}, which counts as the worst."


def _contrary_means(study: StudyResults, lead: Ranking, subject: str) -> Iterator[str]:
    """Ranks hardly feel a few large errors, which a mean does."""
    own = mean_of(study.cells, subject, lead.measure).mean
    sides: dict[str, list[str]] = {"worse than that of": [], "better than that of": []}
    for pair in lead.of(subject):
        lead_in_ranks = {Finding.BETTER: 1, Finding.WORSE: -1}.get(pair.finding, pair.wins - pair.losses)
        theirs = mean_of(study.cells, pair.against, lead.measure).mean
        claimed = pair.finding is not Finding.NO_DIFFERENCE and own is not None
        if claimed and theirs is not None:
            by_mean = gain(study.cells, subject, pair.against, lead.measure)
            if by_mean * lead_in_ranks < 0:
                side = "better than that of" if by_mean > 0 else "worse than that of"
                sides[side].append(f"{pair.against} ({numbers.value(theirs, lead.measure)})")
    if own is not None and (contrary := _clauses(sides)):
        mean = numbers.value(own, lead.measure)
        yield f"That finding is based on ranks. In contrast, its mean over all cells, {mean}, is {contrary}."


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
            return f"{subject} is {_findings(pairs, 'faster', 'slower')} ({test})"
        return f"{subject} is, in {measure}, {_findings(pairs, 'better', 'worse')} ({test})"
    sides = {
        "ahead of": [each.against for each in pairs if each.wins > each.losses],
        "behind": [each.against for each in pairs if each.wins < each.losses],
        "level with": [each.against for each in pairs if each.wins == each.losses],
    }
    lacking = f"the tests need {lead.units_needed} independent cells and the study has {lead.units}"
    return f"{subject} is, in {measure}, {_clauses(sides)}; no difference can be significant, since {lacking}"


def _findings(pairs: Sequence[Pair], better: str, worse: str) -> str:
    words = {
        Finding.BETTER: f"significantly {better} than",
        Finding.WORSE: f"significantly {worse} than",
        Finding.NO_DIFFERENCE: f"not significantly {better} or {worse} than",
    }
    return _clauses(
        {text: [each.against for each in pairs if each.finding is finding] for finding, text in words.items()}
    )


def _where(study: StudyResults, lead: Ranking, subject: str) -> Iterator[str]:
    """On which truths it beats the best of the contenders that are no subject, and where along an axis, if
    the lead changes sides there."""
    rival = next((name for name in lead.ranks if name not in study.subjects), None)
    if not rival or subject not in lead.ranks:
        return

    def sides(axis: str | None, place: str) -> dict[str, list[str]]:
        groups = grouped(study.cells, lambda cell: str(cell.point[axis]) if axis else cell.truth)
        gains = {name: gain(cells, subject, rival, lead.measure) for name, cells in groups.items()}
        return {
            f"better {place}": [name for name, each in gains.items() if each > 0],
            f"worse {place}": [name for name, each in gains.items() if each < 0],
            f"level {place}": [name for name, each in gains.items() if each == 0],
        }

    found = [sides(None, "on")] if len(study.truths) > 1 else []
    for axis in study.axes:
        better, worse, _ = (along := sides(axis, f"at {axis} =")).values()
        found += [along] * bool(better and worse)
    for at, each in enumerate(found):
        start = "Its" if at else f"Against {rival}, the best of the others, its"
        yield f"{start} mean is {_clauses(each)}."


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
            meaning += f"; {numbers.value(seconds.mean, time)} per call"
        figure = "no mean" if mean.mean is None else numbers.value(mean.mean, lead.measure)
        found.append(Headline(name + ", the best of the others" * (name in others), figure, meaning))
    return found


def cautions(study: StudyResults) -> list[str]:
    """What a reader must know before trusting the tables."""
    units = len({cell.unit for cell in study.cells})
    shared = (
        f"Cells that have the same input, or share the rows of a file, are not independent. So the "
        f"{len(study.cells):,} cells count as {units:,} in the significance tests, and no confidence "
        "interval is computed from such cells."
    )
    return [*study.absent, *[shared] * (units < len(study.cells))]
