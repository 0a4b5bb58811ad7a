"""Simple undirected graphs, as lists of edges."""

import math
from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs import generators
from twinbench.verification.inputs.draw import Data, Draw, Sizes
from twinbench.verification.inputs.generator import Inputs, Size, Source
from twinbench.verification.inputs.parts import some

_MANY_IDS = 2**16
"""More ids than this cost a share of the budget, so they are always used."""


def graphs(edges: int | None = None, vertices: int | None = None, degree: int | None = None) -> Inputs:
    """Generates ``(edges, vertices)``: int64 ``[edges, 2]``, and a number above every id.

    Each edge comes once, with either end first. Some vertices may have no edge. The arguments are upper
    bounds. `degree` is that of a typical vertex, and hubs may have more.
    """
    sizes = {
        "edges": Size(0, 5_000_000, 60).within(edges),
        "degree": Size(1, 2**12, 12, lambda sizes: math.isqrt(2 * sizes["edges"]) + 1).within(degree),
        "vertices": Size(1, 2**25, 24).within(vertices),
    }
    return Inputs(
        sizes,
        lambda draw: _build(draw, sizes["edges"].high, vertices),
        lambda sizes: sizes["edges"] * (0.6 + 0.004 * sizes["degree"]) + 0.004 * sizes["vertices"],
        Source("graph", _bounds),
    )


def _bounds(data: Data) -> dict[str, tuple[int, int]]:
    (edges,) = data
    vertices = int(edges.max(initial=0)) + 1
    return {"edges": (0, len(edges)), "degree": (2 * len(edges) // vertices,) * 2, "vertices": (1, 1)}


def _build(draw: Draw, most_edges: int, most_vertices: int | None) -> tuple[Ints, int]:
    edges = _part_of_data(draw) if draw.data else _compose(draw, most_vertices)
    if most_vertices:
        edges = _renumbered(edges)
        edges = edges[edges.max(axis=1) < most_vertices]
    edges = edges[:most_edges]
    if len(edges) and (rng := draw.editing):
        _move_an_edge(rng, edges)
    edges = edges[draw.kept("edges", len(edges))]
    if draw.recipe.cuts or not draw.data:
        edges = _renumbered(edges)
    degrees = np.bincount(edges.ravel(), minlength=1)
    has_unused_ids = draw["vertices"] > _MANY_IDS or draw.flag("unused ids", 0.4)
    vertices = max(len(degrees), draw["vertices"] * has_unused_ids)
    draw.sizes.update(vertices=vertices, degree=int(degrees.max()))
    if vertices > len(degrees):
        places = {
            name: place for name, place in _USED_IDS.items() if name != "lowest" or vertices <= _MANY_IDS
        }
        edges = draw.one_of("used ids", places)(edges, len(degrees), vertices)
    return np.ascontiguousarray(edges), vertices


def _part_of_data(draw: Draw) -> Ints:
    """The edges among some run of vertices, in their own order."""
    (edges,) = draw.data
    if draw["edges"] >= len(edges):
        return edges.copy()
    centre = edges[draw.rng.integers(len(edges)), 0]
    nearest = np.argpartition(np.abs(edges - centre).max(axis=1), draw["edges"])[: draw["edges"]]
    return _renumbered(edges[np.sort(nearest)])


def _compose(draw: Draw, most_vertices: int | None) -> Ints:
    count, degree = draw["edges"], draw["degree"]
    if not count:
        return generators.matching(0)
    if most_vertices:
        degree = max(degree, 2 * count // most_vertices)
    edges = draw.one_of("base", _BASES)(draw, count, degree)
    for name, (chance, change) in _CHANGES.items():
        if draw.flag(name, chance):
            edges = change(draw, edges, int(edges.max(initial=1)) + 1, draw.recipe.sizes)
    size = int(edges.max(initial=0)) + 1
    labels = {
        "as built": np.arange(size),
        "reversed": np.arange(size)[::-1],
        "any": draw.rng.permutation(size),
    }
    low, high = draw.one_of("labels", labels)[edges.T]
    keys = np.sort((np.minimum(low, high) * size + np.maximum(low, high))[low != high])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    if draw.flag("shuffled", 0.6):
        draw.rng.shuffle(keys)
    low, high = np.divmod(keys[:count] if draw.flag("exactly so many edges", 0.5) else keys, size)
    share = 0.5 if draw.flag("either end first", 0.6) else draw.flag("higher end first", 0.4)
    turned = draw.rng.random(len(low)) < share
    return np.column_stack([np.where(turned, high, low), np.where(turned, low, high)])


def _renumbered(edges: Ints) -> Ints:
    """On the ids from 0, in their old order."""
    return (np.cumsum(np.bincount(edges.ravel()) > 0) - 1)[edges]


def _move_an_edge(rng: np.random.Generator, edges: Ints) -> None:
    """Give one edge another end, if some vertex is not yet joined to its first."""
    moved = edges[rng.integers(len(edges))]
    free = np.ones(edges.max() + 1, bool)
    free[edges[(edges == moved[0]).any(axis=1)]] = False
    if free.any():
        moved[1] = rng.choice(np.flatnonzero(free))


def _vertices(count: int, degree: int) -> int:
    return max(degree + 1, 2 * count // degree)


def _uniform(draw: Draw, count: int, degree: int) -> Ints:
    size = _vertices(count, degree)
    return generators.uniform(size, min(1, 2.1 * count / size / (size - 1)), int(draw.rng.integers(2**31)))


def _power_law(draw: Draw, count: int, degree: int) -> Ints:
    return (_vertices(count, degree) * draw.rng.random((count + count // 4, 2)) ** 3).astype(np.int64)


def _cliques(draw: Draw, count: int, degree: int) -> Ints:
    """Disjoint and equal."""
    clique = generators.clique(degree + 1)
    return ((degree + 1) * np.arange(-(-count // len(clique)))[:, None, None] + clique).reshape(-1, 2)


def _dense_blocks(draw: Draw, count: int, degree: int) -> Ints:
    """Cliques that lack anything from an edge or two to half of them."""
    cliques = _cliques(draw, count, degree)
    return cliques[draw.rng.random(len(cliques)) >= draw.real("lacking", min(0.5, 2 / degree**2), 0.5, 0.5)]


def _ring(draw: Draw, count: int, degree: int) -> Ints:
    reach = (degree + 1) // 2
    size = max(3, -(-count // reach))
    starts = np.repeat(np.arange(size), reach)
    return np.column_stack([starts, (starts + np.tile(np.arange(1, reach + 1), size)) % size])


def _local(draw: Draw, count: int, degree: int) -> Ints:
    """Edges join near ids, so the graph is rich in triangles and irregular."""
    starts = draw.rng.integers(_vertices(count, degree), size=count + count // 2)
    return np.column_stack([starts, starts + draw.rng.integers(1, degree + 2, len(starts))])


def _biclique(draw: Draw, count: int, degree: int) -> Ints:
    """A star, at the least degree."""
    left = (degree + 1) // 2
    return generators.biclique(left, -(-count // left))


def _book(draw: Draw, count: int, degree: int) -> Ints:
    """A clique whose vertices share all the others as neighbours."""
    spine = max(2, degree // 2)
    return np.concatenate([generators.clique(spine), generators.biclique(spine, max(1, count // spine))])


def _tree(draw: Draw, count: int, degree: int) -> Ints:
    """A path, at the least degree."""
    return np.column_stack([np.arange(count) // degree, np.arange(1, count + 1)])


_BASES: dict[str, Callable[[Draw, int, int], Ints]] = {
    "cliques": _cliques,
    "dense blocks": _dense_blocks,
    "uniform": _uniform,
    "ring": _ring,
    "local": _local,
    "power law": _power_law,
    "book": _book,
    "biclique": _biclique,
    "tree": _tree,
    "triangles": lambda draw, count, degree: generators.disjoint_triangles(-(-count // 3)),
}


def _add_hubs(draw: Draw, edges: Ints, size: int, sizes: Sizes) -> Ints:
    """New vertices that are joined to each other and to the same others. One makes windmills and wheels."""
    hubs = draw.count("hubs", 1, min(sizes["degree"], 4))
    reach = size if draw.flag("joined to all", 0.5) else draw.count("reach of the hubs", 1, size)
    ids = np.concatenate([size + np.arange(hubs), some(draw, "reached", reach, size)])
    return np.concatenate([edges, ids[generators.clique(hubs)], ids[generators.biclique(hubs, reach)]])


def _plant_a_clique(draw: Draw, edges: Ints, size: int, sizes: Sizes) -> Ints:
    most = min(size, 2 + int((sizes["edges"] * sizes["degree"]) ** (1 / 3)))
    members = some(draw, "members", draw.count("clique", 2, most), size)
    return np.concatenate([edges, members[generators.clique(len(members))]])


def _add_random_edges(draw: Draw, edges: Ints, size: int, sizes: Sizes) -> Ints:
    more = draw.rng.integers(size, size=(draw.count("added", 1, sizes["edges"] // 2), 2))
    return np.concatenate([edges, more])


def _drop_edges(draw: Draw, edges: Ints, size: int, sizes: Sizes) -> Ints:
    dropped = some(draw, "dropped at", draw.count("dropped", 1, len(edges) // 2), len(edges))
    return np.delete(edges, dropped, axis=0)


def _add_a_component(draw: Draw, edges: Ints, size: int, sizes: Sizes) -> Ints:
    count = draw.count("edges of the component", 1, sizes["edges"] // 2)
    degree = draw.count("degree of the component", 1, min(sizes["degree"] + 2, math.isqrt(2 * count) + 1))
    return np.concatenate([edges, size + draw.one_of("component", _BASES)(draw, count, degree)])


_CHANGES: dict[str, tuple[float, Callable[[Draw, Ints, int, Sizes], Ints]]] = {
    "hubs added": (0.25, _add_hubs),
    "a clique planted": (0.15, _plant_a_clique),
    "edges added": (0.15, _add_random_edges),
    "edges dropped": (0.15, _drop_edges),
    "a second component": (0.15, _add_a_component),
}
"""Each with its chance. They are made in this order, and may repeat edges, which are dropped afterwards."""

_USED_IDS: dict[str, Callable[[Ints, int, int], Ints]] = {
    "lowest": lambda edges, used, vertices: edges,
    "highest": lambda edges, used, vertices: edges + (vertices - used),
    "both ends": lambda edges, used, vertices: edges + (vertices - used) * (2 * edges >= used),
    "evenly spread": lambda edges, used, vertices: edges * (vertices - 1) // max(1, used - 1),
    "a power of two apart": lambda edges, used, vertices: edges << (vertices // used).bit_length() - 1,
}
"""Where the vertices with an edge lie among the ids. Each keeps their order."""
