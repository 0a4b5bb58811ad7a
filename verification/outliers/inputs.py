"""The generators of ``(points, n, k)``, and of a distributed method's ``m`` and ``nodes``."""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.outliers.api import MOST_NODES
from twinbench.verification.inputs import Draw, Inputs, Size, points
from twinbench.verification.inputs.draw import Sizes
from twinbench.verification.problem import Case

_GRID = 2.0**-10
_MOST_RANKED = 1_200
"""No search can prune when n is the number of rows, so on more rows it would cost more than was planned."""


def _with_counts(draw: Draw, values: Floats) -> Case:
    # With all rows ranked, an error in any one weight shows.
    ranks_all = len(values) <= _MOST_RANKED and draw.flag("all rows ranked", 0.15)
    draw.sizes.update(
        n=len(values) if ranks_all else min(draw["n"], len(values)), k=min(draw["k"], len(values) - 1)
    )
    return values, draw.sizes["n"], draw.sizes["k"]


def _work(sizes: Sizes) -> float:
    """Of a k-d tree, which visits about twice as many rows with each further column, until it visits all."""
    rows, columns, k = sizes["rows"], sizes["columns"], sizes["k"]
    visited = min(rows, (k + 8) * 2.0 ** min(columns - 1, 30))
    return 300 + rows * (1 + 0.2 * k + columns * (0.1 + 0.002 * visited)) + sizes["n"]


ANY = (
    points()
    .then(
        _with_counts,
        n=Size(1, 2**20, 200, lambda sizes: sizes["rows"]),
        k=Size(1, 2**14, 200, lambda sizes: sizes["rows"] - 1),
    )
    .costing(_work)
)

FOR_THE_REFERENCE = ANY.costing(
    lambda sizes: _work(sizes) + sizes["rows"] ** 2 * 0.005 * (4 + sizes["columns"])
)
"""The reference's time is quadratic."""


def _on_a_grid(_draw: Draw, values: Floats, *counts: int) -> Case:
    scale = 2.0 ** np.frexp(np.abs(values).max())[1] / 16
    return np.round(values / scale / _GRID) * _GRID, *counts


ON_A_GRID = ANY.then(_on_a_grid)
"""Coordinates are modest multiples of 2**-10, so that shifts and scalings are exact, even in float32."""


def on_nodes(inputs: Inputs) -> Inputs:
    """With `m` and `nodes`. Either may outnumber the rows."""

    def work(sizes: Sizes) -> float:
        """A solving set has some multiple of n + k rows, and each node compares its own with all of them."""
        members = min(
            sizes["rows"], sizes["m"] + 8 * (sizes["n"] + sizes["k"]) * 1.5 ** min(sizes["columns"], 30)
        )
        rounds = 1 + min(sizes["rows"], 20 * (sizes["n"] + sizes["k"])) / (1 + sizes["m"] ** 0.8)
        return float(inputs.work(sizes) + 0.005 * members * sizes["rows"] + 40 * rounds * sizes["nodes"])

    extended = inputs.then(
        lambda draw, *case: (*case, draw["m"], draw["nodes"]),
        m=Size(1, 2**12, 100),
        nodes=Size(1, MOST_NODES, 12),
    )
    return extended.costing(work)
