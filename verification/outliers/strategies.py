"""Small cases from hypothesis. Coordinates are multiples of 2**-10, so shifts and reflections are exact."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from twinbench.core.arrays import Floats
from twinbench.verification.problem import Case

GRID = 1024


def _spelled_out(rows: int, columns: int) -> st.SearchStrategy[Floats]:
    """Few distinct values, so that ties and duplicates are common. These shrink well."""
    return arrays(np.float64, (rows, columns), elements=st.integers(-4, 4).map(float), fill=st.nothing())


def _clusters(rows: int, columns: int, clusters: int, seed: int) -> Floats:
    """Clusters of very different widths."""
    random = np.random.default_rng(seed)
    centres, widths = random.normal(0, 8, (clusters, columns)), 4.0 ** random.integers(-3, 2, (clusters, 1))
    home = random.integers(clusters, size=rows)
    return np.round((centres[home] + widths[home] * random.normal(size=(rows, columns))) * GRID) / GRID


points = st.one_of(
    st.tuples(st.integers(2, 10), st.integers(1, 3)).flatmap(lambda shape: _spelled_out(*shape)),
    st.builds(_clusters, st.integers(2, 120), st.integers(1, 20), st.integers(1, 8), st.integers(0, 999)),
)


@st.composite
def cases(draw: st.DrawFn) -> Case:
    """``(points, n, k)``."""
    drawn = draw(points)
    n = draw(st.integers(1, min(len(drawn), 5)) | st.integers(1, len(drawn)))
    k = draw(st.integers(1, min(len(drawn) - 1, 5)) | st.integers(1, len(drawn) - 1))
    return drawn, n, k


@st.composite
def distributed_cases(draw: st.DrawFn) -> Case:
    """``(points, n, k, m, nodes)``, often with more nodes than rows or candidates."""
    case = draw(cases())
    return *case, draw(st.integers(1 + len(case[0]) // 10, 40)), draw(st.integers(1, 12))
