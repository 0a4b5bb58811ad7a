"""Public functions that load, fit and compare networks."""

import math
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from twinbench.core import arguments
from twinbench.core.bayesnet.api.gaussian import Gaussian
from twinbench.core.bayesnet.dags import Graph, read_dag
from twinbench.core.bayesnet.gaussian_json import GaussianContents
from twinbench.core.bayesnet.gaussian_network import (
    GaussianNetwork,
    checked_gaussian_network,
    pgmpy_gaussian_contents,
)
from twinbench.core.bayesnet.generators import GRAPHS, random_contents, random_gaussian_model
from twinbench.core.bayesnet.measurements import Measurements, read_data
from twinbench.core.bayesnet.network import MOST_CELLS, Model, Network, checked_network, pgmpy_contents
from twinbench.core.bayesnet.results import Divergence
from twinbench.core.bayesnet.settings import positive
from twinbench.core.bayesnet.table import Data, Table
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.facade import Facade
from twinbench.core.files.networks import read_network
from twinbench.core.frames import is_a
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm


class Networks(Facade[Twin]):
    """Networks with their probabilities."""

    def load(self, source: Any) -> Any:
        """A `Network` or a `GaussianNetwork`, with ``adjacency``, ``names`` and ``sample(rows, seed)``.

        Parameters
        ----------
        source : the name of one of the 24 discrete and 4 Gaussian networks that pgmpy ships, such as
            ``"alarm"`` or ``"ecoli70"``; the path of a BIF, NET, XMLBIF or XDSL file, or of a Gaussian
            network in pgmpy's JSON form, which may be compressed; or a pgmpy model

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.load("alarm")
        <Network of 37 variables and 46 arcs>
        >>> bayesnet.load("ecoli70")
        <GaussianNetwork of 46 variables and 70 arcs>
        """
        if isinstance(source, Network | GaussianNetwork):
            return source
        if is_a("pgmpy.models", "LinearGaussianBayesianNetwork", source):
            return checked_gaussian_network(*pgmpy_gaussian_contents(source), self.twin.sample_gaussian)
        if hasattr(source, "get_cpds"):
            return checked_network(pgmpy_contents(source), self.twin.sample)
        if not isinstance(source, str | PathLike):
            raise TypeError(f"a network must be a name, a path or a pgmpy model, not {source!r}")
        contents = read_network(_find(source))
        if isinstance(contents, GaussianContents):
            return checked_gaussian_network(*contents, self.twin.sample_gaussian)
        return checked_network(contents, self.twin.sample)

    def load_discrete(self, source: Any, what: str) -> Network:
        """`load`, for an argument that cannot be Gaussian."""
        network: Network | GaussianNetwork = self.load(source)
        if isinstance(network, GaussianNetwork):
            raise ValueError(f"{what} must be a discrete network, not a Gaussian one")
        return network

    def random_network(
        self, variables: int, *, max_parents: int = 3, states: tuple[int, int] = (2, 4), seed: int = 0
    ) -> Network:
        """A network whose variables each have 0 to `max_parents` parents, and `states` (least, most) states.

        The order of its variables is not causal. Each row of each table is drawn from a Dirichlet(1/2).

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.random_network(8).sample(100).shape
        (100, 8)
        """
        variables = arguments.integer("variables", variables, least=1)
        max_parents = min(arguments.integer("max_parents", max_parents), variables - 1)
        if np.shape(states) != (2,):
            raise TypeError(f"states must be a pair (least, most), not {states!r}")
        least = arguments.integer("the least of states", states[0], least=1)
        most = arguments.integer("the most of states", states[1], least=least)
        if most ** (max_parents + 1) > MOST_CELLS:
            raise ValueError(f"max_parents and states allow a table of more than {MOST_CELLS:,} cells")
        contents = random_contents(variables, max_parents, (least, most), arguments.seed(seed))
        return checked_network(contents, self.twin.sample)

    def random_gaussian_network(
        self, variables: int, *, degree: float = 2.0, graph: str = "erdos-renyi", seed: int = 0
    ) -> GaussianNetwork:
        """A linear-Gaussian network on a random graph, directed by a random order of its variables.

        Coefficients are uniform in ±[0.25, 1], variances of the noise in [0.5, 2], and intercepts are 0.
        Variances grow along the causal order, so standardise a sample before a learner sees it.

        Parameters
        ----------
        degree : the mean number of a variable's parents and children, up to all the other variables
        graph : {"erdos-renyi", "scale-free"}

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.random_gaussian_network(50, degree=4, graph="scale-free")
        <GaussianNetwork of 50 variables and 100 arcs>
        """
        variables = arguments.integer("variables", variables, least=1)
        degree = min(positive("degree", degree, or_zero=True), variables - 1)
        graph = arguments.choice("graph", graph, GRAPHS)
        model = random_gaussian_model(variables, degree, graph, arguments.seed(seed))
        names = tuple(f"x{variable}" for variable in range(variables))
        return checked_gaussian_network(names, model, self.twin.sample_gaussian)

    def fit(
        self,
        data: Data,
        dag: Graph,
        *,
        ess: float | None = None,
        states: ArrayLike | None = None,
        continuous: bool | None = None,
        comm: "Intracomm | None" = None,
    ) -> Any:
        """The network whose probabilities are the posterior means under the BDeu prior of size `ess`, or 1.

        At ``ess=0`` they are the frequencies, and uniform in a configuration that never occurs. Continuous
        data has no prior. It gets the `GaussianNetwork` of the greatest likelihood, whose variances are the
        mean squared residuals. `data`, `states`, `continuous` and `comm` are as for `local_score`.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.fit([[0], [1], [1]], [[0]]).model.tables
        (array([[0.375, 0.625]]),)
        """
        ranks = Ranks(comm)
        with ranks.working():
            table = read_data(data, states, continuous, ranks, self.twin.each)
            with ranks.checking():
                ess, parents = read_ess(table, ess, or_zero=True), read_dag(dag, table.names)[0]
            ranks.agree(dag=parents, ess=ess)
            if isinstance(table, Measurements):
                return Gaussian(self.twin).fit(table, parents)
            with ranks.checking():
                for child, family in enumerate(parents):
                    if math.prod(table.states[[*family, child]].tolist()) > MOST_CELLS:
                        raise ValueError(
                            f"the table of {table.names[child]!r} would pass {MOST_CELLS:,} cells"
                        )
            tables = self.twin.fit(table, parents, ess)
        labels = tuple(map(tuple, table.labels))
        return Network(table.names, labels, Model(parents, tables), sampler=self.twin.sample)

    def kl(self, p: Any, q: Any, *, samples: int = 100_000, seed: int = 0) -> Divergence:
        """KL(p ‖ q) of two networks, matched by the names of their variables and states.

        It is exact where inference in `p` is tractable, and else the mean over `samples` rows of `p`. It is
        infinite if `q` rules out what `p` allows. That of two Gaussian networks is always exact.

        Returns
        -------
        A float that also has ``stderr``, which is 0 if it is exact.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> even, uneven = bayesnet.fit([[0], [1]], [[0]]), bayesnet.fit([[0], [1], [1], [1]], [[0]], ess=0)
        >>> divergence = bayesnet.kl(even, uneven)
        >>> round(divergence, 6), divergence.stderr
        (0.143841, 0.0)
        """
        p, q = self.load(p), self.load(q)
        samples, seed = arguments.integer("samples", samples, least=2), arguments.seed(seed)
        if isinstance(p, GaussianNetwork) and isinstance(q, GaussianNetwork):
            return Gaussian(self.twin).kl(p, q)
        if isinstance(p, GaussianNetwork) or isinstance(q, GaussianNetwork):
            raise ValueError("p and q must be of one kind, but one is discrete and the other Gaussian")
        return self.twin.kl(p.model, q.arranged(p.names, p.labels, "p and q"), samples, seed)


def read_ess(data: Table | Measurements, ess: float | None, *, or_zero: bool) -> float:
    """The size of the prior under which `data` is fitted."""
    if isinstance(data, Table):
        return 1.0 if ess is None else positive("ess", ess, or_zero=or_zero)
    if ess is not None and positive("ess", ess, or_zero=True):
        raise ValueError("continuous data is fitted by maximum likelihood, with no prior: leave ess out")
    return 0.0


def _find(source: str | PathLike[str]) -> Path:
    """The file that `source` means. pgmpy's are found without importing it, which takes seconds."""
    if Path(source).is_file() or not (isinstance(source, str) and source.replace("-", "").isalnum()):
        return Path(source)
    package = find_spec("pgmpy")
    if package is None or package.origin is None:
        raise ValueError(f"{source!r} is no file, and the named networks come with pgmpy: pip install pgmpy")
    folder = Path(package.origin).parent / "utils/example_models"
    files = [*sorted(folder.glob("*.bif.gz")), *sorted(folder.glob("*.json"))]
    shipped = {file.name.partition(".")[0]: file for file in files}
    if source.lower() not in shipped:
        raise ValueError(f"unknown network {source!r}: give a file, or one of {', '.join(shipped)}")
    return shipped[source.lower()]
