"""Other libraries' learners, each from a DataFrame of categories to a graph, and pgmpy's scores and test."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.bayesnet import bnlearn
from twinbench.core.arrays import Bools, Ints
from twinbench.core.bayesnet.twin import Group
from twinbench.core.cores import usable_cores
from twinbench.verification.bayesnet.problems import STRUCTURE_LEARNER
from twinbench.verification.problem import Case, Contender, Role

LEAST_GAIN = 1e-6
"""With none, a climb can turn a covered arc back and forth for ever on rounding errors."""

ALPHA, MAX_GIVEN = 0.05, 4
"""Our defaults, given to each peer that takes them."""

_BDEU = 'score = "bde", iss = 1'

Pairs = Iterable[tuple[str, str]]


def as_frame(data: Ints, states: Ints, *rest: Any) -> Case:
    """The contract's arguments, with the table as the one DataFrame that every library is given."""
    import pandas as pd

    labels = [[f"s{state}" for state in range(size)] for size in states]
    columns = map(pd.Categorical.from_codes, data.T, labels)
    return pd.DataFrame({f"x{variable}": column for variable, column in enumerate(columns)}), *rest


def as_matrix(frame: Any, arcs: Pairs, edges: Pairs = ()) -> Bools:
    graph = np.zeros((frame.shape[1],) * 2, bool)
    for a, b in arcs:
        graph[int(a[1:]), int(b[1:])] = True
    for a, b in edges:
        graph[int(a[1:]), int(b[1:])] = graph[int(b[1:]), int(a[1:])] = True
    return graph


def _pybnesian(method: str, frame: Any, alpha: float = ALPHA, /) -> Bools:
    import pybnesian

    if method == "pc":
        found = pybnesian.PC().estimate(
            pybnesian.ChiSquare(frame), alpha=alpha, use_sepsets=True, allow_bidirected=False
        )
        return as_matrix(frame, found.arcs(), found.edges())
    moves, score = pybnesian.ArcOperatorSet(), pybnesian.BDe(frame)
    if method == "mmhc":
        options = {"bn_type": pybnesian.DiscreteBNType(), "alpha": alpha, "epsilon": LEAST_GAIN}
        return as_matrix(
            frame, pybnesian.MMHC().estimate(pybnesian.ChiSquare(frame), moves, score, **options).arcs()
        )
    start = pybnesian.DiscreteBN(list(frame.columns))
    return as_matrix(
        frame, pybnesian.GreedyHillClimbing().estimate(moves, score, start, epsilon=LEAST_GAIN).arcs()
    )


def _pyagrum(method: str, frame: Any, alpha: float = ALPHA, /) -> Bools:
    import pyagrum

    learner = pyagrum.BNLearner(frame)
    learner.setNumberOfThreads(len(usable_cores()))
    if method == "hill-climb":
        learner.useGreedyHillClimbing().useScoreBDeu()
    elif method == "tabu":
        learner.useLocalSearchWithTabuList(10, 10).useScoreBDeu()
    elif method == "pc":
        learner.usePC()
        learner.useG2Test()
        learner.setPCAlpha(alpha)
        learner.setPCMaxCondSetSize(MAX_GIVEN)
    else:
        learner.useMIIC()
    names = learner.names()
    return as_matrix(frame, ((names[a], names[b]) for a, b in learner.learnDAG().arcs()))


def _pgmpy(method: str, frame: Any, alpha: float = ALPHA, /) -> Bools:
    from pgmpy.causal_discovery import GES, PC, HillClimbSearch
    from pgmpy.structure_score import BDeu

    score = BDeu(frame, equivalent_sample_size=1)
    if method == "mmhc":
        from pgmpy.estimators import MmhcEstimator

        return as_matrix(frame, MmhcEstimator(frame).estimate(significance_level=alpha).edges())
    if method == "pc":
        search = PC("stable", "g_sq", significance_level=alpha, max_cond_vars=MAX_GIVEN, show_progress=False)
    elif method == "ges":
        search = GES(score)
    else:
        search = HillClimbSearch(score, tabu_length=0, return_type="dag", show_progress=False)
    return as_matrix(frame, search.fit(frame).causal_graph_.edges())


def _causal_learn(frame: Any, alpha: float = ALPHA) -> Bools:
    from causallearn.search.ConstraintBased.PC import pc

    return from_marks(pc(_codes(frame), alpha, "gsq", show_progress=False, max_k=MAX_GIVEN).G)


def _causal_learn_ges(frame: Any) -> Bools:
    from causallearn.search.ScoreBased.GES import ges

    return from_marks(ges(_codes(frame), "local_score_BDeu")["G"])


def _codes(frame: Any) -> Ints:
    return np.column_stack([column.cat.codes for _, column in frame.items()])


def from_marks(graph: Any) -> Bools:
    """causal-learn's graph as a matrix, in which an edge with two heads is undirected."""
    marks = graph.graph
    tail_or_both_heads: Bools = (marks == -1) | (marks == 1) & (marks.T == 1)
    return tail_or_both_heads


def at_level(learn: Callable[..., Bools], method: str, frame: Any, alpha: float = ALPHA) -> Bools:
    """For a method that rests on tests, whose level a study can then sweep."""
    return learn(method, frame, alpha)


def _peer(library: str, method: str, solve: Callable[..., Any], quick: bool = False) -> Contender:
    return Contender(
        f"{library} {method}", Role.PEER, solve, prepare=as_frame, packages=(library.lower(),), quick=quick
    )


def _bnlearn(method: str, call: str, caveat: str = "") -> Contender:
    return bnlearn.peer(method, STRUCTURE_LEARNER, "learn", caveat, call=call)


CLIMBERS = (
    _peer("PyBNesian", "hill-climb", partial(_pybnesian, "hill-climb"), quick=True),
    _peer("pgmpy", "hill-climb", partial(_pgmpy, "hill-climb"), quick=True),
    _peer("pyAgrum", "hill-climb", partial(_pyagrum, "hill-climb")),
    _bnlearn("hill-climb", f"hc(data, {_BDEU})"),
)
PC = (
    _peer("PyBNesian", "pc", partial(at_level, _pybnesian, "pc"), quick=True),
    _peer("pyAgrum", "pc", partial(at_level, _pyagrum, "pc"), quick=True),
    _peer("causal-learn", "pc", _causal_learn),
    _peer("pgmpy", "pc", partial(at_level, _pgmpy, "pc")),
    _bnlearn("pc", f"pc.stable(data, alpha = {ALPHA}, max.sx = {MAX_GIVEN})"),
)
GROW_SHRINK = (
    _bnlearn(
        "grow-shrink", f"gs(data, alpha = {ALPHA})", "runs with no limit on the size of a separating set"
    ),
)
MMHC = (
    _peer("PyBNesian", "mmhc", partial(at_level, _pybnesian, "mmhc"), quick=True),
    _peer("pgmpy", "mmhc", partial(at_level, _pgmpy, "mmhc")),
    _bnlearn(
        "mmhc",
        f"mmhc(data, restrict.args = list(max.sx = {MAX_GIVEN}), maximize.args = list({_BDEU}))",
    ),
)
GES = (
    _peer("pgmpy", "ges", partial(_pgmpy, "ges")),
    replace(_peer("causal-learn", "ges", _causal_learn_ges), caveat="adds a prior of one expected parent"),
)
OTHER_LEARNERS = (
    _peer("pyAgrum", "miic", partial(_pyagrum, "miic"), quick=True),
    _peer("pyAgrum", "tabu", partial(_pyagrum, "tabu")),
    _bnlearn("tabu", "tabu(data)"),
    _bnlearn("h2pc", "h2pc(data)"),
)


def _pgmpy_score(kind: str, frame: Any, child: int, parents: Group, *ess: float) -> Any:
    from pgmpy import structure_score

    states = {name: list(column.cat.categories) for name, column in frame.items()}
    score = getattr(structure_score, kind)(frame, *ess, state_names=states)
    return score.local_score(f"x{child}", tuple(f"x{parent}" for parent in parents))


def _pybnesian_score(frame: Any, child: int, parents: Group, ess: float) -> Any:
    import pybnesian

    if np.prod([len(frame[f"x{each}"].cat.categories) for each in (child, *parents)], dtype=float) > 2**26:
        raise NotImplementedError("it counts into a table of all configurations, which would not fit")
    model = pybnesian.DiscreteBN(list(frame.columns))
    return pybnesian.BDe(frame, ess).local_score(model, f"x{child}", [f"x{parent}" for parent in parents])


def _pgmpy_test(frame: Any, x: int, y: int, given: Group) -> Any:
    from pgmpy.ci_tests import GSq

    test = GSq(frame)
    test.run_test(f"x{x}", f"x{y}", [f"x{each}" for each in given])
    return test.statistic_, test.dof_, test.p_value_


def _pgmpy_cpdag(dag: Bools) -> Bools:
    from pgmpy.base import DAG

    model = DAG(np.argwhere(dag).tolist())
    graph = np.zeros_like(dag)
    for edge in model.to_pdag().edges():
        graph[edge] = True
    return graph


def _pybnesian_cpdag(dag: Bools) -> Bools:
    import pybnesian

    names = [f"x{variable}" for variable in range(len(dag))]
    arcs = [(names[a], names[b]) for a, b in np.argwhere(dag).tolist()]
    found = pybnesian.Dag(names, arcs).to_pdag()
    return as_matrix(dag, found.arcs(), found.edges())


CPDAG = (
    Contender("pgmpy cpdag", Role.PEER, _pgmpy_cpdag, packages=("pgmpy",)),
    Contender("PyBNesian cpdag", Role.PEER, _pybnesian_cpdag, packages=("pybnesian",), quick=False),
)
BDEU = (
    _peer("PyBNesian", "bdeu", _pybnesian_score, quick=True),
    _peer("pgmpy", "bdeu", partial(_pgmpy_score, "BDeu"), quick=True),
)
BDS = (_peer("pgmpy", "bds", partial(_pgmpy_score, "BDs"), quick=True),)
K2 = (_peer("pgmpy", "k2", partial(_pgmpy_score, "K2"), quick=True),)
G2_TEST = (_peer("pgmpy", "g2", _pgmpy_test, quick=True),)
