"""Public functions that measure information and test independence."""

import math
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.bayesnet.api.gaussian import Gaussian
from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.dags import Graph, read_dag
from twinbench.core.bayesnet.measurements import Measurements, choose_kind, of_either_kind
from twinbench.core.bayesnet.results import Independence, Irregularity
from twinbench.core.bayesnet.settings import GAUSSIAN_TESTS, TIE_PER_ROW, Scoring, positive
from twinbench.core.bayesnet.table import (
    Data,
    Table,
    Variable,
    describe,
    read_columns,
    read_table,
    select_groups,
)
from twinbench.core.bayesnet.twin import Group, Twin
from twinbench.core.facade import Facade
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Variables = Variable | Iterable[Variable]


class Information(Facade[Twin]):
    """Entropies in nats, and tests. `data`, `states` and `comm` are as for `local_score`."""

    def entropy(
        self,
        data: Data,
        variables: Variables,
        given: Variables = (),
        *,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The empirical entropy H(variables | given), of one variable or several.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> round(bayesnet.entropy([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1]), 6)
        1.386294
        """
        ranks = Ranks(comm)
        with ranks.working():
            table, groups = read_columns(
                data, states, ranks, self.twin.each, variables=variables, given=given
            )
            return self.twin.entropy(table, *groups)

    def mutual_information(
        self,
        data: Data,
        x: Variables,
        y: Variables,
        given: Variables = (),
        *,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The empirical mutual information I(x; y | given). Each of the three may be several variables.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> xor = [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
        >>> bayesnet.mutual_information(xor, 0, 1), round(bayesnet.mutual_information(xor, 0, 1, [2]), 6)
        (0.0, 0.693147)
        """
        ranks = Ranks(comm)
        with ranks.working():
            table, groups = read_columns(data, states, ranks, self.twin.each, x=x, y=y, given=given)
            return max(0.0, self.twin.information(table, *groups))

    def ci_test(
        self,
        data: Data,
        x: Variable,
        y: Variable,
        given: Variables = (),
        *,
        kind: str | None = None,
        ess: float = 1.0,
        states: ArrayLike | None = None,
        continuous: bool | None = None,
        comm: "Intracomm | None" = None,
    ) -> Independence:
        """Test whether `x` and `y` are independent given some other variables.

        Parameters
        ----------
        kind : {"moments", "g2", "chi2", "bayes"} for discrete data, and "fisher-z" for continuous data
            ``moments``, the default, suits sparse and full tables alike. Its statistic is Pearson's, with
            less weight on rare states. Its p-value matches three exact moments of the permutations.
            The others are the textbook's, and need some rows in every cell.
            ``g2`` is 2 N I(x; y | given) and ``chi2`` is Pearson's. ``bayes`` is the log Bayes factor for
            dependence under the BDeu prior of size `ess`. Its ``p_value`` is the posterior probability of
            independence from even odds, so the variables are independent where it is at least 0.5.
            ``fisher-z`` is √dof × atanh of the partial correlation, with dof = rows − len(given) − 3.
        continuous : as for `local_score`

        Returns
        -------
        ``statistic``, ``dof`` and ``p_value``. The degrees of freedom count declared states, but for
        ``moments`` those that occur in each configuration. At 0 degrees, all but ``bayes`` give p = 1.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> test = bayesnet.ci_test([[0, 0], [1, 1]] * 3, 0, 1, kind="chi2")
        >>> test.statistic, test.dof, round(test.p_value, 4)
        (6.0, 1, 0.0143)
        """
        ranks = Ranks(comm)
        with ranks.working():
            whole = describe(data, states, ranks)
            part, (first, second, others) = select_groups(whole, ranks, x=[x], y=[y], given=given)
            table = of_either_kind(part, continuous, kind, ranks, self.twin.each, whole.data)
            with ranks.checking():
                kind = choose_kind(table, kind, ("moments", "g2", "chi2", "bayes"), GAUSSIAN_TESTS)
                scoring = Scoring("bdeu", positive("ess", ess))
            ranks.agree(kind=kind, ess=scoring.ess)
            if isinstance(table, Measurements):
                return Gaussian(self.twin).ci_test(table, first[0], second[0], others)
            return self._test(table, first, second, others, kind, scoring)

    def _test(
        self, table: Table, first: Group, second: Group, others: Group, kind: str, scoring: Scoring
    ) -> Independence:
        from scipy.special import chdtrc, expit

        if kind == "moments":
            return self.twin.permutation_test(table, first, second, others)
        x_states, y_states, *given_states = table.states.tolist()
        dof = (x_states - 1) * (y_states - 1) * math.prod(given_states)
        if kind == "bayes":
            log_factor = self._gain(table, first, others, second, scoring)
            return Independence(log_factor, dof, float(expit(-log_factor)))
        if kind == "g2":
            statistic = max(0.0, 2 * table.rows * self.twin.information(table, first, second, others))
        else:
            statistic = max(0.0, self.twin.pearson(table, first, second, others))
        degrees = float(min(dof, math.sqrt(sys.float_info.max)))
        return Independence(statistic, dof, float(chdtrc(degrees, statistic)) if dof else 1.0)

    def expected_entropy(
        self,
        data: Data,
        child: Variable,
        parents: Variables = (),
        *,
        kind: str = "bdeu",
        ess: float = 1.0,
        exact: bool = True,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> float:
        """The posterior expected entropy of `child`, summed over the configurations of `parents` that occur.

        With a_k = α_k + N_k and a = Σ a_k, one configuration gives ψ(a + 1) − Σ (a_k / a) ψ(a_k + 1).

        Parameters
        ----------
        kind : {"bdeu", "bds", "k2"}, whose Dirichlet prior is meant
        exact : if false, approximate: the entropy of the posterior mean, less (states − 1) / 2a

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> round(bayesnet.expected_entropy([[0], [1]], 0, kind="k2"), 6)  # 1/3 + 1/4
        0.583333
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                scoring = Scoring(arguments.choice("kind", kind, ("bdeu", "bds", "k2")), positive("ess", ess))
            ranks.agree(scoring=scoring, exact=bool(exact))
            table, ((child_at,), parents_at) = read_columns(
                data, states, ranks, self.twin.each, child=[child], parents=parents
            )
            return self.twin.expected_entropy(table, child_at, parents_at, scoring, bool(exact))

    def max_entropy_violations(
        self,
        data: Data,
        learned: Graph,
        true: Graph,
        *,
        ess: float = 1.0,
        states: ArrayLike | None = None,
        comm: "Intracomm | None" = None,
    ) -> list[Irregularity]:
        """The families in which BDeu or BDs prefers extra parents that tell nothing more (Suzuki 2017).

        Each variable's parents in either DAG are compared with those that it has in both. The larger set is
        reported if it leaves the empirical conditional entropy as it is, and yet scores higher.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> rows = [[0, 0, 0], [1, 1, 1]] * 5
        >>> one_parent, two_parents = [[0, 0, 1], [0, 0, 0], [0, 0, 0]], [[0, 0, 1], [0, 0, 1], [0, 0, 0]]
        >>> [found[:4] for found in bayesnet.max_entropy_violations(rows, two_parents, one_parent)]
        [(2, 'bdeu', (0,), (1,))]
        """
        ranks = Ranks(comm)
        with ranks.working():
            table = read_table(data, states, ranks, self.twin.each)
            with ranks.checking():
                ess = positive("ess", ess)
                first, second = (
                    read_dag(learned, table.names, "learned")[0],
                    read_dag(true, table.names, "true")[0],
                )
            ranks.agree(learned=first, true=second, ess=ess)
            return self._violations(table, first, second, ess)

    def _violations(self, table: Table, first: Parents, second: Parents, ess: float) -> list[Irregularity]:
        found: list[Irregularity] = []
        for child, both in enumerate(zip(first, second, strict=True)):
            common = tuple(parent for parent in both[0] if parent in both[1])
            for parents in both:
                extra = tuple(parent for parent in parents if parent not in common)
                if extra and self.twin.information(table, (child,), extra, common) <= TIE_PER_ROW:
                    found += self._irregularities(table, child, common, extra, ess)
        return found

    def _irregularities(
        self, table: Table, child: int, parents: Group, extra: Group, ess: float
    ) -> Iterable[Irregularity]:
        for scoring in (Scoring("bdeu", ess), Scoring("bds", ess)):
            gain = self._gain(table, (child,), parents, extra, scoring)
            if gain > TIE_PER_ROW * table.rows:
                before = self.twin.expected_entropy(table, child, parents, scoring, True)
                after = self.twin.expected_entropy(table, child, parents + extra, scoring, True)
                kept, added = (tuple(table.names[each] for each in group) for group in (parents, extra))
                yield Irregularity(table.names[child], scoring.kind, kept, added, gain, (before, after))

    def _gain(self, table: Table, child: Group, parents: Group, extra: Group, scoring: Scoring) -> float:
        larger, smaller = self.twin.local_scores(table, [(child, parents + extra), (child, parents)], scoring)
        return larger - smaller
