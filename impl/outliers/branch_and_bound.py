"""The method ``auto``, a branch-and-bound search for the top n, and ``nested-loop``, which bounds nothing.

``auto`` is fast because it proves that most rows are light without finding their neighbours. Every row gets a
cheap upper bound on its weight, and the rows of greatest bound are weighed first. That raises the cutoff,
which drops the rows whose bounds are under it, and ends the queries of the others early. It assumes only that
outliers stand out: if all weights are nearly equal, every row is weighed.

On MPI ranks, each rank bounds its rows among its own rows. More rows can only lower a weight, so those bounds
hold for the whole data. In few columns they grow looser as ranks are added, so the ranks pool the rows that
stay heavy, and bound them again among each other. If too many stay heavy for that, the ranks repartition the
rows by region and start again.
"""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.outliers.results import Search, Top
from twinbench.core.ranks import Ranks
from twinbench.impl.outliers.dispatch import MIN_QUANTIZED_COLUMNS, index_for, quantized_index
from twinbench.impl.outliers.distributed.top_n import DistributedTopN
from twinbench.impl.outliers.kdtree.pruning import bound_by_kdtree
from twinbench.impl.outliers.knn.index import BoundedRows
from twinbench.impl.outliers.quantized.pruning import bound_by_all_pairs, bound_by_codes, skips_pruning
from twinbench.impl.outliers.ranking import greatest

EXTRA_SUSPECTS = 6
"""A first batch weighs this many rows more than n, since bounds rank the rows only roughly."""

BATCH_GROWTH = 16
"""Each batch of exact queries is this many times the one before, since the cutoff soon stops rising."""

SCATTERED_COST = 4
"""A query costs about this many times as much in a batch of scattered rows, whose tiles share no neighbours.
So once no more than this many batches of rows are left, they are all weighed together."""

MAX_HEAVY_SHARE = 0.5
MAX_HEAVY_ROWS = 2_000
"""The ranks repartition if their own bounds leave more heavy rows, on all of them together, than both this
part of one rank's rows and this number. Every rank would spend time on each such row, which then costs more
than to move all rows and bound them again."""

MIN_POOLING_RANKS = 3
"""On two ranks, a rank's own rows bound a weight nearly as well as all rows do."""


def auto(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Bound every weight, and then weigh the rows whose bounds still reach the cutoff."""
    top = DistributedTopN(points, search, ranks)
    bounded = _bound(points, search, top)
    if ranks.size > 1 and points.shape[1] < MIN_QUANTIZED_COLUMNS:
        heavy = top.still_heavy(bounded.source, bounded.positions, bounded.bounds)
        counts = top.count_by_rank(len(heavy))
        if counts.sum() > max(MAX_HEAVY_SHARE * search.rows / ranks.size, MAX_HEAVY_ROWS):
            del bounded  # This frees the index before the next is built.
            bounded = _bound(top.repartition(points), search, top)
        elif ranks.size >= MIN_POOLING_RANKS:
            heavy = heavy[
                top.heavy_among_each_other(bounded.source.points_at(bounded.positions[heavy]), counts)
            ]
            bounded = bounded._replace(positions=bounded.positions[heavy], bounds=bounded.bounds[heavy])
    _weigh_by_falling_bound(bounded, top)
    return top.result()


def nested_loop(points: Floats, search: Search, ranks: Ranks) -> Top:
    """Compare all pairs, by weighing every row against an index that has a single leaf."""
    top = DistributedTopN(points, search, ranks)
    with top.working():
        index = index_for(points, all_rows=True, leaf_rows=len(points) + 1)
    top.weigh(index, np.arange(len(points)))
    return top.result()


def _bound(points: Floats, search: Search, top: DistributedTopN) -> BoundedRows:
    """Bound this rank's weights, and weigh the likeliest outliers on the way. All ranks call it together."""
    suspects, unpruned = search.n + EXTRA_SUSPECTS, skips_pruning(len(points), search.k)
    with top.working():
        index = quantized_index(points, leaf_rows=len(points) if unpruned else 0)
    if index is None:
        bounded = bound_by_kdtree(points, search, suspects, top)
    elif unpruned:
        bounded = bound_by_all_pairs(index, suspects, top)
    else:
        bounded = bound_by_codes(index, search.k, suspects, top)
    top.serve_others(bounded.source)
    return bounded


def _weigh_by_falling_bound(bounded: BoundedRows, top: DistributedTopN) -> None:
    """Choose each batch after the one before has raised the cutoff. All ranks call it together."""
    index, positions, bounds, batch = bounded
    while len(heavy := top.still_heavy(index, positions, bounds)) > SCATTERED_COST * batch:
        if 2 * len(heavy) < len(positions):
            positions, bounds = positions[heavy], bounds[heavy]
        chosen = greatest(batch, bounds)
        top.weigh(index, positions[chosen])
        bounds[chosen], batch = -np.inf, batch * BATCH_GROWTH
    if len(heavy):
        top.weigh(index, positions[heavy])
    top.serve_others(index)
