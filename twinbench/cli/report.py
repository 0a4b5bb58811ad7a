"""Turn stored results into HTML, Markdown, LaTeX tables, CSV or figures.

Nothing is run again. If you give several runs, the report also shows how the times changed from run to run.

Example:

  twinbench report twinbench-results --format latex pdf --out paper
"""

import argparse
from pathlib import Path

from twinbench.cli import documents
from twinbench.cli.terminal import Outcome


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "results",
        type=Path,
        nargs="+",
        metavar="RESULTS",
        help="One or more results.json files, or the folders that hold them.",
    )
    documents.add_format(parser, "html")
    add("--no-tuned", action="store_true", help="Leave our tuned implementations out of the report.")
    add(
        "--out",
        type=Path,
        default=Path("twinbench-report"),
        metavar="DIR",
        help="The folder to write to (default: %(default)s).",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.benchmarks import store

    runs = [store.load(path) for path in arguments.results]
    if arguments.no_tuned:
        runs = [each.without_tuned() for each in runs]
    written = documents.write(documents.document_of(runs), runs, arguments.format or ["html"], arguments.out)
    return Outcome({"files": written}, lambda console: console.print("\n".join(written), soft_wrap=True))
