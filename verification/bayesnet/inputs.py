"""The hard and the large inputs."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from twinbench.core.arrays import Bools, Ints
from twinbench.reference import bayesnet as reference
from twinbench.verification.problem import Case, Input, changed


def _family(rows: int, states: Sequence[int], unseen: int = 0) -> Case:
    """A child in the first column that follows its parents, which are listed backwards, but for noise."""
    random = np.random.default_rng(rows)
    data = random.integers(states, size=(rows, len(states)))
    follows = random.random(rows) < 0.6
    data[follows, 0] = data[follows, 1:].sum(axis=1) % states[0]
    return data, np.array(states) + unseen, 0, tuple(range(len(states) - 1, 0, -1))


def _long_keys(parents: int, states: int) -> Case:
    """Each parent alone tells some rows apart, so a key that loses any digit merges configurations."""
    configurations = np.vstack([np.zeros(parents, np.int64), np.eye(parents, dtype=np.int64)])
    configurations = np.vstack([configurations, states - 1 - configurations]).repeat(3, axis=0)
    child = np.random.default_rng(parents).integers(2, size=len(configurations))
    data = np.column_stack([child, configurations])
    return data, np.array([2] + [states] * parents), 0, tuple(range(1, parents + 1))


def _gapped(rows: int) -> Case:
    """Every state of each parent occurs, and some pairs of them never."""
    data, *rest = _family(rows, [3, 2, 3])
    data[:, 2] = np.maximum(data[:, 2], 2 * data[:, 1])
    return data, *rest


def _crowded(rows: int) -> Case:
    data, *rest = _gapped(rows)
    data[rows // 50 :] = data[0]
    return data, *rest


def _listed(rows: list[list[int]], states: list[int], child: int, parents: tuple[int, ...]) -> Case:
    return np.array(rows), np.array(states), child, parents


HARD_FAMILIES = (
    Input("one row", partial(_family, 1, [3, 2])),
    Input(
        "an unseen state of the child", partial(_listed, [[0, 0], [1, 1], [0, 1], [1, 1]], [2, 3], 1, (0,))
    ),
    Input(
        "configurations that never occur",
        partial(_listed, [[0, 0, 0], [1, 1, 1], [2, 2, 2], [0, 0, 1], [3, 3, 3]], [4, 4, 4], 2, (0, 1)),
    ),
    Input("unseen states of every variable", partial(_family, 40, [2, 3, 2], unseen=2)),
    Input("a constant child", partial(_family, 30, [1, 3])),
    Input("a constant parent", partial(_family, 30, [3, 2, 1])),
    *(Input(f"{rows} rows", partial(_family, rows, [3, 2, 4])) for rows in (63, 64, 65, 129, 513, 1025)),
    Input("four parents of unlike sizes", partial(_family, 700, [3, 2, 5, 3, 4])),
    Input("720 configurations", partial(_family, 2000, [2, 2, 3, 4, 5, 6])),
    Input("three parents of over 10 states", partial(_family, 1200, [2, 12, 13, 12])),
    Input("3000 rows that miss some configurations", partial(_gapped, 3000)),
    Input("a child of 300 states", partial(_family, 1500, [300, 2])),
    Input("a parent of 300 states", partial(_family, 1500, [2, 3, 300])),
    Input("2^17 configurations", partial(_long_keys, 17, 2)),
    Input("2^34 configurations", partial(_long_keys, 17, 4)),
    Input("2^70 configurations", partial(_long_keys, 70, 2)),
)

LARGE_FAMILIES = (
    Input("a cell of over 2^16 rows", partial(_crowded, 70_001), large=True),
    Input("codes past 2^16", partial(_family, 20_000, [2, 70_000]), large=True),
    Input("100,003 rows in over 2^16 cells", partial(_family, 100_003, [5, 6, 7, 8, 9, 10]), large=True),
    Input("2^19 + 1 rows", partial(_family, 2**19 + 1, [3, 4]), large=True),
)


ONE_TABLE = (Input("5 variables in 60 rows", lambda: _family(60, [2, 3, 2, 2, 3])[:2]),)
WIDER_TABLE = (Input("6 variables in 60 rows", lambda: _family(60, [2, 3, 2, 2, 3, 2])[:2]),)


def with_ess(inputs: Sequence[Input], ess: float) -> tuple[Input, ...]:
    return changed(inputs, lambda case: (*case, ess), f", ess = {ess:g}")


def _shuffled(dag: Bools) -> Bools:
    order = np.random.default_rng(len(dag)).permutation(len(dag))
    return dag[np.ix_(order, order)]


def _dag(*arcs: str) -> Case:
    ends = np.array([[int(end) for end in arc] for arc in arcs])
    dag = np.zeros((ends.max() + 1,) * 2, bool)
    dag[ends[:, 0], ends[:, 1]] = True
    return (dag,)


def _random_dag(size: int, parents: float) -> Case:
    return (_shuffled(np.triu(np.random.default_rng(size).random((size, size)) < 2 * parents / size, 1)),)


def _collider_and_chain(size: int) -> Case:
    dag = np.eye(size, k=1, dtype=bool)
    dag[0, 1], dag[0, 2] = False, True
    return (_shuffled(dag),)


HARD_DAGS = (
    Input("Meek's first rule, down a chain", partial(_dag, "64", "54", "43", "32", "21", "10")),
    Input("Meek's second rule", partial(_dag, "02", "12", "23", "13")),
    Input("Meek's third rule", partial(_dag, "01", "02", "03", "13", "23", "34")),
    Input("a shielded collider", partial(_dag, "01", "02", "12", "23")),
)

LARGE_DAGS = (
    Input("a dense DAG of 20 variables", partial(_random_dag, 20, 6), large=True),
    Input("a complete DAG of 34 variables", partial(_random_dag, 34, 34), large=True),
    Input("a collider above a chain of 70", partial(_collider_and_chain, 70), large=True),
    Input("a random DAG of 130 variables", partial(_random_dag, 130, 2), large=True),
    Input("a sparse DAG of 300 variables", partial(_random_dag, 300, 1), large=True),
)


def rows_of(counts: Ints) -> Ints:
    """A shuffled table that has ``counts[cell]`` rows in each cell."""
    cells = np.array(list(itertools.product(*map(range, counts.shape))))
    return np.random.default_rng(0).permutation(cells.repeat(counts.ravel(), axis=0))


def _counts(formula: str, times: int, *factors: Sequence[object]) -> Ints:
    counts: Ints = times * np.einsum(f"{formula}->abc", *map(np.array, factors))
    return counts


# Each row of a conditional table has the same sum, so the products are exactly proportional to the joint.
_TWO_TWO, _TWO_THREE, _THREE_TWO = [[7, 1], [2, 6]], [[5, 2, 1], [1, 2, 5]], [[7, 1], [4, 4], [1, 7]]


def _chain(times: int) -> Case:
    return _counts("a,ab,bc", times, [3, 5], _TWO_THREE, _THREE_TWO), *_dag("01", "12")


def _independent() -> Case:
    return _counts("a,b,c", 8, [3, 5], [1, 3, 4], [6, 2]), np.zeros((3, 3), bool)


def _nearly(counts: Ints, dag: Bools) -> Case:
    """A row or two more in most cells: no test notices, but every arc now adds a little likelihood."""
    return counts + np.random.default_rng(0).integers(3, size=counts.shape), dag


THREE_VARIABLES = (
    Input("a chain", partial(_chain, 8)),
    Input("a fork", lambda: (_counts("b,ba,bc", 8, [5, 3], _TWO_TWO, _TWO_THREE), *_dag("10", "12"))),
    Input("independent variables", _independent),
    Input("independent variables, but for a few rows", lambda: _nearly(*_independent())),
    Input("a chain of 66,048 rows", partial(_chain, 129), large=True),
)


def _colliders() -> Case:
    binary = [[[7, 1], [4, 4]], [[3, 5], [1, 7]]]
    ternary = [[[6, 1, 1], [2, 5, 1]], [[3, 1, 4], [1, 2, 5]]]
    wide = [[[7, 1], [5, 3], [4, 4]], [[4, 4], [2, 6], [1, 7]]]
    shapes = ([4, 4], [4, 4], binary), ([3, 5], [5, 3], ternary), ([5, 3], [3, 2, 3], wide)
    return (tuple(_counts("a,b,abc", 8, *factors) for factors in shapes),)


COLLIDERS = (Input("three colliders", _colliders),)


def _sampled(variables: int, rows: int, states: tuple[int, int] = (2, 3)) -> Case:
    network = reference.random_network(variables, states=states, seed=1)
    return network.sampler(network.model, rows, 0).T.astype(np.int64), network.states


def _ring(size: int, step: int) -> Case:
    """Neighbours around a ring tend to agree, each pair less than the last. It tempts a long cycle."""
    cells = np.indices((2,) * size)
    odds = np.arange(size + 1, 1, -1).reshape(-1, *[1] * size)
    counts = np.where(cells == np.roll(cells, -1, axis=0), odds, 1).prod(axis=0)
    return rows_of(counts * (2000 // counts.sum() + 1)).take(step * np.arange(size), axis=1), np.full(size, 2)


def _collider_with_a_tail() -> Case:
    counts = np.einsum("abc,cd->abcd", _colliders()[0][0] // 8, np.array(_TWO_TWO))
    return rows_of(counts), np.full(4, 2)


TAILED_COLLIDER = (Input("a collider with a child", _collider_with_a_tail),)

HARD_TABLES = (
    Input("one row", lambda: _family(1, [2, 3, 2])[:2]),
    Input("one variable", lambda: _family(9, [3])[:2]),
    Input("a constant column and unseen states", lambda: _family(65, [3, 1, 2], unseen=1)[:2]),
    Input("three equal columns", lambda: (np.arange(129)[:, None].repeat(3, axis=1) % 2, np.full(3, 2))),
    Input("a ring of 4 variables", partial(_ring, 4, 1)),
    Input("a ring of 4 variables, backwards", partial(_ring, 4, -1)),
    Input("a ring of 5 variables", partial(_ring, 5, 1)),
)

SAMPLED_TABLES = (
    Input("5 variables in 513 rows", partial(_sampled, 5, 513)),
    Input("4 variables of up to 40 states", partial(_sampled, 4, 700, (3, 40))),
)

PARITY = Input(
    "a parity, which no single arc reveals",
    lambda: (np.array([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]] * 10), np.full(3, 2)),
)
