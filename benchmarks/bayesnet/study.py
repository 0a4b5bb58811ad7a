"""The study of structure learners: samples of networks, or a user's table with its known graph."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from twinbench import bayesnet as tuned
from twinbench.benchmarks.bayesnet import judges, workloads
from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.api.accuracy import HELD_OUT_ROWS
from twinbench.core.files.truths import read_truth
from twinbench.reference import bayesnet as reference
from twinbench.suite import Axis, Judge, Measure, Study, Task
from twinbench.verification.bayesnet.contenders import decline_too_many
from twinbench.verification.bayesnet.structures import acyclic
from twinbench.verification.problem import Contender, Role

_HELD_OUT_SHARE = 0.2
"""Of a user's table."""
_LIKELIHOOD = "held-out log-likelihood"


@dataclass(frozen=True)
class _Sample(Task):
    held_out: Any = None


class _Observed(NamedTuple):
    """A user's table."""

    codes: Ints
    states: Ints
    truth: Bools | None

    @property
    def usable_rows(self) -> int:
        return int((1 - _HELD_OUT_SHARE) * len(self.codes))


def _load(text: str) -> Any:
    """A network, or for ``random:VARIABLES[:PARENTS]`` a function from a seed to one."""
    if not (match := re.fullmatch(r"random:?(\d+)(?::(\d+))?", text)):
        return reference.load(text)
    return partial(reference.random_network, int(match[1]), max_parents=int(match[2] or 3))


def _from_data(frame: Any, truth: str | None) -> _Observed:
    codes, states = workloads.from_table(frame).case
    known = None if truth is None else read_truth(truth, list(map(str, frame.columns)), reference.load)
    return _Observed(codes, states, known)


def _make(source: Any, seed: int, rows: int) -> _Sample:
    if rows < 1:
        raise ValueError(f"--rows must be at least 1, not {rows}")
    if isinstance(source, _Observed):
        if rows > source.usable_rows:
            raise ValueError(
                f"--rows is {rows:,}, but the table has {source.usable_rows:,} beside the held-out fifth"
            )
        random = np.random.default_rng(seed)
        order, shuffled = random.permutation(len(source.states)), random.permutation(source.codes)
        truth = None if source.truth is None else source.truth[np.ix_(order, order)]
        codes, states, first_held_out = shuffled[:, order], source.states[order], source.usable_rows
    else:
        network = source(seed=seed) if callable(source) else source
        task = workloads.sampled(network, rows + HELD_OUT_ROWS, seed)
        (codes, states), truth, first_held_out = task.case, task.truth, rows
    return _Sample((np.ascontiguousarray(codes[:rows]), states), truth=truth, held_out=codes[first_held_out:])


def _judge(task: Task) -> Judge:
    assert isinstance(task, _Sample)
    (data, states), held_out = task.case, task.held_out

    def judge(answer: Bools) -> dict[str, float]:
        graph = acyclic(answer)
        likelihood = reference.held_out_log_likelihood(data, graph, held_out, states=states)
        return ({} if task.truth is None else reference.accuracy(graph, task.truth)) | {
            _LIKELIHOOD: likelihood
        }

    return judge


def _learn(method: str, data: Ints, states: Ints, seed: int = 0, **options: Any) -> Any:
    decline_too_many(method, len(states))
    return tuned.learn(data, method=method, states=states, seed=seed, **options).adjacency


_SCORE, _CLIMB, _TEST = ("kind", "ess", "penalty"), ("tabu", "restarts"), ("alpha", "max_given")
_OPTIONS = {
    "auto": (*_SCORE, "restarts"),
    "hill-climb": _SCORE + _CLIMB,
    "pc": _TEST,
    "grow-shrink": _TEST,
    "mmhc": _SCORE + _CLIMB + _TEST,
    "blanket-lm": (*_SCORE, *_CLIMB, *_TEST, "lm_steps"),
    "exact": _SCORE,
}
"""The options of `learn` that each method heeds."""


def _ours(method: str) -> Contender:
    return Contender(method, Role.TUNED, partial(_learn, method), method)


def _empty(_data: Ints, states: Ints) -> Bools:
    return np.zeros((len(states),) * 2, bool)


STUDY = Study(
    "structure-learner",
    _make,
    truths=("asia", "sachs", "child", "insurance", "alarm", "random:30"),
    axes=(Axis("rows", (500, 5_000), of_file=lambda table: table.usable_rows),),
    load=_load,
    from_data=_from_data,
    measures=(*judges.ACCURACY, Measure(_LIKELIHOOD, better="higher", bounds=(None, 0))),
    judge=_judge,
    contenders=tuple(map(_ours, _OPTIONS)),
    options={method: (*names, "max_parents") for method, names in _OPTIONS.items()},
    defaults=("auto", "hill-climb", "pc", "mmhc"),
    baseline=Contender("empty graph", Role.REFERENCE, _empty),
    seeds=5,
)
