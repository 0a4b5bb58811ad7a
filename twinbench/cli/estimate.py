"""Estimate the edges and triangles of a graph from samples in which some vertices are hidden.

In each sample, every vertex is hidden with probability P, and an edge is missing if both of its ends are
hidden. The estimates are unbiased, and come with confidence intervals.

Examples:

  twinbench estimate sample.txt --p 0.4
  twinbench estimate may.txt june.txt --p unknown
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twinbench.cli.answers import Answer, add_answer_arguments, deliver, given, spare_inputs
from twinbench.cli.count import add_pattern_argument
from twinbench.cli.launch import world
from twinbench.cli.reading import add_reading_arguments, options_from
from twinbench.cli.terminal import Outcome, progress

if TYPE_CHECKING:
    from twinbench.core.files.graph_formats import Labelled
    from twinbench.core.graphs.results import Estimate
    from twinbench.core.ranks import Ranks

_SETTINGS = "budget", "method", "choose", "level"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    def chance(text: str) -> float | None:
        return None if text == "unknown" else float(text)

    add = parser.add_argument
    add(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="The visible edges. Give one file for each independent sample.",
    )
    add(
        "--p",
        type=chance,
        required=True,
        help="The probability that a vertex is hidden. Write 'unknown' to estimate it from --hidden or "
        "from two samples.",
    )
    text = (
        "The hidden vertices, if you know them. Give one file for each sample, with one vertex on each line."
    )
    add("--hidden", nargs="+", action="extend", default=[], type=Path, metavar="FILE", help=text)
    add(
        "--query",
        type=Path,
        metavar="FILE",
        help="A graph in which the estimator may look up the true neighbours of some vertices. This needs "
        "--budget.",
    )
    add(
        "--budget", type=int, help="The largest number of vertices that each estimate may look up in --query."
    )
    add(
        "--method",
        help="The estimator. plain makes no queries. thesis chooses its queries from half of the samples "
        "and counts in the other half, and reuse also uses the edges of the first half. auto (the default) "
        "corrects the plain estimate at the queried vertices.",
    )
    add(
        "--choose",
        help="Which vertices to query. degree (the default) takes those of highest degree, and pairs "
        "starts with the pairs that have the most common neighbours.",
    )
    add(
        "--level",
        type=float,
        default=0.95,
        help="The confidence level of the intervals (default: %(default)s).",
    )
    add_pattern_argument(parser)
    add_answer_arguments(parser)
    add_reading_arguments(parser, ["graphs"])


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.core.ranks import Ranks

    _check(arguments)
    ranks = Ranks(world())
    with progress() as tell:
        tell("Reading")
        read = _read(arguments, ranks)
        tell("Estimating")
        try:
            estimates = _estimates(arguments, read, ranks, keep_names=False)
        except ValueError:  # Numbers are far faster than names, but a refusal may quote a vertex.
            if any(labelled.named for labelled in read.values()):
                _estimates(arguments, read, ranks, keep_names=True)
            raise

    notes = [f"{path}: {' '.join(labelled.notes)}" for path, labelled in read.items()]
    fields = ("value", "stderr", "interval", "queries")
    data: dict[str, Any] = {
        name: {key: getattr(each, key) for key in fields} for name, each in estimates.items()
    }
    data |= {"p": estimates["edges"].p, "level": arguments.level}
    rows = [
        (name, each.value, each.stderr, *(each.interval or (None, None))) for name, each in estimates.items()
    ]
    notes.append(f"The columns low and high are the ends of a {100 * arguments.level:g}% interval.")
    if arguments.p is None:
        notes.append(f"Estimated p as {data['p']:.4g}.")
    if arguments.query:
        notes.append(
            f"Queries: {', '.join(f'{each.queries} for {name}' for name, each in estimates.items())}."
        )
    spans = {name: (each.value, each.interval) for name, each in estimates.items()}
    columns = ("pattern", "estimate", "stderr", "low", "high")
    return deliver(
        Answer(data, columns, rows, notes, lambda pictures: pictures.estimates_picture(spans)), arguments
    )


def _check(arguments: argparse.Namespace) -> None:
    from twinbench.core.files.source import require_distinct

    spare_inputs(arguments, [*arguments.files, *arguments.hidden, arguments.query])
    require_distinct([*arguments.files, *arguments.hidden])
    if len(arguments.hidden) not in (0, len(arguments.files)):
        raise ValueError(
            f"--hidden takes a file for each sample, so it needs {len(arguments.files)}, not "
            f"{len(arguments.hidden)}"
        )
    if (arguments.query is None) != (arguments.budget is None):
        raise ValueError(
            "--query and --budget go together: --query names the graph that answers queries, and --budget "
            "says how many queries are allowed"
        )


def _read(arguments: argparse.Namespace, ranks: "Ranks") -> "dict[Path, Labelled]":
    from twinbench.core.files.graphs import read_edges, read_vertices
    from twinbench.core.files.matching import matched

    options = options_from(arguments)
    read = {path: read_edges([path], options, ranks) for path in arguments.files}
    read |= {path: read_vertices(path, options, ranks) for path in arguments.hidden}
    if arguments.query:
        read[arguments.query] = read_edges([arguments.query], options, ranks)
    return matched(read, ranks)


def _estimates(
    arguments: argparse.Namespace, read: "dict[Path, Labelled]", ranks: "Ranks", keep_names: bool
) -> "dict[str, Estimate]":
    """The samples and the graph that answers stay in shares. Every rank gets the lists of hidden vertices."""
    import numpy as np

    from twinbench import graphs
    from twinbench.core.files.graphs import as_arrays
    from twinbench.core.graphs.estimation import CollectiveQuery
    from twinbench.impl.graphs import twin

    spellings = options_from(arguments).spellings
    shares = as_arrays(list(read.values()), ranks, twin, spellings=spellings, keep_names=keep_names)
    arrays = dict(zip(read, shares, strict=True))
    samples, settings = [arrays[path] for path in arguments.files], given(arguments, *_SETTINGS)
    if arguments.hidden:
        settings["hidden"] = [ranks.concatenate(arrays[path].ravel()) for path in arguments.hidden]
    if arguments.query:
        arcs = np.concatenate([arrays[arguments.query], arrays[arguments.query][:, ::-1]])
        tails, heads = np.ascontiguousarray(arcs[np.argsort(arcs[:, 0])].T)
        del arcs
        settings["query"] = CollectiveQuery(
            lambda v: ranks.concatenate(heads[tails.searchsorted(v) : tails.searchsorted(v, "right")])
        )
    return {
        f"{pattern}s": graphs.estimate(*samples, p=arguments.p, pattern=pattern, comm=world(), **settings)
        for pattern in dict.fromkeys(arguments.patterns)
    }
