"""Small cases, from hypothesis."""

import math

import numpy as np
from hypothesis import strategies as st

from twinbench.core.arrays import Bools, Ints
from twinbench.verification.problem import Case


@st.composite
def tables(draw: st.DrawFn, least_variables: int = 1, most_variables: int = 5) -> tuple[Ints, Ints]:
    """Codes and declared states, some of which do not occur."""
    states = draw(st.lists(st.integers(1, 4), min_size=least_variables, max_size=most_variables))
    cells = draw(st.lists(st.integers(0, math.prod(states) - 1), min_size=1, max_size=24))
    return np.stack(np.unravel_index(cells, states), axis=1), np.array(states)


@st.composite
def families(draw: st.DrawFn, least_parents: int = 0) -> Case:
    """``(data, states, child, parents)``, with the parents in any order."""
    data, states = draw(tables(least_parents + 1))
    child, *others = draw(st.permutations(range(len(states))))
    return data, states, child, tuple(others[: draw(st.integers(least_parents, len(others)))])


@st.composite
def dags(draw: st.DrawFn, least_variables: int = 1, most_variables: int = 6) -> Bools:
    """A DAG whose variables are in any order."""
    ends = st.integers(0, most_variables - 1)
    least_arcs = draw(st.sampled_from([0, most_variables]))
    arcs = draw(st.lists(st.tuples(ends, ends), min_size=least_arcs, max_size=3 * most_variables))
    size = max([least_variables, *(max(arc) + 1 for arc in arcs)])
    dag, leads = np.zeros((size, size), bool), np.eye(size, dtype=bool)
    for a, b in arcs:
        if not leads[b, a]:
            dag[a, b] = True
            leads |= np.outer(leads[:, a], leads[b])
    return dag
