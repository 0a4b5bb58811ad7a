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

    SciPy's k-d tree takes direct differences, and shares no code with either twin. It would scan all the
    copies of a row for each of them, so it gets only the copies that can matter, and each point once.
    """
    from scipy.spatial import cKDTree

    order, copy_number = _by_copies(among)
    tree = cKDTree(among[order[copy_number < count]], compact_nodes=False)
    if points is not among:
        order, copy_number = _by_copies(points)
    distinct = points[order[copy_number == 0]]
    # Near points search the same leaves, which then stay in the cache.
    nearby = np.argsort(distinct[:, 0])
    step, sums = (1 << 22) // count + 1, np.empty(len(distinct))
    workers = len(usable_cores()) if len(points) * count > 1 << 16 else 1
    for start in range(0, len(distinct), step):
        block = nearby[start : start + step]
        sums[block] = tree.query(distinct[block], np.arange(1, count + 1), workers=workers)[0].sum(axis=1)
    found = np.empty(len(points))
    found[order] = sums[np.cumsum(copy_number == 0) - 1]
    return found


def _by_copies(points: Floats) -> tuple[Ints, Ints]:
    """An order in which equal rows are mostly together, and how many equal ones come just before each."""
    bits = np.ascontiguousarray(points, np.float64).view(np.uint64)
    odd = np.arange(1, 2 * points.shape[1], 2, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    order = np.argsort((bits ^ bits >> np.uint64(29)) @ odd)
    ordered, places = points[order], np.arange(len(points))
    starts = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])[: len(points)]
    return order, places - np.maximum.accumulate(places * starts)


def true_weights(points: Floats, k: int) -> Floats:
    """Every row's weight: a row is its own nearest, at no distance."""
    return nearest_sums(points, points, k + 1)
