"""The options that say how to read a user's file, shared by every command that takes one."""

import argparse
import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any

from twinbench.cli.bounds import at_least
from twinbench.core.files.options import ALL_MEASURED, Options

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLED_ROWS = 10_000  # Of a network that is given in place of a table.


def _separator(text: str) -> str:
    mark = _SEPARATOR_NAMES.get(text, text)
    if len(mark.encode()) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"must be tab, space or one ASCII mark, not {text!r}")
    return mark


def _lines(text: str) -> list[int]:
    return list(map(at_least(0), text.split(",")))


def add_reading_arguments(parser: argparse.ArgumentParser, families: Collection[str]) -> None:
    """Add the options for the files of `families`: any of "outliers", "bayesnet" and "graphs"."""
    group = parser.add_argument_group(
        "reading the file", "COLUMNS are names or numbers from 1, between commas."
    )

    def add(flag: str, text: str, **settings: Any) -> None:
        group.add_argument(flag, help=text, default=argparse.SUPPRESS, **settings)

    def add_columns(flag: str, text: str) -> None:
        add(flag, text, action="append", metavar="COLUMNS")

    add_columns("--columns", "use only these")
    add_columns("--ignore", "leave these out")
    add("--drop-missing", "leave out rows with a missing value", action="store_true")
    add("--missing", "a further word that stands for a missing value", action="append", metavar="WORD")
    if {"outliers", "bayesnet"} & set(families):
        add_columns("--labels", "these name the rows, and are no data")
        add("--decimal", "the decimal mark: . or ,", choices=(".", ","), metavar="MARK")
        add(
            "--transpose",
            "whether an array has a column for each case",
            action=argparse.BooleanOptionalAction,
        )
    if "outliers" in families:
        add("--scale", "put the columns on one scale, or not", choices=("none", "standard", "robust"))
        add_columns("--measure", "measure these as they are, though they look like labels or hold -999")
    if "bayesnet" in families:
        text = "cut these columns, or else all measured ones, into ranges with about equally many rows"
        add("--bin", text, action="append", nargs="?", const=ALL_MEASURED, metavar="COLUMNS")
        add("--bins", f"how many ranges (default: {Options.bins})", type=at_least(2), metavar="N")
        add_columns("--states", "take each value of these as a state, however many there are")
        add("--counts", "this says how often each row occurs", metavar="COLUMN")
    if {"bayesnet", "graphs"} & set(families):
        add("--spellings", "whether yes and Yes are one state or vertex", choices=("merge", "keep"))
    if "graphs" in families:
        add("--vertex-names", "take every label as a name, even if most are numbers", action="store_true")
        text = "each row has a vertex's entries, or its neighbours, or one end of every edge"
        add("--adjacency", text, choices=("matrix", "lists", "ends"))
        add("--weights", "a row with 0 in this column is no edge", metavar="COLUMN")
        text = "whether each end has labels of its own, as users and films do"
        add("--two-sided", text, action=argparse.BooleanOptionalAction)
    add("--header", "whether the table's first row names its columns", action=argparse.BooleanOptionalAction)
    add("--skip", "the table starts after N lines", type=at_least(0), metavar="N")
    add("--footer", "the last N rows are no data", type=at_least(0), metavar="N")
    for flag, text in ("--drop-lines", "these lines are no data"), ("--keep-lines", "these lines are data"):
        add(flag, f"{text}, whatever they look like", action="extend", type=_lines, metavar="N,N")
    add("--separator", "what parts the cells: tab, space or a mark", type=_separator, metavar="MARK")
    add("--encoding", "of a text file that is not in UTF-8, UTF-16 or cp1252", metavar="NAME")
    add("--part", "which sheet, array or file of an archive to read", metavar="NAME")


def options_from(arguments: argparse.Namespace, **defaults: Any) -> Options:
    """The reading options that the user gave, over `defaults`."""
    given = {name: value for name, value in vars(arguments).items() if name in Options.__annotations__}
    return Options(**defaults | given)


def read_data(family: str, path: Path, arguments: argparse.Namespace) -> tuple[Any, list[str]]:
    """All of the file as the data of `family`, and sentences on what was used, which are also logged.

    The data are float64 points, unscaled unless asked; a DataFrame of categoricals; or int64 ``[edges, 2]``.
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

        data = bayesnet.load(path).sample(_SAMPLED_ROWS)
        notes = [f"Drew {_SAMPLED_ROWS:,} rows from the network of {data.shape[1]:,} variables in the file."]
    elif family == "bayesnet":
        table = tables.read_table([path], options, alone)
        data, notes = table.to_pandas(), table.notes
    else:
        from twinbench.impl.graphs import twin

        graph = graphs.read_edges([path], options, alone)
        data, notes = graphs.as_arrays([graph], alone, twin, spellings=options.spellings)[0], graph.notes
    for note in notes:
        logging.getLogger("twinbench").info(note)
    return data, notes
