from dataclasses import replace

import pytest

from twinbench.benchmarks.graphs.races import RACES
from twinbench.core.graphs import generators
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Role
from twinbench.verification.solver import Solver

every_race = pytest.mark.parametrize("race", RACES, ids=lambda race: race.name)


def answer(race, contender, case):
    return Solver(contender, race.problem.parameters, race.problem.accept)(*case)


@every_race
def test_the_judge_takes_our_answer_and_refuses_a_wrong_one(race):
    task = race.workloads[0].make(0)
    judge, ours = race.judge(task), answer(race, race.champion, task.case)
    judge(ours)
    with pytest.raises(Mismatch):
        judge(4 * ours)


@pytest.mark.parametrize("race", [race for race in RACES if race.from_data], ids=lambda race: race.name)
def test_peers_give_the_right_answer_on_a_users_untidy_edges(race):
    edges = generators.shuffled(generators.rmat(6)) * 1_000
    task = race.from_data(edges[[*range(len(edges)), 0, 1]])
    case = (*task.case[:3], 300) if "trials" in race.problem.parameters else task.case
    judge = race.judge(replace(task, case=case))
    for contender in race.contenders:
        if contender.role is not Role.REFERENCE and not contender.missing:
            judge(answer(race, contender, case))
