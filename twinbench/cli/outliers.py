"""Find the outliers in a table of numbers.

The weight of a row is the sum of the Euclidean distances to its K nearest rows. The outliers are the N rows
with the largest weights.

Example:

  twinbench outliers measurements.csv -n 5 -k 20 --scale robust --out top.csv
"""

import argparse
from pathlib import Path
from typing import Any

from twinbench.cli.answers import Answer, add_answer_arguments, deliver, given, spare_inputs
from twinbench.cli.launch import world
from twinbench.cli.reading import add_reading_arguments, options_from
from twinbench.cli.terminal import Outcome, progress
from twinbench.core.writing import legible


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="The table. If you give several files, their rows are joined in order.",
    )
    add("-n", type=int, help="The number of outliers to find (default: 10).")
    add("-k", type=int, help="The number of nearest rows that make up a row's weight (default: 50).")
    add(
        "--method",
        help="The search method: auto (the default, and the fastest), nested-loop, solving-set, "
        "distributed, lazy or peer-to-peer. All find the same weights. The last four also find a solving "
        "set, which is a subset of the rows that is enough to show that no other row is an outlier.",
    )
    add("-m", type=int, help="The number of rows that join the solving set in each round (default: 100).")
    add(
        "--nodes",
        type=int,
        help="The number of parts into which a distributed method divides the rows (default: one for each "
        "MPI rank).",
    )
    add("--seed", type=int, help="The random seed that chooses the first rows to examine (default: 0).")
    add_answer_arguments(parser)
    add_reading_arguments(parser, ["outliers"])


def run(arguments: argparse.Namespace) -> Outcome:
    import numpy as np

    from twinbench.core.files.points import read_points
    from twinbench.core.ranks import Ranks

    spare_inputs(arguments, arguments.files)
    ranks = Ranks(world())
    with progress() as tell:
        tell("Reading")
        points = read_points(arguments.files, options_from(arguments), ranks)

        from twinbench import outliers

        tell("Searching")
        settings = given(arguments, "n", "k", "method", "m", "nodes", "seed")
        top = outliers.top(points.values, **settings, comm=world())

    places = points.locate(top.rows, ranks).with_columns(weight=top.weights)
    data: dict[str, Any] = {f"{column.name}s": column.to_list() for column in places}
    data |= {"columns": points.columns, "stats": top.stats.summary()}
    notes = [
        *points.notes,
        "The data rows are numbered from 0" + ", and the lines of the file from 1" * ("lines" in data) + ".",
    ]
    if top.solving_set is not None:
        data["solving_set"] = points.locate(top.solving_set, ranks)["row"].to_list()
        notes.append(f"The solving set has {len(top.solving_set):,} rows.")
    if arguments.draw:  # Only the rows that the picture shows are gathered.
        from twinbench.reports.pictures import background_rows

        total = ranks.total(len(points.values))
        marked = top.rows if top.solving_set is None else np.union1d(top.rows, top.solving_set)
        shown = points.gather(numbers := np.union1d(background_rows(total), marked), ranks)

    def draw(pictures: Any) -> Any:
        labels = [legible(str(label)) for label in data.get("labels", data["rows"])]
        return pictures.outliers_picture(
            shown,
            top.rows,
            top.solving_set,
            columns=list(map(legible, points.columns)),
            labels=labels,
            part=(numbers, total),
        )

    return deliver(Answer(data, places.columns, places.rows(), notes, draw), arguments)
