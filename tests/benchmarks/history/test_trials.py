import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from twinbench.benchmarks.catalogue import benchmarks
from twinbench.benchmarks.history.routine import pattern
from twinbench.benchmarks.history.trials import Prepared, Trial, trials
from twinbench.core.families import FAMILIES
from twinbench.verification.expect import Mismatch
from twinbench.verification.problem import Mode

ROOT = Path(__file__).parents[3]
FIRST_PARTS = {timed.name: timed for timed in reversed(benchmarks())}.values()


def test_asv_finds_a_named_benchmark_of_time_and_of_memory_for_every_trial(tmp_path):
    found = tmp_path / "found.json"
    program = "from asv_runner.discovery import _discover; import sys; _discover(sys.argv[1:])"
    folder = ROOT / json.loads((ROOT / "asv.conf.json").read_text())["benchmark_dir"]
    subprocess.run([sys.executable, "-c", program, folder, found], check=True, cwd=tmp_path)
    listed = {each["name"]: each for each in json.loads(found.read_text())}
    assert {f"twins.{trial.name}.{kind}_call" for trial in trials() for kind in ("time", "peakmem")} <= set(
        listed
    )
    # asv picks a parameter by its index, so only the fixed lists of numbers of ranks may be parameters.
    alone = [each for name, each in listed.items() if not name.startswith("ranks.")]
    assert all(each["params"] == [] and each["version"].isdigit() for each in alone)
    routine = [name for name in listed if re.search(pattern(), name)]
    assert 50 < len(routine) < 100
    assert {name.split("__")[0] for name in routine} >= {
        "twins.top_outliers",
        "twins.pc",
        "twins.square_count",
    }


@pytest.mark.parametrize("timed", FIRST_PARTS, ids=lambda timed: timed.name)
def test_a_benchmarks_judge_accepts_its_tuned_twin_and_gives_the_measures_that_asv_tracks(timed):
    prepared = Prepared(Trial(timed, timed.tuned, timed.workloads[0]))
    assert {each.name for each in timed.measures if each.tracked} <= set(
        prepared.quality(prepared.fresh_call()())
    )


@pytest.mark.parametrize("name", ["top-outliers", "solving-set", "bdeu"])
def test_a_timed_answer_is_held_to_the_precision_of_its_mode(name):
    (timed,) = benchmarks(name)
    task = timed.workloads[0].make(0)
    right = timed.problem.accept(timed.tuned.solve(*task.case), *task.case)
    exact, single = (timed.judge_for(task, mode) for mode in (Mode.EXACT, Mode.SINGLE))

    def times(factor):
        return right * factor if np.isscalar(right) else right._replace(weights=right.weights * factor)

    single(times(1 - 1e-6))
    for judge, factor in (exact, 1 - 1e-6), (single, 1 - 1e-3):
        with pytest.raises(Mismatch):
            judge(times(factor))


def test_each_family_has_one_main_benchmark_and_names_are_unique():
    assert [timed.problem.family for timed in benchmarks() if timed.main] == list(FAMILIES)
    for named in (
        trials(),
        *(timed.contenders for timed in benchmarks()),
        *(timed.workloads for timed in benchmarks()),
    ):
        assert len({each.name for each in named}) == len(named)
