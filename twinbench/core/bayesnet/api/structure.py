"""Public functions on graphs alone: equivalence, separation and distance."""

from collections.abc import Hashable, Iterable

import numpy as np

from twinbench.core.arrays import Bools
from twinbench.core.bayesnet.arcs import Arcs
from twinbench.core.bayesnet.dags import Graph, matrix_like, read_arcs, read_pdag, shared_names
from twinbench.core.bayesnet.table import Names, Variable, locate, locate_groups
from twinbench.core.bayesnet.twin import Twin
from twinbench.core.facade import Facade

Variables = Variable | Iterable[Variable]


class Structures(Facade[Twin]):
    """A graph is a matrix, a list of arcs, a networkx graph, a pgmpy model, a network or a learned graph."""

    def cpdag(self, dag: Graph) -> Bools:
        """The CPDAG: an arc stays directed if every equivalent DAG has it, and else is set both ways.

        The matrix is in the order of the graph's nodes, or by number if those are 0, 1, 2, ... If they have
        names, so has the matrix, as ``names``, and other functions match it by them.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.cpdag([[0, 1, 0], [0, 0, 1], [0, 0, 0]]).astype(int).tolist()
        [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
        """
        return matrix_like(dag, self.twin.cpdag(read_arcs(dag)[0]))

    def extend(self, cpdag: Graph) -> Bools:
        """A DAG that directs the undirected edges of `cpdag`, and makes no new v-structure.

        The matrix keeps the order and the names of the variables, as that of `cpdag` does.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.extend([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).astype(int).tolist()
        [[0, 0, 0], [1, 0, 0], [0, 1, 0]]
        """
        dag = self.twin.extend(read_pdag(cpdag, what="cpdag")[0])
        if dag is None:
            raise ValueError(
                "no DAG extends cpdag: every way to direct it makes a cycle or a new v-structure"
            )
        return matrix_like(cpdag, dag)

    def equivalent(self, a: Graph, b: Graph) -> bool:
        """Whether two DAGs or CPDAGs have the same skeleton and v-structures (Verma and Pearl).

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.equivalent([[0, 1], [0, 0]], [[0, 0], [1, 0]])
        True
        """
        return self.shd(a, b) == 0

    def shd(self, a: Graph, b: Graph) -> int:
        """The structural Hamming distance: the pairs of variables whose edge differs between the CPDAGs.

        Either graph may be a DAG or a CPDAG. Named graphs are matched by name. A partly directed graph that
        no DAG extends is compared as it stands.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> chain, collider = [[0, 1, 0], [0, 0, 1], [0, 0, 0]], [[0, 1, 0], [0, 0, 0], [0, 1, 0]]
        >>> bayesnet.shd(chain, collider)
        2
        """
        first, names = read_pdag(a, shared_names(a, b), "a")
        p, q = self._class_of(first), self._class_of(read_pdag(b, names, "b")[0])
        return self.twin.hamming_distance(p, q)

    def d_separated(self, dag: Graph, x: Variables, y: Variables, given: Variables = ()) -> bool:
        """Whether `given` blocks every path between `x` and `y`. Each may be one variable or several.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> collider = [[0, 1, 0], [0, 0, 0], [0, 1, 0]]
        >>> bayesnet.d_separated(collider, 0, 2), bayesnet.d_separated(collider, 0, 2, given=[1])
        (True, False)
        """
        arcs, names = read_arcs(dag)
        return self.twin.d_separated(arcs, *locate_groups(names, x=x, y=y, given=given))

    def markov_blanket(self, dag: Graph, variable: Variable) -> Names:
        """The parents of `variable`, its children, and their other parents.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.markov_blanket([[0, 1, 0], [0, 0, 0], [0, 1, 0]], 0)
        (1, 2)
        """
        arcs, names = read_arcs(dag)
        return tuple(names[each] for each in self.twin.markov_blanket(arcs, *locate(names, [variable])))

    def covered_reversals(self, a: Graph, b: Graph) -> list[tuple[Hashable, Hashable]]:
        """The arcs to reverse, in turn, to make `a` into the equivalent DAG `b` (Chickering 1995).

        Each is covered when its turn comes, so every DAG on the way is equivalent. No arc turns twice.

        Examples
        --------
        >>> from twinbench import bayesnet
        >>> bayesnet.covered_reversals([[0, 1, 0], [0, 0, 1], [0, 0, 0]], [[0, 0, 0], [1, 0, 0], [0, 1, 0]])
        [(0, 1), (1, 2)]
        """
        start, names = read_arcs(a, shared_names(a, b), "a")
        goal = read_arcs(b, names, "b")[0]
        if not np.array_equal(self.twin.cpdag(start).keys(), self.twin.cpdag(goal).keys()):
            raise ValueError("a and b are not equivalent, so no covered reversals lead from one to the other")
        return [(names[parent], names[child]) for parent, child in self.twin.covered_reversals(start, goal)]

    def _class_of(self, pdag: Arcs) -> Arcs:
        dag = self.twin.extend(pdag) if pdag.undirected().any() else pdag
        return pdag if dag is None else self.twin.cpdag(dag)
