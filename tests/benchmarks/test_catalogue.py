import pytest

from twinbench.benchmarks.catalogue import benchmarks
from twinbench.benchmarks.timing import schedule
from twinbench.verification.attempt import Attempt, Examiner
from twinbench.verification.gate.script import script


@pytest.mark.parametrize(
    "timed",
    [timed for timed in benchmarks() if timed.problem.properties],
    ids=lambda timed: timed.name,
)
def test_a_failure_script_finds_each_contender_of_a_benchmark(monkeypatch, timed):
    found = []
    monkeypatch.setattr(Examiner, "check", lambda examiner, *_: found.append(examiner._subject.contender))
    attempt = Attempt(timed.problem.properties[0].name, ())
    for contender in timed.contenders:
        exec(script(timed.problem, contender, Examiner(timed.problem, contender), [attempt]), {})
    assert [(each.name, each.role) for each in found] == [(each.name, each.role) for each in timed.contenders]


def test_a_benchmark_gates_no_reference_of_another_method():
    chosen = schedule.choose(benchmarks("hill-climb"), full=False, contenders=["hill-climb"])
    assert {each.name for _, each in schedule.entries(chosen)} == {"reference hill-climb", "hill-climb"}
