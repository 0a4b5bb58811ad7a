"""Other libraries' counts, each from the same edge array to the answer, and what can be built on them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from twinbench.core.arrays import Floats, Ints
from twinbench.core.cores import usable_cores
from twinbench.core.graphs.patterns import TRIANGLE
from twinbench.verification.graphs.means import visible
from twinbench.verification.problem import Case, Contender, Role

Count = Callable[[Ints, int], int]
Read = Callable[[Any], tuple[Ints, int]]
"""From a graph in a user's form to its edges and the number of its vertices."""

MOST_NETWORKX_EDGES = 500_000
MOST_DENSE_VERTICES = 5_000

SCIPY_ROWS = 4096
"""SciPy has no masked product, so it multiplies this many rows at a time to keep the product in memory."""


def _degrees(edges: Ints, vertices: int) -> Ints:
    return np.bincount(edges.ravel(), minlength=vertices)


def _by_degree(edges: Ints, vertices: int) -> Ints:
    """Renumbered by falling degree, as LAGraph does: the lower triangle then has no long row."""
    ranks = np.empty(vertices, np.int64)
    ranks[np.argsort(-_degrees(edges, vertices))] = np.arange(vertices)
    return ranks[edges]


def _lower(edges: Ints) -> tuple[Ints, Ints]:
    return np.maximum(edges[:, 0], edges[:, 1]), np.minimum(edges[:, 0], edges[:, 1])


def _graphblas_matrix(edges: Ints, vertices: int, sort: bool = True) -> Case:
    import graphblas

    graphblas.ss.config["nthreads"] = len(usable_cores())
    rows, columns = _lower(_by_degree(edges, vertices) if sort else edges)
    return (graphblas.Matrix.from_coo(rows, columns, True, nrows=vertices, ncols=vertices).wait(),)


def _graphblas_product(lower: Any, *, dot: bool = False) -> int:
    from graphblas import semiring

    closed = semiring.plus_pair["INT64"](lower @ (lower.T if dot else lower)).new(mask=lower.S)
    return int(closed.reduce_scalar(allow_empty=False).value)


def graphblas_triangles(edges: Ints, vertices: int, *, sort: bool = True, dot: bool = False) -> int:
    return _graphblas_product(*_graphblas_matrix(edges, vertices, sort), dot=dot)


def _igraph_graph(edges: Ints, vertices: int) -> Case:
    """igraph reads an iterator of pairs about five times as fast as an array, which it turns into lists."""
    import igraph

    return (igraph.Graph(n=vertices, edges=zip(edges[:, 0].data, edges[:, 1].data, strict=True)),)


def _igraph_count(graph: Any) -> int:
    """igraph has no count of triangles that does not list them, but it has their share of the wedges."""
    degrees = np.array(graph.degree())
    return round(float(graph.transitivity_undirected(mode="zero") * (degrees * (degrees - 1)).sum() / 6))


def igraph_triangles(edges: Ints, vertices: int) -> int:
    return _igraph_count(*_igraph_graph(edges, vertices))


def igraph_cliques(edges: Ints, vertices: int) -> int:
    return len(_igraph_graph(edges, vertices)[0].cliques(4, 4))


def _networkit_graph(edges: Ints, vertices: int) -> Case:
    import networkit

    networkit.setNumberOfThreads(len(usable_cores()))
    ends = tuple(np.ascontiguousarray(edges.T))
    return networkit.GraphFromCoo(ends, n=vertices), _degrees(edges, vertices)


def _networkit_count(graph: Any, degrees: Ints) -> int:
    from networkit.centrality import LocalClusteringCoefficient

    shares = np.array(LocalClusteringCoefficient(graph, turbo=True).run().scores())
    return int(np.round(shares * degrees * (degrees - 1) / 2).sum()) // 3


def networkit_triangles(edges: Ints, vertices: int) -> int:
    return _networkit_count(*_networkit_graph(edges, vertices))


def _scipy_lower(edges: Ints, vertices: int, dtype: type) -> Any:
    """A repeated edge counts once."""
    from scipy.sparse import csr_array

    lower = csr_array((np.ones(len(edges), dtype), _lower(edges)), (vertices, vertices))
    lower.data[:] = 1
    return lower


def scipy_edges(edges: Ints, vertices: int) -> int:
    return int(_scipy_lower(edges, vertices, bool).nnz)


def scipy_wedges(edges: Ints, vertices: int) -> int:
    lower = _scipy_lower(edges, vertices, bool)
    degrees = np.diff(lower.indptr) + _degrees(lower.indices, vertices)
    return int((degrees * (degrees - 1) // 2).sum())


def scipy_triangles(edges: Ints, vertices: int) -> int:
    lower = _scipy_lower(_by_degree(edges, vertices), vertices, np.int32)
    blocks = (lower[start : start + SCIPY_ROWS] for start in range(0, vertices, SCIPY_ROWS))
    return sum(int((rows @ lower).multiply(rows).sum(dtype=np.int64)) for rows in blocks)


def numpy_triangles(edges: Ints, vertices: int) -> int:
    if vertices > MOST_DENSE_VERTICES:
        raise NotImplementedError(f"a dense matrix is too slow past {MOST_DENSE_VERTICES:,} vertices")
    lower = np.zeros((vertices, vertices), np.float32)  # Exact for counts below 2^24.
    lower[_lower(edges)] = 1
    return int((lower @ lower * lower).sum(dtype=np.float64))


def scipy_squares(edges: Ints, vertices: int) -> int:
    """A square is two paths of length 2 from its vertex of highest degree to the opposite one."""
    from scipy.sparse import triu

    lower = _scipy_lower(_by_degree(edges, vertices), vertices, np.int64)
    upper, whole, squares = lower.T.tocsr(), lower + lower.T, 0
    for start in range(0, vertices, SCIPY_ROWS):
        paths = triu(upper[start : start + SCIPY_ROWS] @ whole, start + 1).data
        squares += int((paths * (paths - 1) // 2).sum())
    return squares


def networkx_triangles(edges: Ints, vertices: int) -> int:
    import networkx

    if len(edges) > MOST_NETWORKX_EDGES:
        raise NotImplementedError(f"too slow to be run on more than {MOST_NETWORKX_EDGES:,} edges")
    return networkx_count(networkx.Graph(edges.tolist()))


def networkx_count(graph: Any) -> int:
    import networkx

    return int(sum(networkx.triangles(graph).values())) // 3


def read_numbers(graph: Any) -> tuple[Ints, int]:
    edges = np.asarray(graph)
    return edges, int(edges.max()) + 1


def read_labels(edges: np.ndarray) -> tuple[Ints, int]:
    import pandas as pd

    numbers, labels = pd.factorize(edges.ravel())
    return numbers.reshape(-1, 2), len(labels)


def read_matrix(matrix: Any) -> tuple[Ints, int]:
    """Of a symmetric matrix, which we cannot take for granted."""
    from scipy.sparse import tril

    return np.column_stack(tril(matrix, -1).coords), matrix.shape[0]


def after(read: Read) -> dict[str, Callable[[Any], int]]:
    """The fastest counts of sparse graphs, by package, from a graph in another form."""
    return {
        "python-graphblas": lambda graph: graphblas_triangles(*read(graph), dot=True),
        "scipy": lambda graph: scipy_triangles(*read(graph)),
    }


def _peer(name: str, solve: Callable[..., Any], package: str, **options: Any) -> Contender:
    return Contender(name, Role.PEER, solve, packages=(package,), **options)


# GraphBLAS multiplies by rows or by dot products, sorted by degree or not. Each wins on some graphs.
TRIANGLES = (
    _peer("graphblas", graphblas_triangles, "python-graphblas"),
    _peer("graphblas-dot", partial(graphblas_triangles, dot=True), "python-graphblas"),
    _peer("graphblas-unsorted", partial(graphblas_triangles, sort=False), "python-graphblas", quick=False),
    _peer("networkit", networkit_triangles, "networkit", quick=False),
    _peer("igraph", igraph_triangles, "igraph", quick=False),
    _peer("scipy", scipy_triangles, "scipy"),
    _peer("numpy-dense", numpy_triangles, "numpy"),
    _peer("networkx", networkx_triangles, "networkx"),
)

COUNTING_ALONE = (
    _peer(
        "graphblas-count-only",
        _graphblas_product,
        "python-graphblas",
        prepare=_graphblas_matrix,
        whole_job=False,
    ),
    _peer(
        "networkit-count-only",
        _networkit_count,
        "networkit",
        prepare=_networkit_graph,
        whole_job=False,
        quick=False,
    ),
    _peer("igraph-count-only", _igraph_count, "igraph", prepare=_igraph_graph, whole_job=False, quick=False),
)

SQUARES = (_peer("scipy", scipy_squares, "scipy"),)
CLIQUES = (_peer("igraph", igraph_cliques, "igraph"),)


def _recount(count: Count, edges: Ints, vertices: int, p: float, trials: int, seed: int = 0) -> Floats:
    rng = np.random.default_rng(seed)
    counts = [count(visible(edges, rng.random(vertices) < p), vertices) for _ in range(trials)]
    return np.array(counts, np.float64) / TRIANGLE.whole_chance(p)


def _divide(count: Count, sample: Ints, vertices: int, p: float) -> float:
    return count(sample, vertices) / TRIANGLE.whole_chance(p)


def _built_on_the_counts(job: Callable[..., Any]) -> tuple[Contender, ...]:
    compiled = [
        peer for peer in TRIANGLES if peer.name in ("graphblas", "graphblas-dot", "networkit", "igraph")
    ]
    return tuple(_peer(peer.name, partial(job, peer.solve), *peer.packages) for peer in compiled)


ESTIMATES = _built_on_the_counts(_divide)
SIMULATIONS = _built_on_the_counts(_recount)
