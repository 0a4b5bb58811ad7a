"""What the studies of learners share: a cell's rows, from a network or a user's table, and rows held out."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from twinbench.benchmarks.benchmark import Task
from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.api.accuracy import HELD_OUT_ROWS
from twinbench.core.files.truths import read_truth
from twinbench.reference import bayesnet as reference
from twinbench.verification.problem import Case, Contender, Role

LIKELIHOOD = "held-out log-likelihood"

_HELD_OUT_SHARE = 0.2
"""Of a user's table."""


@dataclass(frozen=True)
class Sample(Task):
    held_out: Any = None


class Observed(NamedTuple):
    """A user's table."""

    case: Case
    """The rows, and any further arguments that have an entry for each column."""
    truth: Bools | None

    @property
    def usable_rows(self) -> int:
        return int((1 - _HELD_OUT_SHARE) * len(self.case[0]))


def observed(task: Task, frame: Any, truth: str | None) -> Observed:
    """`task` is made from `frame`, whose known graph is in the file or the network `truth`."""
    names = list(map(str, frame.columns))
    return Observed(task.case, None if truth is None else read_truth(truth, names, reference.load))


def draw(sampled: Callable[[Any, int, int], Task], source: Any, seed: int, rows: int) -> Sample:
    """`source` is a user's table, a network for ``sampled(network, rows, seed)``, or a generator of one."""
    if rows < 1:
        raise ValueError(f"--rows must be at least 1, not {rows}")
    if isinstance(source, Observed):
        if rows > source.usable_rows:
            raise ValueError(
                f"--rows is {rows:,}, but the table has {source.usable_rows:,} beside the held-out fifth"
            )
        random, (table, *of_columns) = np.random.default_rng(seed), source.case
        order, shuffled = random.permutation(table.shape[1]), random.permutation(table)
        truth = None if source.truth is None else source.truth[np.ix_(order, order)]
        table, further, first_held_out = (
            shuffled[:, order],
            [each[order] for each in of_columns],
            source.usable_rows,
        )
    else:
        task = sampled(source(seed=seed) if callable(source) else source, rows + HELD_OUT_ROWS, seed)
        (table, *further), truth, first_held_out = task.case, task.truth, rows
    return Sample(
        (np.ascontiguousarray(table[:rows]), *further), truth=truth, held_out=table[first_held_out:]
    )


def _empty(data: np.ndarray, *_states: Any) -> Bools:
    return np.zeros((data.shape[1],) * 2, bool)


EMPTY_GRAPH = Contender("empty graph", Role.REFERENCE, _empty)
