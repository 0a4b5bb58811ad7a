"""The outlier searches that run over ranks."""

from collections.abc import Callable
from functools import partial

from twinbench import outliers
from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.outliers import judges_on_ranks, workloads
from twinbench.benchmarks.outliers.protocol import protocol_split
from twinbench.benchmarks.scaling.declaring import in_blocks, on_ranks_only
from twinbench.core.arrays import Floats
from twinbench.core.outliers.generators import g3d, normal
from twinbench.core.ranks import Ranks
from twinbench.verification.outliers.problems import DISTRIBUTED_SOLVING_SET, SOLVING_SET, TOP_OUTLIERS
from twinbench.verification.problem import Case, Problem

_N, _K = 10, 50
_benchmark = partial(on_ranks_only, unit="rows", from_data=workloads.task, work="distances")


def _share(generate: Callable[[int, int], Floats], size: int, ranks: Ranks) -> Case:
    return in_blocks(generate, size, ranks), min(_N, size), min(_K, size - 1)


def _plane(rows: int, seed: int) -> Floats:
    return normal(rows, 2, seed)


def _solving(name: str, method: str, problem: Problem) -> Benchmark:
    return _benchmark(
        name=name,
        title=f"The top {_N} outliers by {_K} neighbours and a solving set, by the {method} method.",
        problem=problem,
        source="Standard normal points in two columns, as in G2d and 10G2d.",
        size=1_000_000,
        share=partial(_share, _plane),
        solve=partial(outliers.top, method=method),
        judge=judges_on_ranks.solving_set,
        candidate_judge=judges_on_ranks.solving_set if problem is SOLVING_SET else None,
        protocol=lambda found, link: protocol_split(found.stats, link),
    )


SCALING = (
    _benchmark(
        name=TOP_OUTLIERS.name,
        title=f"The exact top {_N} outliers by {_K} neighbours, by the auto method.",
        problem=TOP_OUTLIERS,
        source="G3d: three unit normals.",
        size=8_000_000,
        share=partial(_share, g3d),
        solve=outliers.top,
        judge=judges_on_ranks.exact,
        candidate_judge=judges_on_ranks.exact,
    ),
    _solving(SOLVING_SET.name, "distributed", SOLVING_SET),
    *(_solving(method, method, DISTRIBUTED_SOLVING_SET) for method in ("lazy", "peer-to-peer")),
)
