"""What a score and a search are told: checked settings that both twins read."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from twinbench.core import arguments, stream
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.dags import causal_order, parents_of
from twinbench.core.bayesnet.table import Names, Variable, locate

Arcs = Iterable[tuple[Variable, Variable]]

EQUIVALENT_KINDS = ("bdeu", "loglik", "aic", "bic", "qnml")
"""The scores that need no prior and are equal on equivalent DAGs."""
COUNTED_KINDS = (*EQUIVALENT_KINDS, "bds", "k2", "bdm")
"""The scores that the counts and the numbers of states settle."""
KINDS = (*COUNTED_KINDS, "bd", "bde")
GAUSSIAN_KINDS = ("bic", "aic", "loglik", "bge")
"""The scores of continuous data. All are equal on equivalent DAGs."""
GAUSSIAN_TESTS = ("fisher-z",)

MIXTURE_SIZES = (0.02, 0.5, 2.0, 0.15, 0.7, 3.0, 12.0, 60.0)
MIXTURE_TILTS = (0.0, 0.0, 0.0, 0.5, 0.75, 0.75, 1.0, 1.0)
"""The priors of ``bdm``. Each gives a configuration α of this size in all, shared among the child's states as
their counts to the power of the tilt. Small ones suit a child that its parents all but decide, and large ones
a child that they hardly move."""

METHODS = ("auto", "hill-climb", "pc", "grow-shrink", "mmhc", "blanket-lm", "exact", "ges")

MOST_VARIABLES = 8_000
"""A learner keeps up to 40 bytes for each ordered pair of variables: 2.5 GB at this size."""

TIE_PER_ROW = 1e-10
"""Scores closer than this times the rows are tied. Rounding errors are some ten thousand times smaller, so
ties, such as those of equivalent DAGs, fall to the lowest index in both twins."""

RESTART_DROPS = 1 / 3
"""The share of the best DAG's arcs that a restart of hill climbing drops."""

MOST_REORDERED_CHILDREN = 8
"""A restart of ``auto`` leaves a variable with more children in place: moving a hub undoes too much."""

STEP_GRID = 1000
"""``auto`` and ``ges`` rank gains after rounding them to this many ties, so that equal ones go by index."""

KEPT_ADDITIONS = 32
"""Of the parents that would raise a family's score, discrete ``auto`` remembers this many of the best."""

FORCED_DELETIONS_PER_EDGE = 4
"""XGES searches again after each way to delete an edge, but only after this many of the best. In a clique of
k variables there are 2^(k−2) ways."""

MOST_PARENT_SETS = 2**12
"""``ges`` scores every parent set that a variable has in some DAG of the class. A clique of k undirected
neighbours gives 2^k, so each more than doubles the time."""

ROWS_PER_DEGREE = 5
"""A learner's test with fewer rows for each degree of freedom is too sparse, and finds no dependence."""

STRENGTH_STEPS = 1e5
"""Learners rank their tests by a normal score, rounded down to this many steps in a unit. So tests that
differ only by rounding errors are tied, and fall to the lower index in both twins."""

LEAST_VARIANCE = 1e-10
"""In the permutation test, a smaller variance is the rounding error of a statistic that cannot vary."""

LEAST_SKEWNESS = 1e-3
"""That test's gamma distribution needs some skewness. With this little it is as good as normal."""


class TooManyParentSetsError(Exception):
    """``ges`` has reached a class in which some variable has over `MOST_PARENT_SETS` parent sets."""


@dataclass(frozen=True)
class Scoring:
    """One of `COUNTED_KINDS` or `GAUSSIAN_KINDS`, less `penalty` nats for each arc."""

    kind: str = "bdeu"
    ess: float = 1.0
    penalty: float = 0.0
    corrected: bool = False
    """Whether the penalty allows for few rows, as AICc does. It is for continuous data."""

    def arc_penalties(self, rows: int, max_parents: int) -> Floats:
        """The penalty on a family of each number of parents, from 0 to `max_parents`.

        The best of V^(k + 1) useless families of k parents gains about (k + 1) ln V × rows / (rows − k − 1).
        With ln V as the penalty, the correction charges that, less the part that `Search.least_gain` does.
        """
        counts = np.arange(1.0, max_parents + 1)
        if self.corrected:
            counts = (counts + 1) * rows / (rows - counts - 1) - rows / (rows - 2)
        return np.append(0.0, self.penalty * counts)


@dataclass(frozen=True)
class Constraints:
    """The DAGs that a learner may return. `required` is one of them."""

    allowed: Bools
    required: Bools
    max_parents: int

    def within(self, edges: Bools) -> "Constraints":
        """The same, with no arcs outside `edges` but the required ones."""
        return Constraints(self.allowed & edges | self.required, self.required, self.max_parents)

    def free(self) -> Bools:
        """``[child, parent]``: the arcs that a search may add or remove."""
        return np.ascontiguousarray((self.allowed & ~self.required).T)

    def edges(self) -> tuple[Bools, Bools]:
        """The pairs that may be joined, and those that must be."""
        return self.allowed | self.allowed.T, self.required | self.required.T

    def summary(self) -> dict[str, object]:
        """In a form that ranks can compare."""
        required, forbidden = (np.argwhere(arcs).tolist() for arcs in (self.required, ~self.allowed))
        return {"required": required, "forbidden": forbidden, "max_parents": self.max_parents}


@dataclass(frozen=True)
class Reordering:
    """How the search over orders moves and restarts."""

    tucks: int = 0
    """A restart reverses from 1 to this many arcs of a random variable. With 0, it moves that variable, its
    parents and its children to random places."""
    keeps_ties: bool = True
    """Whether a restart that ends as well as the best order replaces it."""
    patience: int = 0
    """The search stops once this many restarts in a row are undone. With 0, it makes them all."""
    most_loss: float = math.inf
    """A variable is tried at no further places once the score is this far below that of its best place."""


@dataclass(frozen=True)
class Search:
    """A learner and its settings, as `learn` describes them."""

    method: str
    scoring: Scoring
    alpha: float
    max_given: int
    tabu: int
    restarts: int
    lm_steps: int
    seed: int
    least_gain: float = 0.0
    """``auto`` drops each connected component of the arcs that it chose, unless it gains this many nats."""
    xges: bool = False
    """Whether ``ges`` has the improvements of XGES (Nazaret and Blei 2024)."""
    reordering: Reordering = Reordering()

    def uniform(self, turn: int, count: int) -> Floats:
        """`count` numbers in [0, 1) for the random step number `turn`."""
        key = stream.draw(np.array([self.seed], np.uint64), np.array([turn], np.uint64))
        return (stream.draw(key, np.arange(count, dtype=np.uint64)) >> np.uint64(11)) * 2.0**-53


def positive(name: str, value: object, *, or_zero: bool = False) -> float:
    """`value` as a finite float above 0."""
    number = arguments.real(name, value)
    if number < 0 or (number == 0 and not or_zero):
        raise ValueError(f"{name} must be {'at least 0' if or_zero else 'positive'}, not {number}")
    return number


def read_constraints(names: Names, required: Arcs, forbidden: Arcs, max_parents: int | None) -> Constraints:
    """Check that some DAG meets all three."""
    if len(names) > MOST_VARIABLES:
        raise ValueError(
            f"too many variables to learn from: {len(names):,}, and the limit is {MOST_VARIABLES:,}. Choose "
            "some of the columns, or transpose the table if its variables are its rows"
        )
    most = len(names) if max_parents is None else arguments.integer("max_parents", max_parents)
    needed, banned = _arc_matrix(names, required, "required"), _arc_matrix(names, forbidden, "forbidden")
    if needed.any():
        for parent, child in np.argwhere(needed & banned):
            raise ValueError(f"the arc {names[parent]} -> {names[child]} is both required and forbidden")
        for child in np.flatnonzero(needed.sum(axis=0) > most):
            raise ValueError(f"{names[child]!r} has more required parents than max_parents = {most}")
        causal_order(parents_of(needed), names, "required")
    np.fill_diagonal(banned, True)
    return Constraints(~banned, needed, min(most, len(names)))


def _arc_matrix(names: Names, arcs: Arcs, what: str) -> Bools:
    ends: list[Variable] = []
    for arc in arcs if isinstance(arcs, Iterable) else [arcs]:
        if isinstance(arc, str) or not hasattr(arc, "__len__") or len(arc) != 2:
            raise TypeError(f"{what} must hold (parent, child) pairs, not {arc!r}")
        ends.extend(arc)
    matrix = np.zeros((len(names), len(names)), bool)
    if ends:
        places = locate(names, ends)
        matrix[places[0::2], places[1::2]] = True
    return matrix
