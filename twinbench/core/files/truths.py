"""The true graph of a table: that of a network, or a structure in a file."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.dags import causal_order, parents_of
from twinbench.core.files.networks import holds_network
from twinbench.core.files.source import naming
from twinbench.core.files.structures import Structure, read_structure


def is_network(source: str) -> bool:
    """Whether `source` is a network's file, or else no file, and so can only be a network's name."""
    return holds_network(Path(source)) or not Path(source).exists()


def read_truth(source: str, names: Sequence[str], load: Callable[[str], Any]) -> Bools:
    """The graph in `source`, in the order of `names`. `load` gives a network."""
    if is_network(source):
        network = load(source)
        structure = Structure([(str(a), str(b)) for a, b in network.arcs], list(map(str, network.names)))
    else:
        structure = read_structure(Path(source), names)
    with naming(Path(source)):
        adjacency = structure.arranged(names)
        causal_order(parents_of(adjacency & ~adjacency.T), tuple(names), "the truth")
    return adjacency
