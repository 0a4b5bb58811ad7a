"""The bounding phase of ``auto`` in many columns: upper bounds from partial scans of the codes.

The distances to any k rows bound a weight, so a short scan of the codes near a row gives a rough bound. All
rows get one, and the heaviest get a longer scan. The greatest bounds then pick suspects, whose exact weights
set the cutoff. The other rows follow in growing batches by falling bound, and each is scanned only until it
is seen to be light. No exact distance is computed for a row that the codes show to be light.
"""

import numpy as np

from twinbench.impl.jit.vectors import SINGLE_LANES
from twinbench.impl.outliers.distributed.top_n import DistributedTopN
from twinbench.impl.outliers.knn.index import BoundedRows
from twinbench.impl.outliers.quantized.index import QuantizedIndex
from twinbench.impl.outliers.ranking import greatest

SHORT_SCAN, LONG_SCAN = 2, 8
"""The lengths of the two partial scans, in buffers of k to 2k codes. Shorter ones rank the rows poorly."""

LONG_SCAN_DIVISOR = 16
"""One row in this many gets the longer scan, which so costs a quarter as much as the shorter one."""

FIRST_BATCH, BATCH_GROWTH = 512, 4
"""Early batches are small because the cutoff still rises, and later ones large because that fills tiles with
close rows."""


def bound_by_codes(index: QuantizedIndex, suspects: int, top: DistributedTopN) -> BoundedRows:
    """Bound the weights of all rows, and give `top` the weights of this many `suspects` after each batch."""
    positions, suspects = np.arange(len(index.rows)), max(suspects, SINGLE_LANES)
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
        taken = greatest(batch, bounds[pending])
        chosen, pending, batch = pending[taken], np.delete(pending, taken), batch * BATCH_GROWTH
        bounds[chosen] = top.query_locally(index.bound_rows, chosen, cutoff=top.cutoff).weights
        chosen = chosen[bounds[chosen] >= top.cutoff]
