"""Learn a Bayesian network from a table of categories."""

import argparse
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from twinbench.cli.answers import TABLES, Answer, add_answer_arguments, deliver, given, spare_inputs
from twinbench.cli.launch import world
from twinbench.cli.reading import add_reading_arguments, options_from
from twinbench.cli.terminal import Outcome, progress
from twinbench.core.writing import legible

Arc = tuple[str, str, bool]
"""A parent, a child, and whether the data cannot tell which is which."""

_SETTINGS = {
    "method": (str, "auto (the default), hill-climb, pc, grow-shrink, mmhc, blanket-lm or exact"),
    "max_parents": (int, "the most parents that a variable may have"),
    "kind": (str, "the score to maximise: bdeu, bds, bdm, k2, loglik, bic, aic or qnml"),
    "ess": (float, "the equivalent sample size of the prior, for bdeu, bds and a BIF file (default: 1)"),
    "penalty": (float, "nats charged for each arc"),
    "alpha": (float, "the level of the tests of independence (default: 0.05)"),
    "max_given": (int, "the largest set that a test is conditioned on"),
    "tabu": (int, "moves that a climb may make without a new best"),
    "restarts": (int, "how often to disturb the best graph and search on"),
    "lm_steps": (int, "the Levenberg-Marquardt steps of blanket-lm"),
    "seed": (int, "for the restarts (default: 0)"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="a table with a header, or its parts")
    for name, (kind, text) in _SETTINGS.items():
        add(f"--{name.replace('_', '-')}", type=kind, help=text)
    for name, verb in (("required", "must"), ("forbidden", "must not")):
        text = f"an arc that the network {verb} have"
        add(f"--{name}", nargs=2, action="append", metavar=("PARENT", "CHILD"), help=text)
    add(
        "--truth",
        metavar="NETWORK",
        help="compare with a network, arcs or a matrix in a file, or with a network of pgmpy's such as alarm",
    )
    add_answer_arguments(parser, (*TABLES, ".bif", ".dot", ".graphml"))
    add_reading_arguments(parser, ["bayesnet"])


def run(arguments: argparse.Namespace) -> Outcome:
    from dataclasses import replace

    import numpy as np

    from twinbench.core.files.structures import portable
    from twinbench.core.files.tables import read_table
    from twinbench.core.ranks import Ranks

    spare_inputs(arguments, [*arguments.files, arguments.truth and Path(arguments.truth)])
    ranks = Ranks(world())
    writes_bif = arguments.out and arguments.out.suffix.lower() == ".bif"
    with progress() as tell:
        tell("Reading")
        table = read_table(arguments.files, options_from(arguments), ranks)

        from twinbench import bayesnet

        names = list(table.states)
        truth = _truth(arguments.truth, names) if arguments.truth else None
        tell("Learning")
        constraints = given(arguments, "required", "forbidden")
        settings = given(arguments, *_SETTINGS)
        if writes_bif and settings.get("method", "auto") == "auto" and "kind" not in settings:
            settings.pop("ess", None)  # The default score has none, so it is for the probabilities alone.
        learned = bayesnet.learn(
            table.to_pandas() if constraints else table.codes,  # pandas takes long to import.
            **settings,
            **constraints,
            comm=world(),
        )

    dag = learned.member
    cpdag = bayesnet.cpdag(dag) if np.array_equal(dag, learned.adjacency) else learned.adjacency
    edges = np.argwhere(cpdag & (dag | ~cpdag.T))
    arcs = [(names[a], names[b], bool(cpdag[b, a])) for a, b in edges]
    undirected = [[parent, child] for parent, child, either_way in arcs if either_way]
    data: dict[str, Any] = {
        "variables": names,
        "arcs": [list(arc[:2]) for arc in arcs],
        "undirected": undirected,
    }
    notes = [*table.notes, f"Arcs: {len(arcs):,}, of which the data cannot direct {len(undirected):,}."]
    if truth is not None:
        data["shd"] = bayesnet.shd(cpdag, truth)
        notes.append(f"Edges that differ from the truth (the structural Hamming distance): {data['shd']}.")
    if writes_bif:
        table = replace(table, codes=ranks.concatenate(table.codes))

    def draw(pictures: Any) -> Any:
        return pictures.network_picture(list(map(legible, names)), dag, cpdag, truth)

    def save(path: Path) -> None:
        bayesnet.fit(table.to_pandas().rename(columns=portable), dag, **given(arguments, "ess")).save(path)

    writers = {
        ".bif": save,
        ".dot": lambda path: _write_dot(path, names, arcs),
        ".graphml": lambda path: _write_graphml(path, names, arcs),
    }
    rows = [(parent, child, "either" if either_way else "known") for parent, child, either_way in arcs]
    return deliver(Answer(data, ("parent", "child", "direction"), rows, notes, draw, writers), arguments)


def _truth(source: str, names: Sequence[str]) -> Any:
    """The CPDAG of a true network or structure, in the order of `names`."""
    import numpy as np

    from twinbench import bayesnet
    from twinbench.core.bayesnet.dags import causal_order, parents_of
    from twinbench.core.files.networks import holds_network
    from twinbench.core.files.source import naming
    from twinbench.core.files.structures import Structure, read_structure

    path = Path(source)
    if holds_network(path) or not path.exists():
        network = bayesnet.load(source)
        structure = Structure([(str(a), str(b)) for a, b in network.arcs], list(map(str, network.names)))
    else:
        structure = read_structure(path, names)
    with naming(path):
        adjacency = structure.arranged(names)
        causal_order(parents_of(adjacency & ~adjacency.T), tuple(names), "the truth")
        with suppress(ValueError):  # As `shd` does, take a graph that no DAG extends as it stands.
            adjacency = np.asarray(bayesnet.cpdag(bayesnet.extend(adjacency)))
    return adjacency


def _write_dot(path: Path, names: Sequence[str], arcs: Sequence[Arc]) -> None:
    def string(text: str) -> str:
        return '"' + legible(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    # Graphviz renames a node that starts with %, and reads &amp; and the like in a label. No name is padded.
    quoted = {name: string(" " * name.startswith("%") + name) for name in names}
    labels = {
        name: f" [label={string(name.replace('&', '&amp;'))}]" for name in names if {"%", "&"} & set(name)
    }
    lines = [quoted[name] + labels.get(name, "") for name in names]
    lines += [f"{quoted[a]} -> {quoted[b]}{' [dir=none]' if either_way else ''}" for a, b, either_way in arcs]
    path.write_text("digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n", encoding="utf-8")


def _write_graphml(path: Path, names: Sequence[str], arcs: Sequence[Arc]) -> None:
    import networkx as nx

    graph = nx.DiGraph()
    graph.add_nodes_from(map(legible, names))
    graph.add_weighted_edges_from([(legible(a), legible(b), either) for a, b, either in arcs], "undirected")
    nx.write_graphml(graph, path)
