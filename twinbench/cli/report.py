"""Draw stored results as HTML, Markdown, LaTeX tables, CSV or SVG figures."""

import argparse
from pathlib import Path

from twinbench.cli import launch
from twinbench.cli.terminal import Outcome

_FORMATS = "html", "markdown", "latex", "csv", "svg"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, nargs="+", metavar="RESULTS", help="results files, or their folders")
    add("--format", nargs="+", choices=(*_FORMATS, "all"), default=["html"], help="default: html")
    add("--out", type=Path, default=Path("twinbench-report"), metavar="DIR", help="default: %(default)s")


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import store
    from twinbench.core.writing import write_text
    from twinbench.reports import formats
    from twinbench.reports.compose import compose

    runs = [store.load(path) for path in arguments.results]
    document = compose(runs)
    renderers = {
        "html": lambda: {store.REPORT_FILE: formats.html(document)},
        "markdown": lambda: {"report.md": formats.markdown(document)},
        "latex": lambda: {"tables.tex": formats.latex(document)},
        "csv": lambda: {"times.csv": formats.raw_times(runs)},
        "svg": lambda: {f"figures/{name}": text for name, text in formats.figures(document).items()},
    }
    wanted = _FORMATS if "all" in arguments.format else arguments.format
    files = {arguments.out / name: text for each in wanted for name, text in renderers[each]().items()}
    if launch.speaks():
        for path, text in files.items():
            write_text(path, text)
    written = [str(path) for path in files]
    return Outcome({"files": written}, lambda console: console.print("\n".join(written), soft_wrap=True))
