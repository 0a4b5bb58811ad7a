"""Seeded random networks."""

import math

import numpy as np

from twinbench.core.bayesnet.bif import Contents

CONCENTRATION = 0.5
"""Of the Dirichlet that draws each row. Rows of published networks are as uneven as this, or more."""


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
