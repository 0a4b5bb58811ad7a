"""The bounding phase of ``auto`` in few columns: a k-d tree that grows only where rows may be heavy.

Once most rows are pruned, building the tree is the main cost. So it is built lazily, in stages. After each
stage, the most outlying rows of the leaves of greatest bound are weighed exactly, which raises the cutoff.
A leaf whose bound is under the cutoff is not split again.
"""

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.core.outliers.results import Search
from twinbench.impl.outliers.distributed.top_n import DistributedTopN
from twinbench.impl.outliers.kdtree.centroid_bounds import empty_summaries, heavy_rows, summarise
from twinbench.impl.outliers.kdtree.construction import MIN_LEAF_ROWS, ROOT, grow, unsplit_tree
from twinbench.impl.outliers.kdtree.index import KDTreeIndex
from twinbench.impl.outliers.knn.index import BoundedRows
from twinbench.impl.outliers.ranking import greatest

FIRST_STAGE_LEAVES = 32
"""The first stage makes about this many leaves, or 2n if that is more, so that it has n suspects to weigh."""

STAGE_FACTOR = 16
"""Each stage divides the size of a leaf by this. Smaller steps would summarise the same rows more often."""

LAST_STAGE_FACTOR = 4
"""A stage is the last if its leaves have under this many times the fewest rows: few could be split again."""


def bound_by_kdtree(points: Floats, search: Search, suspects: int, top: DistributedTopN) -> BoundedRows:
    """Bound the weights of `points`, and give `top` the weights of this many `suspects` after each stage."""
    with top.working():
        tree = unsplit_tree(points, max(MIN_LEAF_ROWS, search.k + 1))
    index, leaves, summaries = KDTreeIndex(tree), np.array([ROOT]), empty_summaries(tree, search.k)
    max_rows = len(points) // max(FIRST_STAGE_LEAVES, 2 * search.n)
    while True:
        with top.working():
            leaves = grow(tree, leaves, max_rows)
            leaves = leaves[tree.sizes(leaves) > 0]
            summarise(tree, summaries, leaves)
            if max_rows < LAST_STAGE_FACTOR * tree.min_leaf_rows:
                return BoundedRows(index, *heavy_rows(tree, summaries, leaves, top.cutoff), suspects)
        top.weigh(
            index, summaries.farthest[leaves[greatest(suspects, summaries.bound[leaves])]], only=suspects
        )
        leaves, max_rows = leaves[summaries.bound[leaves] >= top.cutoff], max_rows // STAGE_FACTOR
