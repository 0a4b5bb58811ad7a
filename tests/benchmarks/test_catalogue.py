import pytest

from twinbench.benchmarks.catalogue import races
from twinbench.verification import replay


@pytest.mark.parametrize(
    "race", [race for race in races() if race.problem.properties], ids=lambda race: race.name
)
def test_a_failure_script_finds_each_contender_of_a_race(monkeypatch, race):
    found = []
    monkeypatch.setattr(replay.Subject, "run", lambda subject, _: found.append(subject.contender))
    attempt = replay.Attempt(race.problem.properties[0].claim, ())
    for contender in race.contenders:
        exec(replay.script(race.problem, contender, [attempt]), {})
    assert [(each.name, each.role) for each in found] == [(each.name, each.role) for each in race.contenders]
