"""The reference algorithms, as `twinbench.core.bayesnet.twin.Twin` lists them. Graphs become matrices."""

from collections.abc import Callable, Sequence

from twinbench.core.arrays import Floats
from twinbench.core.bayesnet.arcs import Arcs, Parents
from twinbench.core.bayesnet.moments import Moments
from twinbench.core.bayesnet.settings import Scoring
from twinbench.core.bayesnet.table import Table
from twinbench.core.bayesnet.twin import Family, Group, Item, Result
from twinbench.reference.bayesnet import dynamic, networks, structure
from twinbench.reference.bayesnet.divergence import kl
from twinbench.reference.bayesnet.dynamic import dynamic_score, split_sequences, unroll
from twinbench.reference.bayesnet.gaussian_networks import (
    fit_gaussian,
    gaussian_kl,
    gaussian_log_likelihood,
    sample_gaussian,
)
from twinbench.reference.bayesnet.gaussian_scores import fisher_z, gaussian_score, moments
from twinbench.reference.bayesnet.information import entropy, expected_entropy, information, pearson
from twinbench.reference.bayesnet.learning import learn
from twinbench.reference.bayesnet.networks import held_out_log_likelihood, marginals, sample
from twinbench.reference.bayesnet.permutation_test import permutation_test
from twinbench.reference.bayesnet.rank_check import confirmed_arcs
from twinbench.reference.bayesnet.scores import dirichlet_score, local_score

__all__ = [
    "confirmed_arcs",
    "covered_reversals",
    "cpdag",
    "d_separated",
    "dirichlet_scores",
    "dynamic_score",
    "each",
    "entropy",
    "expected_entropy",
    "extend",
    "fisher_z",
    "fit",
    "fit_gaussian",
    "gaussian_kl",
    "gaussian_log_likelihood",
    "gaussian_scores",
    "hamming_distance",
    "held_out_log_likelihood",
    "information",
    "kl",
    "learn",
    "local_scores",
    "marginals",
    "markov_blanket",
    "moments",
    "pearson",
    "permutation_test",
    "sample",
    "sample_gaussian",
    "split_sequences",
    "transition_cpdag",
    "unroll",
]


def each(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    return list(map(work, items))


def local_scores(table: Table, families: Sequence[Family], scoring: Scoring) -> list[float]:
    return [local_score(table, child, parents, scoring) for child, parents in families]


def dirichlet_scores(table: Table, families: Sequence[Family], alphas: Sequence[Floats]) -> list[float]:
    pairs = zip(families, alphas, strict=True)
    return [dirichlet_score(table, child, parents, alpha) for ((child,), parents), alpha in pairs]


def gaussian_scores(data: Moments, families: Sequence[Group], scoring: Scoring) -> list[float]:
    return [gaussian_score(data, family[-1], family[:-1], scoring) for family in families]


def fit(table: Table, dag: Parents, ess: float) -> tuple[Floats, ...]:
    return tuple(networks.fit(table, child, parents, ess) for child, parents in enumerate(dag))


def cpdag(dag: Arcs) -> Arcs:
    return Arcs.of(structure.cpdag(dag.matrix()))


def extend(pdag: Arcs) -> Arcs | None:
    dag = structure.extend(pdag.matrix())
    return None if dag is None else Arcs.of(dag)


def transition_cpdag(transition: Arcs) -> Arcs:
    return Arcs.of(dynamic.transition_cpdag(transition.matrix()))


def hamming_distance(a: Arcs, b: Arcs) -> int:
    return structure.hamming_distance(a.matrix(), b.matrix())


def d_separated(dag: Arcs, x: Group, y: Group, given: Group) -> bool:
    return structure.d_separated(dag.matrix(), x, y, given)


def markov_blanket(dag: Arcs, variable: int) -> Group:
    return structure.markov_blanket(dag.matrix(), variable)


def covered_reversals(start: Arcs, goal: Arcs) -> list[tuple[int, int]]:
    return structure.covered_reversals(start.matrix(), goal.matrix())
