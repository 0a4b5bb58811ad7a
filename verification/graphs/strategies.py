"""Small inputs for hypothesis. A graph has each edge once, in any order and with either end first."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from twinbench.verification.problem import Case

CHANCES = st.sampled_from([0.3, 0.5, 0.8, 0.1, 0.95, 0.0])
"""At 0.5 alone, p and 1 − p could be mixed up unseen."""


@st.composite
def graphs(draw: st.DrawFn, most: int, least: int = 1) -> Case:
    """``(edges, vertices)``."""
    vertices = draw(st.integers(least, most))
    sparseness = draw(st.integers(1, 3))  # Most copies of a pattern are in the dense graphs.
    pairs = [pair for pair in combinations(range(vertices), 2) if draw(st.integers(0, 3)) >= sparseness]
    edges = [pair[::-1] if draw(st.booleans()) else pair for pair in draw(st.permutations(pairs))]
    return np.array(edges, np.int64).reshape(-1, 2), vertices


def relabellings(most: int) -> st.SearchStrategy[Case]:
    """``(edges, vertices, seed)``."""
    return _followed_by(graphs(most, least=3), st.integers(0, 2**16))


def hidings(most: int) -> st.SearchStrategy[Case]:
    """``(edges, vertices, p)``."""
    return _followed_by(graphs(most, least=2), CHANCES)


def crawls(most: int) -> st.SearchStrategy[Case]:
    """``(edges, vertices, p, budget)``."""
    return _followed_by(graphs(most, least=3), CHANCES, st.sampled_from([1, 2, 3, 0, most + 1]))


def _followed_by(graph: st.SearchStrategy[Case], *more: st.SearchStrategy[object]) -> st.SearchStrategy[Case]:
    return st.tuples(graph, *more).map(lambda drawn: (*drawn[0], *drawn[1:]))
