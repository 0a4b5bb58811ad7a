"""Directed acyclic graphs. Each is the part of a matrix above its diagonal, with its variables reordered."""

from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.verification.inputs.draw import Draw
from twinbench.verification.inputs.generator import Bounds, Inputs, Size


def dags(variables: Bounds | None = None) -> Inputs:
    """Generates ``(dag,)``: bool ``[variables, variables]``, where ``[a, b]`` means a → b, in any order.

    A bound is a most, or a least and a most.
    """
    size = Size(1, 2**12 + 2, 7).within(variables)
    return Inputs(
        {"variables": size},
        lambda draw: _build(draw, size.low),
        lambda sizes: sizes["variables"] * (20 + 0.5 * sizes["variables"]),
    )


def _build(draw: Draw, fewest: int) -> tuple[Bools]:
    size = draw["variables"]
    dag = draw.one_of("base", _BASES)(draw, size)
    for name, (chance, change) in _CHANGES.items():
        if size > 1 and draw.flag(name, chance):
            change(draw, dag)
    dag = np.triu(dag, 1)
    if size > 1 and (rng := draw.editing):
        dag = _edited(rng, dag)
    orders = {"causal": np.arange(size), "reversed": np.arange(size)[::-1], "any": draw.rng.permutation(size)}
    order = draw.one_of("order", orders)[draw.kept("variables", size, fewest)]
    dag = np.ascontiguousarray(dag[order][:, order])
    draw.sizes["parents"] = int(dag.sum(axis=0).max())
    return (dag,)


def _edited(rng: np.random.Generator, dag: Bools) -> Bools:
    """With one arc added or dropped, or with all arcs reversed, which keeps the skeleton."""
    if rng.random() < 0.3:
        return dag.T
    dag[tuple(np.sort(rng.choice(len(dag), 2, replace=False)))] ^= True
    return dag


def _with_chance(draw: Draw, shape: tuple[int, int], chance: float) -> Bools:
    return draw.rng.random(shape, np.float32) < chance


def _sparse(draw: Draw, size: int) -> Bools:
    return _with_chance(draw, (size, size), draw.real("degree", 0.5, max(size / 2, 1)) / size)


def _dense(draw: Draw, size: int) -> Bools:
    return ~_sparse(draw, size)


def _band(draw: Draw, size: int) -> Bools:
    """Each variable has the few before it as parents. It has no v-structure, and at width 1 it is a chain."""
    return np.tri(size, k=draw.count("width", 1, size), dtype=bool)


def _tree(draw: Draw, size: int) -> Bools:
    dag, children = np.zeros((size, size), bool), np.arange(1, size)
    dag[(children * draw.rng.random(size - 1) ** draw.real("depth", 0.01, 100)).astype(int), children] = True
    return np.flip(dag).T if draw.flag("towards the root", 0.3) else dag


def _chordal(draw: Draw, size: int) -> Bools:
    """The parents of each variable are a clique, so that a single change can direct much of the graph."""
    dag, kept = np.zeros((size, size), bool), draw.real("share of a family", 0.3, 1.0)
    for child in range(1, size):
        parent = draw.rng.integers(max(0, child - 4), child)
        dag[:, child] = dag[:, parent] & (draw.rng.random(size) < kept)
        dag[parent, child] = True
    return dag


def _layers(draw: Draw, size: int) -> Bools:
    """Each variable has all of the layer before it as parents."""
    width = (
        size - draw.count("below", 1, 4) if draw.flag("one wide layer", 0.5) else draw.count("width", 1, size)
    )
    layers = np.arange(size) // max(1, width)
    return np.asarray(layers[:, None] + 1 == layers)


_BASES: dict[str, Callable[[Draw, int], Bools]] = {
    "sparse": _sparse,
    "chain": lambda draw, size: np.eye(size, k=1, dtype=bool),
    "tree": _tree,
    "band": _band,
    "layers": _layers,
    "chordal": _chordal,
    "dense": _dense,
}


def _attach_another(draw: Draw, dag: Bools) -> None:
    """The later variables get another shape, and one arc leads to it."""
    start = len(dag) - draw.count("later variables", 1, len(dag) - 1)
    dag[:, start:] = False
    dag[start:, start:] = draw.one_of("later shape", _BASES)(draw, len(dag) - start)
    dag[start - 1, start] = True


def _put_a_collider_on_top(draw: Draw, dag: Bools) -> None:
    dag[0, 1], dag[:2, 2:3] = False, True


def _add_a_source(draw: Draw, dag: Bools) -> None:
    dag[0] = True


def _add_a_sink(draw: Draw, dag: Bools) -> None:
    dag[:, -1] = True


def _plant_a_collider(draw: Draw, dag: Bools) -> None:
    """The last variable gets just so many parents, and no arc joins two of them."""
    parents = draw.count("parents of the collider", 1, len(dag) - 1)
    dag[:parents, :parents] = False
    dag[:, -1] = np.arange(len(dag)) < parents


def _flip_pairs(draw: Draw, dag: Bools) -> None:
    pairs = np.sort(draw.rng.integers(len(dag), size=(2, draw.count("flipped", 1, len(dag)))), axis=0)
    dag[tuple(pairs)] ^= True


def _drop_arcs(draw: Draw, dag: Bools) -> None:
    dag &= ~_with_chance(draw, dag.shape, draw.real("dropped", 1 / dag.size, 0.5, 0.5))


_CHANGES: dict[str, tuple[float, Callable[[Draw, Bools], None]]] = {
    "two shapes": (0.25, _attach_another),
    "a collider on top": (0.35, _put_a_collider_on_top),
    "pairs flipped": (0.2, _flip_pairs),
    "arcs dropped": (0.2, _drop_arcs),
    "a parent of all": (0.2, _add_a_source),
    "a child of all": (0.2, _add_a_sink),
    "a collider planted": (0.15, _plant_a_collider),
}
"""Each with its chance. They are made in this order."""
