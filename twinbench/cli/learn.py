"""Learn a Bayesian network from a table of categories or of measurements.

Categories give a discrete network, and measurements a linear-Gaussian one. The output lists the arcs, and
says which of them the data cannot direct. For measurements, a file written with --out FILE.json also holds
the fitted network.

Example:

  twinbench learn survey.csv --out survey.bif
"""

import argparse
from collections.abc import Callable, Sequence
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

_HELD_OUT_SEED = 2_718_281_828
"""No user's table is likely to be a sample of the network with this seed, as it might be with 0 or 1."""

_SETTINGS = {
    "method": (
        str,
        "The learner: auto (the default), hill-climb, pc, grow-shrink, mmhc, blanket-lm, exact or ges.",
    ),
    "max_parents": (int, "The most parents that a variable may have."),
    "kind": (
        str,
        "The score to maximise. For categories it is bdeu, bds, bdm, k2, loglik, bic, aic or qnml, "
        "and for measurements bic, aic, loglik or bge.",
    ),
    "ess": (
        float,
        "The equivalent sample size of the prior, for bdeu, bds, bge and a BIF file (default: 1).",
    ),
    "penalty": (float, "Subtract this many nats from the score for each arc."),
    "alpha": (float, "The significance level of the tests of independence (default: 0.05)."),
    "max_given": (int, "The largest number of variables that a test is conditioned on."),
    "tabu": (int, "The number of moves that hill climbing may make without finding a better graph."),
    "restarts": (int, "The number of times to perturb the best graph and search again."),
    "lm_steps": (int, "The number of Levenberg-Marquardt steps of blanket-lm."),
    "seed": (int, "The random seed of the restarts (default: 0)."),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="A table with a header, or its parts.")
    for name, (kind, text) in _SETTINGS.items():
        add(f"--{name.replace('_', '-')}", type=kind, help=text)
    add("--xges", action="store_true", default=None, help="Give --method ges the improvements of XGES.")
    for name, verb in (("required", "must"), ("forbidden", "must not")):
        text = f"An arc that the network {verb} have."
        add(f"--{name}", nargs=2, action="append", metavar=("PARENT", "CHILD"), help=text)
    text = (
        "Compare the result with the true graph. Give a file with a network, a list of arcs or a matrix, or "
        "the name of one of pgmpy's networks, such as alarm or ecoli70."
    )
    add("--truth", metavar="NETWORK", help=text)
    add_answer_arguments(parser, (*TABLES, ".bif", ".dot", ".graphml"))
    add_reading_arguments(parser, ["bayesnet"])


def run(arguments: argparse.Namespace) -> Outcome:
    import numpy as np

    from twinbench.core.bayesnet.gaussian_json import GaussianContents, as_document
    from twinbench.core.files.structures import portable
    from twinbench.core.files.tables import Table, read_variables
    from twinbench.core.ranks import Ranks

    spare_inputs(arguments, [*arguments.files, arguments.truth and Path(arguments.truth)])
    ranks = Ranks(world())
    suffix = arguments.out and arguments.out.suffix.lower()
    writes_bif = suffix == ".bif"
    with progress() as tell:
        tell("Reading")
        table = read_variables(arguments.files, options_from(arguments), ranks)
        names, continuous = table.names, not isinstance(table, Table)
        if continuous and writes_bif:
            raise ValueError(
                "BIF holds only discrete networks: write a Gaussian one to a .json file, or pass --bin"
            )

        from twinbench import bayesnet

        truth = _truth(arguments.truth, names) if arguments.truth else None
        tell("Learning")
        constraints = given(arguments, "required", "forbidden")
        settings = given(arguments, *_SETTINGS, "xges")
        if writes_bif and settings.get("method", "auto") == "auto" and "kind" not in settings:
            settings.pop("ess", None)  # The default score has none, so it is for the probabilities alone.
        learned = bayesnet.learn(
            # pandas takes long to import, and is needed only where names are.
            table.codes if isinstance(table, Table) and not constraints else table.to_pandas(),
            continuous=continuous,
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
    notes = [*table.notes, f"Arcs: {len(arcs):,}."]
    if undirected:
        notes.append(
            f"Arcs marked 'either': {len(undirected):,}. An equivalent network has such an arc reversed, so "
            "the data cannot tell its direction."
            + " The marks ignore --required and --forbidden."
            * bool(constraints)
        )
    if truth is not None:
        measures = bayesnet.accuracy(cpdag, truth) | _on_held_out_rows(
            arguments.truth, table.to_pandas(), dag, continuous
        )
        data["shd"] = int(measures["SHD"])
        data["measures"] = {name: None if np.isnan(value) else value for name, value in measures.items()}
        notes.append(f"Edges that differ from the truth (the structural Hamming distance): {data['shd']}.")
        others = {name: value for name, value in data["measures"].items() if name != "SHD"}
        shown = (
            f"{name} {'undefined' if value is None else f'{value:.3f}'}" for name, value in others.items()
        )
        notes.append(f"Other measures against the truth: {', '.join(shown)}.")

    def draw(pictures: Any) -> Any:
        return pictures.network_picture(list(map(legible, names)), dag, cpdag, truth)

    writers: dict[str, Callable[[Path], object]] = {
        ".dot": lambda path: _write_dot(path, names, arcs),
        ".graphml": lambda path: _write_graphml(path, names, arcs),
    }
    if writes_bif:  # All ranks fit it, and the first writes it.
        frame = table.to_pandas().rename(columns=portable)
        writers[".bif"] = bayesnet.fit(frame, dag, **given(arguments, "ess"), comm=world()).save
    if continuous and suffix == ".json":  # The file is then also a network that `load` and pgmpy read.
        network = bayesnet.fit(table.to_pandas(), dag, continuous=True, comm=world())
        document = as_document(GaussianContents(network.names, network.model))
        data = document | data
    rows = [(parent, child, "either" if either_way else "known") for parent, child, either_way in arcs]
    return deliver(Answer(data, ("parent", "child", "direction"), rows, notes, draw, writers), arguments)


def _truth(source: str, names: Sequence[str]) -> Any:
    """The CPDAG of a true network or structure, in the order of `names`."""
    import numpy as np

    from twinbench import bayesnet
    from twinbench.core.files.truths import read_truth

    adjacency = read_truth(source, names, bayesnet.load)
    with suppress(ValueError):  # As `shd` does, take a graph that no DAG extends as it stands.
        adjacency = np.asarray(bayesnet.cpdag(bayesnet.extend(adjacency)))
    return adjacency


def _on_held_out_rows(source: str, frame: Any, dag: Any, continuous: bool) -> dict[str, float]:
    """The log-likelihood of new rows, if the truth is a network that has the table's variables and states."""
    from twinbench import bayesnet
    from twinbench.core.bayesnet.api.accuracy import HELD_OUT_ROWS
    from twinbench.core.files.truths import is_network

    if not is_network(source):
        return {}
    network = bayesnet.load(source)
    if network.continuous != continuous or set(network.names) != set(frame):
        return {}
    if isinstance(network, bayesnet.Network):
        states = dict(zip(network.names, network.labels, strict=True))
        if not all({*column.cat.categories} <= {*states[name]} for name, column in frame.items()):
            return {}
    held_out = network.sample(HELD_OUT_ROWS, _HELD_OUT_SEED)
    if comm := world():
        held_out = held_out[comm.Get_rank() :: comm.Get_size()]
    value = bayesnet.held_out_log_likelihood(frame, dag, held_out, continuous=continuous, comm=comm)
    return {"held-out log-likelihood": value}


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
