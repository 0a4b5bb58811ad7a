"""The whole report of some runs, with the parts that only our families have, and its files."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import launch

if TYPE_CHECKING:
    from twinbench.benchmarks.results import Results
    from twinbench.reports.document import Document

_FORMATS = "html", "markdown", "latex", "csv", "svg", "pdf"


def add_format(parser: argparse.ArgumentParser, default: str) -> None:
    parser.add_argument(
        "--format",
        nargs="+",
        action="extend",
        choices=(*_FORMATS, "all"),
        metavar="FORMAT",
        help=f"The formats to write, from {', '.join(_FORMATS)}, or all (default: {default}). latex writes "
        "the tables, csv the raw numbers, and "
        "svg and pdf the figures.",
    )


def document_of(runs: "Sequence[Results]") -> "Document":
    from twinbench.reports.answers import answers_section
    from twinbench.reports.compose import compose

    *_, newest = sorted(runs, key=lambda run: run.started)
    if any(run.study for run in runs):
        from twinbench.reports.studies.compose import compose_study

        if len(runs) > 1:
            raise ValueError(
                "a study cannot share a report with other runs: pass it to `twinbench report` on its own"
            )
        return compose_study(newest)
    document = compose(runs, answers_section)
    if newest.request.get("command") != "reproduce":
        return document
    from twinbench.reports.papers.compose import reproduction  # It loads all three families.

    return reproduction(document, newest)


def write(document: "Document", runs: "Sequence[Results]", asked: Sequence[str], out: Path) -> list[str]:
    """Write `document` into the folder `out` in each format that is `asked` for, and return the files."""
    from twinbench.benchmarks.store import REPORT_FILE
    from twinbench.core.writing import whole
    from twinbench.reports import formats, outdated
    from twinbench.reports.latex import latex

    study = runs[0].study
    renderers: dict[str, Callable[[], Mapping[str, str | bytes]]] = {
        "html": lambda: {REPORT_FILE: formats.html(document)},
        "markdown": lambda: {"report.md": formats.markdown(document)},
        "latex": lambda: {"tables.tex": latex(document)},
        "csv": lambda: formats.study_sheets(study) if study else {"times.csv": formats.raw_times(runs)},
        "svg": lambda: {f"figures/{name}": text for name, text in formats.figures(document).items()},
        "pdf": lambda: {f"figures/{name}": data for name, data in formats.printed_figures(document).items()},
    }
    wanted = _FORMATS if "all" in asked else dict.fromkeys(asked)
    files = {out / name: content for each in wanted for name, content in renderers[each]().items()}
    if launch.speaks():
        for path, content in files.items():
            with whole(path) as draft:
                draft.write_bytes(content.encode() if isinstance(content, str) else content)
        outdated.remove(out, [path for path in files if path.name != REPORT_FILE], runs)
    return [str(path) for path in files]
