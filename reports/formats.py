"""Renders a document as HTML, Markdown, LaTeX tables and SVG figures, and raw times as CSV.

Names come from users, so each format escapes whatever it would otherwise act on.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader

from twinbench.benchmarks.results import Results
from twinbench.core.writing import inert
from twinbench.reports.document import Block, Cell, Charts, Document, Listing, Section, Table, Tone
from twinbench.reports.style import svg

_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " "}
    | {"×": r"$\times$", "µ": r"$\mu$", "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "·": r"$\cdot$"}
    | {"ε": r"$\varepsilon$", "δ": r"$\delta$", "Θ": r"$\Theta$", "Σ": r"$\Sigma$", "²": "$^2$"}
)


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


def latex(document: Document) -> str:
    """Every table, each ready to paste into a paper that loads booktabs."""
    return "\n".join(_latex_table(block) for block in document.walk() if isinstance(block, Table))


def _latex_table(table: Table) -> str:
    header, *rows = (
        " & ".join(text.translate(_LATEX) for text in row) + r" \\"
        for row in (table.header, *([cell.text for cell in row] for row in table.cells))
    )
    opening = [r"\begin{table}", rf"\caption{{{table.caption.translate(_LATEX)}}}"]
    opening += [rf"\begin{{tabular}}{{{'l' * len(table.header)}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*opening, *rows, r"\bottomrule", r"\end{tabular}", r"\end{table}", ""])


def figures(document: Document) -> dict[str, str]:
    """Every figure as SVG, under a file name made from its caption."""
    charts = [chart for block in document.walk() if isinstance(block, Charts) for chart in block.charts]
    stems = ("-".join(re.findall("[a-z0-9]+", chart.caption.lower()))[:60] for chart in charts)
    return {
        f"{n:02}-{stem}.svg": svg(chart.figure)
        for n, (stem, chart) in enumerate(zip(stems, charts, strict=True), 1)
    }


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
        | point.quality
        for run in runs
        for sweep in run.sweeps
        for point in sweep.points
        for seconds, slowest, work in zip(point.seconds, point.slowest, point.work, strict=True)
    ]
    text = io.StringIO()
    writer = csv.DictWriter(
        text, list(dict.fromkeys(name for row in rows for name in row)), lineterminator="\n"
    )
    writer.writerow({name: inert(name) for name in writer.fieldnames})
    writer.writerows({name: inert(value) for name, value in row.items()} for row in rows)
    return text.getvalue()
