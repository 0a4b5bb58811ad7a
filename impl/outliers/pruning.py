"""The method ``auto``, which proves that most rows are light without finding their neighbours.

A tree grows in stages. After each, the rows with the greatest bounds are weighed, which raises the cutoff,
and leaves whose bounds fall below it grow no further. The rows that survive are weighed by falling bound.

Over ranks, each does this on its own rows: more rows can only lower a weight, so its bounds hold.
"""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers import bounds
from twinbench.impl.outliers.index import MANY_COLUMNS, code_frame
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.screening import CodeIndex
from twinbench.impl.outliers.scales import Scales
from twinbench.impl.outliers.tree import ROOT, SMALLEST_LEAF, full_tree, grow, plant

FIRST_LEAVES = 32
"""About how many leaves the first stage makes."""
STAGE = 16
"""Each stage divides the size of a leaf by this, and each batch multiplies the rows weighed by it."""
SPARE = 6
"""The suspects weighed beyond n, since bounds rank rows only roughly."""


def nested_loop(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Weigh every row against a tree of one leaf, which is to compare all pairs."""
    frame, whole = code_frame(points), len(points) + 1
    scales = Scales(
        points,
        lambda: CodeIndex(points, frame, whole) if frame else TreeIndex(full_tree(points, whole)),
        search,
        ranks,
    )
    scales.weigh(np.arange(len(points)))
    return scales.result()


def auto(points: Floats, search: Search, ranks: Ranks) -> Top:
    if frame := code_frame(points):
        scales = Scales(points, lambda: CodeIndex(points, frame), search, ranks)
        places = np.arange(len(points))
        bound = scales.bounds(places, np.inf)
    else:
        scales = Scales(
            points, lambda: TreeIndex(plant(points, max(SMALLEST_LEAF, search.k + 1))), search, ranks
        )
        places, bound = _survivors(scales, search)
    batch = search.n + SPARE
    while any(scales.gather(len(places))):
        chosen = (
            bound >= np.partition(bound, -batch)[-batch] if batch < len(bound) else np.ones(len(bound), bool)
        )
        chosen[np.flatnonzero(chosen)[2 * batch :]] = False
        scales.weigh(places[chosen])
        left = np.flatnonzero((bound >= scales.leaders.cutoff) & ~chosen)
        left = left[scales.leaders.yield_to(scales.rows(places[left]), bound[left])]
        places, bound, batch = places[left], bound[left], batch * STAGE
    return scales.result()


def _survivors(scales: Scales, search: Search) -> tuple[Ints, Floats]:
    """Grow the tree; return the places in it of the rows that may be outliers, and their bounds."""
    tree, summaries = scales.index.tree, bounds.blank(scales.index.tree, search.k)
    leaves = np.array([ROOT])
    # In many columns few whole leaves are light, and codes need the rows in their final order.
    largest = (
        max(search.shares) // max(FIRST_LEAVES, 2 * search.n) if tree.points.shape[1] < MANY_COLUMNS else 0
    )
    while True:
        with scales.working():
            leaves = grow(tree, leaves, largest)
            leaves = leaves[tree.stop[leaves] > 0]
            bounds.summarise(tree, summaries, leaves)
            if largest < 4 * max(SMALLEST_LEAF, search.k):
                return bounds.heavy_rows(tree, summaries, leaves, scales.leaders.cutoff)
        heaviest = leaves[np.argsort(-summaries.bound[leaves])[: search.n + SPARE]]
        scales.weigh(np.sort(summaries.suspect[heaviest]))
        leaves, largest = leaves[summaries.bound[leaves] >= scales.leaders.cutoff], largest // STAGE
