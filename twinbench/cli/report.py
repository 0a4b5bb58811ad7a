"""Draw stored results as HTML, Markdown, LaTeX tables, CSV or SVG figures."""

import argparse
from pathlib import Path

from twinbench.cli import launch
from twinbench.cli.terminal import Outcome

_FORMATS = "html", "markdown", "latex", "csv", "svg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, nargs="+", metavar="RESULTS", help="results files, or their folders")
    add("--format", nargs="+", action="extend", choices=(*_FORMATS, "all"), help="default: html")
    add("--no-tuned", action="store_true", help="leave out the times of our tuned twins")
    add("--out", type=Path, default=Path("twinbench-report"), metavar="DIR", help="default: %(default)s")


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import store
    from twinbench.cli.documents import document_of
    from twinbench.core.writing import write_text
    from twinbench.reports import formats

    runs = [store.load(path) for path in arguments.results]
    if arguments.no_tuned:
        runs = [each.without_tuned() for each in runs]
    document = document_of(runs)
    renderers = {
        "html": lambda: {store.REPORT_FILE: formats.html(document)},
        "markdown": lambda: {"report.md": formats.markdown(document)},
        "latex": lambda: {"tables.tex": formats.latex(document)},
        "csv": lambda: {"times.csv": formats.raw_times(runs)},
        "svg": lambda: {f"figures/{name}": text for name, text in formats.figures(document).items()},
    }
    asked = arguments.format or ["html"]
    wanted = _FORMATS if "all" in asked else asked
    files = {arguments.out / name: text for each in wanted for name, text in renderers[each]().items()}
    if launch.speaks():
        for path, text in files.items():
            write_text(path, text)
    written = [str(path) for path in files]
    return Outcome({"files": written}, lambda console: console.print("\n".join(written), soft_wrap=True))
