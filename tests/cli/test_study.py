import csv
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from twinbench.reports import formats

SUITE = '''
import numpy as np
from hypothesis import strategies as st
from twinbench.suite import Axis, Measure, Problem, Study, Workload

SHIFT = 0


def centre(values):
    """Return the centre of the values."""
    return values.mean() + SHIFT


def draw(truth, seed, size=9, spread=1.0):
    return (spread * np.random.default_rng(seed).normal(size=size),)


PROBLEM = Problem(
    "centre",
    reference=centre,
    inputs=st.tuples(st.just(np.ones(2))),
    check=lambda answer, values: True,
    workloads=[Workload("two", lambda seed: (np.ones(2),)), Workload("nine", lambda seed: draw("", seed))],
    measures=[Measure("error", lambda answer, values: abs(answer), better="lower")],
)
'''
AXES = 'STUDY = Study("centre", draw, truths=["normal"], axes=[Axis("size", [9]), Axis("spread", [1.0])])\n'
MINE = """
import os, signal, time
from pathlib import Path
import numpy as np


def centre(values, scale=1):
    if len(values) == 2:  # The warm-up.
        return 0
    import helper

    with open("calls", "a") as calls:
        calls.write(".")
    if Path("kill").exists() and Path("calls").stat().st_size == 3:
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(60)
    return scale * (helper.VALUE + float(Path("setting").read_text()))


def moody(values):
    if len(values) == 3:
        raise RuntimeError("no")
    if len(values) == 4:
        time.sleep(60)
    return np.ones(40 * 2**17).sum() * 0
"""
STUDY = "study centre --suite suite.py --no-gate --jobs 1 --format csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (
        ("suite.py", SUITE + AXES),
        ("mine.py", MINE),
        ("helper.py", "VALUE = 1"),
        ("setting", "0"),
    ):
        Path(name).write_text(text)


@pytest.fixture
def study(ask, monkeypatch):
    """Without the page, whose figures take most of the time."""
    monkeypatch.setattr(formats, "html", lambda document: "")
    return lambda words, status=0: ask(*shlex.split(f"{STUDY} {words}"), status=status)


def means(answer, measure="error"):
    return [row["mean"] for row in answer["summary"] if row["measure"] == measure]


def test_answers_outlive_a_kill_but_no_change_of_code_settings_or_data(study):
    words = "--candidate mine.py:centre --seeds 0..3"
    Path("kill").touch()
    killed = subprocess.run(
        [sys.executable, "-m", "twinbench", *shlex.split(f"{STUDY} {words}")], capture_output=True
    )
    assert killed.returncode == -9
    Path("kill").unlink()
    assert study(words)["reused"] == 4
    assert Path("calls").read_text() == "." * (3 + 2)

    def again(more=""):
        answer = study(f"{words} {more}")
        return means(answer)[0], answer["reused"]

    assert again("--grid scale=3") == (3, 4)
    Path("helper.py").write_text("VALUE = 20")
    assert again() == (20, 4)
    Path("setting").write_text("5")
    assert again() == (25, 4)
    Path("mine.py").write_text(MINE.replace("return scale", "return 2 * scale"))
    assert again() == (50, 4)
    assert again("--spread 2") == (50, 0)


def test_a_measure_is_added_to_the_suite_without_a_call_but_a_changed_reference_runs_again():
    def run(suite):
        Path("suite.py").write_text(suite)
        command = [
            sys.executable,
            "-m",
            "twinbench",
            *STUDY.split(),
            "--truth",
            "two",
            "--seeds",
            "0..7",
            "--json",
        ]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    first = run(SUITE)
    assert (means(first), first["rankings"][0]["units"]) == ([1], 1)  # The workload ignores its seed.
    more = SUITE.replace("measures=[", 'measures=[Measure("twice", twice, better="higher"), ')
    more = more.replace("SHIFT = 0", "def twice(answer, values): return 2 * answer\nSHIFT = 0")
    assert (means(second := run(more), "twice"), second["reused"]) == ([2], 8)
    assert (means(third := run(more.replace("SHIFT = 0", "SHIFT = 1"))), third["reused"]) == ([2], 0)


def test_failures_time_outs_and_memory_are_recorded_and_drawn_without_the_suite(study, ask):
    answer = study("--candidate M=mine.py:moody --size 3 4 5 --seeds 0 --limit 1", status=1)
    assert [(each["size"], each["status"]) for each in answer["unfinished"]] == [
        (3, "failed"),
        (4, "out of time"),
    ]
    assert means(answer)[:3] == [None, None, 0]
    assert answer["rankings"][0]["ranks"]["M"] == pytest.approx(5 / 3)
    megabytes = means(answer, "peak memory (MB)")
    assert (38 < megabytes[2] < 50, megabytes[5] < 5) == (True, True)
    Path("suite.py").unlink()
    ask("report", "twinbench-results", "--format", "markdown")
    assert "M did not finish 2 cells" in Path("twinbench-report/report.md").read_text()


def test_ranks_share_the_cells_and_store_the_answers_that_one_process_would(study, on_ranks):
    (answer,) = on_ranks(2, f"{STUDY} --seeds 0..4")
    rows = list(csv.DictReader(Path("twinbench-results/runs.csv").read_text().splitlines()))
    assert [row["seed"] for row in rows] == list("01234")
    assert (study("--seeds 0..4")["reused"], means(study("--seeds 0..4 --fresh"))) == (5, means(answer))


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (
            "--rows 5",
            "--rows is neither an option of this command nor an axis of centre: its axes are --size, "
            "--spread",
        ),
        ("--size 1.5", "--size takes whole numbers"),
        ("--size", "--size needs a value"),
        ("--seeds 3..1", "ranges such as 0..9"),
        ("--truth other", "a truth must be one of normal"),
        ("--contender other", "a contender must be one of reference"),
        ("--grid alpha=1", "which no contender takes"),
        ("--lead other", "--lead must be one of error"),
        ("--data setting", "cannot be studied on a file"),
    ],
)
def test_bad_usage_names_the_cause_and_writes_nothing(study, words, complaint):
    assert complaint in study(words, status=2)["error"]
    assert not Path("twinbench-results").exists()


def test_a_study_of_workloads_does_not_call_them_truths(ask):
    Path("suite.py").write_text(SUITE)
    Path("median.py").write_text("import numpy as np\ndef centre(values): return np.median(values)\n")
    ask(*shlex.split(f"{STUDY} --candidate median.py:centre --seeds 0..2 --out out"))
    text = Path("out/report.html").read_text()
    assert "6 cells (2 workloads × 3 seeds)" in text
    assert "truths" not in text.lower()
