"""Our public functions in the form of the contracts. `api` is `twinbench.graphs` or its reference."""

from types import ModuleType

from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs.estimation import Query
from twinbench.reference import graphs as reference

MOST_REFERENCE_EDGES = 500_000
"""On more, the reference would spend seconds of every run to tell nothing new."""


def count(api: ModuleType, pattern: str, edges: Ints, vertices: int) -> int:
    if api is reference and len(edges) > MOST_REFERENCE_EDGES:
        raise NotImplementedError(f"the reference is not run on more than {MOST_REFERENCE_EDGES:,} edges")
    return int(api.count(edges, pattern))


def plain(api: ModuleType, pattern: str, visible: Ints, vertices: int, p: float) -> float:
    return float(api.estimate(visible, p=p, pattern=pattern, level=None).value)


def with_queries(
    api: ModuleType,
    pattern: str,
    method: str,
    first: Ints,
    second: Ints,
    query: Query,
    vertices: int,
    p: float,
    budget: int,
) -> float:
    found = api.estimate(
        first, second, p=p, pattern=pattern, query=query, budget=budget, method=method, level=None
    )
    return float(found.value)


def simulate(api: ModuleType, edges: Ints, vertices: int, p: float, trials: int, seed: int = 0) -> Floats:
    estimates: Floats = api.simulate(edges, p, trials=trials, seed=seed)
    return estimates
