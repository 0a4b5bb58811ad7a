"""What the public functions return, networks aside."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.table import Names


class Structure:
    """A graph over named variables."""

    names: Names
    adjacency: Bools
    """``[a, b]`` means a → b. An undirected edge is set both ways."""
    continuous: bool = False
    """Whether the variables are measurements."""

    @property
    def dag(self) -> "Structure":
        """The same, with a direction for every undirected edge."""
        return self

    @property
    def arcs(self) -> list[tuple[Hashable, Hashable]]:
        """The pairs (parent, child). An undirected edge is there both ways."""
        parents, children, _ = self.flat()
        pairs = sorted(zip(parents.tolist(), children.tolist(), strict=True))
        return [(self.names[parent], self.names[child]) for parent, child in pairs]

    def flat(self) -> Arcs:
        """The arcs as the twins take them."""
        return Arcs.of(self.adjacency)

    def to_networkx(self) -> Any:
        """A ``networkx.DiGraph`` of `arcs`, with every variable as a node."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from(self.names)
        graph.add_edges_from(self.arcs)
        return graph

    def to_pgmpy(self) -> Any:
        """The DAG as a pgmpy ``DiscreteBayesianNetwork`` or ``LinearGaussianBayesianNetwork``, unfitted."""
        from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

        model = LinearGaussianBayesianNetwork() if self.continuous else DiscreteBayesianNetwork()
        model.add_nodes_from(self.names)
        model.add_edges_from(self.dag.arcs)
        return model


@dataclass(frozen=True, eq=False)
class Learned(Structure):
    """A learner's graph, in column order: a CPDAG from ``ges``, ``pc`` and ``grow-shrink``, else a DAG."""

    names: Names
    adjacency: Bools
    member: Bools
    """A DAG that extends `adjacency`, which functions that need a DAG take in its place."""
    continuous: bool = False

    @property
    def dag(self) -> "Learned":
        return Learned(self.names, self.member, self.member, self.continuous)


class NamedMatrix(np.ndarray):
    """An adjacency matrix that has the `names` of its variables, and is matched by them.

    Copies keep the names. Slices and the results of arithmetic have none, since their order may be another.
    """

    names: Names | None = None

    @classmethod
    def of(cls, matrix: np.ndarray, names: Names | None) -> Self:
        named = matrix.view(cls)
        named.names = names
        return named

    def copy(self, *options: Any, **more: Any) -> Self:
        return self.of(super().copy(*options, **more), self.names)

    def astype(self, *options: Any, **more: Any) -> Any:
        return self.of(super().astype(*options, **more), self.names)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, _memo: object) -> Self:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (np.asarray(self), self.names)

    def __array_wrap__(self, array: Any, _context: Any = None, return_scalar: bool = False, /) -> Any:
        return array[()] if return_scalar else array


class Independence(NamedTuple):
    """The result of a test of conditional independence."""

    statistic: float
    dof: int
    p_value: float


class Irregularity(NamedTuple):
    """A family whose score prefers `extra` parents, though they tell nothing more about the child."""

    child: Hashable
    kind: str
    parents: Names
    extra: Names
    gain: float
    """The score with the extra parents, less the score without."""
    expected_entropies: tuple[float, float]
    """The posterior expected entropy without them, and with."""


class Divergence(float):
    """A divergence in nats, as a float that also has a standard error: 0 if it is exact."""

    stderr: float

    def __new__(cls, value: float, stderr: float = 0.0) -> Self:
        divergence = super().__new__(cls, value)
        divergence.stderr = stderr
        return divergence

    @property
    def value(self) -> float:
        return float(self)
