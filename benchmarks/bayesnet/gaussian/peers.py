"""Other libraries on continuous data. Each gets the table in its own form, off the clock."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from twinbench.benchmarks.bayesnet import bnlearn
from twinbench.benchmarks.bayesnet.peers import ALPHA, LEAST_GAIN, MAX_GIVEN, as_matrix, at_level, from_marks
from twinbench.core.arrays import Bools, Floats
from twinbench.core.bayesnet.twin import Group
from twinbench.verification.bayesnet.gaussian import problems
from twinbench.verification.bayesnet.gaussian.regression import gain_of_ml_variance
from twinbench.verification.problem import Case, Contender, Role


def _as_frame(data: Floats, *rest: Any) -> Case:
    import pandas as pd

    return pd.DataFrame(data, columns=[f"x{variable}" for variable in range(data.shape[1])]), *rest


def _names(variables: Group) -> list[str]:
    return [f"x{variable}" for variable in variables]


def _flop(data: Floats, penalty: float = 2.0, restarts: int = 20) -> Bools:
    """`penalty` multiplies BIC's, and 2 is what its authors advise. It takes no seed, so its runs differ."""
    import flopsearch

    return np.asarray(flopsearch.flop(data, penalty, restarts=restarts) != 0)


def _pybnesian(method: str, frame: Any, alpha: float = ALPHA, /) -> Bools:
    import pybnesian

    if method == "pc":
        test = pybnesian.LinearCorrelation(frame)
        found = pybnesian.PC().estimate(test, alpha=alpha, use_sepsets=True, allow_bidirected=False)
        return as_matrix(frame, found.arcs(), found.edges())
    moves, score, start = (
        pybnesian.ArcOperatorSet(),
        pybnesian.BIC(frame),
        pybnesian.GaussianNetwork(list(frame)),
    )
    return as_matrix(
        frame, pybnesian.GreedyHillClimbing().estimate(moves, score, start, epsilon=LEAST_GAIN).arcs()
    )


def _pgmpy(method: str, frame: Any, alpha: float = ALPHA, /) -> Bools:
    from pgmpy.causal_discovery import GES, PC, HillClimbSearch

    if method == "pc":
        search = PC(
            "stable", "fisher_z", significance_level=alpha, max_cond_vars=MAX_GIVEN, show_progress=False
        )
    elif method == "ges":
        search = GES("bic-g")
    else:
        search = HillClimbSearch("bic-g", tabu_length=0, return_type="dag", show_progress=False)
    return as_matrix(frame, search.fit(frame).causal_graph_.edges())


def _causal_learn_pc(data: Floats, alpha: float = ALPHA) -> Bools:
    from causallearn.search.ConstraintBased.PC import pc

    return from_marks(pc(data, alpha, "fisherz", show_progress=False, max_k=MAX_GIVEN).G)


def _causal_learn_ges(data: Floats, penalty: float = 1.0) -> Bools:
    from causallearn.search.ScoreBased.GES import ges

    return from_marks(ges(data, "local_score_BIC", lambda_value=penalty / 2)["G"])


def _causal_learn_boss(data: Floats, penalty: float = 2.0) -> Bools:
    from causallearn.search.PermutationBased.BOSS import boss

    return from_marks(boss(data, parameters={"lambda_value": penalty / 2}, verbose=False))


def _pybnesian_bic(frame: Any, child: int, parents: Group) -> Any:
    import pybnesian

    return pybnesian.BIC(frame).local_score(
        pybnesian.GaussianNetwork(list(frame)), f"x{child}", _names(parents)
    )


def _pgmpy_bic(frame: Any, child: int, parents: Group) -> Any:
    """It takes the variance RSS / n, so it is converted as the contract says."""
    from pgmpy.structure_score import BICGauss

    score = BICGauss(frame).local_score(f"x{child}", tuple(_names(parents)))
    return score - gain_of_ml_variance(len(frame), len(parents))


def _causal_learn_bic(data: Floats, child: int, parents: Group) -> Any:
    """It takes the variance RSS / n, and leaves out the 2π and the intercept's penalty."""
    from causallearn.score.LocalScoreFunction import local_score_BIC

    rows, score = len(data), local_score_BIC(data, child, list(parents))
    return (
        score - (rows * math.log(2 * math.pi) + math.log(rows)) / 2 - gain_of_ml_variance(rows, len(parents))
    )


def _pgmpy_test(frame: Any, x: int, y: int, given: Group) -> Any:
    from pgmpy.ci_tests import FisherZ

    test = FisherZ(frame)
    test.run_test(f"x{x}", f"x{y}", _names(given))
    return test.statistic_, len(frame) - len(given) - 3, test.p_value_


def _causal_learn_test(data: Floats, x: int, y: int, given: Group) -> Any:
    """It returns only the p-value, so the statistic is worked out from its correlation matrix."""
    from causallearn.utils.cit import CIT

    test, members, dof = CIT(data, "fisherz"), [x, y, *given], len(data) - len(given) - 3
    precision = np.linalg.inv(test.correlation_matrix[np.ix_(members, members)])
    correlation = -precision[0, 1] / math.sqrt(precision[0, 0] * precision[1, 1])
    return math.sqrt(dof) * math.atanh(correlation), dof, test(x, y, list(given))


def _peer(library: str, method: str, solve: Callable[..., Any], quick: bool = True) -> Contender:
    prepare = None if library == "causal-learn" else _as_frame
    return Contender(
        f"{library} {method}", Role.PEER, solve, prepare=prepare, packages=(library.lower(),), quick=quick
    )


def _bnlearn(method: str, call: str) -> Contender:
    return bnlearn.peer(method, problems.GAUSSIAN_STRUCTURE_LEARNER, "learn_gaussian", call=call)


FLOP = Contender("FLOP", Role.PEER, _flop, packages=("flopsearch",))
CLIMBERS = (
    _peer("PyBNesian", "hill-climb", partial(_pybnesian, "hill-climb")),
    _peer("pgmpy", "hill-climb", partial(_pgmpy, "hill-climb"), quick=False),
    _bnlearn("hill-climb", 'hc(data, score = "bic-g")'),
)
PC = (
    replace(
        _peer("PyBNesian", "pc", partial(at_level, _pybnesian, "pc")),
        caveat="uses Student's t, with no limit on the size of a separating set",
    ),
    _peer("causal-learn", "pc", _causal_learn_pc, quick=False),
    _peer("pgmpy", "pc", partial(at_level, _pgmpy, "pc"), quick=False),
    _bnlearn("pc", f'pc.stable(data, test = "zf", alpha = {ALPHA}, max.sx = {MAX_GIVEN})'),
)
GES = (
    _peer("causal-learn", "ges", _causal_learn_ges),
    _peer("pgmpy", "ges", partial(_pgmpy, "ges"), quick=False),
)
OTHER_LEARNERS = (
    replace(FLOP, name="FLOP without restarts", solve=partial(_flop, restarts=0)),
    _peer("causal-learn", "boss", _causal_learn_boss),
    _bnlearn("tabu", "tabu(data)"),
    _bnlearn("mmhc", "mmhc(data)"),
)
GAUSSIAN_BIC = (
    _peer("PyBNesian", "bic", _pybnesian_bic),
    _peer("causal-learn", "bic", _causal_learn_bic),
    _peer("pgmpy", "bic", _pgmpy_bic),
    bnlearn.peer("bic", problems.GAUSSIAN_BIC, "gaussian_bic"),
)
FISHER_Z_TEST = (
    _peer("causal-learn", "fisher-z", _causal_learn_test),
    _peer("pgmpy", "fisher-z", _pgmpy_test),
    bnlearn.peer("fisher-z", problems.FISHER_Z_TEST, "fisher_z"),
)
