"""The tables of a study."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

from twinbench.benchmarks.results import Results
from twinbench.benchmarks.studies import records
from twinbench.benchmarks.studies.means import Mean, mean_of, settings
from twinbench.benchmarks.studies.records import Ending, Quantity, StudyResults
from twinbench.benchmarks.studies.significance import Finding, Ranking, ranking
from twinbench.reports.document import Cell, Table, Tone
from twinbench.reports.gate import standing
from twinbench.reports.studies import numbers
from twinbench.reports.wording import counted

_TONES = {Finding.BETTER: Tone.GOOD, Finding.WORSE: Tone.BAD}
_WORDS = {Finding.TOO_FEW: "too few cells"}
_MOST_CAUSES = 5
"""Of unfinished runs, for each contender. A message may differ from cell to cell."""
_LONGEST_CAUSE = 300


def overview(results: Results, study: StudyResults, lead: Ranking) -> Table:
    """Each contender over the whole grid, from the best rank."""
    costs = [each for each in study.measures if each.is_cost and each != lead.measure]
    unfinished = Counter(name for cell in study.cells for name, run in cell.runs.items() if not run.measures)
    giving = {each: set(study.giving(each)) for each in (lead.measure, *costs)}
    means = {name: mean_of(study.cells, name, lead.measure) for name in giving[lead.measure]}
    places = numbers.decimals([list(means.values())], lead.measure)
    rows: list[list[Cell | str]] = [
        [
            _name(results, study, name),
            f"{lead.ranks[name]:.2f}" if name in lead.ranks else "",
            numbers.with_interval(means[name], lead.measure, places) if name in means else "",
            *(
                numbers.plain(mean_of(study.cells, name, each), each) if name in giving[each] else ""
                for each in costs
            ),
            *[str(unfinished[name])] * bool(unfinished),
        ]
        for name in dict.fromkeys([*lead.ranks, *(each.name for each in study.entrants)])
    ]
    intervals = any(each.low is not None for each in means.values())
    header = [
        "Contender",
        "Average rank",
        _capital(lead.measure.name) + ", with its 95% interval" * intervals,
    ]
    header += [_capital(numbers.short(each)) for each in costs] + ["Cells unfinished"] * bool(unfinished)
    return Table(f"Means over {numbers.grid(study)}. {_ranks_in_words(lead)}", header, rows)


def tests(study: StudyResults, lead: Ranking) -> Table:
    """Wilcoxon's tests of the leading measure, on these truths and on truths in general."""
    general = ranking(study, lead.measure, attrgetter("truth"))
    both, noun = 1 < general.units < lead.units, study.noun
    rows: list[list[Cell | str]] = [
        [
            pair.contender,
            pair.against,
            f"{pair.wins}/{pair.ties}/{pair.losses}",
            *map(numbers.p_value, (pair.p_value, pair.holm)),
            Cell(_WORDS.get(pair.finding, pair.finding), _TONES.get(pair.finding, Tone.FAINT)),
            *[f"{whole.wins}/{whole.ties}/{whole.losses}", numbers.p_value(whole.holm)] * both,
        ]
        for pair, whole in zip(lead.pairs, general.pairs, strict=True)
    ]
    header = [
        "Contender",
        "Against",
        "Won/tied/lost",
        "p",
        "Holm's p",
        "Finding",
        *[f"{_capital(noun)}s won/tied/lost", f"Holm's p over {noun}s"] * both,
    ]
    units = counted(lead.units, "independent pair")
    caption = f"{_capital(lead.measure.name)}: Wilcoxon's two-sided signed-rank tests on {units}"
    if both:
        caption += (
            f". The findings apply to the {noun}s in this study. To generalise to other {noun}s, the columns "
            f"that mention {noun}s count each {noun} as one observation"
            + f"; a significant result would need at least {general.units_needed} {noun}s"
            * (general.units < general.units_needed)
        )
    if len(study.subjects) == 1:
        caption = caption.replace(": Wilcoxon's", f" of {study.subjects[0]}: Wilcoxon's", 1)
        return Table(f"{caption}.", header[1:], [row[1:] for row in rows])
    return Table(f"{caption}.", header, rows, keys=2)


def findings(study: StudyResults, rankings: Mapping[str, Ranking], subject: str) -> Table:
    """`subject` against each other contender, on every measure that has a direction."""
    others = [each.name for each in study.entrants if each.name != subject]
    rows: list[list[Cell | str]] = []
    for name, each in rankings.items():
        found = {
            pair.against: Cell(
                f"{pair.finding if pair.finding in _TONES else 'n.s.'} ({numbers.p_value(pair.holm)})",
                _TONES.get(pair.finding, Tone.FAINT),
            )
            for pair in each.of(subject)
        }
        rows += [[name, *(found.get(other, "") for other in others)]] * bool(found)
    caption = (
        f"Whether {subject} is significantly better or worse than each other contender (n.s. means not "
        "significant). "
        "Wilcoxon's p-values have Holm's correction within each measure."
    )
    return Table(caption, ["Measure", *others], rows)


def by_setting(study: StudyResults, measure: Quantity, ranks: Ranking | None) -> Table:
    """One measure for each truth and point of the axes."""
    names = study.giving(measure)
    axes = [axis for axis in study.axes if len({cell.point[axis] for cell in study.cells}) > 1]

    groups = list(settings(study.cells).values())
    means = [[mean_of(cells, name, measure) for name in names] for cells in groups]
    places = numbers.decimals(means, measure)

    def row(found: Sequence[Mean]) -> list[Cell]:
        shown = [numbers.with_sd(each, measure, places) for each in found]
        whole = {
            at: each.mean for at, each in enumerate(found) if each.mean is not None and not each.undefined
        }
        if measure.better and whole:
            best = (min if measure.better == "lower" else max)(whole.values())
            for at in (
                at for at, mean in whole.items() if math.isclose(mean, best, abs_tol=measure.resolution)
            ):
                shown[at] = shown[at]._replace(tone=Tone.STRONG)
        return shown

    rows: list[list[Cell | str]] = [
        [cells[0].truth, *(_setting(cells[0].point[axis]) for axis in axes), *row(found)]
        for cells, found in zip(groups, means, strict=True)
    ]
    blank = [""] * len(axes)
    if len(rows) > 1:
        rows.append(["All", *blank, *row([mean_of(study.cells, name, measure) for name in names])])
    if ranks:
        rows.append(
            ["Rank", *blank, *(f"{ranks.ranks[name]:.2f}" if name in ranks.ranks else "" for name in names)]
        )
    fixed = "".join(
        f", {axis} = {_setting(study.cells[0].point[axis])}" for axis in study.axes if axis not in axes
    )
    average = "root mean square" if measure.average == "rms" else "mean"
    seeds = counted(len({cell.seed for cell in study.cells}), "seed")
    title = _capital(measure.name.replace(records.TIME, "time"))
    caption = f"{title}{fixed}: {average} ± standard deviation over {seeds}."
    if any("(n=" in cell.text for row in rows for cell in row if isinstance(cell, Cell)):
        caption += (
            " Where the measure is undefined in some cells, n is the number of cells that have a value. Such "
            "means cover different cells, so they cannot be compared."
        )
    if ranks:
        caption += f" The best mean is bold, even if its lead is not significant. {_ranks_in_words(ranks)}"
    elif measure.target is not None:
        caption += f" The ideal value is {measure.target:g}."
    return Table(caption, [_capital(study.noun), *map(_capital, axes), *names], rows, keys=1 + len(axes))


def unfinished(study: StudyResults) -> Table:
    """Why runs have no measures, with the first cell of each cause."""
    rows: list[list[Cell | str]] = []
    for name in (each.name for each in study.entrants):
        causes: dict[tuple[Ending, str], list[str]] = {}
        for cell in study.cells:
            if (run := cell.runs[name]).ending is not Ending.FINISHED:
                known = (run.ending, run.note) in causes or len(causes) < _MOST_CAUSES
                causes.setdefault((run.ending, run.note if known else "other causes"), []).append(cell.label)
        rows += [
            [name, str(len(cells)), f"{ending}: {note[:_LONGEST_CAUSE]}", cells[0]]
            for (ending, note), cells in causes.items()
        ]
    return Table(
        "Runs that did not finish, each of which is ranked last in its cell.",
        ["Contender", "Cells", "Cause", "First cell"],
        rows,
    )


def _name(results: Results, study: StudyResults, name: str) -> Cell:
    verdict = results.verdict(study.problem, name)
    if verdict and not verdict.passed:
        return Cell(f"{name} (fails the gate)", standing(verdict).tone)
    return Cell(name, Tone.STRONG if name in study.subjects else Tone.PLAIN)


def _ranks_in_words(ranks: Ranking) -> str:
    words = f"Ranks are by {numbers.short(ranks.measure)}, where {ranks.measure.better} is better"
    if ranks.friedman is None:
        return f"{words}."
    relation = f"= {numbers.p_value(ranks.friedman)}".replace("= <", "< ")
    return f"{words}; Friedman's test gives p {relation}."


def _setting(value: records.Value) -> str:
    return f"{value:,}" if isinstance(value, int) else str(value)


def _capital(name: str) -> str:
    return name if len(name) == 1 else name[:1].upper() + name[1:]
