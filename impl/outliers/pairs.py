"""Bounds on all weights from every pair of codes, each met once: for data that is small or does not prune.

A tile meets the rows up to its own. Its lanes keep the least distance in each slot of a buffer, as in a
search. Each earlier row keeps its least distance to each lane, in a mirror. Tiles are dealt into hands with
a mirror each, so that threads share nothing, and few near rows meet in a slot.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.jit.decorators import force_inlined, py_callable
from twinbench.impl.jit.hints import no_unroll
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.vectors import SINGLE_LANES, Singles, empty_singles, lane, load, minimum, store
from twinbench.impl.outliers.codes import Codes
from twinbench.impl.outliers.lists import clear, merge
from twinbench.impl.outliers.margins import code_squares, margin_for, single, weight_bounds
from twinbench.impl.outliers.nearest import fill_tile
from twinbench.impl.outliers.products import BLOCK, block_products

HANDS = 8
"""Times `SINGLE_LANES`, the slots of a row. With 50 neighbours, one in ten is lost to a nearer one."""

MOST_KEPT = 4 * SINGLE_LANES
"""Longer lists would lose too many."""

MOST_ROWS = 1 << 15
"""The mirrors of so many take 32 MB."""


class _Tables(NamedTuple):
    nearest: Singles
    """``[tiles, keep, SINGLE_LANES]``: each tile's least squared distances to the rows up to its own."""
    mirrors: Singles
    """``[HANDS, rows, SINGLE_LANES]``."""
    bounds: Floats


class _Room(NamedTuple):
    words: Singles
    terms: Singles
    buffer: Singles


def suit(rows: int, keep: int) -> bool:
    return rows <= MOST_ROWS and keep <= MOST_KEPT


def bound_by_pairs(codes: Codes, keep: int) -> Floats:
    """Nearly exact bounds on the weights of `codes` among themselves, in the unit of their frame."""
    count, columns = codes.points.shape
    nearest = empty_singles(-(-count // SINGLE_LANES) * keep).reshape(-1, keep, SINGLE_LANES)
    tables = _Tables(
        nearest, empty_singles(HANDS * count).reshape(HANDS, count, SINGLE_LANES), np.empty(count)
    )

    def run(kernel: Callable[..., None], length: int, cost: int, step: int = 1) -> None:
        def work(start: int, stop: int) -> None:
            room = _Room(
                empty_singles(-(-columns // 2)), empty_singles(2), empty_singles(HANDS * SINGLE_LANES)
            )
            kernel(codes, tables, start, stop, room)

        WorkPartition(cost).split(work, length, step=step)

    run(_meet, HANDS, count * count * (columns + 16) // (4 * SINGLE_LANES))
    run(_finish, count, 2 * tables.mirrors.size, SINGLE_LANES)
    return tables.bounds


@force_inlined
def _meet_earlier(codes: Codes, room: _Room, mirror: Singles, first: int, stop: int) -> None:
    """Compare the tile of rows from `first` to `stop` with all rows before `stop`."""
    norms, steps, buffer = load(room.terms, 0), load(room.terms, 1) * single(-2.0), room.buffer
    for block in range(0, stop, BLOCK):
        row = block
        for sums in block_products(room.words, codes.words, block):
            if row < stop:
                squares, slot = code_squares(sums, codes, row, norms, steps), row & (HANDS * SINGLE_LANES - 1)
                store(buffer, slot, minimum(load(buffer, slot), squares))
                if row < first:
                    store(mirror, row, minimum(load(mirror, row), squares))
            row += 1


@py_callable
def _meet(codes: Codes, tables: _Tables, start: int, stop: int, room: _Room) -> None:
    """Play the hands from `start` to `stop`."""
    count = len(codes.terms)
    for hand in range(start, stop):
        clear(tables.mirrors[hand])
        for first in range(hand * SINGLE_LANES, count, HANDS * SINGLE_LANES):
            checkpoint()
            end, nearest = min(first + SINGLE_LANES, count), tables.nearest[first // SINGLE_LANES]
            fill_tile(room.words, codes.words, first)
            fill_tile(room.terms, codes.terms, first)
            # Spare lanes repeat the last row, which must count once in a mirror.
            for place in range(end - first, SINGLE_LANES):
                no_unroll()
                room.terms[0, place] = np.inf
            clear(room.buffer)
            _meet_earlier(codes, room, tables.mirrors[hand], first, end)
            clear(nearest)
            merge(nearest, room.buffer, min(end, len(room.buffer)))


@py_callable
def _finish(codes: Codes, tables: _Tables, start: int, stop: int, room: _Room) -> None:
    """Merge the mirrors of the rows from `start` to `stop` into their lists, and bound their weights."""
    for first in range(start, stop, SINGLE_LANES):
        nearest = tables.nearest[first // SINGLE_LANES]
        for hand in range(HANDS):
            fill_tile(
                room.buffer[hand * SINGLE_LANES : (hand + 1) * SINGLE_LANES], tables.mirrors[hand], first
            )
        merge(nearest, room.buffer, len(room.buffer))
        fill_tile(room.terms, codes.terms, first)
        margin = margin_for(load(room.terms, 0), codes.error)
        for index in range(len(nearest)):
            no_unroll()
            store(nearest, index, load(nearest, index) + margin.blur)
        bounds = weight_bounds(nearest, margin)
        for place in range(min(SINGLE_LANES, stop - first)):
            no_unroll()
            tables.bounds[first + place] = lane(bounds, place)
