"""Turns a user's graphs and vertices into arrays, and their labels into numbers."""

import sys
from collections.abc import Hashable, Iterable, Sequence
from itertools import chain, pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Ints, Words
from twinbench.core.ranks import Ranks

Labels = NDArray[Any]
"""A user's names for vertices: int64 where they fit, and else uint64 or objects."""

MOST_EDGES = 2**31 - 1
"""Vertices and places in lists are numbered in 32 bits."""

_INT64 = np.dtype(np.int64)


class Graph(NamedTuple):
    """Vertices are numbered in the order of their labels, and edges are as `simple` gives them."""

    edges: Ints
    vertices: int

    @property
    def degrees(self) -> Ints:
        return np.bincount(self.edges.ravel(), minlength=self.vertices)


def edge_labels(name: str, graph: Any) -> Labels:
    """`graph` as labels ``[edges, 2]``. A vertex with no edge appears as a loop."""
    if type(graph) is np.ndarray:
        return _from_array(name, graph)
    networkx, sparse = sys.modules.get("networkx"), sys.modules.get("scipy.sparse")
    if networkx and isinstance(graph, networkx.Graph):
        loops = ((vertex, vertex) for vertex in networkx.isolates(graph))
        return vertex_labels(name, chain.from_iterable(chain(graph.edges(), loops))).reshape(-1, 2)
    if sparse and sparse.issparse(graph):
        return _from_matrix(name, graph)
    if hasattr(graph, "__array__"):
        return _from_array(name, np.asarray(graph))
    if isinstance(graph, str | bytes) or not isinstance(graph, Iterable):
        raise TypeError(
            f"{name} must be an array [edges, 2], a networkx graph or a sparse matrix, "
            f"not {type(graph).__name__}"
        )
    pairs = list(graph)
    for pair in pairs:
        if not isinstance(pair, tuple | list | np.ndarray) or len(pair) != 2:
            raise ValueError(f"each edge of {name} must be a pair of vertices, not {pair!r}")
    return _from_array(name, np.fromiter(chain.from_iterable(pairs), object).reshape(-1, 2))


def _from_matrix(name: str, matrix: Any) -> Ints:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, not one of shape {matrix.shape}")
    if np.isnan(matrix.tocoo().data).any():
        raise ValueError(f"{name} holds NaN, which is neither an edge nor the lack of one")
    edges = np.column_stack(matrix.nonzero()).astype(np.int64)
    alone = np.flatnonzero(np.bincount(edges.ravel(), minlength=matrix.shape[0]) == 0)
    return np.concatenate([edges, np.column_stack([alone, alone])])


def _from_array(name: str, edges: np.ndarray) -> Labels:
    if edges.shape in ((0,), (0, 2)):
        return np.empty((0, 2), np.int64)
    if edges.ndim != 2 or edges.shape[1] != 2:
        raise ValueError(f"{name} must have the shape [edges, 2], not {list(edges.shape)}")
    _check_size(name, len(edges))
    if edges.dtype == _INT64:
        return edges
    if edges.dtype.kind == "O" and {float, type(None)} & set(map(type, edges.flat)):
        raise TypeError(f"{name} must hold integers or names, not floats, NaN or None")
    return vertex_labels(name, edges.ravel()).reshape(-1, 2)


def _check_size(name: str, edges: int) -> None:
    if edges > MOST_EDGES:
        raise ValueError(f"{name} has {edges:,} edges, and the limit is {MOST_EDGES:,}")


def vertex_labels(name: str, vertices: Any) -> Labels:
    """A collection of vertices as a row of labels."""
    if isinstance(vertices, np.ndarray):
        if vertices.dtype.kind == "b" or vertices.ndim != 1:
            raise TypeError(
                f"{name} must list vertices, not be a {vertices.ndim}-d array of {vertices.dtype}"
            )
        if vertices.dtype.kind in "iu":
            fits = vertices.dtype.kind == "i" or vertices.max(initial=0) < 2**63
            return np.ascontiguousarray(vertices, np.int64 if fits else np.uint64)
        if vertices.dtype.kind in "fc" and len(vertices):
            raise TypeError(f"{name} must hold integers or names, not {vertices.dtype}")
        vertices = vertices.tolist()
    if isinstance(vertices, str | bytes) or not isinstance(vertices, Iterable):
        raise TypeError(f"{name} must list vertices, not be {vertices!r}")
    labels = np.fromiter(vertices, object)
    kinds = set(map(type, labels))
    if not all(issubclass(kind, Hashable) for kind in kinds):
        raise TypeError(f"the vertices of {name} must be hashable, and lists or arrays are not")
    if all(issubclass(kind, Integral) for kind in kinds) and all(-(2**63) <= each < 2**63 for each in labels):
        return labels.astype(np.int64)
    return labels


def join(parts: Sequence[Labels]) -> Labels:
    """`parts` end to end. NumPy would round a mix of signed and unsigned labels to floats."""
    filled = [part for part in parts if part.size] or list(parts[:1])
    if len(filled) == 1:
        return filled[0]
    return np.concatenate(
        filled, dtype=filled[0].dtype if len({part.dtype for part in filled}) == 1 else object
    )


def integers(edges: Labels) -> Ints:
    """`edges` with an integer of its own for each label."""
    if edges.dtype == _INT64:
        return edges
    return number(edges)[1][0] if edges.dtype == object else edges.view(np.int64)


def shared_integers(share: Labels, ranks: Ranks) -> Ints:
    """A share of the ranks' edges, in `integers` that mean the same on all of them."""
    sizes, dtypes = zip(*ranks.allgather((len(share), share.dtype)), strict=True)
    with ranks.checking():
        _check_size("graph", sum(sizes))
    if all(dtype == _INT64 for dtype in dtypes):
        return share
    return integers(join(ranks.allgather(share)))[ranks.rank :: ranks.size]


def number(*parts: Labels) -> tuple[Labels, list[Ints]]:
    """The labels in `parts`, in ascending order, and each part as positions in that order."""
    flat = join([part.ravel() for part in parts])
    if flat.dtype == object:
        place = {label: i for i, label in enumerate(sorted(set(flat), key=_order))}
        labels, ids = np.fromiter(place, object), np.fromiter(map(place.__getitem__, flat), np.int64)
    elif flat.size and flat.min() >= 0 and flat.max() < 4 * flat.size:  # A table is faster than a sort.
        occurs = np.zeros(flat.max() + 1, bool)
        occurs[flat] = True
        labels, ids = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[flat]
    else:
        labels, ids = np.unique(flat, return_inverse=True)
    ends = pairwise(np.cumsum([0, *(part.size for part in parts)]))
    return labels, [
        ids[start:stop].reshape(part.shape) for part, (start, stop) in zip(parts, ends, strict=True)
    ]


def _order(label: Any) -> tuple[Any, ...]:
    """Sorts labels of any mix of types, and puts two of them in the same order whatever the others are."""
    if isinstance(label, str):
        return 1, label
    if isinstance(label, Real):
        return 0, label
    if isinstance(label, tuple):
        return 2, [_order(part) for part in label]
    if isinstance(label, frozenset):
        return 3, sorted(_order(part) for part in label)
    return 4, type(label).__name__, repr(label)


def stream_keys(labels: Labels) -> Words:
    """What each vertex draws its random bits by: an integer label itself, or else its place in order."""
    return np.arange(len(labels), dtype=np.uint64) if labels.dtype == object else labels.view(np.uint64)


def packed(edges: Ints) -> Ints:
    """One sortable number for each edge that is no loop, whichever end comes first."""
    low, high = np.minimum(edges[:, 0], edges[:, 1]), np.maximum(edges[:, 0], edges[:, 1])
    keys: Ints = (low << 32 | high)[low != high]
    return keys


def simple(edges: Ints) -> Ints:
    """Numbered `edges` in ascending order, each once with its lower end first, and with no loop."""
    keys = np.sort(packed(edges))
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def numbered(edges: Labels) -> tuple[Labels, Graph]:
    labels, (ids,) = number(edges)
    return labels, Graph(simple(ids), len(labels))
