"""Graph families, each as an int64 array ``[edges, 2]`` that holds every edge once, on vertices from 0."""

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.labels import simple


def matching(edges: int) -> Ints:
    """Disjoint edges: the gadget of the thesis's lower bounds."""
    return np.arange(2 * edges).reshape(-1, 2)


def disjoint_triangles(triangles: int) -> Ints:
    """The gadget of the thesis's lower bound for triangles."""
    return (3 * np.arange(triangles)[:, None, None] + clique(3)).reshape(-1, 2)


def clique(vertices: int) -> Ints:
    return np.column_stack(np.triu_indices(vertices, 1))


def biclique(left: int, right: int) -> Ints:
    """Each of the first `left` vertices joined to each of the next `right`."""
    return np.column_stack([np.repeat(np.arange(left), right), np.tile(left + np.arange(right), left)])


def star(leaves: int) -> Ints:
    return biclique(1, leaves)


def windmill(blades: int) -> Ints:
    """Triangles that share vertex 0."""
    return np.concatenate([star(2 * blades), 1 + matching(blades)])


def book(pages: int) -> Ints:
    """Triangles that share the edge (0, 1), and so all vanish with it."""
    return np.concatenate([clique(2), biclique(2, pages)])


def ring(vertices: int, reach: int) -> Ints:
    """A regular graph: each vertex on a circle is joined to the `reach` nearest on either side."""
    u = np.repeat(np.arange(vertices), reach)
    return simple(np.column_stack([u, (u + np.tile(np.arange(1, reach + 1), vertices)) % vertices]))


def uniform(vertices: int, density: float, seed: int = 0) -> Ints:
    """Erdős and Rényi's graph: each pair is an edge with chance `density`."""
    rng, pairs = np.random.default_rng(seed), vertices * (vertices - 1) // 2
    chosen = rng.choice(pairs, rng.binomial(pairs, density), replace=False, shuffle=False)
    u = (np.sqrt(2 * chosen + 0.25) + 0.5).astype(np.int64)  # Before those of u come u (u − 1) / 2.
    u -= u * (u - 1) >> 1 > chosen  # The root may have been rounded up.
    return np.column_stack([chosen - (u * (u - 1) >> 1), u])


def power_law(vertices: int, draws: int, exponent: float = 2.3, seed: int = 0) -> Ints:
    """Chung and Lu's graph, whose degrees have a tail of the given `exponent`. Repeated draws drop out."""
    weights = np.arange(1, vertices + 1) ** (-1 / (exponent - 1))
    return simple(np.random.default_rng(seed).choice(vertices, (draws, 2), p=weights / weights.sum()))


def rmat(scale: int, edge_factor: int = 16, seed: int = 0) -> Ints:
    """R-MAT on ``2**scale`` vertices, with Graph500's quadrants. Repeated draws drop out."""
    return simple(rmat_draws(scale, edge_factor << scale, seed))


def rmat_draws(scale: int, draws: int, seed: int = 0) -> Ints:
    """The independent draws of `rmat`. Unlike the graphs here, they have loops and repeats."""
    rng = np.random.default_rng(seed)
    quadrants = np.repeat(np.arange(4, dtype=np.uint8), [57, 19, 19, 5])
    u, v = np.zeros((2, draws), np.uint32)
    for _ in range(scale):
        quadrant = quadrants[rng.integers(100, size=len(u), dtype=np.uint8)]
        u += u + (quadrant >> 1)
        v += v + (quadrant & 1)
    return np.column_stack([u, v]).astype(np.int64)


def geometric(vertices: int, degree: float, seed: int = 0) -> Ints:
    """Random points in a square, joined within the distance that gives a mean `degree`."""
    from scipy.spatial import KDTree

    points = np.random.default_rng(seed).random((vertices, 2))
    pairs = KDTree(points).query_pairs(np.sqrt(degree / (np.pi * vertices)), output_type="ndarray")
    return simple(pairs.astype(np.int64))


def shuffled(edges: Ints, seed: int = 0) -> Ints:
    """The same graph with its labels, the order of its edges and the order of their ends drawn at random."""
    rng = np.random.default_rng(seed)
    edges = rng.permutation(edges.max(initial=-1) + 1)[edges.take(rng.permutation(len(edges)), axis=0)]
    return np.where(rng.integers(2, size=(len(edges), 1), dtype=bool), edges, edges[:, ::-1])
