"""The reference algorithms, as `twinbench.core.bayesnet.twin.Twin` lists them. Graphs become matrices."""

from collections.abc import Callable, Sequence

from twinbench.core.bayesnet.dags import Parents, adjacency_of, parents_of
from twinbench.core.bayesnet.twin import Group, Item, Result
from twinbench.reference.bayesnet import structure
from twinbench.reference.bayesnet.information import entropy, expected_entropy, information, pearson
from twinbench.reference.bayesnet.learning import learn
from twinbench.reference.bayesnet.networks import fit, log_probabilities, marginals, sample
from twinbench.reference.bayesnet.scores import dirichlet_score, local_score

__all__ = [
    "covered_reversals",
    "cpdag",
    "d_separated",
    "dirichlet_score",
    "each",
    "entropy",
    "expected_entropy",
    "extend",
    "fit",
    "information",
    "learn",
    "local_score",
    "log_probabilities",
    "marginals",
    "markov_blanket",
    "pearson",
    "sample",
]


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(work, items))


def cpdag(dag: Parents) -> Parents:
    return parents_of(structure.cpdag(adjacency_of(dag)))


def extend(pdag: Parents) -> Parents | None:
    dag = structure.extend(adjacency_of(pdag))
    return None if dag is None else parents_of(dag)


def d_separated(dag: Parents, x: Group, y: Group, given: Group) -> bool:
    return structure.d_separated(adjacency_of(dag), x, y, given)


def markov_blanket(dag: Parents, variable: int) -> Group:
    return structure.markov_blanket(adjacency_of(dag), variable)


def covered_reversals(start: Parents, goal: Parents) -> list[tuple[int, int]]:
    return structure.covered_reversals(adjacency_of(start), adjacency_of(goal))
