"""Brackets each row's bound from the codes of the solving set, at a tenth of the cost of the bound itself.

A row keeps its k least distances between codes. The margin is the same rising function of each, so the j-th
of those brackets the j-th true distance, whichever rows the two belong to.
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
from twinbench.impl.outliers.coded import FINE, CodeIndex
from twinbench.impl.outliers.codes import Codes
from twinbench.impl.outliers.lists import clear, merge
from twinbench.impl.outliers.margins import bracket, code_squares, margin_for, single
from twinbench.impl.outliers.nearest import fill_tile
from twinbench.impl.outliers.products import BLOCK, block_products
from twinbench.impl.outliers.tiles import INACTIVE, Round

BUFFER = 128
"""The distances that wait for one merge."""

_CODED_GAIN = 8
"""A true distance costs as much as so many between codes."""

_SETTLING = 10
"""Where many bounds are in doubt, so are many neighbours: to settle one costs so many times k distances."""

_MERGING = 32
"""To merge a distance costs as much as the products of so many words."""


class _Brackets(NamedTuple):
    """A node's rows in tiles of `SINGLE_LANES`, which the first round fills."""

    words: Singles
    terms: Singles
    nearest: Singles
    """``[tiles, k, SINGLE_LANES]``: squared distances between codes."""
    floors: Floats
    bounds: Floats
    """For each active row, the two ends of its bracket."""
    unit: float
    """That of the codes' frame."""


class Bracketer:
    """Keeps the upper ends in `bounds`, where a node also marks the rows that are `INACTIVE`."""

    def __init__(self, index: CodeIndex, k: int, bounds: Floats) -> None:
        tiles, lengths = -(-len(bounds) // SINGLE_LANES), (len(index.frame.directions), 2, k)
        words, terms, nearest = (
            empty_singles(tiles * length).reshape(tiles, length, SINGLE_LANES) for length in lengths
        )
        self._brackets = _Brackets(words, terms, nearest, np.empty(len(bounds)), bounds, index.frame.unit)
        self.index, self._codes, self._buffer = index, index.codes, per_thread(empty_singles)

    def narrow(self, candidates: Codes, shown: Round, active: int) -> int:
        """Show `candidates` to the `active` rows, and retire the surely light; return the pairs compared."""
        brackets, count = self._brackets, len(candidates.points)
        ours = self._codes = self._codes._replace(error=max(self._codes.error, candidates.error))

        def show(start: int, stop: int) -> int:
            return _narrow(brackets, start, stop, shown, ours, candidates, self._buffer(BUFFER))

        cost = active * count * (candidates.words.shape[1] + _MERGING) // SINGLE_LANES
        return sum(WorkPartition(cost).split(show, len(brackets.words))) * count

    def doubtful(self, cutoff: float, quota: int, alone: bool) -> Ints:
        """The rows that may be light, and those that may be among the `quota` heaviest.

        Nobody counts the active rows of a node that is `alone`, or ranks its offer. It need only know who is
        in that.
        """
        (active,) = (self._brackets.bounds != INACTIVE).nonzero()
        floors, bounds = self._brackets.floors[active], self._brackets.bounds[active]
        offered, light = bounds >= _placed(quota, floors), floors <= cutoff
        wanted = offered & (light | (floors <= _placed(quota + 1, bounds))) if alone else offered | light
        places: Ints = active[wanted & (floors < bounds)]
        return places

    def cost(self, places: Ints, members: int) -> int:
        """About how many true distances it takes to work out these bounds. Codes help unless they blur."""
        floors, bounds = self._brackets.floors[places], self._brackets.bounds[places]
        blurred = np.count_nonzero(floors < (1 - FINE) * bounds)
        each = members // _CODED_GAIN + _SETTLING * self._brackets.nearest.shape[1]
        return int(blurred * members + len(places) * each)


def _placed(place: int, values: Floats) -> float:
    """The value in this place from the greatest, which is first."""
    return float(np.partition(values, -place)[-place]) if 0 < place <= len(values) else -np.inf


@force_inlined
def _meet(brackets: _Brackets, tile: int, candidates: Codes, buffer: Singles) -> None:
    nearest, count, waiting = brackets.nearest[tile], len(candidates.terms), ZERO
    norms, steps = load(brackets.terms[tile], 0), load(brackets.terms[tile], 1) * single(-2.0)
    for first in range(0, count, BLOCK):
        row, reach = first, load(nearest, len(nearest) - 1)
        for sums in block_products(brackets.words[tile], candidates.words, first):
            if row < count:
                squares = code_squares(sums, candidates, row, norms, steps)
                store(buffer, waiting, squares)
                waiting += any_lane(squares < reach)
            row += 1
        if waiting + BLOCK > len(buffer) or (waiting and row >= count):
            merge(nearest, buffer, waiting)
            waiting = ZERO


@py_callable
def _narrow(
    brackets: _Brackets, start: int, stop: int, shown: Round, codes: Codes, candidates: Codes, buffer: Singles
) -> int:
    """Returns the rows in the tiles that had an active one. The error of `codes` covers all members too."""
    rows = 0
    for tile in range(start, stop):
        first, heaviest = tile * SINGLE_LANES, INACTIVE
        bounds, floors = brackets.bounds[first : first + SINGLE_LANES], brackets.floors[first:]
        for place in range(len(bounds)):
            no_unroll()
            heaviest = max(heaviest, bounds[place])
        if heaviest == INACTIVE:
            continue
        checkpoint()
        if shown.fresh:
            fill_tile(brackets.words[tile], codes.words, first)
            fill_tile(brackets.terms[tile], codes.terms, first)
            clear(brackets.nearest[tile])
        _meet(brackets, tile, candidates, buffer)
        low, high = bracket(brackets.nearest[tile], margin_for(load(brackets.terms[tile], 0), codes.error))
        for place in range(len(bounds)):
            no_unroll()
            bound = lane(high, place) * brackets.unit
            active = (bounds[place] != INACTIVE) & (bound >= shown.cutoff)
            bounds[place], floors[place] = bound if active else INACTIVE, lane(low, place) * brackets.unit
        rows += len(bounds)
    return rows
