"""The races of the family."""

from functools import partial
from types import ModuleType
from typing import Any

from twinbench import bayesnet as tuned
from twinbench.benchmarks.bayesnet import judges, peers, workloads
from twinbench.benchmarks.race import Race
from twinbench.reference import bayesnet as reference
from twinbench.verification.bayesnet.problems import STRUCTURE_LEARNER
from twinbench.verification.problem import Contender, Role


def _learn(twin: ModuleType, method: str, frame: Any) -> Any:
    return twin.learn(frame, method=method).adjacency


def _ours(method: str) -> Contender:
    return Contender(method, Role.TUNED, partial(_learn, tuned, method), method, peers.as_frame)


def _reference(method: str) -> Contender:
    return Contender(
        f"reference {method}", Role.REFERENCE, partial(_learn, reference, method), method, peers.as_frame
    )


RACES = (
    Race(
        "hill-climb",
        "Hill climbing on BDeu with ess = 1, from a DataFrame of categories to a graph.",
        STRUCTURE_LEARNER,
        _ours("hill-climb"),
        (_reference("hill-climb"), *peers.CLIMBERS),
        workloads.CLIMBS,
        judges.climber,
        from_data=workloads.from_table,
        main=True,
        measures=("SHD", "BDeu"),
    ),
)
