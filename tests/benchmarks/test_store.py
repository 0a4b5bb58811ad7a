import json
import math
from dataclasses import replace
from pathlib import Path

import pytest

from tests import toy
from tests.runs import run
from twinbench.benchmarks import store
from twinbench.benchmarks.timing import schedule
from twinbench.benchmarks.timing.turns import Plan
from twinbench.core.cores import usable_cores
from twinbench.core.progress import silent


def test_results_come_back_as_they_were_saved(tmp_path):
    results = run()
    results.comparisons[0].timings[0].quality["error"] = math.inf
    store.save(results, tmp_path)
    assert store.load(tmp_path) == results
    json.loads((tmp_path / "results.json").read_text(), parse_constant=pytest.fail)


def leaves(value, *place):
    """Each number and text in JSON, with the keys that lead to it."""
    if isinstance(value, dict | list):
        for key, part in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(part, *place, key)
    else:
        yield *place, value


def test_a_stored_file_of_format_1_opens_whole(tmp_path):
    stored = Path(__file__).with_name("format-1.json")
    store.save(store.load(stored), tmp_path)
    assert set(leaves(json.loads(stored.read_text()))) <= set(
        leaves(json.loads((tmp_path / "results.json").read_text()))
    )


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "is damaged, or is not a results file"),
        (lambda text: "[]", "has no format version"),
        (lambda text: text.replace('"format": 1', '"format": 99'), "format 99, newer than"),
        (lambda text: text.replace("0.011", '"soon"'), "damaged at heats.0.timings.0.seconds.1"),
        (lambda text: text.replace("0.011", "-1"), "damaged at heats.0.timings.0.seconds.1"),
        (lambda text: text.replace('"machine"', '"engine"'), "damaged at machine"),
    ],
)
def test_a_damaged_or_newer_file_gets_an_error_that_names_it(tmp_path, damage, words):
    store.save(run(), tmp_path)
    path = tmp_path / "results.json"
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=f"results.json .*{words}"):
        store.load(path)


def test_a_new_run_never_destroys_earlier_results(tmp_path):
    for seconds in 1.0, 2.0, 3.0:
        with store.recording(tmp_path, run([seconds]), resume=False):
            pass
    kept = [store.load(path).comparisons[0].timings[0].seconds for path in tmp_path.rglob("results.json")]
    assert sorted(kept) == [[1.0], [2.0], [3.0]]


def test_two_runs_cannot_share_a_folder(tmp_path):
    with store.recording(tmp_path, run(), False), pytest.raises(OSError, match="another run is writing"):
        store.recording(tmp_path, run(), False).__enter__()


def test_resuming_before_the_first_save_starts_afresh(tmp_path):
    with store.recording(tmp_path / "new", run([2.0]), resume=True):
        pass
    assert store.load(tmp_path / "new").comparisons[0].timings[0].seconds == [2.0]


def test_only_a_like_run_resumes(tmp_path):
    store.save(run(), tmp_path)
    with pytest.raises(ValueError, match="It had 2, and this command has 1"):
        store.recording(tmp_path, replace(run(), threads=1), True).__enter__()


def test_an_interrupted_run_keeps_its_measurements_and_resumes(tmp_path):
    selections = [
        schedule.Selection(toy.BENCHMARK, [toy.BENCHMARK.tuned], [toy.workload(4), toy.workload(5)])
    ]

    def record(resume, tell):
        with store.recording(tmp_path, store.begin({"command": "test"}, 1, []), resume) as results:
            schedule.time_all(selections, Plan(usable_cores()), results, lambda: None, tell)

    def interrupt(doing, done=0, total=None):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        record(False, interrupt)
    stopped = store.load(tmp_path)
    record(True, silent)
    resumed = store.load(tmp_path)
    assert (stopped.finished, resumed.finished) == (False, True)
    assert stopped.comparisons == resumed.comparisons[:1]
    assert [comparison.timings[0].quality for comparison in resumed.comparisons] == [
        {"total": 4},
        {"total": 5},
    ]


def test_saving_after_every_step_takes_a_bounded_share_of_the_time(monkeypatch):
    clock, saves = [0.0], []
    monkeypatch.setattr(store.time, "monotonic", lambda: clock[0])

    def slow_save():
        saves.append(clock[0])
        clock[0] += 1

    save = store.throttled(slow_save)
    for _ in range(10_000):
        clock[0] += 0.1
        save()
    assert saves[0] == 0.1
    assert 15 < len(saves) < 25
