"""Shows, by codes, which of a round's candidates are too far from a tile of rows to lower its bounds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Floats
from twinbench.impl.bits import lowest_bit
from twinbench.impl.floats import BROAD, WIDTH, Singles, broad, load, which_less
from twinbench.impl.kinds import entry, inline
from twinbench.impl.outliers.codes import Codes
from twinbench.impl.outliers.margins import code_squares, doubt, margin_for, single
from twinbench.impl.outliers.nearest import fill_tile
from twinbench.impl.outliers.products import BLOCK, block_products
from twinbench.impl.outliers.sharing import share_out

Marks = NDArray[np.uint32]
"""``[tiles of rows, tiles of candidates]``: a bit for each candidate that may be within reach of a row."""


class _Job(NamedTuple):
    candidates: Codes
    reach: Floats
    unit: float
    marks: Marks


def sift(codes: Codes, candidates: Codes, reach: Floats, unit: float) -> Marks:
    """`reach` is a true squared distance for each lane of each tile, and negative where none matters."""
    count, columns = candidates.points.shape
    job = _Job(candidates, reach.ravel(), unit, np.zeros((len(reach), -(-count // BROAD)), np.uint32))

    def work(part: slice) -> None:
        _sift(codes, job, part.start, part.stop, broad(-(-columns // 2)), broad(2))

    share_out(work, reach.size, int(np.count_nonzero(reach > 0)) * count * columns // (2 * BROAD), WIDTH)
    return job.marks


@inline
def _any_reach(reach: Floats, first: int) -> bool:
    farthest = 0.0
    for row in range(first, first + BLOCK):
        farthest = max(farthest, reach[row])
    return farthest > 0


@entry
def _sift(codes: Codes, job: _Job, start: int, stop: int, words: Singles, terms: Singles) -> None:
    for tile in range(job.marks.shape[1]):
        fill_tile(words, job.candidates.words, tile * BROAD)
        fill_tile(terms, job.candidates.terms, tile * BROAD)
        margin = margin_for(load(terms, 0), max(codes.error, job.candidates.error))
        norms, steps = load(terms, 0) + margin.blur, load(terms, 1) * single(-2.0)
        for first in range(start, stop, BLOCK):
            if not _any_reach(job.reach, first):
                continue
            row = first
            for sums in block_products(words, codes.words, first):
                if job.reach[row] > 0:
                    limit = doubt(single(job.reach[row] / job.unit / job.unit), margin)
                    near = which_less(code_squares(sums, codes, row, norms, steps), limit)
                    job.marks[row // WIDTH, tile] |= near
                row += 1


@inline
def copy_marked(marks: Marks, candidates: Floats, chosen: Floats) -> int:
    """Copy the `candidates` that one tile `marks` to the front of `chosen`, and return their number."""
    count = 0
    for tile in range(len(marks)):
        first = tile * BROAD
        lanes = np.int64(marks[tile]) & (1 << min(BROAD, len(candidates) - first)) - 1
        while lanes:
            row = first + np.int64(lowest_bit(np.uint64(lanes)))
            for column in range(candidates.shape[1]):
                chosen[count, column] = candidates[row, column]
            count, lanes = count + 1, lanes & lanes - 1
    return count
