"""The algorithms that each twin supplies. They see checked arrays only, and variables by index."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.gaussian_model import GaussianModel
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.network import Model
from twinbench.core.bayesnet.results import Divergence, Independence
from twinbench.core.bayesnet.settings import Constraints, Scoring, Search
from twinbench.core.bayesnet.table import Codes, Table

Item = TypeVar("Item")
Result = TypeVar("Result")

Group = tuple[int, ...]
"""Distinct variables."""

Family = tuple[Group, Group]
"""A child and its parents. A child of several variables counts as one, whose states are their tuples."""


class Twin(Protocol):
    """A module of Bayesian-network algorithms. Only the tuned twin is given tables of several ranks."""

    def each(self, work: Callable[[Item], Result], items: Sequence[Item], /) -> list[Result]:
        """``[work(item) for item in items]``, on as many threads as the twin uses."""

    def local_scores(self, table: Table, families: Sequence[Family], scoring: Scoring, /) -> list[float]:
        """Each family's score."""

    def dirichlet_scores(
        self, table: Table, families: Sequence[Family], alphas: Sequence[Floats], /
    ) -> list[float]:
        """BD with each alpha, ``[configurations, states]``. Not finite if a cell that occurs has alpha 0."""

    def held_out_log_likelihood(self, table: Table, dag: Parents, ess: float, /) -> float:
        """Σ ln P of the rows whose last variable is 1, under `fit` on the rest. `dag` lacks that one."""

    def entropy(self, table: Table, variables: Group, given: Group, /) -> float:
        """Empirical conditional entropy."""

    def information(self, table: Table, x: Group, y: Group, given: Group, /) -> float:
        """Empirical conditional mutual information."""

    def pearson(self, table: Table, x: Group, y: Group, given: Group, /) -> float:
        """Pearson's statistic."""

    def permutation_test(self, table: Table, x: Group, y: Group, given: Group, /) -> Independence:
        """The test ``moments``. Its statistic is Σ w_x w_y (O − E)², with w = min(1, √n / count)."""

    def expected_entropy(
        self, table: Table, child: int, parents: Group, scoring: Scoring, exact: bool, /
    ) -> float:
        """Posterior expected entropy, summed over the configurations that occur."""

    def cpdag(self, dag: Arcs, /) -> Arcs:
        """The CPDAG of a DAG."""

    def extend(self, pdag: Arcs, /) -> Arcs | None:
        """A DAG with the skeleton, the arcs and the v-structures of `pdag`, if there is one."""

    def hamming_distance(self, a: Arcs, b: Arcs, /) -> int:
        """The number of pairs of variables whose edge differs between two partly directed graphs."""

    def d_separated(self, dag: Arcs, x: Group, y: Group, given: Group, /) -> bool:
        """Whether `given` blocks every path between `x` and `y`."""

    def markov_blanket(self, dag: Arcs, variable: int, /) -> Group:
        """Parents, children and their other parents, in rising order."""

    def covered_reversals(self, start: Arcs, goal: Arcs, /) -> list[tuple[int, int]]:
        """The covered arcs to reverse, in turn, to get from a DAG to an equivalent one."""

    def sample(self, model: Model, rows: int, seed: int, /) -> NDArray[np.int32]:
        """Codes ``[variables, rows]``, by inverting each row's distribution at the shared random stream."""

    def fit(self, table: Table, dag: Parents, ess: float, /) -> tuple[Floats, ...]:
        """The posterior mean of each family's table under the BDeu prior."""

    def marginals(self, model: Model, groups: Sequence[Group], /) -> list[Floats] | None:
        """The joint distribution of each group, an axis a variable, or None where that is intractable."""

    def kl(self, p: Model, q: Model, samples: int, seed: int, /) -> Divergence:
        """KL(p ‖ q): exact if the `marginals` of p are tractable, and else the mean over a sample of p."""

    def split_sequences(self, codes: Codes, follows: Bools, /) -> tuple[Codes, Codes]:
        """The first row of each sequence, and each later row stacked under the row before it.

        ``follows[i]`` says whether row i + 1 continues the sequence of row i.
        """

    def unroll(self, initial: Model, transition: Model, steps: int, /) -> Model:
        """The static network of so many slices, one after another."""

    def dynamic_score(
        self, first: Table, pairs: Table, initial: Parents, transition: Parents, scoring: Scoring, /
    ) -> float:
        """The initial DAG's score on the `first` rows, plus the later slice's on any `pairs`."""

    def transition_cpdag(self, transition: Arcs, /) -> Arcs:
        """The CPDAG of a transition among the DAGs in which no arc enters the earlier slice."""

    def moments(self, data: Measurements, groups: Sequence[Group] = (), /) -> Moments:
        """The means and the covariance matrix of the rows of all ranks.

        If there are `groups`, the correlation of two variables that are in none together may be left at 0.
        """

    def gaussian_scores(
        self, moments: Moments, families: Sequence[Group], scoring: Scoring, /
    ) -> list[float]:
        """The score of each family, which lists its parents and then its child, and is not collinear."""

    def fisher_z(self, moments: Moments, x: int, y: int, given: Group, /) -> Independence:
        """Fisher's z of the partial correlation, with its sign, and the two-sided p-value."""

    def fit_gaussian(self, moments: Moments, dag: Parents, /) -> GaussianModel:
        """Each variable's least-squares regression on its parents, with the mean squared residual."""

    def gaussian_log_likelihood(self, model: GaussianModel, data: Measurements, /) -> float:
        """The sum of the log-densities of the rows of all ranks."""

    def gaussian_kl(self, p: GaussianModel, q: GaussianModel, /) -> float:
        """KL(p ‖ q), exactly."""

    def sample_gaussian(self, model: GaussianModel, rows: int, seed: int, /) -> Floats:
        """Values ``[variables, rows]``, whose noise is the normal quantile of the shared random stream."""

    def learn(
        self, data: Table | Moments, constraints: Constraints, search: Search, /
    ) -> tuple[Bools, Bools]:
        """The learner's graph, and a DAG that extends it."""

    def confirmed_arcs(self, data: Measurements, moments: Moments, arcs: Bools, least: float, /) -> Bools:
        """The `arcs` of the components in which one has `least` nats of evidence in any distribution."""
