"""What the public functions do once they have found their data, or their networks, to be continuous."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from twinbench.core.bayesnet.arcs import Parents
from twinbench.core.bayesnet.gaussian_network import GaussianNetwork, checked_gaussian_network
from twinbench.core.bayesnet.measurements import Measurements
from twinbench.core.bayesnet.moments import Moments, refuse_degenerate
from twinbench.core.bayesnet.results import Divergence, Independence
from twinbench.core.bayesnet.settings import MOST_VARIABLES, Scoring
from twinbench.core.bayesnet.table import Names, matching_places
from twinbench.core.bayesnet.twin import Group, Twin
from twinbench.core.facade import Facade


class Gaussian(Facade[Twin]):
    """The arguments are checked, and the ranks agree on them. What is left to check is the data's rank."""

    def score(self, data: Measurements, families: Mapping[int, Group], scoring: Scoring) -> float:
        """The sum of the scores of some children with their parents."""
        groups = [(*parents, child) for child, parents in families.items()]
        return math.fsum(self.twin.gaussian_scores(self._moments(data, groups), groups, scoring))

    def ci_test(self, data: Measurements, x: int, y: int, given: Group) -> Independence:
        """Fisher's z."""
        with data.ranks.checking():
            if data.rows < len(given) + 4:
                raise ValueError(
                    f"too few rows for Fisher's z of {data.names[x]!r} and {data.names[y]!r}: {data.rows}, "
                    f"and with {len(given)} given it takes {len(given) + 4}"
                )
        return self.twin.fisher_z(self._moments(data, [(*given, x, y)]), x, y, given)

    def fit(self, data: Measurements, dag: Parents) -> GaussianNetwork:
        """The network of the greatest likelihood."""
        moments = self._moments(data, [(*parents, child) for child, parents in enumerate(dag)])
        with np.errstate(over="ignore", invalid="ignore"):  # What overflows is then refused by its name.
            model = self.twin.fit_gaussian(moments, dag)
        with data.ranks.checking():
            return checked_gaussian_network(data.names, model, self.twin.sample_gaussian)

    def held_out_log_likelihood(self, data: Measurements, dag: Parents, held_out: Measurements) -> float:
        """The mean log-density of a held-out row under `fit`."""
        with data.ranks.checking():
            places = matching_places(held_out.names, data.names, "data and held_out")
        arranged = replace(
            held_out, values=held_out.values[:, places], ends=held_out.ends[:, places], names=data.names
        )
        return self.twin.gaussian_log_likelihood(self.fit(data, dag).model, arranged) / held_out.rows

    def kl(self, p: GaussianNetwork, q: GaussianNetwork) -> Divergence:
        """It is exact."""
        _refuse_too_many(p.names)
        return Divergence(max(0.0, self.twin.gaussian_kl(p.model, q.arranged(p.names, "p and q"))))

    def _moments(self, data: Measurements, groups: Sequence[Group]) -> Moments:
        """The moments, once each of `groups` is known to have a joint density."""
        with data.ranks.checking():
            _refuse_too_many(data.names)
        moments = self.twin.moments(data, groups)
        with data.ranks.checking():
            refuse_degenerate(moments, groups)
        return moments


def _refuse_too_many(names: Names) -> None:
    if len(names) > MOST_VARIABLES:
        raise ValueError(
            f"too many continuous variables for their covariance matrix: {len(names):,}, and the limit is "
            f"{MOST_VARIABLES:,}"
        )
