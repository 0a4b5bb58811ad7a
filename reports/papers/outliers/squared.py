"""Whether squared distances, which the thesis's program mentions, explain its solving sets of Poker."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from pandas import DataFrame

from twinbench.core.arrays import Floats
from twinbench.core.outliers.generators import poker
from twinbench.core.outliers.results import Search
from twinbench.reports.document import Block, Table
from twinbench.reports.papers.experiment import Experiment, Request, Row, Step
from twinbench.reports.papers.outliers.sets import USUAL

_ROWS = 50_000
"""The twins sum distances alone, and NumPy would take too long on the thesis's million."""
_WEIGHTS = {"Distances": 1, "Squared distances": 2}


def solving_set_size(points: Floats, power: int, n: int, k: int, m: int) -> int:
    """Where a weight sums distances to a `power`. The coordinates must be small whole numbers."""
    values = points.astype(np.float32)
    norms, weights = (values**2).sum(axis=1), list[float]()
    active, nearest = np.arange(len(values)), np.full((len(values), k), np.inf, np.float32)
    candidates = Search(n, k, "solving-set", m, 1, 0, (len(values),)).first_candidates()
    while len(candidates):
        terms = (norms[candidates, None] + norms - 2 * values[candidates] @ values.T) ** (power / 2)
        terms[np.arange(len(candidates)), candidates] = np.inf
        weights += np.partition(terms, k - 1)[:, :k].sum(axis=1).tolist()
        nearest = np.partition(np.hstack([nearest, terms.T[active]]), k - 1)[:, :k]
        bounds = nearest.sum(axis=1)
        heavy = (bounds > sorted(weights)[-n]) & ~np.isin(active, candidates)
        active, nearest = active[heavy], nearest[heavy]
        candidates = active[np.argsort(-bounds[heavy], kind="stable")[:m]]
    return len(weights)


def _sizes(name: str, with_class: bool) -> Iterator[Row]:
    points = poker(_ROWS, with_class=with_class)
    yield {"set": name} | {kind: solving_set_size(points, power, **USUAL) for kind, power in _WEIGHTS.items()}


def _steps(request: Request) -> Iterator[Step]:
    if request.full:
        for name, with_class in ("Poker", False), ("Poker with its class", True):
            yield Step(name, partial(_sizes, name, with_class))


def _exhibits(rows: DataFrame) -> Iterator[Block]:
    cells = [[name, *(f"{size:,}" for size in sizes)] for name, *sizes in rows.itertuples(index=False)]
    yield Table(f"The solving set of {_ROWS:,} hands, by what a weight sums", ["Set", *_WEIGHTS], cells)


EXPERIMENT = Experiment(
    "Squared distances",
    "The thesis defines a weight as a sum of distances, but its program has only a squared distance. This "
    "shows how much that changes a solving set of Poker.",
    _steps,
    (),
    _exhibits,
)
