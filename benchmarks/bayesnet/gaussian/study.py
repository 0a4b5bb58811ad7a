"""The study of Gaussian learners: samples of networks, or a user's measurements with their known graph."""

import math
import re
from functools import partial
from typing import Any

from twinbench import bayesnet as tuned
from twinbench.benchmarks.bayesnet.gaussian import workloads
from twinbench.benchmarks.bayesnet.judges import ACCURACY
from twinbench.benchmarks.bayesnet.samples import EMPTY_GRAPH, LIKELIHOOD, Observed, Sample, draw, observed
from twinbench.benchmarks.bayesnet.study import OPTIONS
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork
from twinbench.reference import bayesnet as reference
from twinbench.suite import Axis, Judge, Measure, Study, Task
from twinbench.verification.bayesnet.gaussian import contenders
from twinbench.verification.bayesnet.structures import acyclic
from twinbench.verification.problem import Contender, Role

_GENERATOR = re.compile(r"(erdos-renyi|scale-free):(\d+)(?::(\d+(?:\.\d+)?))?")
_USUAL_DEGREE = 4


def _load(text: str) -> Any:
    """A network, or for ``GRAPH:VARIABLES[:DEGREE]`` a function from a seed to one."""
    if match := _GENERATOR.fullmatch(text):
        variables = int(match[2])
        degree = float(match[3] or min(_USUAL_DEGREE, variables - 1))
        return partial(reference.random_gaussian_network, variables, degree=degree, graph=match[1])
    if text.startswith(("random:", "erdos-renyi:", "scale-free:")):
        raise ValueError(
            f"a generator is erdos-renyi:VARIABLES[:DEGREE] or scale-free:VARIABLES[:DEGREE], not {text}"
        )
    if not isinstance(network := reference.load(text), GaussianNetwork):
        raise ValueError(f"{text} is a discrete network: study structure-learner on it")
    return network


def _from_data(frame: Any, truth: str | None) -> Observed:
    return observed(workloads.from_table(frame), frame, truth)


def _judge(task: Task) -> Judge:
    assert isinstance(task, Sample)
    (data,), held_out = task.case, task.held_out

    def judge(answer: Bools) -> dict[str, float]:
        graph = acyclic(answer)
        try:
            likelihood = reference.held_out_log_likelihood(data, graph, held_out, continuous=True)
        except ValueError:  # A family has more parents than the rows can fit, or collinear ones.
            likelihood = math.nan
        return ({} if task.truth is None else reference.accuracy(graph, task.truth)) | {
            LIKELIHOOD: likelihood
        }

    return judge


def _learn(method: str, data: Floats, seed: int = 0, **options: Any) -> Any:
    return contenders.learn(tuned, method, data, seed=seed, **options)


STUDY = Study(
    "gaussian-structure-learner",
    partial(draw, workloads.sampled),
    truths=("ecoli70", "magic-niab", "magic-irri", "arth150", "erdos-renyi:50:4", "scale-free:50:4"),
    axes=(Axis("rows", (1_000, 5_000), of_file=lambda table: table.usable_rows),),
    load=_load,
    from_data=_from_data,
    measures=(*ACCURACY, Measure(LIKELIHOOD, better="higher")),
    judge=_judge,
    contenders=tuple(Contender(method, Role.TUNED, partial(_learn, method), method) for method in OPTIONS),
    options=OPTIONS,
    defaults=("auto", "hill-climb", "pc", "ges"),
    baseline=EMPTY_GRAPH,
    seeds=5,
)
