"""The generators of the graph family's problems: each adds a contract's further arguments to `graphs`."""

import math

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.generators import disjoint_triangles, shuffled
from twinbench.verification.graphs.means import visible
from twinbench.verification.inputs import Draw, Inputs, Size, graphs
from twinbench.verification.inputs.draw import Sizes
from twinbench.verification.problem import Case

_WORK_PER_EDGE = {
    "edge": (0.4, 0, 0),
    "triangle": (0.6, 0.004, 0),
    "square": (2, 0.02, 0),
    "4-clique": (1, 0.02, 0.001),
}
"""The coefficients of a polynomial in the degree."""
_MOST_CRAWLED_EDGES = 600
"""On more, querying much of the graph would cost more than was planned."""
_USUAL_MARGIN = 1e-4
NEAREST_P = {"edge": 1e-13, "triangle": 1e-7}
"""Nearer to 1, a plain formula for the chance that a copy shows has no digit left."""
_TELLING_MARGIN = 0.02
"""Nearer to 0 or 1, a few hundred samples say nothing of a bias."""


def counting_work(pattern: str, sizes: Sizes) -> float:
    per_edge = sum(factor * sizes["degree"] ** power for power, factor in enumerate(_WORK_PER_EDGE[pattern]))
    return 100 + sizes["edges"] * per_edge + 0.004 * sizes.get("vertices", 0)


def of(pattern: str, inputs: Inputs) -> Inputs:
    """With the name of the pattern as a last argument."""
    return inputs.then(lambda _draw, *case: (*case, pattern))


def any_graphs(pattern: str) -> Inputs:
    """``(edges, vertices)``."""
    return graphs().costing(lambda sizes: counting_work(pattern, sizes))


def tiny_graphs(vertices: int, edges: int | None = None) -> Inputs:
    """``(edges, vertices)``, few enough for a sum over all tuples or subsets of the vertices."""
    return graphs(edges or math.comb(vertices, 2), vertices, vertices).costing(
        lambda sizes: 100 + sizes["edges"]
    )


def with_a_seed(inputs: Inputs) -> Inputs:
    return inputs.then(lambda draw, *case: (*case, draw.count("seed", 0, 2**16)))


def with_p(inputs: Inputs, nearest: float = _USUAL_MARGIN) -> Inputs:
    """Now and then p is as little as `nearest` from 0 or 1."""

    def extend(draw: Draw, *case: object) -> Case:
        return *case, draw.chance("p", nearest if draw.flag("extreme p", 0.3) else _USUAL_MARGIN)

    return inputs.then(extend)


def with_a_budget(inputs: Inputs, most: int = 2**17) -> Inputs:
    """The budget may pass the number of vertices."""

    def work(sizes: Sizes) -> float:
        return 2.5 * inputs.work(sizes) + 6 * min(sizes["budget"], 2 * sizes["edges"] + sizes["vertices"])

    def extend(draw: Draw, edges: Ints, *rest: object) -> Case:
        if len(edges) <= _MOST_CRAWLED_EDGES and draw.flag("a budget for much of the graph", 0.3):
            draw.sizes["budget"] = min(most, round(len(np.unique(edges)) * draw.real("share", 0.25, 2)))
        return edges, *rest, draw.sizes["budget"]

    size = Size(0, most, 30, lambda sizes: 4 * (sizes["edges"] + 2))
    return inputs.then(extend, budget=size).costing(work)


def samples(pattern: str) -> Inputs:
    """``(edges, vertices, p)``, where the edges are a whole graph or a sample of one."""

    def hide(draw: Draw, edges: Ints, vertices: int, p: float) -> Case:
        if len(edges) and draw.flag("some are missing", 0.3):
            ids, compact = np.unique(edges, return_inverse=True)
            edges = ids[visible(compact, draw.rng.random(len(ids)) < p)]
            draw.sizes["edges"] = len(edges)
        return edges, vertices, p

    return with_p(any_graphs(pattern), NEAREST_P[pattern]).then(hide)


def whole_samples(pattern: str) -> Inputs:
    """``(edges, vertices, budget)``."""
    return with_a_budget(any_graphs(pattern))


def crawls(pattern: str) -> Inputs:
    """``(edges, vertices, p, budget)``, at a p where a statistical test has power."""

    def with_telling_p(draw: Draw, *case: object) -> Case:
        p = draw.number("p", 0.5, lambda random: random.uniform(_TELLING_MARGIN, 1 - 5 * _TELLING_MARGIN))
        return *case, min(p, 1 - _TELLING_MARGIN)

    return with_a_budget(any_graphs(pattern).narrowed({"vertices": (1, 2**17)}).then(with_telling_p))


def simulations(base: Inputs, least_trials: int = 1, margin: float | None = None) -> Inputs:
    """``(edges, vertices, p, trials)``, with p at least `margin` from 0 and 1, or else anywhere."""

    def extend(draw: Draw, edges: Ints, vertices: int) -> Case:
        if margin:
            return edges, vertices, draw.chance("p", margin) or 0.5, draw["trials"]
        # As near to an end as leaves some tens of triangles on the rare side, or else nearer still.
        telling = (30 / (1 + draw["trials"] * len(edges))) ** 0.5
        return edges, vertices, draw.chance("p", 1e-6 if draw.flag("any p", 0.1) else telling), draw["trials"]

    def work(sizes: Sizes) -> float:
        edges, degree = sizes["edges"], sizes.get("degree", 2)
        per_trial = 2 + edges * (0.012 + 0.002 * degree) + 0.004 * sizes.get("vertices", 0)
        return 1000 + edges * (1 + 0.04 * degree) + sizes["trials"] * per_trial

    return base.then(extend, trials=Size(least_trials, 2**20, 300)).costing(work)


def _disjoint_triangles(draw: Draw) -> Case:
    edges = shuffled(disjoint_triangles(draw["edges"] // 3), draw.count("labels", 0, 2**16))
    return edges, len(edges)


DISJOINT_TRIANGLES = Inputs({"edges": Size(3, 2**20, 24)}, _disjoint_triangles, lambda sizes: sizes["edges"])
"""They show or hide independently, so a test has the most power on them."""
