"""Converts a user's graph to an array of edges, from any of the forms that the public functions take."""

import io
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count, starmap
from numbers import Integral
from typing import Any

import numpy as np

from twinbench.core import frames
from twinbench.core.arrays import Ints, Words
from twinbench.core.graphs.labels import (
    ONE_PROCESS,
    Edges,
    Numbering,
    as_integers,
    by_hashes,
    distinct,
    factorize,
    not_vertices,
    refuse_masked,
    vertex_labels,
)
from twinbench.core.graphs.routing import by_hash
from twinbench.core.lookups import looked_up
from twinbench.core.ranks import Ranks
from twinbench.core.stream import draw

MAX_EDGES = 2**31 - 1
"""Vertices and places in lists are numbered in 32 bits."""

MAX_ISOLATED_VERTICES = 1 << 16
"""A matrix's vertices without an edge are listed up to this many more than twice its entries, so that memory
follows the entries. The rest change no estimate; `matrix_order` counts them."""

_STRINGS_PER_JOIN = 2048
"""This many strings stay in the cache while they are listed, joined and released."""

_INT64 = np.dtype(np.int64)
_LOW_BYTE_MASKS = np.array([256**count - 1 for count in range(9)], np.uint64)
_PAIR_TYPES = tuple, list, np.ndarray


def edge_integers(name: str, graph: Any, twin: Numbering) -> Ints:
    """Return the edges of `graph`, with an integer of its own for each label."""
    # A small graph takes less time to count than `read_graph` does to find that there is nothing to do.
    is_table = type(graph) is np.ndarray and graph.ndim == 2 and graph.dtype == _INT64
    if is_table and graph.shape[1] == 2 and len(graph) <= MAX_EDGES:
        return graph  # type: ignore[no-any-return]
    return read_graph(name, graph, twin).ends.view(np.int64)


def _check_size(name: str, edges: int) -> None:
    if edges > MAX_EDGES:
        raise ValueError(f"{name} has {edges:,} edges, and the limit is {MAX_EDGES:,}")


def read_graph(name: str, graph: Any, twin: Numbering, ranks: Ranks = ONE_PROCESS) -> Edges:
    """Convert the argument `name`, or this rank's share of it. What one rank refuses, all do."""
    with ranks.checking():
        table = _as_table(name, graph) if hasattr(graph, "__array__") and not _is_matrix(graph) else None
        edges = _converted(name, graph) if table is None else _from_array(name, table, twin)
    _refuse_two_types(name, edges, graph, ranks)
    if ranks.size > 1:
        unit = str(table.dtype) if table is not None and table.dtype.kind in "mM" else ""
        total, timed = ranks.sum(np.array([len(edges.ends), bool(unit)], np.int64)).tolist()
        if timed:
            _refuse_two_units(name, (unit or "other labels") if len(edges.ends) else "", ranks)
        with ranks.checking():
            _check_size(name, total)
        ranks.warn_if_identical(edges.labels)
    return edges


def _converted(name: str, graph: Any) -> Edges:
    if frames.is_a("networkx", "Graph", graph):
        return _from_networkx(name, graph)
    if _is_matrix(graph):
        return Edges(_from_matrix(name, graph))
    if isinstance(graph, str | bytes) or not isinstance(graph, Iterable):
        raise TypeError(
            f"{name} must be an array [edges, 2], a networkx graph or a sparse matrix, "
            f"not {type(graph).__name__}"
        )
    return _from_pairs(name, graph if isinstance(graph, list) else list(graph))


def _refuse_two_units(name: str, unit: str, ranks: Ranks) -> None:
    """One time becomes another label in each unit. A rank with no edges has no `unit`."""
    if len(units := sorted(set(ranks.allgather(unit)) - {""})) > 1:
        found = " and ".join(units)
        ranks.refuse(ValueError(f"the ranks' shares of {name} hold {found}: give all times one unit"))


def _refuse_two_types(name: str, edges: Edges, graph: Any, ranks: Ranks) -> None:
    """Refuse 7 beside ``"7"`` in a DataFrame, or if one end or share is all text and another has none."""
    kinds = set(map(type, edges.ends.ravel()[:1] if edges.names is None else edges.names))
    if not (ranks.any(str in kinds) and ranks.any(kinds - {str})):
        return
    names, places = factorize(edges.ends.ravel()) if edges.names is None else (edges.names, edges.ends)
    is_text = np.array([isinstance(label, str) for label in names], bool)[places.reshape(-1, 2)]
    has_ends = not frames.is_a("networkx", "Graph", graph)
    sides = [ranks.all(has_ends and (is_text == [first, not first]).all()) for first in (True, False)]
    shares = [ranks.any(is_text.size and (is_text == text).all()) for text in (True, False)]
    if not (ranks.any(frames.is_frame(graph)) or any(sides) or all(shares)):
        return
    spelled = np.array([str(label) if isinstance(label, Integral | str) else "" for label in names], object)
    labels = by_hash(spelled, ranks).send(names.astype(object))
    words = {label for label in labels if isinstance(label, str)}
    with ranks.checking():
        for twice in (label for label in labels if isinstance(label, Integral) and str(label) in words):
            raise ValueError(
                f"{name} has both the number {twice} and the text '{twice}'. Give all labels one type if "
                "they are one vertex, as astype(str) does, or else different names"
            )


def matrix_order(graph: Any, ranks: Ranks) -> int:
    """Return the number of vertices of the ranks' largest sparse matrix, or 0 if none has a matrix."""
    return int(ranks.max(np.array([graph.shape[0] if _is_matrix(graph) else 0]))[0])


def _is_matrix(graph: Any) -> bool:
    return "scipy.sparse" in sys.modules and bool(sys.modules["scipy.sparse"].issparse(graph))


def _as_table(name: str, graph: Any) -> np.ndarray:
    refuse_masked(name, graph)
    table = frames.as_array(graph)
    # A DataFrame gives floats for integers with gaps, and for a signed column beside an unsigned one.
    return frames.as_objects(graph) if table.dtype.kind == "f" and frames.is_frame(graph) else table


def _from_pairs(name: str, pairs: list[Any]) -> Edges:
    are_rows = all(issubclass(kind, _PAIR_TYPES) for kind in set(map(type, pairs)))
    if are_rows:
        with suppress(struct.error, TypeError):  # Pairs of integers are checked and converted in one pass.
            packed = io.BytesIO()
            packed.writelines(starmap(struct.Struct("2q").pack, pairs))
            return Edges(np.frombuffer(packed.getbuffer(), np.int64).reshape(-1, 2))
    if not are_rows or set(map(len, pairs)) - {2}:
        stray = next(pair for pair in pairs if not isinstance(pair, _PAIR_TYPES) or len(pair) != 2)
        raise ValueError(f"each edge of {name} must be a pair of vertices, not {stray!r}")
    return _from_ends(name, list(chain.from_iterable(pairs)))


def _from_networkx(name: str, graph: Any) -> Edges:
    adjacency = dict(graph.adjacency())
    place, neighbours = dict(zip(adjacency, count())), adjacency.values()
    degrees = np.fromiter(map(len, neighbours), np.int64)
    sources = np.repeat(np.arange(len(degrees)), degrees)
    targets = looked_up(place, list(chain.from_iterable(neighbours)))
    once = slice(None) if graph.is_directed() else np.flatnonzero(sources <= targets)
    return Edges(_with_loops(sources[once], targets[once], degrees == 0), vertex_labels(name, place))


def _from_matrix(name: str, matrix: Any) -> Ints:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, not one of shape {matrix.shape}")
    _check_size(name, matrix.nnz)
    if matrix.format == "dok":  # SciPy takes ten times as long to convert it.
        rows, columns = np.fromiter(chain.from_iterable(matrix.keys()), np.int64).reshape(-1, 2).T
        values = np.fromiter(matrix.values(), matrix.dtype)
    else:
        entries = matrix.tocoo(copy=False)
        (rows, columns), values = entries.coords, entries.data
    if np.isnan(values).any():
        raise ValueError(f"{name} holds NaN, which is neither an edge nor the lack of one")
    if not values.all():
        rows, columns = rows[values != 0], columns[values != 0]
    alone = np.ones(min(matrix.shape[0], 2 * len(rows) + MAX_ISOLATED_VERTICES), bool)
    alone[rows if len(alone) == matrix.shape[0] else rows[rows < len(alone)]] = False
    return _with_loops(rows, columns, alone)


def _with_loops(sources: Ints, targets: Ints, alone: np.ndarray) -> Ints:
    """Return the edges, and a loop at each vertex that may be `alone`, so that it still counts."""
    loops = np.flatnonzero(alone)
    ends = np.empty((len(sources) + len(loops), 2), np.int64)
    ends[: len(sources), 0], ends[: len(sources), 1], ends[len(sources) :] = sources, targets, loops[:, None]
    return ends


def _from_array(name: str, edges: np.ndarray, twin: Numbering) -> Edges:
    if edges.shape in ((0,), (0, 0), (0, 2)):
        return Edges(np.empty((0, 2), np.int64))
    if edges.ndim != 2 or edges.shape[1] != 2:
        raise ValueError(f"{name} must have the shape [edges, 2], not {list(edges.shape)}")
    _check_size(name, len(edges))
    if edges.dtype.kind in "biufc":
        return Edges(vertex_labels(name, edges.ravel()).reshape(-1, 2))
    ends = edges.ravel()
    words = _padded_words(ends) if edges.dtype.kind == "U" else _joined_words(ends)
    return (words is not None and _from_words(words, ends, twin)) or _from_ends(name, ends.tolist())


def _padded_words(ends: np.ndarray) -> Words:
    """Return fixed-width strings as rows of 64-bit words, with two characters in each word."""
    width = max(1, -(-int(np.strings.str_len(ends).max()) // 2))
    return ends.astype(f"U{2 * width}").view(np.uint64).reshape(-1, width)


def _joined_words(ends: np.ndarray) -> Words | None:
    """Return Python strings as rows of 64-bit words.

    Return None if some are not strings, hold a zero byte, or are so long that padding would waste memory.
    """
    runs = (
        "\0".join(ends[start : start + _STRINGS_PER_JOIN].tolist())
        for start in range(0, len(ends), _STRINGS_PER_JOIN)
    )
    try:
        text = np.frombuffer("\0".join([*runs, ""]).encode(), np.uint8)
    except (TypeError, UnicodeError):
        return None
    stops = np.flatnonzero(text == 0)
    lengths = np.diff(stops, prepend=-1) - 1
    width = max(1, -(-int(lengths.max()) // 8))
    if len(stops) != len(ends) or width * len(ends) > len(text):
        return None
    rows = np.ndarray(len(text), f"V{8 * width}", np.pad(text, (0, 8 * width)), strides=(1,))
    words: Words = rows[stops - lengths].view("<u8").reshape(-1, width)
    words &= _LOW_BYTE_MASKS.take(lengths[:, None] - 8 * np.arange(width), mode="clip")
    return words


def _from_words(words: Words, ends: np.ndarray, twin: Numbering) -> Edges | None:
    """Number the rows by their hashes, so that only distinct strings are read. Return None on a collision."""
    short = words.shape[1] == 1  # Then a row is its own hash.
    factors = draw(np.zeros(1, np.uint64), np.arange(words.shape[1], dtype=np.uint64))
    examples, places = by_hashes(words[:, 0] if short else words @ factors, twin)
    if not short and not np.array_equal(words.take(examples, axis=0).take(places, axis=0), words):
        return None
    return Edges(places.reshape(-1, 2), ends[examples].astype(object))


def _from_ends(name: str, ends: list[Any]) -> Edges:
    """Convert a list of Python objects that has two for each edge."""
    if (labels := as_integers(ends)) is not None:
        return Edges(labels.reshape(-1, 2))
    try:
        names, places = distinct(ends)
    except TypeError:
        vertex_labels(name, ends)  # This raises an error that names the cause.
        raise
    are_text = set(map(type, names)) == {str}  # Among other names, 1.0 may hide behind 1.
    labels = vertex_labels(name, names)
    if not are_text and any(issubclass(kind, float | np.floating) for kind in set(map(type, ends))):
        raise not_vertices(name, "a float")
    return Edges(places.reshape(-1, 2), labels)
