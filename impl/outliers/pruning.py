"""The method ``auto``, which proves that most rows are light without finding their neighbours.

Every row gets a cheap upper bound. The suspects, whose bounds are greatest, are weighed first. That raises
the cutoff, which drops the rows whose bounds are under it, and cuts short the queries of the others.

Over ranks, each does this on its own rows: more rows can only lower a weight, so its bounds hold. Where
they are too loose, the ranks regroup their rows by region in few columns, and bound them together in many.
"""

from dataclasses import dataclass

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.jit.vectors import SINGLE_LANES
from twinbench.impl.outliers import bounds, pairs
from twinbench.impl.outliers.coded import CodeIndex
from twinbench.impl.outliers.index import MANY_COLUMNS, Index, code_index, index_for
from twinbench.impl.outliers.queries import TreeIndex
from twinbench.impl.outliers.ranking import greatest
from twinbench.impl.outliers.scales import Scales
from twinbench.impl.outliers.tree import ROOT, SMALLEST_LEAF, grow, plant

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

LOOSE, MANY_HEAVY = 0.25, 2_000
"""The ranks' own bounds are too loose if they leave over this share of the rows, and so many, heavy."""


@dataclass(frozen=True)
class _Bounded:
    """The rows that may still be heavy."""

    index: Index
    places: Ints
    bound: Floats
    batch: int
    """How many to weigh first."""


def nested_loop(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Weigh every row against an index of one leaf, which is to compare all pairs."""
    scales = Scales(points, search, ranks)
    with scales.working():
        index = index_for(points, every_row=True, leaf=len(points) + 1)
    scales.weigh(index, np.arange(len(points)))
    return scales.result()


def auto(points: Floats, search: Search, ranks: Ranks) -> Top:
    scales = Scales(points, search, ranks)
    left = _bound(points, search, scales)
    if ranks.size > 1:
        heavy = scales.contenders(left.index, left.places, left.bound)
        loose = sum(scales.gather(len(heavy))) > max(LOOSE * search.rows, MANY_HEAVY)
        if loose and points.shape[1] >= MANY_COLUMNS:
            left.bound[heavy] = scales.tighten(left.index, left.places[heavy], left.bound[heavy])
        elif loose:
            del left  # Frees the index before the next is built.
            left = _bound(scales.regroup(points), search, scales)
    _weigh_by_falling_bound(left, scales)
    return scales.result()


def _bound(points: Floats, search: Search, scales: Scales) -> _Bounded:
    """Bound this rank's weights, and weigh suspects on the way. It is collective."""
    few = len(points) <= FEW_ROWS and pairs.suit(len(points), search.k + 1)
    with scales.working():
        codes = code_index(points, leaf=len(points) if few else 0)
    left = (
        (_by_pairs if few else _by_codes)(codes, search, scales)
        if codes
        else _by_tree(points, search, scales)
    )
    scales.wait(left.index)
    return left


def _by_tree(points: Floats, search: Search, scales: Scales) -> _Bounded:
    """Grow the tree in stages. After each, the suspects are weighed, and light leaves grow no further."""
    with scales.working():
        tree = plant(points, max(SMALLEST_LEAF, search.k + 1))
    index, leaves = TreeIndex(tree), np.array([ROOT])
    summaries, largest = bounds.blank(tree, search.k), len(tree.rows) // max(FIRST_LEAVES, 2 * search.n)
    while True:
        with scales.working():
            leaves = grow(tree, leaves, largest)
            leaves = leaves[tree.sizes(leaves) > 0]
            bounds.summarise(tree, summaries, leaves)
            if largest < 4 * tree.least:
                places, bound = bounds.heavy_rows(tree, summaries, leaves, scales.leaders.cutoff)
                return _Bounded(index, places, bound, search.n + SPARE)
        scales.weigh(index, summaries.suspect[leaves[greatest(search.n + SPARE, summaries.bound[leaves])]])
        leaves, largest = leaves[summaries.bound[leaves] >= scales.leaders.cutoff], largest // STEP


def _by_codes(index: CodeIndex, search: Search, scales: Scales) -> _Bounded:
    """Rank the rows by a glance at their neighbours, then bound growing batches against the cutoff."""
    count, leaders, suspects = len(index.rows), scales.leaders, max(search.n + SPARE, SINGLE_LANES)
    places = np.arange(count)
    bound = scales.locally(index.bound_rows, places, cutoff=np.inf, stride=GLANCE).weights
    chosen = greatest(max(count // STEP, 2 * suspects), bound)
    bound[chosen] = scales.locally(index.bound_rows, chosen, cutoff=np.inf, stride=SECOND_LOOK).weights
    rough, batch = places, FIRST_BOUNDED
    while True:
        weighed = chosen[greatest(suspects, bound[chosen])]
        scales.weigh(index, weighed)
        bound[weighed] = -np.inf
        rough = rough[bound[rough] >= leaders.cutoff]
        if len(rough) <= suspects:
            return _Bounded(index, places, bound, suspects * BOUNDED_STEP)
        # Before a batch that costs much, a tile of ordinary rows shows what all of them would.
        if pairs.suit(count, search.k + 1) and count < min(2 * len(rough), STEP * batch):
            trial = scales.locally(
                index.bound_rows, rough[len(rough) // 2 :][:SINGLE_LANES], cutoff=leaders.cutoff
            )
            if trial.scanned.mean() * len(rough) > count * count / 2:
                return _by_pairs(index, search, scales)
        taken = greatest(batch, bound[rough])
        chosen, rough, batch = rough[taken], np.delete(rough, taken), batch * BOUNDED_STEP
        bound[chosen] = scales.locally(index.bound_rows, chosen, cutoff=leaders.cutoff).weights
        chosen = chosen[bound[chosen] >= leaders.cutoff]


def _by_pairs(index: CodeIndex, search: Search, scales: Scales) -> _Bounded:
    bound = scales.locally(index.bound_all).weights
    return _Bounded(index, np.arange(len(bound)), bound, search.n + SPARE)


def _weigh_by_falling_bound(rows: _Bounded, scales: Scales) -> None:
    """Each batch is chosen once the one before has raised the cutoff. It is collective."""
    index, places, bound, batch = rows.index, rows.places, rows.bound, rows.batch
    while len(left := scales.contenders(index, places, bound)) > SCATTERED * batch:
        if 2 * len(left) < len(places):
            places, bound = places[left], bound[left]
        chosen = greatest(batch, bound)
        scales.weigh(index, places[chosen])
        bound[chosen], batch = -np.inf, batch * STEP
    if len(left):
        scales.weigh(index, places[left])
    scales.wait(index)
