"""The bounding phase of ``auto`` in many columns: upper bounds from partial scans of the codes.

The distances to any k rows bound a weight, so a short scan of the codes near a row gives a rough bound. All
rows get one, and the heaviest get a longer scan. The greatest bounds then pick suspects, whose exact weights
set the cutoff. The other rows follow in growing batches by falling bound, and each is scanned only until it
is seen to be light. No exact distance is computed for a row that the codes show to be light.

Where those scans would cover most pairs from both ends, or the rows are few, `all_pairs` is used instead.
"""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.impl.jit.vectors import SINGLE_LANES
from twinbench.impl.outliers.distributed.top_n import DistributedTopN
from twinbench.impl.outliers.knn.index import BoundedRows
from twinbench.impl.outliers.quantized.all_pairs import SLOTS, bound_all
from twinbench.impl.outliers.quantized.index import QuantizedIndex
from twinbench.impl.outliers.ranking import greatest

SHORT_SCAN, LONG_SCAN = 2, 8
"""The lengths of the two partial scans, in buffers of k to 2k codes. Shorter ones rank the rows poorly."""

LONG_SCAN_DIVISOR = 16
"""One row in this many gets the longer scan, which so costs a quarter as much as the shorter one."""

FIRST_BATCH, BATCH_GROWTH = 512, 4
"""Early batches are small because the cutoff still rises, and later ones large because that fills tiles with
close rows."""

MIN_SUSPECTS = SINGLE_LANES
"""They fill one tile, which takes as long to scan for as fewer rows would."""

MAX_UNPRUNED_ROWS = 1_500
"""Up to this many rows, to scan all pairs costs less than to find out which of them could be skipped."""

MAX_SCANNED_SHARE = 0.5
"""`all_pairs` computes this share of the distance matrix. It takes over if the scans would compute more."""

TRIAL_DIVISOR = 16
"""The trial for that waits until a batch has one row in this many, since smaller batches cost little."""

MAX_ALL_PAIRS_ROWS = 1 << 15
"""The column minima of `all_pairs` take 1 kB for each row, and so 32 MB for this many."""

MAX_ALL_PAIRS_KEEP = SLOTS // 2
"""A longer list would lose so many neighbours to shared slots that its bound would prune little."""


def skips_pruning(rows: int, k: int) -> bool:
    """Whether to go straight to `bound_by_all_pairs`, whose index needs no tree."""
    return rows <= MAX_UNPRUNED_ROWS and _fits_all_pairs(rows, k)


def bound_by_all_pairs(index: QuantizedIndex, suspects: int, top: DistributedTopN) -> BoundedRows:
    """Bound the weights of all rows nearly exactly. This many `suspects` are to be weighed first."""
    bounds = top.query_locally(bound_all, index).weights
    return BoundedRows(index, np.arange(len(bounds)), bounds, suspects)


def bound_by_codes(index: QuantizedIndex, k: int, suspects: int, top: DistributedTopN) -> BoundedRows:
    """Bound the weights of all rows, and give `top` the weights of this many `suspects` after each batch."""
    positions, suspects = np.arange(len(index.rows)), max(suspects, MIN_SUSPECTS)
    bounds = top.query_locally(index.bound_rows, positions, cutoff=np.inf, min_scan=SHORT_SCAN).weights
    chosen = greatest(max(len(positions) // LONG_SCAN_DIVISOR, 2 * suspects), bounds)
    bounds[chosen] = top.query_locally(index.bound_rows, chosen, cutoff=np.inf, min_scan=LONG_SCAN).weights
    pending, batch = positions, FIRST_BATCH
    while True:
        weighed = chosen[greatest(suspects, bounds[chosen])]
        top.weigh(index, weighed)
        bounds[weighed] = -np.inf
        pending = pending[bounds[pending] >= top.cutoff]
        if len(pending) <= suspects:
            return BoundedRows(index, positions, bounds, suspects * BATCH_GROWTH)
        if _all_pairs_is_faster(index, k, pending, batch, top):
            return bound_by_all_pairs(index, suspects, top)
        taken = greatest(batch, bounds[pending])
        chosen, pending, batch = pending[taken], np.delete(pending, taken), batch * BATCH_GROWTH
        bounds[chosen] = top.query_locally(index.bound_rows, chosen, cutoff=top.cutoff).weights
        chosen = chosen[bounds[chosen] >= top.cutoff]


def _fits_all_pairs(rows: int, k: int) -> bool:
    return rows <= MAX_ALL_PAIRS_ROWS and k + 1 <= MAX_ALL_PAIRS_KEEP


def _all_pairs_is_faster(
    index: QuantizedIndex, k: int, pending: Ints, batch: int, top: DistributedTopN
) -> bool:
    """Scan for one tile of the `pending` rows, as a trial of what all of them would cost."""
    rows = len(index.rows)
    break_even_scan = MAX_SCANNED_SHARE * rows * rows / len(pending)
    if not _fits_all_pairs(rows, k) or batch * TRIAL_DIVISOR <= rows or break_even_scan >= rows:
        return False
    trial = top.query_locally(
        index.bound_rows, pending[len(pending) // 2 :][:SINGLE_LANES], cutoff=top.cutoff
    )
    return bool(trial.scanned.mean() > break_even_scan)
