"""The method ``auto``, which proves that most rows are light without finding their neighbours.

Every row gets a cheap upper bound. The suspects, whose bounds are greatest, are weighed first. That raises
the cutoff, which drops the rows whose bounds are under it, and cuts short the queries of the others.

Over ranks, each does this on its own rows: more rows can only lower a weight, so its bounds hold.
"""

from collections.abc import Iterator

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.floats import BROAD
from twinbench.impl.outliers import bounds, pairs
from twinbench.impl.outliers.coded import CodeIndex
from twinbench.impl.outliers.index import Index, code_index, index_for
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.ranking import greatest
from twinbench.impl.outliers.scales import Scales
from twinbench.impl.outliers.tree import ROOT, SMALLEST_LEAF, grow, plant

Batches = Iterator[Ints]
"""The places of rows to weigh. Each batch is chosen once the one before has raised the cutoff."""

FIRST_LEAVES = 32
"""About how many leaves the tree's first stage makes."""

STEP = 16
"""Each stage divides the size of a leaf by this, and each batch multiplies the rows weighed by it."""

SPARE = 6
"""The suspects weighed beyond n, since bounds rank rows only roughly."""

SCATTERED = 4
"""A row costs about so many times as much in a sparse batch, whose tiles share no neighbours."""

FEW_ROWS = 1_500
"""Up to this, half of all pairs of codes cost less than to find out which of them could be skipped."""

GLANCE, SECOND_LOOK = 2, 8
"""The codes that all rows meet at first, and then the heaviest of them, in buffers of about k."""

FIRST_BOUNDED, BOUNDED_STEP = 512, 4
"""The rows in the first batch that codes bound against the cutoff, and how the batches grow."""


def nested_loop(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Weigh every row against an index of one leaf, which is to compare all pairs."""
    scales = Scales(points, search, ranks)
    with scales.working():
        index = index_for(points, every_row=True, leaf=len(points) + 1)
    scales.weigh(index, np.arange(len(points)))
    return scales.result()


def auto(points: Floats, search: Search, ranks: Ranks) -> Top:
    scales, none = Scales(points, search, ranks), np.empty(0, np.int64)
    with scales.working():
        index, batches = _route(points, search, scales)
    while any(scales.gather((places := next(batches, none)) is not none)):
        scales.weigh(index, places)
    return scales.result()


def _route(points: Floats, search: Search, scales: Scales) -> tuple[Index, Batches]:
    few = len(points) <= FEW_ROWS and pairs.suit(len(points), search.k + 1)
    if codes := code_index(points, leaf=len(points) if few else 0):
        return codes, (_by_pairs if few else _by_codes)(codes, search, scales)
    tree = TreeIndex(plant(points, max(SMALLEST_LEAF, search.k + 1)))
    return tree, _by_tree(tree, search, scales)


def _by_tree(index: TreeIndex, search: Search, scales: Scales) -> Batches:
    """Grow the tree in stages. After each, the suspects are weighed, and light leaves grow no further."""
    tree, leaves = index.tree, np.array([ROOT])
    summaries, largest = bounds.blank(tree, search.k), len(tree.rows) // max(FIRST_LEAVES, 2 * search.n)
    while True:
        with scales.working():
            leaves = grow(tree, leaves, largest)
            leaves = leaves[tree.sizes(leaves) > 0]
            bounds.summarise(tree, summaries, leaves)
            if largest < 4 * tree.least:
                places, bound = bounds.heavy_rows(tree, summaries, leaves, scales.leaders.cutoff)
                break
        yield summaries.suspect[leaves[greatest(search.n + SPARE, summaries.bound[leaves])]]
        leaves, largest = leaves[summaries.bound[leaves] >= scales.leaders.cutoff], largest // STEP
    yield from _by_falling_bound(index, places, bound, search.n + SPARE, scales)


def _by_codes(index: CodeIndex, search: Search, scales: Scales) -> Batches:
    """Rank the rows by a glance at their neighbours, then bound growing batches against the cutoff."""
    count, leaders, suspects = len(index.rows), scales.leaders, max(search.n + SPARE, BROAD)
    places = np.arange(count)
    bound = scales.locally(index.bound_rows, places, cutoff=np.inf, stride=GLANCE).weights
    chosen = greatest(max(count // STEP, 2 * suspects), bound)
    bound[chosen] = scales.locally(index.bound_rows, chosen, cutoff=np.inf, stride=SECOND_LOOK).weights
    rough, batch = places, FIRST_BOUNDED
    while True:
        weighed = chosen[greatest(suspects, bound[chosen])]
        yield weighed
        bound[weighed] = -np.inf
        rough = rough[bound[rough] >= leaders.cutoff]
        if len(rough) <= suspects:
            break
        # Before a batch that costs much, a tile of ordinary rows shows what all of them would.
        if pairs.suit(count, search.k + 1) and count < min(2 * len(rough), STEP * batch):
            trial = scales.locally(index.bound_rows, rough[len(rough) // 2 :][:BROAD], cutoff=leaders.cutoff)
            if trial.scanned.mean() * len(rough) > count * count / 2:
                yield from _by_pairs(index, search, scales)
                return
        taken = greatest(batch, bound[rough])
        chosen, rough, batch = rough[taken], np.delete(rough, taken), batch * BOUNDED_STEP
        bound[chosen] = scales.locally(index.bound_rows, chosen, cutoff=leaders.cutoff).weights
        chosen = chosen[bound[chosen] >= leaders.cutoff]
    yield from _by_falling_bound(index, places, bound, suspects * BOUNDED_STEP, scales)


def _by_pairs(index: CodeIndex, search: Search, scales: Scales) -> Batches:
    bound = scales.locally(index.bound_all).weights
    yield from _by_falling_bound(index, np.arange(len(bound)), bound, search.n + SPARE, scales)


def _by_falling_bound(index: Index, places: Ints, bound: Floats, batch: int, scales: Scales) -> Batches:
    while len(left := scales.contenders(index, places, bound)) > SCATTERED * batch:
        if 2 * len(left) < len(places):
            places, bound = places[left], bound[left]
        chosen = greatest(batch, bound)
        yield places[chosen]
        bound[chosen], batch = -np.inf, batch * STEP
    if len(left):
        yield places[left]
