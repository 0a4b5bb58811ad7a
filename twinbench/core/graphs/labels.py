"""Checks a user's labels for vertices, and numbers them from 0 in ascending order."""

import struct
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count, pairwise
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from twinbench.core import frames
from twinbench.core.arrays import Bools, Ints, Words
from twinbench.core.lookups import looked_up
from twinbench.core.ranks import Ranks

Labels = NDArray[Any]
"""A user's names for vertices: int64 where they fit, and else uint64 or objects."""

ONE_PROCESS = Ranks()

MIN_LABELS_TO_HASH = 1 << 15
"""Sorting fewer labels than this takes less time than importing pandas to hash them."""


class Edges(NamedTuple):
    """A user's graph. A vertex with no edge appears as a loop."""

    ends: Labels
    """``[edges, 2]``: integer labels, or else places in `names`."""
    names: Labels | None = None

    @property
    def labels(self) -> Labels:
        return self.ends if self.names is None else self.names[self.ends]


class Graph(NamedTuple):
    """A simple graph. Its vertices are numbered in the order of their labels, and its edges are sorted.

    On ranks, each edge is on one rank, and so is its entry in any array about edges. An array about vertices
    is whole, and the same on all ranks. They all ask for `degrees`, `total` or `on_any_rank` together.
    """

    edges: Ints
    vertices: int
    ranks: Ranks = ONE_PROCESS

    @property
    def degrees(self) -> Ints:
        return self.ranks.sum(np.bincount(self.edges.ravel(), minlength=self.vertices))

    def total(self, amount: Any) -> float:
        """Return a sum over all the edges, given the `amount` that this rank's add up to."""
        return float(self.ranks.sum(np.array([amount], np.float64))[0])

    def on_any_rank(self, marks: Bools) -> Bools:
        """Return which vertices any rank `marks`."""
        return self.ranks.bitwise_or(marks.view(np.uint8)).view(bool)

    def edges_within(self, marked: Bools) -> Bools:
        """Return which edges have both ends `marked`."""
        ends = marked.take(self.edges)
        return ends[:, 0] & ends[:, 1]

    def edge_subgraph(self, kept: Bools) -> "Graph":
        """Return the graph with all the vertices, and only the edges that are `kept`."""
        return Graph(self.edges.compress(kept, axis=0), self.vertices, self.ranks)

    def vertex_mask(self, some: Ints) -> Bools:
        """Return which vertices are among `some`."""
        marks = np.zeros(self.vertices, bool)
        marks[some] = True
        return marks


class Numbering(Protocol):
    """The two costly steps from labels to a `Graph`. A twin may have faster ones than this module's."""

    def factorize(self, labels: Ints, /) -> tuple[Ints, Ints]: ...
    def simple(self, edges: Ints, /) -> Ints: ...


PLAIN: Numbering = sys.modules[__name__]
"""This module's own `factorize` and `simple`."""


def vertex_labels(name: str, vertices: Any) -> Labels:
    """Return a collection of vertices as a row of labels."""
    if frames.is_frame(vertices):
        raise TypeError(f"{name} must list vertices, not be a DataFrame: pass one of its columns")
    if isinstance(vertices, np.ndarray):
        refuse_masked(name, vertices)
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
    vertices = list(vertices)
    if (labels := as_integers(vertices)) is not None:
        return labels
    kinds = set(map(type, vertices))
    if not kinds <= {str, int, tuple}:
        for missing in filter(_is_missing, vertices):
            raise not_vertices(name, f"the missing value {missing!r}")
    if not all(issubclass(kind, Hashable) for kind in kinds):
        raise TypeError(f"the vertices of {name} must be hashable, and lists or arrays are not")
    return np.fromiter(vertices, object, len(vertices))


def not_vertices(name: str, found: str) -> TypeError:
    return TypeError(f"{name} must hold integers or names, not floats, NaN or None, but has {found}")


def refuse_masked(name: str, values: object) -> None:
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise not_vertices(name, "a masked value")


def _is_missing(vertex: Any) -> bool:
    """Return whether it is None, masked, or one of NaN, NaT and pandas' NA, which differ from themselves."""
    if isinstance(vertex, np.ndarray):
        return bool(np.ma.is_masked(vertex))
    same = vertex == vertex
    return vertex is None or not (isinstance(same, bool | np.bool_) and same)


def as_integers(vertices: list[Any]) -> Ints | None:
    """Return `vertices` as an array if all are integers that fit. NumPy would take floats and digits too."""
    try:
        struct.pack("q", vertices[0] if vertices else 0)  # Names fail here, before all of them are unpacked.
        return np.frombuffer(struct.pack(f"{len(vertices)}q", *vertices), np.int64).copy()
    except (struct.error, TypeError):
        return None


def join(parts: Sequence[Labels]) -> Labels:
    """Concatenate `parts`. NumPy would round a mix of signed and unsigned labels to floats."""
    filled = [part for part in parts if part.size] or list(parts[:1])
    if len(filled) == 1:
        return filled[0]
    return np.concatenate(
        filled, dtype=filled[0].dtype if len({part.dtype for part in filled}) == 1 else object
    )


def distinct(vertices: list[Any]) -> tuple[list[Any], Ints]:
    """Return the labels that occur, and each of `vertices` as an index into them."""
    place: defaultdict[Any, int] = defaultdict(count().__next__)
    places = looked_up(place, vertices)
    return list(place), places


def factorize(flat: Labels) -> tuple[Labels, Ints]:
    """Do as `distinct` does, for an array of labels."""
    if flat.dtype == object:
        names, places = distinct(flat.tolist())
        return np.fromiter(names, object, len(names)), places
    if len(flat) < MIN_LABELS_TO_HASH:
        return np.unique(flat, return_inverse=True)
    import pandas as pd

    places, labels = pd.factorize(flat, size_hint=MIN_LABELS_TO_HASH)
    return labels, places


def by_hashes(hashes: Words, twin: Numbering) -> tuple[Ints, Ints]:
    """Return the position of one example of each distinct hash, and each hash as an index into those."""
    found, places = twin.factorize(hashes.view(np.int64))
    examples = np.empty(len(found), np.int64)
    examples[places] = np.arange(len(places))
    return examples, places


def number(*parts: Labels, twin: Numbering = PLAIN) -> tuple[Labels, list[Ints]]:
    """Return the labels in `parts` in ascending order, and each part as positions in that order."""
    flat = join([part.ravel() for part in parts])
    if flat.dtype == np.int64 and flat.size and (highest := flat.view(np.uint64).max()) < 4 * flat.size:
        occurs = np.zeros(highest + 1, bool)  # A table is faster than hashing.
        occurs[flat] = True
        labels = np.flatnonzero(occurs)
        ids = flat if len(labels) == len(occurs) else (np.cumsum(occurs) - 1).take(flat)
    else:
        labels, ids = _factorized(flat, twin)
        order = _ascending(labels)
        positions = np.empty(len(order), np.int64)
        positions[order] = np.arange(len(order))
        labels, ids = labels[order], positions.take(ids)
    ends = pairwise(np.cumsum([0, *(part.size for part in parts)]))
    return labels, [
        ids[start:stop].reshape(part.shape) for part, (start, stop) in zip(parts, ends, strict=True)
    ]


def _factorized(flat: Labels, twin: Numbering) -> tuple[Labels, Ints]:
    if flat.dtype == object:
        return factorize(flat)
    labels, ids = twin.factorize(flat.view(np.int64))
    return labels.view(flat.dtype), ids


def _ascending(labels: Labels) -> Ints:
    """Return the order that sorts distinct `labels`."""
    if labels.dtype != object:
        return np.argsort(labels)
    keys = labels.tolist() if set(map(type, labels)) == {str} else list(map(_order, labels))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def _order(label: Any) -> tuple[Any, ...]:
    """Return a sort key for labels of any mix of types. The order of two does not depend on the others."""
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
    """Return the key of each vertex's random bits: an integer label itself, or else its place in order."""
    return np.arange(len(labels), dtype=np.uint64) if labels.dtype == object else labels.view(np.uint64)


def edge_keys(edges: Ints) -> Ints:
    """Return one sortable number for each edge that is no loop, whichever end comes first."""
    keys: Ints = np.minimum(edges[:, 0], edges[:, 1])
    keys <<= 32
    keys |= np.maximum(edges[:, 0], edges[:, 1])
    return _where(edges[:, 0] != edges[:, 1], keys)


def simple(edges: Ints) -> Ints:
    """Return numbered `edges` in ascending order, each once with its lower end first, and with no loop."""
    keys = edge_keys(edges)
    keys.sort()
    keys = _where(np.append(keys[:-1] != keys[1:], True), keys) if len(keys) else keys
    edges = np.empty((len(keys), 2), np.int64)
    np.right_shift(keys, 32, out=edges[:, 0])
    np.bitwise_and(keys, 0xFFFFFFFF, out=edges[:, 1])
    return edges


def _where(kept: Bools, keys: Ints) -> Ints:
    return keys if kept.all() else keys.compress(kept)


def number_edges(graphs: Sequence[Edges], *rows: Labels, twin: Numbering) -> tuple[Labels, list[Ints]]:
    """Apply `number` to the ends of `graphs` and then to `rows`. It looks at a name once in each graph."""
    labels, parts = number(*(ends if names is None else names for ends, names in graphs), *rows, twin=twin)
    for place, (ends, names) in enumerate(graphs):
        parts[place] = parts[place] if names is None else parts[place].take(ends)
    return labels, parts


def integers(graphs: Sequence[Edges], twin: Numbering) -> Ints:
    """Concatenate the edges of `graphs`, with an integer of its own for each label."""
    if len(graphs) == 1 or all(names is None and ends.dtype == np.int64 for ends, names in graphs):
        return join([graph.ends for graph in graphs]).view(np.int64)
    return join(number_edges(graphs, twin=twin)[1])


def numbered(edges: Labels) -> tuple[Labels, Graph]:
    """Return the labels in an array of edges, and its simple graph."""
    labels, (ends,) = number(edges)
    return labels, Graph(simple(ends), len(labels))
