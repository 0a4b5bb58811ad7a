"""Seeded random networks."""

import math

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.bif import Contents
from twinbench.core.bayesnet.gaussian_model import GaussianModel

CONCENTRATION = 0.5
"""Of the Dirichlet that draws each row. Rows of published networks are as uneven as this, or more."""

GRAPHS = ("erdos-renyi", "scale-free")

WEIGHTS, VARIANCES = (0.25, 1.0), (0.5, 2.0)
"""The ranges of the size of a Gaussian network's coefficients, and of the variance of its noise."""


def random_contents(variables: int, max_parents: int, states: tuple[int, int], seed: int) -> Contents:
    """A network in a random causal order, in which each variable has 0 to `max_parents` parents."""
    random = np.random.default_rng(seed)
    sizes = random.integers(*states, size=variables, endpoint=True).tolist()
    order = random.permutation(variables)
    parents = []
    for place in np.argsort(order):
        count = min(place, random.integers(max_parents, endpoint=True))
        parents.append(tuple(sorted(random.choice(order[:place], count, replace=False).tolist())))
    return Contents(
        tuple(f"x{variable}" for variable in range(variables)),
        tuple(tuple(f"s{state}" for state in range(size)) for size in sizes),
        tuple(parents),
        tuple(
            random.dirichlet([CONCENTRATION] * size, math.prod(sizes[parent] for parent in family))
            for size, family in zip(sizes, parents, strict=True)
        ),
    )


def random_gaussian_model(variables: int, degree: float, graph: str, seed: int) -> GaussianModel:
    """A random graph of `degree` × `variables` / 2 edges, directed by a random causal order."""
    random = np.random.default_rng(seed)
    edges = round(degree * variables / 2)
    pairs = (_erdos_renyi if graph == "erdos-renyi" else _preferential_attachment)(variables, edges, random)
    places = np.sort(random.permutation(variables)[pairs], axis=0)
    parents, children = random.permutation(variables)[places]
    arcs = Arcs.between(parents, children, variables)
    weights = random.uniform(*WEIGHTS, edges) * random.choice([-1, 1], edges)
    coefficients = tuple(np.split(weights, arcs.starts[1:-1]))
    return GaussianModel(
        arcs.listed(), coefficients, np.zeros(variables), random.uniform(*VARIANCES, variables)
    )


def _erdos_renyi(variables: int, edges: int, random: np.random.Generator) -> Ints:
    """``[2, edges]``. Every set of so many pairs is equally likely."""
    starts = np.arange(variables).cumsum()  # The pairs (0, v + 1) to (v, v + 1) are numbered from starts[v].
    numbers = random.choice(starts[-1], edges, replace=False)
    before = starts.searchsorted(numbers, "right") - 1
    return np.stack([numbers - starts[before], before + 1])


def _preferential_attachment(variables: int, edges: int, random: np.random.Generator) -> Ints:
    """``[2, edges]``. Each variable joins earlier ones in proportion to their degrees (Barabási–Albert)."""
    degrees, pairs = np.zeros(variables), list[tuple[int, int]]()
    for new in range(1, variables):
        count = min(new, math.ceil((edges - len(pairs)) / (variables - new)))
        chances = np.maximum(degrees[:new], 1)
        joined = random.choice(new, count, replace=False, p=chances / chances.sum())
        degrees[joined] += 1
        degrees[new] = count
        pairs += [(old, new) for old in joined.tolist()]
    return np.array(pairs, np.int64).reshape(-1, 2).T
