"""The study of structure learners: samples of networks, or a user's table with its known graph."""

import re
from functools import partial
from typing import Any

from twinbench import bayesnet as tuned
from twinbench.benchmarks.bayesnet import judges, workloads
from twinbench.benchmarks.bayesnet.samples import EMPTY_GRAPH, LIKELIHOOD, Observed, Sample, draw, observed
from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.network import Network
from twinbench.reference import bayesnet as reference
from twinbench.suite import Axis, Judge, Measure, Study, Task
from twinbench.verification.bayesnet.contenders import decline_too_many, method_options
from twinbench.verification.bayesnet.structures import acyclic
from twinbench.verification.problem import Contender, Role


def _load(text: str) -> Any:
    """A network, or for ``random:VARIABLES[:PARENTS]`` a function from a seed to one."""
    if match := re.fullmatch(r"random:?(\d+)(?::(\d+))?", text):
        return partial(reference.random_network, int(match[1]), max_parents=int(match[2] or 3))
    if not isinstance(network := reference.load(text), Network):
        raise ValueError(f"{text} is a linear-Gaussian network: study gaussian-structure-learner on it")
    return network


def _from_data(frame: Any, truth: str | None) -> Observed:
    return observed(workloads.from_table(frame), frame, truth)


def _judge(task: Task) -> Judge:
    assert isinstance(task, Sample)
    (data, states), held_out = task.case, task.held_out

    def judge(answer: Bools) -> dict[str, float]:
        graph = acyclic(answer)
        likelihood = reference.held_out_log_likelihood(data, graph, held_out, states=states)
        return ({} if task.truth is None else reference.accuracy(graph, task.truth)) | {
            LIKELIHOOD: likelihood
        }

    return judge


def _learn(method: str, data: Ints, states: Ints, seed: int = 0, **options: Any) -> Any:
    decline_too_many(method, len(states))
    return tuned.learn(data, states=states, seed=seed, **method_options(method), **options).adjacency


_SCORE, _CLIMB, _TEST = ("kind", "ess", "penalty"), ("tabu", "restarts"), ("alpha", "max_given")
_HEEDED = {
    "auto": (*_SCORE, "restarts"),
    "hill-climb": _SCORE + _CLIMB,
    "pc": _TEST,
    "grow-shrink": _TEST,
    "mmhc": _SCORE + _CLIMB + _TEST,
    "blanket-lm": (*_SCORE, *_CLIMB, *_TEST, "lm_steps"),
    "exact": _SCORE,
    "ges": _SCORE,
    "xges": _SCORE,
}
"""The options of `learn` that each method heeds."""
OPTIONS = {method: (*names, "max_parents") for method, names in _HEEDED.items()}


def _ours(method: str) -> Contender:
    return Contender(method, Role.TUNED, partial(_learn, method), method)


STUDY = Study(
    "structure-learner",
    partial(draw, workloads.sampled),
    truths=("asia", "sachs", "child", "insurance", "alarm", "random:30"),
    axes=(Axis("rows", (500, 5_000), of_file=lambda table: table.usable_rows),),
    load=_load,
    from_data=_from_data,
    measures=(*judges.ACCURACY, Measure(LIKELIHOOD, better="higher", bounds=(None, 0))),
    judge=_judge,
    contenders=tuple(map(_ours, OPTIONS)),
    options=OPTIONS,
    defaults=("auto", "hill-climb", "pc", "mmhc"),
    baseline=EMPTY_GRAPH,
    seeds=5,
)
