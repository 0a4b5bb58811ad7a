"""Delivers the groups of edges that each rank's task needs. A rank has one task in each round."""

from collections.abc import Sequence

import numpy as np

from twinbench.core.arrays import Ints
from twinbench.core.graphs.routing import Route
from twinbench.core.ranks import Ranks
from twinbench.impl.graphs.indices import Ids


class Groups:
    """This rank's edges, by the number of their group. The other ranks have the rest of each group."""

    def __init__(self, numbers: Ints, count: int, ranks: Ranks) -> None:
        self._ranks = ranks
        in_order = numbers.astype(np.min_scalar_type(count)).argsort(kind="stable").astype(np.uint32)
        self._members = np.split(in_order, np.bincount(numbers, minlength=count).cumsum())

    def deliver(self, wanted: Sequence[Sequence[int]]) -> tuple[Ids, Route]:
        """Return the edges to send so that rank r gets the groups ``wanted[r]``, and their route.

        In the last round there may be fewer tasks than ranks.
        """
        parcels = [[self._members[group] for group in groups] for groups in wanted]
        chosen = np.concatenate([members for parcel in parcels for members in parcel])
        owners = np.repeat(
            np.arange(len(wanted), dtype=np.uint32), [sum(map(len, parcel)) for parcel in parcels]
        )
        return chosen, Route(owners, self._ranks)
