"""Renders a document as HTML, Markdown and figures, and raw numbers as CSV.

Names come from users, so each format escapes whatever it would otherwise act on.
"""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from jinja2 import Environment, PackageLoader
from matplotlib.figure import Figure

from twinbench.benchmarks.results import Results
from twinbench.benchmarks.studies.means import summary
from twinbench.benchmarks.studies.records import StudyResults
from twinbench.core.writing import inert
from twinbench.reports.document import Block, Cell, Charts, Document, Listing, Section, Table, Tone
from twinbench.reports.style import pdf, svg


def html(document: Document) -> str:
    """One page that needs nothing else."""
    loader = PackageLoader("twinbench.reports")
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True)
    return templates.get_template("page.html.jinja").render(document=document, svg=svg)


def markdown(document: Document) -> str:
    """For a pull request: the text and tables, less the figures and what the page folds away."""
    top = [f"# {_literal(document.title)}", f"**{_literal(document.verdict.text)}**"]
    top += [
        f"- {_literal(subject)}: **{_literal(value)}** {_literal(of)}"
        for subject, value, of in document.headlines
    ]
    return "\n\n".join([*top, _literal(document.about), *_markdown_blocks(document.blocks, 2)]) + "\n"


def _markdown_blocks(blocks: Sequence[Block], depth: int) -> Iterator[str]:
    for block in blocks:
        match block:
            case str():
                yield _literal(block)
            case Table():
                rows = [[*map(_literal, block.header)], ["---"] * len(block.header)]
                rows += [[*map(_markdown_cell, row)] for row in block.cells]
                yield f"*{_literal(block.caption)}*"
                yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
            case Listing():
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
                yield f"{fence}text\n{block.text}\n{fence}"
            case Section(folded=False):
                yield f"{'#' * min(depth, 6)} {_literal(block.title)}"
                yield from _markdown_blocks(block.blocks, depth + 1)
            case Section() if all(isinstance(each, Section) for each in blocks):
                yield f"- {_literal(block.title)}"


def _markdown_cell(cell: Cell) -> str:
    return f"**{_literal(cell.text)}**" if cell.tone in (Tone.BAD, Tone.STRONG) else _literal(cell.text)


def _literal(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&~$!@]|^[-+=]", r"\\\g<0>", " ".join(text.split()))


def figures(document: Document) -> dict[str, str]:
    """Every figure as SVG, by the name of its file."""
    return {f"{stem}.svg": svg(figure) for stem, figure in _named_figures(document).items()}


def printed_figures(document: Document) -> dict[str, bytes]:
    """The same as PDF, which pdfLaTeX includes."""
    return {f"{stem}.pdf": pdf(figure) for stem, figure in _named_figures(document).items()}


def _named_figures(document: Document) -> dict[str, Figure]:
    charts = [chart for block in document.walk() if isinstance(block, Charts) for chart in block.charts]
    named: dict[str, Figure] = {}
    for number, chart in enumerate(charts, 1):
        stem = "-".join(re.findall("[a-z0-9]+", (chart.name or chart.caption).lower()))[:60]
        named[stem if chart.name and stem and stem not in named else f"{number:02}-{stem}"] = chart.figure
    return named


def study_sheets(study: StudyResults) -> dict[str, str]:
    """CSV files with a row for every run, and for every mean."""
    runs = [
        {"truth": cell.truth, **study.axis_columns(cell), "seed": cell.seed, "cell seed": cell.cell_seed}
        | {"contender": name, "status": run.ending, **run.columns, "note": run.note}
        for cell in study.cells
        for name, run in cell.runs.items()
    ]
    return {"runs.csv": _csv(runs), "summary.csv": _csv(summary(study))}


def raw_times(runs: Sequence[Results]) -> str:
    """CSV with a row for every timed call, and one for each contender that has no time."""
    rows: list[dict[str, object]] = [
        {"started": run.started, "commit": run.commit, "threads": run.threads, "race": comparison.benchmark}
        | {
            "workload": comparison.workload,
            "seed": comparison.seed,
            "contender": timing.contender,
            "role": timing.role,
        }
        | {
            "status": timing.status,
            "seconds": seconds,
            "project_commit": run.project_commit,
            **timing.quality,
        }
        for run in runs
        for comparison in run.comparisons
        for timing in comparison.timings
        for seconds in (timing.seconds if timing.timed else [None])
    ]
    rows += [
        {"started": run.started, "commit": run.commit, "job": sweep.benchmark, "size": point.size}
        | {"ranks": point.ranks, "basis": point.basis, "seconds": seconds, "slowest": slowest, "work": work}
        | ({"contender": name or "tuned"} if sweep.candidates else {})
        | point.quality
        for run in runs
        for sweep in run.sweeps
        for name, points in {"": sweep.points, **sweep.candidates}.items()
        for point in points
        for seconds, slowest, work in zip_longest(point.seconds, point.slowest, point.work)
    ]
    return _csv(rows)


def _csv(rows: Sequence[Mapping[str, object]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys(name for row in rows for name in row)), lineterminator="\n"
    )
    writer.writerow({name: inert(name) for name in writer.fieldnames})
    writer.writerows({name: inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()
