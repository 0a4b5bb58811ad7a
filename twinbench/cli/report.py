"""Draw stored results as HTML, Markdown, LaTeX tables, CSV, or figures in SVG or PDF."""

import argparse
from pathlib import Path

from twinbench.cli import documents
from twinbench.cli.terminal import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, nargs="+", metavar="RESULTS", help="results files, or their folders")
    documents.add_format(parser, "html")
    add("--no-tuned", action="store_true", help="leave out our tuned twins")
    add("--out", type=Path, default=Path("twinbench-report"), metavar="DIR", help="default: %(default)s")


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import store

    runs = [store.load(path) for path in arguments.results]
    if arguments.no_tuned:
        runs = [each.without_tuned() for each in runs]
    written = documents.write(documents.document_of(runs), runs, arguments.format or ["html"], arguments.out)
    return Outcome({"files": written}, lambda console: console.print("\n".join(written), soft_wrap=True))
