"""Queries on a k-d tree, eight at a time, each given up once it is known to be light."""

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.decorators import py_callable
from twinbench.impl.jit.interrupts import checkpoint
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import LANES, empty_doubles, splat
from twinbench.impl.outliers.answers import Answers, record
from twinbench.impl.outliers.crowding import crowded
from twinbench.impl.outliers.lists import clear
from twinbench.impl.outliers.nearest import buffer_for, empty_sieve, fill_tile, review, scan
from twinbench.impl.outliers.tree import Tree, full_tree
from twinbench.impl.outliers.walk import Walk, begin, next_leaf, walk_for

COUNTED_COLUMNS = 6
COUNTED_ROWS = 512
"""Counting neighbours first pays in fewer columns than those, and for more rows than these."""


class TreeIndex:
    """A tree of the points themselves. It may go on growing between queries."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.rows = tree, tree.rows
        self._room = per_thread(lambda keep: (walk_for(tree), empty_doubles(keep), buffer_for(keep)))

    def points_at(self, places: Ints) -> Floats:
        return self.tree.points if len(places) == len(self.rows) else self.tree.points.take(places, axis=0)

    def query_rows(self, places: Ints, keep: int, cutoff: float) -> Answers:
        points = self.points_at(places)
        if not cutoff or len(points) <= COUNTED_ROWS or points.shape[1] >= COUNTED_COLUMNS:
            return self._query(points, keep, cutoff, lists=False)
        answers = Answers.blank(len(points), 0)
        doubtful = np.flatnonzero(~crowded(self.tree, points, keep - 1, cutoff, answers.scanned))
        found = self._query(points[doubtful], keep, cutoff, lists=False)
        answers.weights[doubtful] = found.weights
        answers.scanned[doubtful] += found.scanned
        return answers

    def query(self, points: Floats, keep: int, cutoff: float) -> Answers:
        return self._query(points, keep, cutoff, lists=True)

    def weights_of(self, points: Floats, keep: int) -> Floats:
        ordered, weights = full_tree(points), np.empty(len(points))
        weights[ordered.rows] = self._query(ordered.points, keep, 0.0, lists=False).weights
        return weights

    def bounds_of(self, points: Floats, count: int) -> Answers:
        return self._query(points, count + 1, 0.0, lists=False)

    def _query(self, points: Floats, keep: int, cutoff: float, lists: bool) -> Answers:
        answers = Answers.blank(len(points), keep if lists else 0)

        def answer(start: int, stop: int) -> None:
            _answer(self.tree, points, start, stop, cutoff, *self._room(keep), answers)

        WorkPartition(len(points) * self.tree.points.size // LANES).split(answer, len(points), step=LANES)
        return answers


@py_callable
def _answer(
    tree: Tree,
    points: Floats,
    start: int,
    stop: int,
    cutoff: float,
    walk: Walk,
    nearest: Floats,
    buffer: Floats,
    answers: Answers,
) -> None:
    for first in range(start, stop, LANES):
        checkpoint()
        fill_tile(walk.tile, points, first)
        clear(nearest)
        begin(walk)
        sieve, scanned, due = empty_sieve(splat(np.inf)), 0, len(nearest)
        while True:
            begins, ends = next_leaf(tree, walk, sieve.reach)
            if begins == ends:
                break
            sieve = scan(sieve, walk.tile, tree.points[begins:ends], nearest, buffer)
            scanned += ends - begins
            # A review costs a merge, so they grow rarer as the search goes on.
            if cutoff > 0 and scanned >= due:
                sieve, due = review(sieve, splat(cutoff), nearest, buffer), scanned + scanned // 2
        review(sieve, splat(0.0), nearest, buffer)
        record(answers, first, nearest, ~np.uint64(0))
        for query in range(first, min(first + LANES, stop)):
            answers.scanned[query] = scanned
