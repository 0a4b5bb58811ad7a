"""The outlier searches that run over ranks."""

from functools import partial

from twinbench import outliers
from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.outliers import judges, workloads
from twinbench.benchmarks.outliers.protocol import protocol_split
from twinbench.benchmarks.scaling.declaring import cut_from_whole, gathering, on_ranks_only
from twinbench.core.outliers.generators import g3d
from twinbench.verification.outliers.problems import DISTRIBUTED_SOLVING_SET, SOLVING_SET, TOP_OUTLIERS
from twinbench.verification.problem import Problem

_benchmark = partial(
    on_ranks_only,
    source="G3d: three unit normals.",
    unit="rows",
    share=cut_from_whole(g3d, workloads.task),
    from_data=workloads.task,
)


def _solving(name: str, method: str, problem: Problem) -> Benchmark:
    return _benchmark(
        name=name,
        title=f"The top 10 outliers by 50 neighbours and a solving set, by the {method} method.",
        problem=problem,
        size=80_000,
        solve=partial(outliers.top, method=method),
        judge=gathering(judges.solving_set),
        protocol=lambda found, link: protocol_split(found.stats, link),
    )


SCALING = (
    _benchmark(
        name=TOP_OUTLIERS.name,
        title="The exact top 10 outliers by 50 neighbours, by the auto method.",
        problem=TOP_OUTLIERS,
        size=600_000,
        solve=outliers.top,
        judge=gathering(judges.exact),
    ),
    _solving(SOLVING_SET.name, "distributed", SOLVING_SET),
    *(_solving(method, method, DISTRIBUTED_SOLVING_SET) for method in ("lazy", "peer-to-peer")),
)
