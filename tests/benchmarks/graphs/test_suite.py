from dataclasses import replace

import pytest

from twinbench.benchmarks.catalogue import benchmarks
from twinbench.core.graphs import generators
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Role
from twinbench.verification.solver import Solver

BENCHMARKS = {timed.name: timed for timed in reversed(benchmarks("graphs"))}.values()
every_benchmark = pytest.mark.parametrize("timed", BENCHMARKS, ids=lambda timed: timed.name)


def answer(timed, contender, case):
    return Solver(contender, timed.problem.parameters, timed.problem.accept)(*case)


@every_benchmark
def test_the_judge_takes_our_answer_and_refuses_a_wrong_one(timed):
    task = timed.workloads[0].make(0)
    judge, ours = timed.judge(task), answer(timed, timed.tuned, task.case)
    judge(ours)
    with pytest.raises(Mismatch):
        judge(4 * ours)


@pytest.mark.parametrize(
    "timed",
    [timed for timed in BENCHMARKS if timed.from_data],
    ids=lambda timed: timed.name,
)
def test_peers_give_the_right_answer_on_a_users_untidy_edges(timed):
    edges = generators.shuffled(generators.rmat(6)) * 1_000
    task = timed.from_data(edges[[*range(len(edges)), 0, 1]])
    case = (*task.case[:3], 300) if "trials" in timed.problem.parameters else task.case
    judge = timed.judge(replace(task, case=case))
    for contender in timed.contenders:
        if contender.role is not Role.REFERENCE and not contender.missing:
            judge(answer(timed, contender, case))
