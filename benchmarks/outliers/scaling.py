"""The outlier searches that run over ranks."""

from functools import partial

from twinbench import outliers
from twinbench.benchmarks.outliers import judges, workloads
from twinbench.benchmarks.scaling.job import Job
from twinbench.core.outliers.generators import g3d
from twinbench.verification.outliers.problems import DISTRIBUTED_SOLVING_SET, SOLVING_SET, TOP_OUTLIERS
from twinbench.verification.problem import Problem

_job = partial(Job, source="G3d: three unit normals.", unit="rows", generate=g3d, pose=workloads.task)


def _solving(name: str, method: str, problem: Problem) -> Job:
    return _job(
        name=name,
        title=f"The top 10 outliers by 50 neighbours and a solving set, by the {method} method.",
        problem=problem,
        size=80_000,
        solve=partial(outliers.top, method=method),
        judge=judges.solving_set,
        takes_nodes=True,
    )


JOBS = (
    _job(
        name=TOP_OUTLIERS.name,
        title="The exact top 10 outliers by 50 neighbours, by the auto method.",
        problem=TOP_OUTLIERS,
        size=600_000,
        solve=outliers.top,
        judge=judges.exact,
    ),
    _solving(SOLVING_SET.name, "distributed", SOLVING_SET),
    *(_solving(method, method, DISTRIBUTED_SOLVING_SET) for method in ("lazy", "peer-to-peer")),
)
