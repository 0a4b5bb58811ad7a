"""The options that say how to read a user's file, shared by every command that takes one."""

import argparse
import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from twinbench.cli.bounds import at_least
from twinbench.core.files.options import ALL_MEASURED, Options

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLED_ROWS = 10_000  # Of a network that is given in place of a table.


def _separator(text: str) -> str:
    mark = _SEPARATOR_NAMES.get(text, text)
    if len(mark.encode()) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"must be tab, space or one ASCII character, not {text!r}")
    return mark


def _lines(text: str) -> list[int]:
    return list(map(at_least(0), text.split(",")))


def add_reading_arguments(parser: argparse.ArgumentParser, families: Collection[str]) -> None:
    """Add the options for the files of `families`: any of "outliers", "bayesnet" and "graphs"."""
    group = parser.add_argument_group(
        "reading the file",
        "These options are needed only if a file cannot be read as it is.\nCOLUMNS is a list of column "
        "names or numbers (from 1), separated by commas.",
    )

    def add(flag: str, text: str, **settings: Any) -> None:
        group.add_argument(flag, help=text, default=argparse.SUPPRESS, **settings)

    def add_columns(flag: str, text: str) -> None:
        add(flag, text, action="append", metavar="COLUMNS")

    add_columns("--columns", "Use only these columns.")
    add_columns("--ignore", "Leave out these columns.")
    add("--drop-missing", "Leave out the rows that have a missing value.", action="store_true")
    add("--missing", "Also treat this word or number as a missing value.", action="append", metavar="WORD")
    if {"outliers", "bayesnet"} & set(families):
        add_columns("--labels", "Use these columns as the names of the rows, and not as data.")
        add("--decimal", "The decimal mark, which is '.' or ','.", choices=(".", ","), metavar="MARK")
        add(
            "--transpose",
            "Say whether an array is transposed, so that each column is one observation.",
            action=argparse.BooleanOptionalAction,
        )
        add_columns(
            "--measure",
            "Treat these columns as measurements, even if they look like labels or contain a value such as "
            "-999.",
        )
    if "outliers" in families:
        add(
            "--scale",
            "Rescale each column. standard uses the mean and standard deviation, robust uses the median "
            "and interquartile range, and none keeps the values.",
            choices=("none", "standard", "robust"),
        )
    if "bayesnet" in families:
        text = "Treat all columns as measurements, however few values they have."
        add("--continuous", text, action="store_true")
        text = "Treat columns of whole numbers as categories, however many values they have."
        add("--discrete", text, action="store_false", dest="continuous")
        text = (
            "Discretise these columns into bins with about equal numbers of rows. With no COLUMNS, all "
            "continuous columns are discretised."
        )
        add("--bin", text, action="append", nargs="?", const=ALL_MEASURED, metavar="COLUMNS")
        add(
            "--bins",
            f"The number of bins for --bin (default: {Options.bins}).",
            type=at_least(2),
            metavar="N",
        )
        add_columns(
            "--states", "Treat every distinct value in these columns as a category, however many there are."
        )
        add("--counts", "This column says how many times each row occurs.", metavar="COLUMN")
    if {"bayesnet", "graphs"} & set(families):
        add(
            "--spellings",
            "Merge spellings such as yes and Yes into one category or vertex, or keep them apart.",
            choices=("merge", "keep"),
        )
    if "graphs" in families:
        add(
            "--vertex-names",
            "Treat every vertex label as a name, even if most labels are numbers.",
            action="store_true",
        )
        text = (
            "The layout of a file that is not an edge list. matrix is an adjacency matrix. With lists, "
            "each line has a vertex and its neighbours. With ends, two rows hold the two ends of every "
            "edge."
        )
        add("--adjacency", text, choices=("matrix", "lists", "ends"))
        add(
            "--weights",
            "This column holds edge weights. Rows with a weight of 0 are left out.",
            metavar="COLUMN",
        )
        text = (
            "Say whether the graph is bipartite with separate labels for each side, so that user 1 and "
            "film 1 are different vertices."
        )
        add("--two-sided", text, action=argparse.BooleanOptionalAction)
    add(
        "--header",
        "Say whether the first row holds the names of the columns.",
        action=argparse.BooleanOptionalAction,
    )
    add("--skip", "Skip the first N lines of the file.", type=at_least(0), metavar="N")
    add("--footer", "Skip the last N rows of the file.", type=at_least(0), metavar="N")
    for flag, text in ("--drop-lines", "Leave out these lines"), ("--keep-lines", "Read these lines as data"):
        add(flag, f"{text}, whatever they look like.", action="extend", type=_lines, metavar="N,N")
    add(
        "--separator",
        "The separator between cells: tab, space or a single character.",
        type=_separator,
        metavar="MARK",
    )
    add("--encoding", "The encoding of a text file, if it is not UTF-8, UTF-16 or cp1252.", metavar="NAME")
    add("--part", "The sheet, array or archive member to read, if the file holds several.", metavar="NAME")


def options_from(arguments: argparse.Namespace, **defaults: Any) -> Options:
    """The reading options that the user gave, over `defaults`."""
    given = {name: value for name, value in vars(arguments).items() if name in Options.__annotations__}
    return Options(**defaults | given)


def read_data(
    family: str, path: Path, arguments: argparse.Namespace, continuous: bool | None = False
) -> tuple[Any, list[str]]:
    """All of the file as the data of `family`, and sentences on what was used, which are also logged.

    The data are float64 points, unscaled unless asked; a DataFrame; or int64 ``[edges, 2]``. The DataFrame
    holds floats if `continuous`, and else categoricals. With None, the file and the options decide.
    """
    from twinbench.core.files import graphs, points, tables
    from twinbench.core.files.networks import holds_network
    from twinbench.core.ranks import Ranks

    options, alone = options_from(arguments, scale="none"), Ranks()
    data: Any
    if family == "outliers":
        measured = points.read_points([path], options, alone)
        data, notes = measured.values, measured.notes
    elif family == "bayesnet" and holds_network(path, options.part):
        from twinbench import bayesnet

        network = bayesnet.load(path)
        if continuous is not None and network.continuous != continuous:
            raise ValueError(f"{path}: a {'Gaussian' if continuous else 'discrete'} network is needed here")
        data = network.sample(_SAMPLED_ROWS)
        notes = [f"Drew {_SAMPLED_ROWS:,} rows from the network of {data.shape[1]:,} variables in the file."]
    elif family == "bayesnet":
        if continuous and options.continuous is False:
            raise ValueError(f"{path}: continuous data is needed here, so leave out --discrete")
        read = tables.read_table if continuous is False else tables.read_variables
        table = read([path], replace(options, continuous=True) if continuous else options, alone)
        data, notes = table.to_pandas(), table.notes
    else:
        from twinbench.impl.graphs import twin

        graph = graphs.read_edges([path], options, alone)
        data, notes = graphs.as_arrays([graph], alone, twin, spellings=options.spellings)[0], graph.notes
    for note in notes:
        logging.getLogger("twinbench").info(note)
    return data, notes
