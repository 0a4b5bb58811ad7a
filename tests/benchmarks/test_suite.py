import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from twinbench.benchmarks.catalogue import races
from twinbench.benchmarks.trials import Trial, trials
from twinbench.verification.catalogue import FAMILIES
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Mode

ROOT = Path(__file__).parents[2]


def test_asv_finds_a_named_benchmark_of_time_and_of_memory_for_every_trial(tmp_path):
    found = tmp_path / "found.json"
    program = "from asv_runner.discovery import _discover; import sys; _discover(sys.argv[1:])"
    folder = ROOT / json.loads((ROOT / "asv.conf.json").read_text())["benchmark_dir"]
    subprocess.run([sys.executable, "-c", program, folder, found], check=True, cwd=tmp_path)
    benchmarks = {each["name"]: each for each in json.loads(found.read_text())}
    assert {f"twins.{trial.name}.{kind}_call" for trial in trials() for kind in ("time", "peakmem")} <= set(
        benchmarks
    )
    assert all(each["params"] == [] and each["version"].isdigit() for each in benchmarks.values())


@pytest.mark.parametrize("race", races(), ids=lambda race: race.name)
def test_a_races_judge_accepts_its_champion_and_gives_the_measures_that_asv_tracks(race):
    prepared = Trial(race, race.champion, race.workloads[0]).prepare()
    assert set(race.measures) <= set(prepared.quality(prepared.call()))


@pytest.mark.parametrize("name", ["top-outliers", "solving-set", "bdeu"])
def test_a_timed_answer_is_held_to_the_precision_of_its_mode(name):
    (race,) = races(name)
    task = race.workloads[0].make(0)
    right = race.problem.accept(race.champion.solve(*task.case), *task.case)
    exact, single = (race.judge_for(task, mode) for mode in (Mode.EXACT, Mode.SINGLE))

    def times(factor):
        return right * factor if np.isscalar(right) else right._replace(weights=right.weights * factor)

    single(times(1 - 1e-6))
    for judge, factor in (exact, 1 - 1e-6), (single, 1 - 1e-3):
        with pytest.raises(Mismatch):
            judge(times(factor))


def test_each_family_has_one_main_race_and_names_are_unique():
    assert [race.problem.family for race in races() if race.main] == list(FAMILIES)
    for named in (
        races(),
        trials(),
        *(race.contenders for race in races()),
        *(race.workloads for race in races()),
    ):
        assert len({each.name for each in named}) == len(named)
