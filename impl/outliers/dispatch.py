"""Chooses the index for some points: a k-d tree, or a scan of quantized rows.

A k-d tree rules out most rows in few columns, and almost none in many. The quantized scan compares more rows
at about a tenth of the cost each. Both give the same answers.
"""

from twinbench.core.arrays import Floats
from twinbench.impl.outliers.kdtree.construction import MIN_LEAF_ROWS, full_tree
from twinbench.impl.outliers.kdtree.index import KDTreeIndex
from twinbench.impl.outliers.knn.index import Index
from twinbench.impl.outliers.quantized.encoding import fit_quantizer
from twinbench.impl.outliers.quantized.index import QuantizedIndex

MIN_QUANTIZED_COLUMNS = 16
"""In fewer columns, the k-d tree's bounds prune real data so well that codes would not repay their making.
Round clusters that fill all their columns favour codes sooner."""

MIN_QUANTIZED_COLUMNS_FOR_ALL_ROWS = 5
"""If every row must be weighed, the k-d tree has nothing to prune, and loses from this many columns on."""

MIN_QUANTIZED_ROWS = 128
MIN_QUANTIZED_VALUES = 1 << 14
"""Fitting the quantizer takes a fixed time, which fewer rows, or fewer rows times columns, do not repay."""

MAX_UNRESOLVED_SHARE = 0.5
"""If the rounding error exceeds the gaps between a row's neighbours, its search becomes brute force. Where
that is so of a greater share of the rows, the k-d tree is faster."""

MAX_UNRESOLVED_SHARE_IN_FEW_COLUMNS = 0.02
"""The same under `MIN_QUANTIZED_COLUMNS`, where the k-d tree is never far behind."""


def quantized_index(points: Floats, all_rows: bool = False, leaf_rows: int = 0) -> QuantizedIndex | None:
    """A quantized index of `points`, or None if a k-d tree would be faster."""
    many_columns = points.shape[1] >= MIN_QUANTIZED_COLUMNS
    if not many_columns and not (all_rows and points.shape[1] >= MIN_QUANTIZED_COLUMNS_FOR_ALL_ROWS):
        return None
    if len(points) < MIN_QUANTIZED_ROWS or points.size < MIN_QUANTIZED_VALUES:
        return None
    if not (quantizer := fit_quantizer(points, projects=leaf_rows < len(points))):
        return None
    index = QuantizedIndex(points, quantizer, leaf_rows)
    limit = MAX_UNRESOLVED_SHARE if many_columns else MAX_UNRESOLVED_SHARE_IN_FEW_COLUMNS
    return index if index.unresolved_share() <= limit else None


def index_for(points: Floats, all_rows: bool = False, leaf_rows: int = MIN_LEAF_ROWS) -> Index:
    """The faster index, with at least `leaf_rows` in a leaf. `all_rows` says that no query will be pruned."""
    return quantized_index(points, all_rows, leaf_rows) or KDTreeIndex(full_tree(points, leaf_rows))
