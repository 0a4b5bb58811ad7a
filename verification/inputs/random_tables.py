"""Tables of discrete data."""

from collections.abc import Callable

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.verification.inputs.draw import Data, Draw
from twinbench.verification.inputs.generator import Bounds, Inputs, Size, Source
from twinbench.verification.inputs.parts import some

MOST_BITS = 900
"""The columns have under 2^900 configurations together, so that a prior for each is still a float."""
_KEY_BITS = 8, 15, 16, 24, 31, 32, 53, 63, 64
"""The widths in which code packs a cell's states into one number."""


def tables(rows: Bounds | None = None, columns: Bounds | None = None, states: Bounds | None = None) -> Inputs:
    """Generates ``(data, states)``: int64 codes ``[rows, columns]``, and each column's number of states.

    Some declared states may not occur. A bound is a most, or a least and a most.
    """
    sizes = {
        "rows": Size(1, 5_000_000, 200).within(rows),
        "columns": Size(1, 300, 72).within(columns),
        "states": Size(1, 2**20, 40).within(states),
    }

    def build(draw: Draw) -> tuple[Ints, Ints]:
        data, declared = _part_of_data(draw) if draw.data else _compose(draw)
        if rng := draw.editing:
            _edit(rng, data, declared, sizes["states"].high)
        kept = draw.kept("columns", len(declared), sizes["columns"].low)
        draw.sizes["states"] = int(declared[kept].max())
        data = data[draw.kept("rows", len(data), sizes["rows"].low)]
        return np.ascontiguousarray(data[:, kept]), declared[kept]

    return Inputs(
        sizes,
        build,
        lambda sizes: (sizes["rows"] + 200) * (0.1 + 0.06 * sizes["columns"]) + 0.02 * sizes["states"],
        Source("table", _bounds),
    )


def _bounds(data: Data) -> dict[str, tuple[int, int]]:
    codes, states = data
    return {"rows": (1, len(codes)), "columns": (1, len(states)), "states": (int(states.max()),) * 2}


def _part_of_data(draw: Draw) -> tuple[Ints, Ints]:
    codes, states = draw.data
    columns = some(draw, "columns taken", draw["columns"], len(states))
    columns = columns[np.log2(states[columns]).cumsum() < MOST_BITS]
    return codes[some(draw, "rows taken", draw["rows"], len(codes))][:, columns], states[columns]


def _compose(draw: Draw) -> tuple[Ints, Ints]:
    declared = _declare(draw)
    seen = declared
    if draw.flag("unseen states", 0.3):
        seen = np.minimum(declared - (declared > 1), draw.count("seen states", 1, draw["states"]))
        seen = np.where(draw.rng.random(len(seen)) < 0.7, seen, declared)
    data = draw.one_of("base", _BASES)(draw, draw["rows"], seen)
    for name, (chance, change) in _CHANGES.items():
        if draw.flag(name, chance):
            change(draw, data, seen)
    return draw.one_of("codes", _CODES)(data, seen, declared), declared


def _declare(draw: Draw) -> Ints:
    """The numbers of states."""
    most, columns = draw["states"], draw["columns"]
    room = columns * (most.bit_length() - 1)
    words = [bits for bits in _KEY_BITS if bits < room][-3:]
    if words and draw.flag("cells just past a word", 0.3):
        # Powers of two make a key that overflows lose whole digits. One column takes it past the word.
        word = words[-draw.count("word", 1, len(words))]
        bits = min(room, word + draw.count("bits past the word", 1, word // columns + 1))
        return np.asarray(2 ** draw.rng.permutation((bits + np.arange(columns)) // columns))
    kinds: dict[str, Callable[[], np.ndarray]] = {
        "equal": lambda: np.full(columns, most),
        "mostly binary": lambda: np.full(columns, min(most, 2)),
        "mostly few": lambda: draw.rng.integers(min(most, 2), min(most, 5) + 1, columns),
        "powers of two": lambda: 2 ** draw.rng.integers(most.bit_length(), size=columns),
        "any": lambda: np.ceil(most ** draw.rng.random(columns)),
    }
    declared = draw.one_of("numbers of states", kinds)().astype(np.int64)
    declared[draw.rng.integers(columns)] = most
    while np.log2(declared).sum() >= MOST_BITS - 1:
        declared = (declared + 1) // 2
    return declared


def _edit(rng: np.random.Generator, data: Ints, declared: Ints, most_states: int) -> None:
    """Change one cell, swap two cells of a column, which keeps its counts, or declare one more state."""
    (row, other), column, roll = rng.integers(len(data), size=2), rng.integers(len(declared)), rng.random()
    if roll < 0.25:
        declared[column] = min(declared[column] + 1, max(most_states, declared[column]))
    elif roll < 0.5:
        data[[row, other], column] = data[[other, row], column]
    else:
        data[row, column] = (data[row, column] + 1) % declared[column]


def _uniform(draw: Draw, rows: int, seen: Ints) -> Ints:
    return (draw.rng.random((rows, len(seen))) * seen).astype(np.int64)


def _skewed(draw: Draw, rows: int, seen: Ints) -> Ints:
    return (draw.rng.random((rows, len(seen))) ** draw.real("skew", 2, 1000, 2) * seen).astype(np.int64)


def _every_configuration(draw: Draw, rows: int, seen: Ints) -> Ints:
    """In turn, so that the columns are as independent as counts can be."""
    strides = np.minimum(np.cumprod([1.0, *seen[:-1]]), rows).astype(np.int64)
    return np.asarray(np.arange(rows)[:, None] // strides % seen)


def _few_distinct(draw: Draw, rows: int, seen: Ints) -> Ints:
    distinct = _uniform(draw, draw.count("distinct rows", 1, rows), seen)
    return distinct[(len(distinct) * draw.rng.random(rows) ** 2).astype(np.int64)]


def _near_identical(draw: Draw, rows: int, seen: Ints) -> Ints:
    """Each row differs from one of three in one cell, so a key that loses any digit merges configurations."""
    centres = np.stack([seen - 1, 0 * seen, _uniform(draw, 1, seen)[0]])
    data: Ints = centres[draw.rng.integers(draw.count("centres", 1, 3), size=rows)]
    for _ in range(2):
        cells = np.arange(rows), draw.rng.integers(len(seen), size=rows)
        steps = 1 << draw.rng.integers(seen[cells[1]].max().item().bit_length(), size=rows)
        data[cells] = (data[cells] - steps * draw.rng.integers(2, size=rows)) % seen[cells[1]]
    return data


_BASES: dict[str, Callable[[Draw, int, Ints], Ints]] = {
    "uniform": _uniform,
    "every configuration": _every_configuration,
    "skewed": _skewed,
    "few distinct rows": _few_distinct,
    "near-identical rows": _near_identical,
}


def _strength(draw: Draw, name: str, rows: int) -> float:
    """From what no test notices, through every size of p-value, to no noise at all."""
    return draw.real(name, min(0.5, rows**-0.5), 1.0)


def _add_common_cause(draw: Draw, data: Ints, seen: Ints) -> None:
    cause = draw.rng.integers(seen.max(), size=(len(data), 1))
    follows = draw.rng.random(data.shape) < _strength(draw, "pull of the cause", len(data)) ** 0.5
    np.copyto(data, cause % seen, where=follows)


def _add_a_sum(draw: Draw, data: Ints, seen: Ints) -> None:
    """One column follows the sum of all the others, so that no smaller set of columns shows a dependence."""
    column = draw.rng.integers(len(seen))
    follows = draw.rng.random(len(data)) < _strength(draw, "pull of the sum", len(data))
    data[follows, column] = (data[follows].sum(axis=1) - data[follows, column]) % seen[column]


def _repeat_a_row(draw: Draw, data: Ints, seen: Ints) -> None:
    """One cell gets a threshold's worth of rows, or all but a few."""
    rows = len(data)
    count = (
        rows - draw.count("others", 0, rows // 8) if draw.flag("most", 0.6) else draw.count("equal", 1, rows)
    )
    data[some(draw, "equal at", count, rows)] = data[draw.rng.integers(rows)]


def _add_rare_states(draw: Draw, data: Ints, seen: Ints) -> None:
    """The last state of each column occurs only in a few rows."""
    np.minimum(data, np.maximum(seen - 2, 0), out=data)
    data[some(draw, "rare at", draw.count("rare", 1, 4), len(data))] = seen - 1


def _hold_a_column_constant(draw: Draw, data: Ints, seen: Ints) -> None:
    column = draw.rng.integers(len(seen))
    data[:, column] = data[0, column]


def _copy_a_column(draw: Draw, data: Ints, seen: Ints) -> None:
    source, column = draw.rng.integers(len(seen), size=2)
    data[:, column] = data[:, source] % seen[column]


def _sort(draw: Draw, data: Ints, seen: Ints) -> None:
    data[:] = data[np.lexsort(data.T[:3])]


_CHANGES: dict[str, tuple[float, Callable[[Draw, Ints, Ints], None]]] = {
    "a common cause": (0.35, _add_common_cause),
    "a sum": (0.15, _add_a_sum),
    "a copied column": (0.1, _copy_a_column),
    "a constant column": (0.1, _hold_a_column_constant),
    "a crowded cell": (0.25, _repeat_a_row),
    "rare states": (0.12, _add_rare_states),
    "sorted": (0.15, _sort),
}
"""Each with its chance. They are made in this order."""

_CODES: dict[str, Callable[[Ints, Ints, Ints], Ints]] = {
    "lowest": lambda data, seen, declared: data,
    "highest": lambda data, seen, declared: declared - 1 - data,
    "a power of two apart": lambda data, seen, declared: data << np.log2(declared // seen).astype(np.int64),
}
"""Which of the declared states are the ones that occur."""
