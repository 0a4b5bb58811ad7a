"""Count the vertices, edges and triangles of a graph in a file.

The graph is treated as undirected. Loops and repeated edges are ignored.

Example:

  twinbench count friends.txt --pattern 4-clique
"""

import argparse
from pathlib import Path

from twinbench.cli.answers import Answer, add_answer_arguments, deliver, spare_inputs
from twinbench.cli.launch import world
from twinbench.cli.reading import add_reading_arguments, options_from
from twinbench.cli.terminal import Outcome, progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="The graph. If you give several files, they are read as parts of one edge list.",
    )
    add_pattern_argument(parser)
    add_answer_arguments(parser)
    add_reading_arguments(parser, ["graphs"])


def add_pattern_argument(parser: argparse.ArgumentParser) -> None:
    """Add ``--pattern``, which gives the list ``patterns``: edges, triangles, and any that the user adds."""
    parser.add_argument(
        "--pattern",
        dest="patterns",
        action="append",
        default=["edge", "triangle"],
        choices=("edge", "wedge", "triangle", "square", "4-clique"),
        help="Include this pattern as well as edges and triangles. A wedge is a path of two edges, and a "
        "square is a cycle of four. Repeat the option for several.",
    )


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.core.files.graphs import as_arrays, read_edges
    from twinbench.core.ranks import Ranks

    spare_inputs(arguments, arguments.files)
    ranks = Ranks(world())
    with progress() as tell:
        tell("Reading")
        options = options_from(arguments)
        graph = read_edges(arguments.files, options, ranks)

        from twinbench import graphs
        from twinbench.impl.graphs import twin

        tell("Counting")
        [edges] = as_arrays([graph], ranks, twin, spellings=options.spellings, in_order=False)
        found = graphs.counts(edges, ["vertex", *arguments.patterns], comm=world())

    counts = {"vertices": found.pop("vertex") + graph.isolated} | {f"{name}s": n for name, n in found.items()}
    notes = list(graph.notes)
    if dropped := ranks.total(len(edges)) - counts["edges"]:
        notes.append(
            f"Pairs left out because they are loops, or repeat an edge in either direction: {dropped:,}."
        )
    answer = Answer(
        counts,
        ("pattern", "count"),
        list(counts.items()),
        notes,
        lambda pictures: pictures.counts_picture(counts),
    )
    return deliver(answer, arguments)
