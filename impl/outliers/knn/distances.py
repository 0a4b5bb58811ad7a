"""Exact squared distances from a tile of queries to other rows.

The tile is stored by columns, ``[columns, lanes]``, so one vector instruction serves all its queries, and
each lane adds its squares column by column, as the reference does.
"""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.vectors import Vector, Vectors, load, splat, splat_at

PADDING_ROWS = 3
"""`four_squares` may read this many rows past the last."""


def padded(storage: Floats) -> Floats:
    """Set the last `PADDING_ROWS` of `storage` to infinity, and return the rows before them."""
    storage[-PADDING_ROWS:] = np.inf
    return storage[:-PADDING_ROWS]


@force_inlined
def fill_tile(tile: Vectors, points: Vectors, first: int) -> None:
    """Set the lanes of `tile` to the rows from `first` on, repeating the last row if they run out."""
    for place in range(tile.shape[1]):
        row = min(first + place, len(points) - 1)
        for column in range(len(tile)):
            no_unroll()
            tile[column, place] = points[row, column]


@force_inlined
def add_square(total: Vector, gap: Vector) -> Vector:
    return total + gap * gap


@force_inlined
def four_squares(tile: Floats, points: Floats, row: int) -> tuple[Vector, Vector, Vector, Vector]:
    """The squared distances from `tile` to four rows of `padded` points. Four sums hide latency."""
    a = b = c = d = splat(0.0)
    for column in range(len(tile)):
        no_unroll()
        queries = load(tile, column)
        a = add_square(a, queries - splat_at(points, row, column))
        b = add_square(b, queries - splat_at(points, row + 1, column))
        c = add_square(c, queries - splat_at(points, row + 2, column))
        d = add_square(d, queries - splat_at(points, row + 3, column))
    return a, b, c, d
