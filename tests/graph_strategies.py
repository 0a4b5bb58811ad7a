"""Small inputs for hypothesis. A graph has each edge once, in any order and with either end first."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

from twinbench.verification import inputs
from twinbench.verification.problem import Case

CHANCES = st.sampled_from([0.3, 0.5, 0.8137, 0.0642, 0.9953, 0.0007, 0.0])
"""At 0.5, p and 1 − p could be mixed up unseen, and at round numbers a table could pass for a formula."""


@st.composite
def graphs(draw: st.DrawFn, most: int) -> Case:
    """``(edges, vertices)``. It is drawn as a list of cliques, which shrinks well and is rich in copies."""
    groups = st.lists(st.integers(0, most - 1), min_size=2, max_size=4)
    edges: dict[frozenset[int], tuple[int, int]] = {}
    for group in draw(st.lists(groups, max_size=most + 2)):
        for u, v in combinations(dict.fromkeys(group), 2):
            edges.setdefault(frozenset((u, v)), (u, v))
    array = np.array(list(edges.values()), np.int64).reshape(-1, 2)
    return array, min(most, int(array.max(initial=0)) + 1 + draw(st.integers(0, 2)))


def gate_graphs(count: int, **bounds: int) -> list[np.ndarray]:
    """The edges of some graphs from the gate's generator, with each size drawn on a logarithmic scale."""
    generator, rng, drawn = inputs.graphs(**{"vertices": 100_000} | bounds), np.random.default_rng(0), []
    for seed in range(count):
        sizes = {name: int(size.high ** rng.random() ** 0.5) for name, size in generator.sizes.items()}
        sizes["degree"] = int((2 * sizes["edges"]) ** (rng.random() / 2))
        drawn.append(generator.make(inputs.Recipe(seed, generator.capped(sizes)))[0][0])
    return drawn
