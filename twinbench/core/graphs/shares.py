"""Joins the ranks' shares of a graph, without bringing its edges together.

Shares may overlap, and each has its labels in a type of its own. Counts need only integers that mean the same
everywhere, which `shared_integers` finds with no rank holding all the labels. The other functions work on a
`Graph`, so every rank gets all the labels, and a share of the edges that no other rank has.
"""

import hashlib
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import (
    Edges,
    Graph,
    Labels,
    Numbering,
    edge_keys,
    factorize,
    integers,
    number,
    number_edges,
)
from twinbench.core.graphs.routing import by_hash
from twinbench.core.ranks import Ranks


def shared_integers(share: Edges, ranks: Ranks, twin: Numbering) -> Ints:
    """Return this rank's share of the edges, in integers that mean the same on all ranks."""
    if ranks.size == 1:
        return integers([share], twin)
    if _common_type(share.ends if share.names is None else share.names, ranks) is not object:
        return share.labels.view(np.int64)
    own, (ends,) = number_edges([share], twin=twin) if share.names is None else (share.names, [share.ends])
    route = by_hash(own := own.astype(object), ranks)
    _, places = factorize(route.send(own))
    return route.reply(places * ranks.size + ranks.rank).take(ends)


def _common_type(labels: Labels, ranks: Ranks) -> type:
    """Return the type that one process would have for the `labels` of all ranks."""
    has_type = [labels.size > 0 and labels.dtype == kind for kind in (object, np.uint64)]
    has_objects, has_unsigned = ranks.max(np.array(has_type, np.int64))
    if has_objects or (has_unsigned and ranks.any(labels.min(initial=0) < 0)):
        return object
    return np.uint64 if has_unsigned else np.int64


def labels_beyond(order: int, share: Edges, ranks: Ranks) -> int:
    """Return how many vertices of all ranks are not among those of a matrix of this `order`."""
    labels = share.labels.ravel()
    if labels.dtype == object:
        ours = {label for label in labels if not (isinstance(label, Integral) and 0 <= int(label) < order)}
    else:
        ours = set(labels[(labels < 0) | (labels >= order)].tolist())
    beyond = np.fromiter(ours, object, len(ours))
    return ranks.total(len(set(by_hash(beyond, ranks).send(beyond))))


def number_on_ranks(
    shares: Sequence[Edges], *rows: Labels, twin: Numbering, ranks: Ranks
) -> tuple[Labels, list[Ints]]:
    """Do as `number_edges` does, with the labels of all ranks. Their owners drop the repeats first."""
    own, parts = number_edges(shares, *rows, twin=twin)
    if ranks.size == 1:
        return own, parts
    own = own.astype(_common_type(own, ranks))
    everyones = ranks.concatenate(number(by_hash(own, ranks).send(own), twin=twin)[0])
    labels, (_, places) = number(everyones, own, twin=twin)
    with ranks.checking():
        if len(labels) != len(everyones):
            raise TypeError("on ranks, a vertex must be equal to a pickled copy of itself")
    return labels, [places.take(part) for part in parts]


def at_owners(edges: Ints, ranks: Ranks) -> Ints:
    """Return all ranks' numbered `edges` that this rank owns. Either way round, an edge has one owner."""
    edges = edges.compress(edges[:, 0] != edges[:, 1], axis=0)
    return by_hash(edge_keys(edges), ranks).send(edges)


def partitioned(share: Edges, twin: Numbering, ranks: Ranks) -> tuple[Labels, Graph]:
    """Return the labels of all ranks, and their graph. An edge stays with the first rank that has it."""
    labels, parts = number_on_ranks([share], twin=twin, ranks=ranks)
    graph = Graph(twin.simple(parts.pop()), len(labels), ranks)
    if ranks.size == 1:
        return labels, graph
    route = by_hash(keys := edge_keys(graph.edges), ranks)
    owned = route.send(keys)
    is_first = np.zeros(len(owned), bool)
    is_first[np.unique(owned, return_index=True)[1]] = True
    return labels, graph.edge_subgraph(route.reply(is_first))


def require_same(name: str, values: NDArray[Any], ranks: Ranks) -> None:
    """Raise on every rank unless all have the same `values` for the argument `name`."""
    if ranks.size > 1:
        digest = np.frombuffer(hashlib.sha256(values.tobytes()).digest(), np.int64)
        if (ranks.stack(digest) != digest).any():
            ranks.refuse(ValueError(f"ranks disagree on {name}: every rank must pass the whole of it"))
