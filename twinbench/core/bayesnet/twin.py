"""The algorithms that each twin supplies. They see checked arrays only, and variables by index."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.permutations import Association
from twinbench.core.bayesnet.settings import Constraints, Scoring, Search
from twinbench.core.bayesnet.table import Table
from twinbench.core.ranks import Ranks

Item = TypeVar("Item")
Result = TypeVar("Result")

Group = tuple[int, ...]
"""Distinct variables."""


class Twin(Protocol):
    """A module of Bayesian-network algorithms. The reference is given one rank, and ignores it."""

    def each(self, work: Callable[[Item], Result], items: Sequence[Item], /) -> list[Result]:
        """``[work(item) for item in items]``, on as many threads as the twin uses."""

    def local_score(
        self, table: Table, child: Group, parents: Group, scoring: Scoring, ranks: Ranks, /
    ) -> float:
        """A family's score. A child of several variables counts as one, whose states are their tuples."""

    def dirichlet_score(
        self, table: Table, child: int, parents: Group, alpha: Floats, ranks: Ranks, /
    ) -> float:
        """BD with `alpha`, ``[configurations, states]``. Not finite if a cell that occurs has alpha 0."""

    def entropy(self, table: Table, variables: Group, given: Group, /) -> float:
        """Empirical conditional entropy."""

    def information(self, table: Table, x: Group, y: Group, given: Group, /) -> float:
        """Empirical conditional mutual information."""

    def pearson(self, table: Table, x: Group, y: Group, given: Group, /) -> float:
        """Pearson's statistic."""

    def association(self, table: Table, x: Group, y: Group, given: Group, /) -> Association:
        """Σ w_x w_y (O − E)² over all cells, with the weights of `permutations.state_weights`."""

    def expected_entropy(
        self, table: Table, child: int, parents: Group, scoring: Scoring, exact: bool, /
    ) -> float:
        """Posterior expected entropy, summed over the configurations that occur."""

    def cpdag(self, dag: Arcs, /) -> Arcs:
        """The CPDAG of a DAG."""

    def extend(self, pdag: Arcs, /) -> Arcs | None:
        """A DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""

    def d_separated(self, dag: Arcs, x: Group, y: Group, given: Group, /) -> bool:
        """Whether `given` blocks every path between `x` and `y`."""

    def markov_blanket(self, dag: Arcs, variable: int, /) -> Group:
        """Parents, children and their other parents, in rising order."""

    def covered_reversals(self, start: Arcs, goal: Arcs, /) -> list[tuple[int, int]]:
        """The covered arcs to reverse, in turn, to get from a DAG to an equivalent one."""

    def sample(self, model: Model, rows: int, seed: int, /) -> NDArray[np.int32]:
        """Codes ``[variables, rows]``, by inverting each row's distribution at the shared random stream."""

    def fit(self, table: Table, child: int, parents: Group, ess: float, /) -> Floats:
        """The posterior mean of a family's table under the BDeu prior."""

    def marginals(self, model: Model, groups: Sequence[Group], /) -> list[Floats] | None:
        """The joint distribution of each group, an axis a variable, or None where that is intractable."""

    def log_probabilities(self, model: Model, codes: NDArray[np.int32], /) -> Floats:
        """ln P of each row of `codes`, ``[variables, rows]``."""

    def learn(
        self, table: Table, constraints: Constraints, search: Search, ranks: Ranks, /
    ) -> tuple[Bools, Bools]:
        """The learner's graph, and a DAG that extends it."""
