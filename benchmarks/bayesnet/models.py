"""Our networks and graphs as other libraries hold them. Each is built once, and so stays off the clock."""

import functools
from typing import Any

from twinbench.core.bayesnet.network import Network

_last = functools.lru_cache(maxsize=2)


@_last
def as_pyagrum(network: Network) -> Any:
    """A ``BayesNet``. The first axis of a table there is its child, and changes fastest."""
    import pyagrum

    model = pyagrum.BayesNet()
    for name, labels in zip(network.names, network.labels, strict=True):
        model.add(pyagrum.LabelizedVariable(name, name, list(labels)))
    for child, (parents, table) in enumerate(zip(*network.model, strict=True)):
        for parent in reversed(parents):
            model.addArc(parent, child)
        model.cpt(child).fillWith(table.ravel().tolist())
    return model


@_last
def as_pybnesian(network: Network) -> Any:
    """A ``DiscreteBN`` without probabilities."""
    import pybnesian

    return pybnesian.DiscreteBN(list(network.names), network.arcs)


def fit_pybnesian(data: Any, network: Network) -> Any:
    """The same, with the frequencies in `data`. It refuses the long strings that pandas names states by."""
    import pyarrow

    model, batch = as_pybnesian(network).clone(), pyarrow.RecordBatch.from_pandas(data)
    fields = (
        (field.name, pyarrow.dictionary(field.type.index_type, pyarrow.string())) for field in batch.schema
    )
    model.fit(batch.cast(pyarrow.schema(fields)))
    return model


@_last
def fitted_pybnesian(network: Network) -> Any:
    """The same, with probabilities close to the network's: it cannot be given them."""
    return fit_pybnesian(network.sample(20_000), network)


@_last
def as_pybnesian_dag(graph: Any) -> Any:
    """The ``Dag`` of a networkx graph."""
    import pybnesian

    return pybnesian.Dag(list(graph), list(graph.edges))


@_last
def as_pybnesian_pdag(graph: Any) -> Any:
    """The ``PartiallyDirectedGraph`` of a networkx graph that has its undirected edges both ways."""
    import pybnesian

    arcs = [(a, b) for a, b in graph.edges if not graph.has_edge(b, a)]
    edges = [(a, b) for a, b in graph.edges if graph.has_edge(b, a) and a < b]
    return pybnesian.PartiallyDirectedGraph(list(graph), arcs, edges)
