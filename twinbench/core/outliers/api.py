"""The public functions of the outliers family."""

from typing import TYPE_CHECKING, Any

import numpy as np

from twinbench.core import arguments
from twinbench.core.arrays import Floats
from twinbench.core.facade import Facade
from twinbench.core.frames import is_shapeless
from twinbench.core.outliers.points import Points, as_points
from twinbench.core.outliers.results import DISTRIBUTED, METHODS, Search, Top
from twinbench.core.outliers.twin import Twin
from twinbench.core.ranks import Ranks

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

MOST_NODES = 1023
"""The largest run in the thesis."""


class Outliers(Facade[Twin]):
    def weights(
        self, points: Any, k: int = 50, *, among: Any = None, comm: "Intracomm | None" = None
    ) -> Floats:
        """Every row's weight: the sum of the Euclidean distances to its `k` nearest other rows.

        Parameters
        ----------
        points : 2-d array or DataFrame
            Finite real numbers. A duplicate of a row is a neighbour at distance 0.
        k : int
            At least 1, and less than the number of rows.
        among : 2-d array or DataFrame, optional
            Take the neighbours from these rows instead. A point that equals one of them leaves that one
            out, and weighs infinity if fewer than `k` remain.
        comm : mpi4py communicator, optional
            `points` and `among` are then this rank's shares, which may be empty. Neighbours come from the
            rows of all ranks, and each rank gets the weights of its own `points`.

        Examples
        --------
        >>> from twinbench import outliers
        >>> outliers.weights([[0], [1], [3], [10]], k=2).tolist()
        [4.0, 3.0, 5.0, 16.0]
        >>> outliers.weights([[1], [5]], k=2, among=[[0], [1], [3]]).tolist()
        [3.0, 6.0]
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                k = arguments.integer("k", k, least=1)
                own = _as_share(points, "points", ranks)
                own_among = own if among is None else _as_share(among, "among", ranks)
            widest = int(ranks.max(np.array([max(_shape(own)[1], _shape(own_among)[1])]))[0])
            given, others = (each or as_points(np.empty((0, widest))) for each in (own, own_among))
            with ranks.checking():
                ours, theirs = given.values.shape[1], others.values.shape[1]
                if ours != theirs:
                    raise ValueError(f"points has {ours} columns, but among has {theirs}")
                if given.names and others.names and given.names != others.names:
                    raise ValueError(f"points has the columns {given.names}, but among has {others.names}")
            ranks.agree(k=k, columns=ours, among=among is not None)
            _agree_on_names(given if given.names else others, ranks)
            rows = ranks.total(len(others.values))
            if among is None:
                with ranks.checking():
                    _check_size(rows, k)
            ranks.warn_if_identical(others.values)
            if rows < k:
                return np.full(len(given.values), np.inf)
            # A rank that passes one object as both must still take the same steps as the others.
            return self.twin.weights(given, given if among is None else Points(*others), k, ranks)

    def top(
        self,
        points: Any,
        n: int = 10,
        k: int = 50,
        *,
        method: str = "auto",
        m: int = 100,
        nodes: int = 1,
        seed: int = 0,
        comm: "Intracomm | None" = None,
    ) -> Top:
        """The `n` rows of greatest weight, exactly. Every method gives the same rows and weights.

        Parameters
        ----------
        points : 2-d array or DataFrame
            Finite real numbers. With `comm`, this rank's share of the rows, which may be empty.
        n : int
            How many outliers: from 1 to the number of rows.
        k : int
            A row's weight is the sum of the distances to its `k` nearest other rows.
        method : {"auto", "nested-loop", "solving-set", "distributed", "lazy", "peer-to-peer"}
            ``auto`` is the fastest. The last four also find a solving set, and the last three
            do so on `nodes` partitions.
        m : int
            The candidates that join the solving set in each round.
        nodes : int
            The partitions of a distributed method, up to 1,023. It is raised to the number of ranks.
        seed : int
            Picks the first candidates.
        comm : mpi4py communicator, optional
            Rows are numbered through the ranks in order, and every rank gets the whole result.

        Returns
        -------
        Top
            ``rows`` and ``weights``, heaviest first with ties to the lower row; ``solving_set``; ``stats``.

        Examples
        --------
        >>> from twinbench import outliers
        >>> found = outliers.top([[0], [1], [3], [10]], n=2, k=2)
        >>> found.rows.tolist(), found.weights.tolist()
        ([3, 2], [16.0, 5.0])
        """
        ranks = Ranks(comm)
        with ranks.working():
            with ranks.checking():
                n = arguments.integer("n", n, least=1)
                k = arguments.integer("k", k, least=1)
                chosen = arguments.choice("method", method, METHODS)
                m = arguments.integer("m", m, least=1)
                nodes = arguments.integer("nodes", nodes, least=1, most=MOST_NODES)
                seed = arguments.seed(seed)
                own = _as_share(points, "points", ranks)
            shapes = ranks.stack(np.array(_shape(own), np.int64))
            share = own or as_points(np.empty((0, shapes[:, 1].max())))
            shares, columns = tuple(shapes[:, 0].tolist()), share.values.shape[1]
            ranks.agree(n=n, k=k, method=chosen, m=m, nodes=nodes, seed=seed, columns=columns)
            _agree_on_names(share, ranks)
            with ranks.checking():
                _check_size(sum(shares), k, n)
            ranks.warn_if_identical(share.values)
            nodes = max(nodes if chosen in DISTRIBUTED else 1, ranks.size)
            return self.twin.top(share, Search(n, k, chosen, m, nodes, seed, shares), ranks)

    def lazy_member(self, module: str, name: str) -> type:
        """The ``__getattr__`` of a public `module`, so that only ``Detector`` imports scikit-learn."""
        if name != "Detector":
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        from twinbench.core.outliers.detector import bound_to

        return bound_to(self, module)


def _as_share(given: Any, name: str, ranks: Ranks) -> Points | None:
    """None for an empty share that does not tell its columns, such as ``[]``. It takes the others'."""
    return None if ranks.size > 1 and is_shapeless(given) else as_points(given, name)


def _shape(share: Points | None) -> tuple[int, ...]:
    return share.values.shape if share else (0, 1)


def _check_size(rows: int, k: int, n: int = 1) -> None:
    if rows == 0:
        raise ValueError("points has no rows")
    if k >= rows:
        raise ValueError(f"k must be less than the number of rows, {rows}, not {k}")
    if n > rows:
        raise ValueError(f"n must be at most the number of rows, {rows}, not {n}")


def _agree_on_names(share: Points, ranks: Ranks) -> None:
    """Ranks that pass DataFrames must name the same columns in the same order."""
    if ranks.size == 1 or not len(named := np.flatnonzero(ranks.counts(bool(share.names)))):
        return
    first = ranks.broadcast(share.names, int(named[0]))
    with ranks.checking():
        if share.names and share.names != first:
            raise ValueError(
                f"ranks disagree on columns: rank {named[0]} has {first}, this has {share.names}"
            )
