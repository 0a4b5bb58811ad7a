import pytest

from twinbench.benchmarks.catalogue import benchmarks
from twinbench.verification import replay


@pytest.mark.parametrize(
    "timed",
    [timed for timed in benchmarks() if timed.problem.properties],
    ids=lambda timed: timed.name,
)
def test_a_failure_script_finds_each_contender_of_a_benchmark(monkeypatch, timed):
    found = []
    monkeypatch.setattr(replay.Subject, "run", lambda subject, _: found.append(subject.contender))
    attempt = replay.Attempt(timed.problem.properties[0].claim, ())
    for contender in timed.contenders:
        exec(replay.script(timed.problem, contender, [attempt]), {})
    assert [(each.name, each.role) for each in found] == [(each.name, each.role) for each in timed.contenders]
