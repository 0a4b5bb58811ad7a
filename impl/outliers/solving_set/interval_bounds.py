"""Keeps an interval around each active row's bound, from quantized distances to the solving set.

Those distances cost about a tenth as much as exact ones. A row keeps the k least of them. The error margin is
the same rising function of each, so the j-th least gives an interval around the j-th least exact distance,
whichever members the two belong to. Most intervals lie wholly on one side of the cutoff, and far from the
bounds of the next candidates. Only the others need exact distances.
"""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import ZERO, no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import SINGLE_LANES, Singles, any_lane, empty_singles, lane, load, store
from twinbench.impl.outliers.knn.bitonic import BUFFER_LENGTH, clear, merge
from twinbench.impl.outliers.knn.distances import fill_tile
from twinbench.impl.outliers.quantized.dot_products import BLOCK_ROWS, block_products
from twinbench.impl.outliers.quantized.encoding import QuantizedPoints
from twinbench.impl.outliers.quantized.error_bounds import code_squares, margin_for, single, weight_intervals
from twinbench.impl.outliers.quantized.index import RESOLUTION, QuantizedIndex
from twinbench.impl.outliers.solving_set.exact_bounds import INACTIVE, Round

_CODE_SPEEDUP = 8
"""An exact distance costs as much as this many between codes."""

_MERGE_COST = 32
"""To merge a distance costs as much as the products of this many words. It sizes the job for threads."""


class _Tiles(NamedTuple):
    """A node's rows in tiles of `SINGLE_LANES`, which the first round fills."""

    words: Singles
    scales: Singles
    nearest: Singles
    """``[tiles, k, SINGLE_LANES]``: the least squared distances between codes."""
    lower: Floats
    upper: Floats
    """The two ends of each active row's interval."""
    unit: float
    """The quantizer's unit of length."""


class IntervalBounds:
    """A node's intervals. Their upper ends go in the node's `bounds`, which also marks inactive rows."""

    def __init__(self, index: QuantizedIndex, k: int, bounds: Floats, is_only_node: bool) -> None:
        tiles, lengths = -(-len(bounds) // SINGLE_LANES), (len(index.quantizer.directions), 2, k)
        words, scales, nearest = (empty_singles(tiles * n).reshape(tiles, n, SINGLE_LANES) for n in lengths)
        self._tiles = _Tiles(words, scales, nearest, np.empty(len(bounds)), bounds, index.quantizer.unit)
        self.index, self._codes, self._buffer = index, index.codes, per_thread(empty_singles)
        self._is_only_node = is_only_node

    def update(self, candidates: QuantizedPoints, current: Round, active: int) -> int:
        """Compare the `active` rows with `candidates`, and deactivate those that are certainly light.

        Returns the number of distances computed.
        """
        tiles, count = self._tiles, len(candidates.points)
        error = max(self._codes.error, candidates.error)
        longest = max(self._codes.longest, candidates.longest)
        codes = self._codes = self._codes._replace(error=error, longest=longest)

        def work(start: int, stop: int) -> int:
            return _update(tiles, start, stop, current, codes, candidates, self._buffer(BUFFER_LENGTH))

        cost = active * count * (candidates.words.shape[1] + _MERGE_COST) // SINGLE_LANES
        return sum(WorkPartition(cost).split(work, len(tiles.words))) * count

    def undecided(self, cutoff: float, quota: int) -> Ints:
        """The positions of the active rows that may be light, or among the `quota` of greatest bound.

        Several nodes rank each other's offers and count their active rows. A single node need only know which
        rows it offers, so it skips the rows that are certainly in its offer or certainly not.
        """
        (active,) = (self._tiles.upper != INACTIVE).nonzero()
        lower, upper = self._tiles.lower[active], self._tiles.upper[active]
        maybe_offered, maybe_light = upper >= _nth_greatest(quota, lower), lower <= cutoff
        if self._is_only_node:
            wanted = maybe_offered & (maybe_light | (lower <= _nth_greatest(quota + 1, upper)))
        else:
            wanted = maybe_offered | maybe_light
        positions: Ints = active[wanted & (lower < upper)]
        return positions

    def first_stage(self, positions: Ints, quota: int) -> Ints:
        """Those `undecided` rows whose intervals hold the likeliest value of the least bound in the offer.

        Their exact bounds all but fix that value, which decides most of the other rows.
        """
        lower, upper = self._tiles.lower, self._tiles.upper
        likeliest = _nth_greatest(quota, (lower + upper)[upper != INACTIVE]) / 2
        return positions[(lower[positions] <= likeliest) & (likeliest <= upper[positions])]

    def set_exact(self, positions: Ints, bounds: Floats) -> None:
        """Shrink these intervals to their exact `bounds`, until the next `update`."""
        self._tiles.lower[positions] = self._tiles.upper[positions] = bounds

    def cost_to_recompute(self, positions: Ints, members: int) -> int:
        """Estimate how many exact distances these bounds cost, apart from those to their rows' neighbours.

        A wide interval needs one to every member.
        """
        lower, upper = self._tiles.lower[positions], self._tiles.upper[positions]
        unresolved = np.count_nonzero(lower < (1 - RESOLUTION) * upper)
        return int(unresolved * members + len(positions) * members // _CODE_SPEEDUP)


def _nth_greatest(n: int, values: Floats) -> float:
    return float(np.partition(values, -n)[-n]) if 0 < n <= len(values) else -np.inf


@force_inlined
def _compare(tiles: _Tiles, tile: int, candidates: QuantizedPoints, buffer: Singles) -> None:
    """Merge a tile's squared distances to `candidates` into its lists. Unlike `filtering`, it loses none."""
    nearest, count, buffered = tiles.nearest[tile], len(candidates.scales), ZERO
    norms, steps = load(tiles.scales[tile], 0), load(tiles.scales[tile], 1) * single(-2.0)
    for first in range(0, count, BLOCK_ROWS):
        row, radius = first, load(nearest, len(nearest) - 1)
        for sums in block_products(tiles.words[tile], candidates.words, first):
            if row < count:
                squares = code_squares(sums, candidates, row, norms, steps)
                store(buffer, buffered, squares)
                buffered += any_lane(squares < radius)
            row += 1
        if buffered + BLOCK_ROWS > len(buffer) or (buffered and row >= count):
            merge(nearest, buffer, buffered)
            buffered = ZERO


@py_callable
def _update(
    tiles: _Tiles,
    start: int,
    stop: int,
    current: Round,
    codes: QuantizedPoints,
    candidates: QuantizedPoints,
    buffer: Singles,
) -> int:
    """Returns the count of rows in the tiles that had an active one.

    The `error` and `longest` of `codes` must cover all members.
    """
    compared = 0
    for tile in range(start, stop):
        first, heaviest = tile * SINGLE_LANES, INACTIVE
        upper, lower = tiles.upper[first : first + SINGLE_LANES], tiles.lower[first:]
        for place in range(len(upper)):
            no_unroll()
            heaviest = max(heaviest, upper[place])
        if heaviest == INACTIVE:
            continue
        checkpoint()
        if current.is_first:
            fill_tile(tiles.words[tile], codes.words, first)
            fill_tile(tiles.scales[tile], codes.scales, first)
            clear(tiles.nearest[tile])
        _compare(tiles, tile, candidates, buffer)
        low, high = weight_intervals(
            tiles.nearest[tile], margin_for(load(tiles.scales[tile], 0), codes.error, codes.longest)
        )
        for place in range(len(upper)):
            no_unroll()
            bound = lane(high, place) * tiles.unit
            active = (upper[place] != INACTIVE) & (bound >= current.cutoff)
            upper[place], lower[place] = bound if active else INACTIVE, lane(low, place) * tiles.unit
        compared += len(upper)
    return compared
