"""Nearest-neighbour queries on a tree, eight at a time, each given up once it is known to be light."""

from typing import NamedTuple

import numpy as np

from twinbench.core.arrays import Floats
from twinbench.impl.outliers.codes import encode
from twinbench.impl.outliers.compiling import entry, routine
from twinbench.impl.outliers.lanes import WIDTH, aligned, lane, load, splat, sqrt
from twinbench.impl.outliers.nearest import buffer_for, clear, empty_sieve, fill_tile, review, scan, weigh
from twinbench.impl.outliers.screening import Screen, screen_for, search_codes
from twinbench.impl.outliers.sharing import share_out
from twinbench.impl.outliers.tree import ROOT, SMALLEST_LEAF, Tree, grow, plant
from twinbench.impl.outliers.walk import Walk, begin, next_leaf, walk_for

MANY_COLUMNS = 20
"""From here on, distances cost more than keeping the nearest, and codes pay."""

LEAF_OF_CODES = 128
"""Codes are so quick to scan that smaller leaves would spend most of the time on their boxes."""

COARSE = 1 / 8
"""Codes whose margin is more than this share of the cutoff can show few rows to be light."""


class Answers(NamedTuple):
    weights: Floats
    """The sum of each query's nearest distances. One under the cutoff says only that the true sum is too."""
    lists: Floats
    """The distances in that sum, in rising order, if they were asked for."""
    distances: int
    """How many were computed."""


def suits_codes(points: Floats) -> bool:
    return points.shape[1] >= MANY_COLUMNS and len(points) >= 2 * LEAF_OF_CODES


def smallest_leaf(points: Floats) -> int:
    return LEAF_OF_CODES if suits_codes(points) else SMALLEST_LEAF


class Index:
    """A tree that answers queries. One that `suits_codes` must grow no further."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._codes = encode(tree.points) if suits_codes(tree.points) else None
        self._error = self._codes.errors.max() if self._codes else 0.0

    def query(self, points: Floats, keep: int, cutoff: float = 0.0, *, lists: bool = False) -> Answers:
        """Find the `keep` nearest rows to each of `points`. It is fastest if close points are adjacent."""
        tree, codes = self.tree, self._codes
        weights, found = np.empty(len(points)), np.empty((len(points), keep if lists else 0))
        if codes and 0 < COARSE * cutoff < 2 * keep * self._error * codes.unit:
            codes = None

        def answer(part: slice) -> int:
            screen = screen_for(codes, self._error, points[part]) if codes else None
            room = walk_for(tree), aligned(keep), buffer_for(keep)
            return _answer(tree, screen, points[part], cutoff, weights[part], found[part], *room)

        cost = len(points) * tree.points.size // WIDTH
        return Answers(weights, found, sum(share_out(answer, len(points), cost, WIDTH)))


def full_tree(points: Floats) -> Tree:
    """A tree whose leaves are as small as pays."""
    tree = plant(points, smallest_leaf(points))
    grow(tree, np.array([ROOT]), 0)
    return tree


@routine
def _search(tree: Tree, walk: Walk, cutoff: float, nearest: Floats, buffer: Floats) -> int:
    """Fill `nearest` for the walk's tile. Returns the number of rows scanned."""
    clear(nearest)
    begin(walk)
    sieve = empty_sieve(splat(np.inf))
    scanned, due = 0, len(nearest)
    while True:
        start, stop = next_leaf(tree, walk, sieve.reach)
        if start == stop:
            break
        sieve = scan(sieve, walk.tile, tree.points[start:stop], nearest, buffer)
        scanned += stop - start
        # A review costs a merge, so they grow rarer as the search goes on.
        if scanned >= due:
            sieve, due = review(sieve, splat(cutoff), nearest, buffer), scanned + scanned // 2
    review(sieve, splat(0.0), nearest, buffer)
    return scanned


@entry
def _answer(
    tree: Tree,
    screen: Screen | None,
    points: Floats,
    cutoff: float,
    weights: Floats,
    lists: Floats,
    walk: Walk,
    nearest: Floats,
    buffer: Floats,
) -> int:
    distances = 0
    for first in range(0, len(points), WIDTH):
        fill_tile(walk.tile, points, first)
        used = min(WIDTH, len(points) - first)
        if screen is None:
            distances += used * _search(tree, walk, cutoff, nearest, buffer)
        else:
            distances += used * search_codes(tree, screen, walk, first, cutoff, nearest, buffer)
        total = weigh(nearest)
        for place in range(used):
            weights[first + place] = lane(total, place)
        for index in range(lists.shape[1]):
            found = sqrt(load(nearest, index))
            for place in range(used):
                lists[first + place, index] = lane(found, place)
    return distances
