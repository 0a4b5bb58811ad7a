"""The index for many columns: codes, in the order of a tree of their sketches."""

from functools import partial

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.impl.jit.partition import WorkPartition
from twinbench.impl.jit.threads import per_thread
from twinbench.impl.jit.vectors import SINGLE_LANES
from twinbench.impl.outliers import sparse
from twinbench.impl.outliers.answers import Answers
from twinbench.impl.outliers.codes import DIRECTIONS, SAMPLE, Codes, Frame, encode
from twinbench.impl.outliers.pairs import bound_by_pairs
from twinbench.impl.outliers.products import BLOCK
from twinbench.impl.outliers.screening import Job, answer, room_for
from twinbench.impl.outliers.tree import full_tree

LEAF = 32
"""Codes are so quick to scan that smaller leaves would spend most of the time on their boxes."""

STRAGGLERS = 6
"""The heavy lanes that a tile does not wait for. They do better later, in a tile of their like."""

FINE = 0.01
"""Rows that are nearer than this share of their offsets lie within a few margins of each other."""

MANY_QUERIES = 8 * SINGLE_LANES
"""From so many, it is worth a trial to learn whether codes are the quickest way to exact answers."""

_PAIR, _TRUE, _UNUSUAL, _BUNDLING = 128, 28, 140, 300
"""Costs, in products of two codes' columns: of a pair of codes apart from its columns; of a column of a true
distance; of an unusual value in a pair of sparse rows; and of a column of a row that is put in a bundle."""


class CodeIndex:
    def __init__(self, points: Floats, frame: Frame, leaf: int = 0) -> None:
        codes = encode(points, frame)
        tree = full_tree(codes.sketches, max(leaf, LEAF))
        self._tree = tree._replace(low=tree.low.astype(np.float32), high=tree.high.astype(np.float32))
        self.frame, self.rows = frame, tree.rows
        words = codes.words.take(np.concatenate([tree.rows, tree.rows[:BLOCK]]), axis=0)
        terms = codes.terms.take(tree.rows, axis=0)
        self.codes = Codes(words, terms, tree.points, points, tree.rows, codes.error)
        self._room = per_thread(partial(room_for, self._tree, points))

    def blurred(self) -> float:
        """About what share of the rows have neighbours that codes cannot tell apart, as in tight clusters."""
        places = np.arange(SAMPLE) * (len(self.rows) - 1) // SAMPLE
        gaps = self.points_at(places) - self.points_at(places + 1)
        lengths = np.sqrt(self.codes.terms[places, 0], dtype=np.float64) * self.frame.unit
        return np.count_nonzero(np.sqrt(np.vecdot(gaps, gaps)) <= FINE * lengths) / SAMPLE

    def points_at(self, places: Ints) -> Floats:
        return self.codes.points.take(self.rows[places], axis=0)

    def query_rows(self, places: Ints, keep: int, cutoff: float) -> Answers:
        return self._run(self._job(self.codes, places, cutoff), keep)

    def bound_rows(self, places: Ints, keep: int, cutoff: float, stride: int = 1) -> Answers:
        """Bounds on their weights, most of which are either under `cutoff` or nearly exact.

        Under an infinite cutoff, each row meets `stride` buffers of codes.
        """
        job = self._job(self.codes, places, cutoff)
        return self._run(job._replace(stragglers=STRAGGLERS, stride=stride), keep)

    def bound_all(self, keep: int) -> Answers:
        """Nearly exact bounds on all weights, from half of all pairs."""
        bounds = bound_by_pairs(self.codes, keep) * self.frame.unit
        met = np.minimum((np.arange(len(bounds)) // SINGLE_LANES + 1) * SINGLE_LANES, len(bounds))
        return Answers(bounds, np.empty((len(bounds), 0)), met)

    def query(self, points: Floats, keep: int, cutoff: float) -> Answers:
        return self.query_codes(encode(points, self.frame), keep, cutoff)

    def query_codes(self, queries: Codes, keep: int, cutoff: float) -> Answers:
        order = queries.sketches[:, DIRECTIONS - 1].argsort()  # Too few for a tree: by the first direction.
        found, back = self._run(self._job(queries, order, cutoff, keep), keep), order.argsort()
        return Answers._make(each.take(back, axis=0) for each in found)

    def weights_of(self, points: Floats, keep: int) -> Floats:
        queries, weights = encode(points, self.frame), np.empty(len(points))
        order = full_tree(queries.sketches, LEAF).rows.astype(np.int64)
        weights[order] = self._run(self._job(queries, order, 0.0), keep).weights
        return weights

    def bounds_of(self, points: Floats, count: int) -> Answers:
        job = self._job(encode(points, self.frame), np.arange(len(points)), 0.0)
        return self._run(job._replace(stragglers=STRAGGLERS), count)

    def _job(self, queries: Codes, places: Ints, cutoff: float, listed: int = 0) -> Job:
        answers = Answers.blank(len(places), listed)
        return Job(queries, places, answers, cutoff, self.frame.unit, self.frame.flag_squares(), 0, 1)

    def _run(self, job: Job, keep: int) -> Answers:
        if not job.stragglers and len(job.places) >= MANY_QUERIES:
            usual = sparse.usual_values(self.codes.points)
            if self._sparse_is_quicker(job, usual, keep):
                return sparse.answer_all(self.codes, job.queries, job.places, usual, keep, job.answers)

        def work(start: int, stop: int) -> None:
            answer(self._tree, self.codes, job, start, stop, self._room(keep))

        count, words = len(job.places), self.codes.words.shape[1]
        met = len(self.rows) if job.cutoff < np.inf else min(len(self.rows), job.stride * keep)
        WorkPartition(count * (met + 4 * keep) * (words + 8) // SINGLE_LANES).split(
            work, count, step=SINGLE_LANES
        )
        return job.answers

    def _sparse_is_quicker(self, job: Job, usual: Floats, keep: int) -> bool:
        (rows, columns), unusual = self.codes.points.shape, sparse.unusual_per_row(self.codes.points, usual)
        if job.queries is not self.codes:
            unusual = (unusual + sparse.unusual_per_row(job.queries.points, usual)) / 2
        by_bundles = rows * (_UNUSUAL * unusual + _BUNDLING * columns / len(job.places))
        coded, true = _PAIR + columns, _TRUE * columns if self.codes.error or job.queries.error else 0
        if by_bundles > rows * (coded + true):
            return False
        # The trial's tiles are runs, like real ones: scattered rows would rule out no leaf.
        tried = np.concatenate([job.places[len(job.places) * part // 4 :][:SINGLE_LANES] for part in (1, 3)])
        trial = self._job(job.queries, tried, job.cutoff)._replace(trial=True)
        doubtful = answer(self._tree, self.codes, trial, 0, len(tried), self._room(keep))
        return bool(len(tried) * by_bundles < trial.answers.scanned.sum() * coded + doubtful * true)
