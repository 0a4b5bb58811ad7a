"""The public functions as users call them, on inputs that the benchmarks of the contracts leave out."""

from collections.abc import Callable, Mapping
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.benchmark import Benchmark
from twinbench.benchmarks.calls import Function, call_benchmark
from twinbench.benchmarks.graphs import peers
from twinbench.core.arrays import Floats, Ints
from twinbench.core.graphs import generators
from twinbench.core.graphs.labels import simple
from twinbench.reference.graphs.copies import Arcs
from twinbench.verification.graphs.means import visible
from twinbench.verification.problem import Case

Shape = Callable[[int, int], Ints]
"""Makes about so many edges from a seed."""

P, BUDGET = 0.4, 30


def _social(edges: int, seed: int) -> Ints:
    """Hubs as well as close-knit groups."""
    vertices = edges // 7
    both = [generators.power_law(vertices, edges // 2, 2.5, seed), generators.geometric(vertices, 7, seed)]
    return generators.shuffled(simple(np.concatenate(both)), seed)


def _star(edges: int, seed: int) -> Ints:
    return generators.shuffled(generators.star(edges), seed)


def _networkx(name: Callable[[int], Any], edges: Ints) -> Any:
    import networkx

    return networkx.Graph((name(u), name(v)) for u, v in edges.tolist())


def _matrix(layout: str, edges: Ints) -> Any:
    from scipy.sparse import coo_array

    return coo_array((np.ones(2 * len(edges)), _doubled(edges).T)).asformat(layout)


def _frame(edges: Ints) -> Any:
    import pandas as pd

    return pd.DataFrame(edges.astype(np.int32), columns=["source", "target"])


def _doubled(edges: Ints) -> Ints:
    return np.concatenate([edges, edges[:, ::-1]])


def _scattered(edges: Ints) -> Ints:
    """An odd factor permutes the 64-bit integers."""
    return edges * 0x1E3779B97F4A7C15


def _in_form(form: Callable[[Ints], Any], shape: Shape, edges: int, seed: int) -> Case:
    return (form(shape(edges, seed)),)


def _call(
    name: str,
    solve: Function,
    sizes: tuple[int, int],
    others: Mapping[str, Function] | None = None,
    form: Callable[[Ints], Any] = np.asarray,
    shape: Shape = _social,
    **options: Any,
) -> Benchmark:
    return call_benchmark(
        "graphs", name, partial(_in_form, form, shape), solve, sizes, "edges", others, **options
    )


def _count(
    name: str, form: Callable[[Ints], Any], read: peers.Read, large: int, shape: Shape = _social
) -> Benchmark:
    return _call(
        f"count-{name}", lambda api, graph: api.count(graph), (3_000, large), peers.after(read), form, shape
    )


def _count_networkx(kind: str, name: Callable[[int], Any]) -> Benchmark:
    form, others = partial(_networkx, name), {"networkx": peers.networkx_count}
    return _call(
        f"count-networkx-{kind}", lambda api, graph: api.count(graph), (3_000, 100_000), others, form
    )


def _count_pattern(pattern: str, large: int, package: str, peer: Callable[[Ints, int], int]) -> Benchmark:
    others = {package: lambda edges: peer(*peers.read_numbers(edges))}
    return _call(f"count-{pattern}s", lambda api, graph: api.count(graph, pattern), (3_000, large), others)


def _crawl(edges: Ints) -> dict[str, Any]:
    """Two samples, who hides in them, and a way to ask."""
    vertices = int(edges.max()) + 1
    hides = np.random.default_rng(len(edges)).random((2, vertices)) < P
    return {
        "samples": [visible(edges, row) for row in hides],
        "hidden": [np.flatnonzero(row) for row in hides],
        "query": Arcs.of(_doubled(edges), vertices).of_vertex,
        "each_p": np.linspace(P / 2, 3 * P / 2, vertices),
    }


def _estimate(name: str, large: int, samples: int = 2, **options: Any) -> Benchmark:
    """An option that is a key of the crawl stands for its value."""

    def solve(api: Any, crawl: dict[str, Any]) -> Any:
        given = {"p": P} | {key: crawl.get(value, value) for key, value in options.items()}
        return api.estimate(*crawl["samples"][:samples], **given)

    def numbers(found: Any) -> Floats:
        return np.array([found.value, found.stderr or 0, *(found.interval or ())])

    return _call(f"estimate-{name}", solve, (3_000, large), form=_crawl, numbers=numbers)


def _simulate(name: str, large: int, **options: Any) -> Benchmark:
    def solve(api: Any, graph: Ints) -> Any:
        return api.simulate(graph, P, trials=20, **options)

    return _call(f"simulate-{name}", solve, (500, large))


def _plan(name: str, large: int, **options: Any) -> Benchmark:
    def solve(api: Any, graph: Ints) -> Any:
        return api.plan(graph, P, epsilon=0.05, **options)

    return _call(
        f"plan-{name}", solve, (500, large), numbers=lambda plan: [each or 0 for each in astuple(plan)]
    )


_ASKING: dict[str, Any] = {"query": "query", "budget": BUDGET}

CALLS = (
    _count("sorted", simple, peers.read_numbers, 1_000_000),
    _count("doubled", _doubled, peers.read_numbers, 1_000_000),
    _count("star", np.asarray, peers.read_numbers, 1_000_000, _star),
    _count("gaps", lambda edges: 100 * edges, peers.read_labels, 1_000_000),
    _count("64-bit", _scattered, peers.read_labels, 1_000_000),
    _count("frame", _frame, peers.read_numbers, 1_000_000),
    _count("strings", lambda edges: edges.astype(str), peers.read_labels, 200_000),
    _count("objects", lambda edges: edges.astype(str).astype(object), peers.read_labels, 200_000),
    _count("tuples", lambda edges: list(map(tuple, edges.tolist())), peers.read_numbers, 200_000),
    *(
        _count(layout, partial(_matrix, layout), peers.read_matrix, 1_000_000)
        for layout in ("csr", "csc", "coo")
    ),
    *(_count(layout, partial(_matrix, layout), peers.read_matrix, 100_000) for layout in ("lil", "dok")),
    _count_networkx("integers", int),
    _count_networkx("strings", str),
    _count_networkx("tuples", lambda vertex: divmod(vertex, 100)),
    _count_pattern("edge", 1_000_000, "scipy", peers.scipy_edges),
    _count_pattern("wedge", 1_000_000, "scipy", peers.scipy_wedges),
    _count_pattern("square", 500_000, "scipy", peers.scipy_squares),
    _count_pattern("4-clique", 100_000, "igraph", peers.igraph_cliques),
    _call("counts", lambda api, graph: list(api.counts(graph).values()), (3_000, 500_000)),
    _call("hide", lambda api, graph: api.hide(graph, P), (3_000, 1_000_000)),
    _call("hide-64-bit", lambda api, graph: api.hide(graph, P), (3_000, 1_000_000), form=_scattered),
    _call("variance-edges", lambda api, graph: api.variance(graph, P, pattern="edge"), (3_000, 500_000)),
    _call("variance", lambda api, graph: api.variance(graph, P), (3_000, 200_000)),
    _call(
        "estimate-strings",
        lambda api, graph: api.estimate(graph, p=P).value,
        (3_000, 200_000),
        form=lambda edges: edges.astype(str),
    ),
    _estimate("plain", 200_000, samples=1),
    _estimate("edges", 300_000, pattern="edge"),
    _estimate("edges-auto", 200_000, pattern="edge", **_ASKING),
    _estimate("thesis", 100_000, method="thesis", **_ASKING),
    _estimate("reuse", 100_000, method="reuse", **_ASKING),
    _estimate("auto", 100_000, **_ASKING),
    _estimate("pairs", 100_000, choose="pairs", **_ASKING),
    _estimate("hidden", 100_000, hidden="hidden"),
    _estimate("unknown-p", 100_000, p=None),
    _estimate("each-p", 100_000, p="each_p"),
    *(
        _estimate(f"{pattern}s", 20_000, pattern=pattern, **_ASKING)
        for pattern in ("wedge", "square", "4-clique")
    ),
    _simulate("plain", 20_000),
    _simulate("auto", 10_000, samples=2, budget=BUDGET),
    _simulate("pairs", 10_000, samples=2, budget=BUDGET, choose="pairs"),
    _simulate("squares", 5_000, pattern="square"),
    _plan("edges", 10_000, pattern="edge"),
    _plan("triangles", 5_000),
    _plan("crawled", 5_000, crawled=1),
)
