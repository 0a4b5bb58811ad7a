"""The method ``auto``, which proves that most rows are light without finding their neighbours.

Every row gets a cheap upper bound. Rows are then weighed in growing batches, by falling bound. Each batch
raises the cutoff, which drops the rows whose bounds are under it, and cuts short the queries of the next.

Over ranks, each does this on its own rows: more rows can only lower a weight, so its bounds hold.
"""

import numpy as np

from twinbench.core.arrays import Bools, Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers import bounds
from twinbench.impl.outliers.index import MANY_COLUMNS, code_frame, index_for
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.scales import Scales
from twinbench.impl.outliers.screening import CodeIndex
from twinbench.impl.outliers.tree import ROOT, SMALLEST_LEAF, grow, plant

FIRST_LEAVES = 32
"""About how many leaves the tree's first stage makes."""

STEP = 16
"""Each stage divides the size of a leaf by this, and each batch multiplies the rows weighed by it."""

SPARE = 6
"""The suspects weighed beyond n, since bounds rank rows only roughly."""


def nested_loop(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Weigh every row against an index of one leaf, which is to compare all pairs."""
    scales = Scales(points, search, ranks)
    with scales.working():
        index = index_for(points, leaf=len(points) + 1)
    scales.weigh(index, np.arange(len(points)))
    return scales.result()


def auto(points: Floats, search: Search, ranks: Ranks) -> Top:
    scales = Scales(points, search, ranks)
    index, places, bound = _bound_by_codes(points, scales) or _bound_by_tree(points, search, scales)
    batch = search.n + SPARE
    while any(scales.gather(len(places))):
        chosen = _greatest(batch, bound)
        scales.weigh(index, places[chosen])
        left = np.flatnonzero((bound >= scales.leaders.cutoff) & ~chosen)
        left = left[scales.leaders.yield_to(scales.rows(index, places[left]), bound[left])]
        places, bound, batch = places[left], bound[left], batch * STEP
    return scales.result()


def _greatest(count: int, values: Floats) -> Bools:
    if count >= len(values):
        return np.ones(len(values), bool)
    floor = np.partition(values, -count)[-count]
    chosen: Bools = values > floor
    chosen[np.flatnonzero(values == floor)[: count - np.count_nonzero(chosen)]] = True
    return chosen


def _bound_by_codes(points: Floats, scales: Scales) -> tuple[CodeIndex, Ints, Floats] | None:
    """Where codes suit: under an infinite cutoff, each query gives up with a bound after its first leaves."""
    with scales.working():
        if not (frame := code_frame(points)):
            return None
        index, places = CodeIndex(points, frame), np.arange(len(points))
    return index, places, scales.local_weights(index, places, np.inf)


def _bound_by_tree(points: Floats, search: Search, scales: Scales) -> tuple[TreeIndex, Ints, Floats]:
    """Grow a tree in stages; return it, the places of the rows that may be outliers, and their bounds.

    After each stage the rows with the greatest bounds are weighed, and light leaves grow no further.
    """
    with scales.working():
        tree = plant(points, max(SMALLEST_LEAF, search.k + 1))
    index, summaries, leaves = TreeIndex(tree), bounds.blank(tree, search.k), np.array([ROOT])
    # Stages are collective, and in many columns another rank may have taken to codes.
    staged = points.shape[1] < MANY_COLUMNS
    largest = max(search.shares) // max(FIRST_LEAVES, 2 * search.n) if staged else 0
    while True:
        with scales.working():
            leaves = grow(tree, leaves, largest)
            leaves = leaves[tree.stop[leaves] > 0]
            bounds.summarise(tree, summaries, leaves)
            if largest < 4 * tree.least:
                return index, *bounds.heavy_rows(tree, summaries, leaves, scales.leaders.cutoff)
        heaviest = leaves[_greatest(search.n + SPARE, summaries.bound[leaves])]
        scales.weigh(index, np.sort(summaries.suspect[heaviest]))
        leaves, largest = leaves[summaries.bound[leaves] >= scales.leaders.cutoff], largest // STEP
