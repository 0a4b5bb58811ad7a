"""The generators of tables for learners: any table, samples of forests, and exact counts."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.verification.inputs import Draw, Inputs, Size, tables
from twinbench.verification.inputs.draw import Sizes
from twinbench.verification.problem import Case, Input

_FEWEST_EXACT_ROWS, _FEWEST_IN_A_CELL = 2_000, 4
"""With fewer, a Bayesian score's prior can outweigh exact counts."""


def _work(sizes: Sizes) -> float:
    """Of scoring a few families for each pair of variables."""
    rows, columns = sizes["rows"], sizes["columns"]
    return 500 + columns**2 * (30 + 0.015 * rows + 0.02 * sizes["states"] ** 2) + 0.1 * rows * columns


def any_tables(rows: int | None = None, columns: tuple[int, int] = (1, 300), states: int = 1100) -> Inputs:
    return tables(rows, columns, states).costing(_work).small_up_to(columns=5, states=4)


def _generator(build: Callable[[Draw], Case], least_rows: int, columns: Size, most_states: int) -> Inputs:
    sizes = {"rows": Size(least_rows, 2**22, 5_000), "columns": columns, "states": Size(2, most_states, 3)}
    return Inputs(sizes, build, _work)


def _numbers_of_states(draw: Draw, columns: int) -> Ints:
    most = draw["states"]
    mixed = np.ceil(most ** draw.rng.random(columns) ** 2).clip(2)
    states = draw.one_of("numbers of states", {"equal": np.full(columns, most), "mixed": mixed}).astype(
        np.int64
    )
    states[0] = most
    return states


def _forest(draw: Draw) -> Case:
    """``(data, states, arcs)``: a sample of a network in which each variable has at most one parent."""
    rows, columns, rng = draw["rows"], draw["columns"], draw.rng
    states, later = _numbers_of_states(draw, columns), np.arange(1, columns)
    # An edge is evident only if the rows fill the cells of its ends and all their neighbours.
    few = max(2, int((rows / 100 / states[0]) ** (1 / min(columns - 1, 4))))
    states[1:] = states[1:].clip(max=few)
    shapes = {
        "chain": later - 1,
        "tree": (later * rng.random(columns - 1)).astype(np.int64),
        "hubs": (later - 1) // draw.count("children", 2, 12),
        "pairs": np.where(later % 2, later - 1, -1),
        "some chains": np.where(rng.random(columns - 1) < 0.8, later - 1, -1),
    }
    parents = np.append(-1, draw.one_of("shape", shapes))
    weakest = min(0.5, math.sqrt(200 * states[0] / rows))
    weak = draw.real("weak", weakest, 4 * weakest, weakest) if weakest < 0.2 else weakest
    strengths = {
        "strong": np.full(columns, 1 - draw.real("noise", 0.03, 0.5, 0.2)),
        "strong, and ever less so": np.linspace(0.95, 0.8, columns),
        "weak": np.full(columns, weak),
        "of any strength": weakest * (0.9 / weakest) ** rng.random(columns),
    }
    strength, responses = draw.one_of("dependence", strengths), [draw.one_of("response", _RESPONSES)]
    if draw.flag("each child responds in its own way", 0.4):
        responses = list(_RESPONSES.values())
    skew = draw.real("skew", 1, 30) if draw.flag("skewed") else 1.0
    data = np.empty((columns, rows), np.int64)
    for child, parent in enumerate(parents):
        data[child] = rng.random(rows) ** skew * states[child]
        if parent >= 0:
            response = responses[rng.integers(len(responses))]
            answers = (response(rng, states[parent]) * states[child]).astype(np.int64)[data[parent]]
            np.copyto(data[child], answers, where=(rng.random(rows) < strength[child]) & (answers >= 0))
    if draw.flag("sorted", 0.15):
        data = data[:, np.lexsort(data[:3])]
    if draw.flag("unseen states", 0.1):
        states += rng.integers(3, size=columns)
    order = column_order(draw, columns)
    arcs = np.argsort(order)[np.column_stack([parents, np.arange(columns)])[parents >= 0]]
    draw.sizes["states"] = int(states.max())
    return np.ascontiguousarray(data[order].T), states[order], arcs


_RESPONSES: dict[str, Callable[[np.random.Generator, int], Floats]] = {
    "rising": lambda rng, states: (np.arange(states) + 0.5) / states,
    "in any order": lambda rng, states: (rng.permutation(states) + 0.5) / states,
    "falling, then rising": lambda rng, states: np.abs(np.linspace(-0.99, 0.99, max(3, states)))[:states],
    "to the last states alone": lambda rng, states: np.where(
        np.arange(states) >= 0.87 * (states - 1), 0.99, -1
    ),
}
"""For each state of the parent, where among its states the child is drawn to, from 0 to 1, or else −1."""


def _with_states_up_to(most: Callable[[Sizes], int], inputs: Inputs) -> Inputs:
    return replace(inputs, sizes={**inputs.sizes, "states": inputs.sizes["states"]._replace(most=most)})


FORESTS = _with_states_up_to(
    lambda sizes: sizes["rows"] // 600, _generator(_forest, 1_500, Size(2, 300, 5), 1100)
)


def _weak_pair(draw: Draw) -> Case:
    """As `_forest`, with one edge that is little more than evident, however many rows there are."""
    rows, states = draw["rows"], _numbers_of_states(draw, draw["columns"])
    arc = draw.rng.permutation(len(states))[:2]
    first, second = arc.tolist()
    is_bent = draw.flag("not monotone", 0.5)
    if is_bent:
        states[arc] = max(3, states[first]), 2
    data = draw.rng.integers(states, size=(rows, len(states)))
    others = np.delete(states, arc).max(initial=1)
    needed = 60 + 4 * (states[arc] - 1).prod() * others * math.log(rows)
    follows = draw.rng.random(rows) < math.sqrt(1.3 * needed / rows / (states[arc].min() - 1))
    causes = data[follows, first]
    data[follows, second] = causes % (states[first] - 1) == 0 if is_bent else causes % states[second]
    draw.sizes["states"] = int(states.max())
    return data, states, arc[None]


WEAK_PAIRS = _generator(_weak_pair, 4_000, Size(2, 3), 3)
WIDE_WEAK_PAIRS = _generator(_weak_pair, 4_000, Size(4, 300, 5), 4)


def _long_chain(draw: Draw) -> Case:
    """``(data, states)``. The chain's ends still agree, so an arc that closes it would score."""
    rows, columns, states = draw["rows"], draw["columns"], draw["states"]
    noise = np.full(columns, 1.0) if draw.flag("even noise", 0.3) else np.linspace(0.3, 1.7, columns)
    jumps = draw.rng.random((rows, columns)) < noise * min(0.25, draw.real("noise", 0.3, 1.5) / columns)
    jumps[:, 0] = True
    data = (jumps * draw.rng.integers(states, size=jumps.shape)).cumsum(axis=1) % states
    return np.ascontiguousarray(data[:, column_order(draw, columns)]), np.full(columns, states)


def column_order(draw: Draw, columns: int) -> Ints:
    causal = np.arange(columns)
    return draw.one_of(
        "order", {"causal": causal, "reversed": causal[::-1], "any": draw.rng.permutation(causal)}
    )


LONG_CHAINS = _generator(_long_chain, 1_000, Size(3, 300, 5), 3).narrowed({"rows": (1_000, 20_000)})


def rows_of(counts: Ints) -> Ints:
    """A shuffled table that has ``counts[cell]`` rows in each cell."""
    cells = np.array(list(itertools.product(*map(range, counts.shape))))
    return np.random.default_rng(0).permutation(cells.repeat(counts.ravel(), axis=0))


def _factor(draw: Draw, states: Sequence[int]) -> Ints:
    """Positive whole numbers that are greater where the variables agree, with their states renumbered."""
    codes = np.meshgrid(*(draw.rng.permutation(each) % min(states) for each in states), indexing="ij")
    if len(states) == 1:
        return draw.rng.integers(1, 4, states)
    return np.asarray(1 + draw.count("odds", 3, 8) * (np.ptp(codes, axis=0) == 0))


def _multiplied(draw: Draw, counts: Ints) -> Ints:
    counts = counts * max(_FEWEST_IN_A_CELL, -(-draw["rows"] // int(counts.sum())))
    draw.sizes["rows"] = int(counts.sum())
    return counts


def _three_variables(draw: Draw) -> Case:
    """``(counts, dag)``. A chain and a fork are one class, that of any product of two factors."""
    a, b, c = draw.rng.permutation(_numbers_of_states(draw, 3)).tolist()
    dag = np.zeros((3, 3), bool)
    if draw.flag("dependent", 0.7):
        dag[1, [0, 2]] = True
        counts = np.einsum("ab,bc->abc", _factor(draw, (a, b)), _factor(draw, (b, c)))
    else:
        counts = np.einsum("a,b,c->abc", *(_factor(draw, [each]) for each in (a, b, c)))
    counts = _multiplied(draw, counts)
    # A row or two more in most cells: no test notices, but every arc then adds a little likelihood.
    is_nudged = counts.min() >= 24 and draw.flag("a few rows more", 0.4)
    return counts + is_nudged * draw.rng.integers(3, size=counts.shape), dag


def _filling_every_cell(sizes: Sizes) -> int:
    """The most states at which the rows do so."""
    return int((sizes["rows"] / 30) ** (1 / sizes["columns"]))


THREE_VARIABLES = _with_states_up_to(
    _filling_every_cell, _generator(_three_variables, _FEWEST_EXACT_ROWS, Size(3, 3), 40)
)


def _independent_groups(draw: Draw) -> Case:
    """``(counts, groups)``: the product of a table for each group of variables."""
    columns = draw["columns"]
    states, groups = _numbers_of_states(draw, columns), np.arange(columns) % draw.count("groups", 2, columns)
    groups = draw.rng.permutation(groups)
    counts = np.ones(states, np.int64)
    for group in range(groups.max() + 1):
        factor = _factor(draw, states[groups == group].tolist()).reshape(np.where(groups == group, states, 1))
        # Each factor multiplies the rows, so the later ones are left flat once there are enough.
        counts *= factor if _FEWEST_IN_A_CELL * counts.sum() * factor.mean() <= 2 * draw["rows"] else 1
    return _multiplied(draw, counts), groups


INDEPENDENT_GROUPS = _with_states_up_to(
    _filling_every_cell,
    _generator(
        _independent_groups,
        _FEWEST_EXACT_ROWS,
        Size(2, 14, 5, lambda sizes: int(math.log2(sizes["rows"] / 30))),
        40,
    ),
)


def _noise(draw: Draw) -> Case:
    """``(rows, states, skew)``."""
    return draw["rows"], _numbers_of_states(draw, draw["columns"]), draw.real("skew", 1, 8)


NOISE = _generator(_noise, 1, Size(2, 40, 5), 300)


def _colliders(times: int = 8) -> tuple[Ints, ...]:
    """Each row of a conditional table has the same sum, so that the two parents are exactly independent."""
    binary = [[[7, 1], [4, 4]], [[3, 5], [1, 7]]]
    ternary = [[[6, 1, 1], [2, 5, 1]], [[3, 1, 4], [1, 2, 5]]]
    wide = [[[7, 1], [5, 3], [4, 4]], [[4, 4], [2, 6], [1, 7]]]
    shapes = ([4, 4], [4, 4], binary), ([3, 5], [5, 3], ternary), ([5, 3], [3, 2, 3], wide)
    return tuple(times * np.einsum("a,b,abc->abc", *map(np.array, factors)) for factors in shapes)


COLLIDERS = Inputs(
    {"rows": Size(4_096, 2**22, 5_000)},
    lambda draw: (_colliders(draw["rows"] // 512),),
    lambda sizes: _work({**sizes, "columns": 3, "states": 3}),
)


def _collider_with_a_child() -> Case:
    return rows_of(np.einsum("abc,cd->abcd", _colliders(1)[0], np.array([[7, 1], [2, 6]]))), np.full(4, 2)


COLLIDER_WITH_A_CHILD = Input("a collider with a child", _collider_with_a_child)

PARITY = Input(
    "a parity, which no single arc reveals",
    lambda: (np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]] * 10), np.full(3, 2)),
)
