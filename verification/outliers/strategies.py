"""Small cases from hypothesis. Coordinates are multiples of 2**-10, so shifts and reflections are exact."""

import numpy as np
from hypothesis import strategies as st

from twinbench.core.arrays import Floats
from twinbench.verification.problem import Case

GRID = 1024


def _spelled_out(rows: list[list[int]]) -> Floats:
    """Short rows are filled with zeros, so that hypothesis can delete any row and any cell."""
    columns = max(map(len, rows))
    return np.array([row + [0] * (columns - len(row)) for row in rows], np.float64)


def _clusters(rows: int, columns: int, clusters: int, seed: int) -> Floats:
    """Clusters of very different widths."""
    random = np.random.default_rng(seed)
    centres, widths = random.normal(0, 8, (clusters, columns)), 4.0 ** random.integers(-3, 2, (clusters, 1))
    home = random.integers(clusters, size=rows)
    return np.round((centres[home] + widths[home] * random.normal(size=(rows, columns))) * GRID) / GRID


points = st.one_of(
    st.lists(st.lists(st.integers(-4, 4), min_size=1, max_size=3), min_size=2, max_size=12).map(_spelled_out),
    st.builds(_clusters, st.integers(2, 120), st.integers(1, 20), st.integers(1, 8), st.integers(0, 999)),
)
_counts = st.integers(1, 5) | st.integers(1, 80)


@st.composite
def cases(draw: st.DrawFn) -> Case:
    """``(points, n, k)``."""
    # Counts are drawn first and cut to fit, so that they stay valid as the points shrink.
    n, k, drawn = draw(_counts), draw(_counts), draw(points)
    return drawn, min(n, len(drawn)), min(k, len(drawn) - 1)


@st.composite
def distributed_cases(draw: st.DrawFn) -> Case:
    """``(points, n, k, m, nodes)``, often with more nodes than rows or candidates."""
    case = draw(cases())
    return *case, draw(st.integers(1 + len(case[0]) // 10, 40)), draw(st.integers(1, 12))
