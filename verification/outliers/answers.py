"""An answer's standard form, and the true weights that it is held to."""

from typing import Any, NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.cores import usable_cores
from twinbench.core.outliers.results import Top
from twinbench.core.outliers.stats import Stats
from twinbench.verification.expect import expect


class Found(NamedTuple):
    rows: Ints
    weights: Floats
    solving_set: Ints
    stats: Stats | None = None


def accept_top(answer: Any, points: Floats, n: int, *_: int) -> Found:
    """``(rows, weights)``, or what our own ``top`` returns."""
    if isinstance(answer, Top):
        return accept_top((answer.rows, answer.weights), points, n)._replace(stats=answer.stats)
    rows, weights = _parts(answer, "rows", "weights")
    rows, weights = _row_numbers("rows", rows, len(points)), np.asarray(weights)
    expect(len(rows) == n, f"rows: got {len(rows)}, expected n = {n}")
    expect(len(np.unique(rows)) == n, "rows: a row is reported twice")
    expect(weights.shape == (n,), f"weights: got shape {weights.shape}, expected shape {(n,)}")
    expect(weights.dtype.kind in "iuf", f"weights: got {weights.dtype} values, expected real numbers")
    return Found(rows, weights.astype(np.float64), rows[:0])


def accept_solving_set(answer: Any, points: Floats, n: int, *_: int) -> Found:
    """``(rows, weights, solving_rows)``, or what our own ``top`` returns."""
    if isinstance(answer, Top):
        top, members = answer, answer.solving_set
    else:
        *top, members = _parts(answer, "rows", "weights", "solving_rows")
    members = _row_numbers(
        "solving_rows", sorted(members) if isinstance(members, set) else members, len(points)
    )
    expect(len(np.unique(members)) == len(members), "solving_rows: a row is listed twice")
    return accept_top(top, points, n)._replace(solving_set=np.sort(members))


def _parts(answer: Any, *names: str) -> Any:
    fits = isinstance(answer, tuple | list) and len(answer) == len(names)
    expect(fits, f"expected ({', '.join(names)}), got {answer!r:.80}")
    return answer


def _row_numbers(name: str, given: Any, count: int) -> Ints:
    rows = np.asarray(given)
    expect(rows.ndim == 1, f"{name}: got shape {rows.shape}, expected one dimension")
    expect(rows.dtype.kind in "iu" or not len(rows), f"{name}: got {rows.dtype} values, expected integers")
    expect(np.all((rows >= 0) & (rows < count)), f"{name}: a row lies outside 0 to {count - 1}")
    return rows.astype(np.int64)


def nearest_sums(points: Floats, among: Floats, count: int) -> Floats:
    """The sum of each point's `count` least distances to `among`, or infinity if there are too few.

    SciPy's k-d tree takes direct differences, and shares no code with either twin.
    """
    from scipy.spatial import cKDTree

    tree, step = cKDTree(among), (1 << 22) // count + 1
    workers = len(usable_cores()) if len(points) * count > 1 << 16 else 1
    sums = np.empty(len(points))
    for start in range(0, len(points), step):
        found, _ = tree.query(points[start : start + step], np.arange(1, count + 1), workers=workers)
        sums[start : start + step] = found.sum(axis=1)
    return sums


def true_weights(points: Floats, k: int) -> Floats:
    """Every row's weight: a row is its own nearest, at no distance."""
    return nearest_sums(points, points, k + 1)
