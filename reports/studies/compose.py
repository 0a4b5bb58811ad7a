"""Turns a stored study into a document: the answer first, then the tests, each measure, and the method."""

from collections.abc import Iterator, Mapping
from functools import partial

from twinbench.benchmarks.results import Results
from twinbench.benchmarks.studies import significance
from twinbench.benchmarks.studies.means import grouped
from twinbench.benchmarks.studies.records import TIME, Cell, Quantity, StudyResults
from twinbench.benchmarks.studies.significance import Ranking
from twinbench.reports import document
from twinbench.reports.compose import about, provenance
from twinbench.reports.document import Block, Chart, Charts, Document, Section
from twinbench.reports.gate import gate_blocks
from twinbench.reports.studies import figures, numbers, opening, tables
from twinbench.reports.wording import counted, duration, manner
from twinbench.verification.verdict import Traits

_MOST_PANELS = 12
"""Of the leading measure, one for each truth."""
_TRUTH = "A truth is what the inputs are drawn from, such as a known network. "
_STARRED = " A contender marked * left some cells unfinished, and the points that need them are not drawn."


def compose_study(results: Results, rankings: Mapping[str, Ranking] | None = None) -> Document:
    """A caller that has the study's `rankings` already can pass them."""
    study = results.study
    assert study
    title = f"A study of {study.problem}"
    if not study.cells:
        words = (
            "Unfinished: the study was interrupted. Run the same command again to continue from the stored "
            "answers."
        )
        return Document(title, document.Cell(words), about(results))
    rankings = rankings or significance.rankings(study)
    lead = rankings[study.measures[0].name]
    blocks: list[Block] = [
        *opening.cautions(study),
        Section("The comparison", [*_comparison(results, study, rankings)]),
    ]
    if (unfinished := tables.unfinished(study)).rows:
        blocks.append(Section("Unfinished runs", [unfinished]))
    blocks.append(
        Section("Each measure", [_measure(study, each, rankings.get(each.name)) for each in study.measures])
    )
    if results.verdicts:
        blocks.append(Section("Properties", list(gate_blocks(results.verdicts))))
    blocks.append(Section("How this was measured", [*_method(results, study), provenance(results)]))
    return Document(
        title,
        opening.verdict(results, study, rankings),
        about(results),
        opening.headlines(study, lead),
        blocks,
    )


def _comparison(results: Results, study: StudyResults, rankings: Mapping[str, Ranking]) -> Iterator[Block]:
    lead = rankings[study.measures[0].name]
    yield tables.overview(results, study, lead)
    if lead.pairs:
        yield tables.tests(study, lead)
    yield Charts([*_charts(study, lead)])
    for subject in study.subjects:
        if (table := tables.findings(study, rankings, subject)).rows:
            yield table


def _charts(study: StudyResults, lead: Ranking) -> Iterator[Chart]:
    name, starred = numbers.short(lead.measure), _starred(study)
    if lead.friedman is not None:
        caption = (
            f"Critical differences in {name}. A bar joins the contenders that Friedman's and Nemenyi's "
            "tests cannot "
            "tell apart. These tests use only ranks, so they may find fewer differences than Wilcoxon's test."
        )
        yield Chart(caption, partial(figures.critical_differences, lead), "critical-differences")
    if lead.measure.name != TIME:
        caption = f"Quality against time: means over all cells, with 95% intervals of {name}.{starred}"
        yield Chart(caption, partial(figures.against_time, study, lead.measure), "quality-against-time")
    by_name = {each.name: each for each in study.measures}
    for precision in (each for each in study.measures if each.name.endswith("precision")):
        if recall := by_name.get(precision.name.removesuffix("precision") + "recall"):
            caption = (
                f"Mean {precision.name} against recall. A line joins the settings of one method's "
                f"parameter.{starred}"
            )
            yield Chart(
                caption,
                partial(figures.precision_against_recall, study, precision, recall),
                f"{precision.name} against recall",
            )


def _measure(study: StudyResults, measure: Quantity, ranking: Ranking | None) -> Section:
    name, leads = numbers.short(measure), measure is study.measures[0]
    charts, starred = [], _starred(study)
    for axis in study.axes:
        if cells := _along(study, axis):
            truths = grouped(cells, lambda cell: cell.truth)
            panels = {"" if len(truths) == len(study.truths) else ", ".join(truths): cells}
            panels |= truths if leads and 1 < len(truths) <= _MOST_PANELS else {}
            for where, own in panels.items():
                subject = f"{name} against {axis}" + f" on {where}" * bool(where)
                caption = (
                    f"{subject}: means{f' over all {study.noun}s' * (not where)}, with 95% confidence "
                    f"bands.{starred}"
                )
                charts.append(
                    Chart(caption, partial(figures.against_axis, study, own, measure, axis), subject)
                )
    if measure.average != "share":
        charts.append(
            Chart(
                f"{name}: a box plot of all cells.",
                partial(figures.boxes, study, measure),
                f"{name} box plot",
            )
        )
    return Section(
        measure.name, [tables.by_setting(study, measure, ranking), Charts(charts)], folded=not leads
    )


def _along(study: StudyResults, axis: str) -> list[Cell]:
    """The cells of the truths that have several values of `axis`. A file may have one of its own."""
    truths = grouped(study.cells, lambda cell: cell.truth).values()
    return [cell for cells in truths if len({each.point[axis] for each in cells}) > 1 for cell in cells]


def _starred(study: StudyResults) -> str:
    return _STARRED * any(not run.measures for cell in study.cells for run in cell.runs.values())


def _method(results: Results, study: StudyResults) -> Iterator[str]:
    runs = [run for cell in study.cells for run in cell.runs.values()]
    yield (
        f"{_TRUTH * (study.noun == 'truth')}A cell is one input, drawn from one {study.noun} with one value "
        "of each setting and one seed. No two cells share their random numbers. "
        f"Each contender is called once in each cell, on {counted(results.threads, 'core')}, for at most "
        f"{duration(study.limit)}. {counted(study.jobs, 'cell')} ran at a time. Each process first solves a "
        "small input, which is not timed. Peak memory is the rise in the process's resident memory during "
        "the call, including its copy of the input."
    )
    if reused := sum(run.reused for run in runs):
        yield f"{reused:,} of the {len(runs):,} runs, with their times, are from an earlier command."
    manners = {each.name: manner(study.traits.get(each.name, Traits())) for each in study.entrants}
    if notes := [f"{name}: {', '.join(words)}." for name, words in manners.items() if words]:
        yield " ".join(notes)
    yield (
        "Standard deviations and 95% intervals describe the variation between seeds. The intervals are "
        "Student's, or Wilson's for a proportion, and are cut off at the limits that the measure can take. "
        "A mean over some cells is shown only if the contender finished all of them. In a cell that it did "
        "not finish, a contender is ranked last and loses to every contender that finished. An undefined "
        "value counts as the worst possible value. Tied contenders share their ranks, and Wilcoxon's test "
        "leaves ties out. Two times, or two amounts of memory, count as tied if they are within a factor of "
        f"{significance.COST_FACTOR}. A baseline, such as the empty graph, is not ranked."
    )
