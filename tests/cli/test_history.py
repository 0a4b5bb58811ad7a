"""A small library with a slow commit and a wrong one, from ``twinbench init`` on."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from twinbench.benchmarks.history.checkouts import git, needs_building
from twinbench.cli.main import main

SUITE = '''
import numpy as np
from hypothesis import strategies as st
from twinbench.suite import Problem, Workload

def distinct(values):
    """Return the number of distinct values."""
    return len(set(values.tolist()))

arrays = st.lists(st.integers(-3, 3), max_size=3).map(lambda values: (np.array(values, np.int64),))
digits = Workload("digits", lambda seed: (np.arange(100) % 10,))
DISTINCT = Problem("distinct", reference=distinct, inputs=arrays, workloads=[digits])
'''
ENTRY = "from tally.steps import unique\n\ndef count(values):\n    return len(unique(values))\n"
STEPS = """
import time
import numpy as np

def unique(values):
    time.sleep({})
    return np.unique(values){}
"""
COMMITS = {
    "first": STEPS.format(0.001, ""),
    "tidy": STEPS.format(0.001, "  # Sorted."),
    "slow": STEPS.format(0.05, ""),
    "wrong": STEPS.format(0, "[1:]"),
}
OWN_BENCHMARKS = """
from pathlib import Path
from tally.steps import unique
from twinbench.suite import asv_benchmarks

def track_length():
    return len(unique([1, 2, 3]))

suite = Path(__file__).parents[1] / "checks/suite.py"
globals().update(asv_benchmarks("distinct", "checks/adapter.py:count", suite=suite))
"""
WORDS = "--suite", "checks/suite.py", "--candidate", "tally.entry:count"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """Its working copy is right and fast, and on the import path as an editable install would be."""
    folder = tmp_path_factory.mktemp("tally")
    files = {"checks/suite.py": SUITE, "src/tally/__init__.py": "", "src/tally/entry.py": ENTRY}
    git("init", "--quiet", folder=folder)
    for tag, steps in COMMITS.items():
        for name, text in (files | {"src/tally/steps.py": steps}).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        git("add", "--all", folder=folder)
        git("-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "-m", tag, folder=folder)
        git("tag", tag, folder=folder)
    (folder / "src/tally/steps.py").write_text(COMMITS["first"])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(folder / "src")
        assert main(["init", "distinct", *WORDS]) == 0
        yield folder


@pytest.fixture(scope="module")
def asv(library, tmp_path_factory):
    home = {"HOME": str(tmp_path_factory.mktemp("home")), "PYTHONPATH": str(library / "src")}

    def run(words):
        command = [sys.executable, "-m", "asv", *shlex.split(words)]
        return subprocess.run(command, env=os.environ | home, capture_output=True, text=True)

    assert run("machine --yes").returncode == 0
    return run


def last_line_of(script, folder):
    done = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    return done.stderr.splitlines()[-1]


def test_the_pytest_file_checks_the_working_copy_from_any_folder(library, tmp_path):
    command = [sys.executable, "-m", "pytest", "-q", library / "tests"]
    alone = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert "1 passed" in subprocess.check_output(command, cwd=tmp_path, env=alone, text=True)


def test_asv_times_each_commit_and_fails_the_wrong_one(asv, library):
    done = asv("run --bench time_call|gate --attribute rounds=1 tidy..wrong")
    found = {}
    for tag in "slow", "wrong":
        (file,) = library.glob(f".asv/results/*/{git('rev-parse', tag)[:8]}-*.json")
        stored = json.loads(file.read_text())["results"]
        found[tag] = [(stored[name][0] or [None])[0] for name in sorted(stored)]
    seconds, failed_properties = found["slow"]
    assert (seconds >= 0.05, failed_properties, found["wrong"]) == (True, 0, [None, None]), done.stdout
    assert asv("publish").returncode == 0
    assert list(library.glob(".asv/html/graphs/**/*digits.time_call.json"))


@pytest.fixture
def adapter(library):
    """An adapter that is in no commit."""
    files = {
        "checks/adapter.py": ENTRY,
        "pyproject.toml": '[tool.twinbench]\nadapters = ["checks/adapter.py"]',
        "benchmarks/own.py": OWN_BENCHMARKS,
    }
    for name, text in files.items():
        Path(name).write_text(text)
    yield "--suite", "checks/suite.py", "--candidate", "checks/adapter.py:count"
    for name in files:
        Path(name).unlink(missing_ok=True)


def test_compare_runs_a_new_adapter_on_the_library_of_each_old_commit(adapter, ask):
    words = "compare", "--problem", "distinct", *adapter, "--no-gate", "--commits", "tidy", "wrong"
    (change,) = ask(*words, status=1)["changes"]
    assert "got 9, expected 10" in change["note"]
    Path("pyproject.toml").unlink()
    assert "list its file as `adapters`" in ask(*words, status=2)["error"]


@pytest.mark.usefixtures("adapter")
def test_a_new_adapter_and_a_plain_asv_benchmark_get_the_library_of_the_commit(asv):
    done = asv("run --bench ^own.*(time_call|track_length) --quick --show-stderr wrong^!")
    assert re.search(r"track_length +2\n", done.stdout), done.stdout
    assert "got 9, expected 10" in done.stdout


def test_asv_find_names_the_slow_commit(asv):
    done = asv("find first..slow time_call")
    assert f"Greatest regression found: {git('rev-parse', 'slow')[:8]}" in done.stdout, done.stdout


def test_compare_finds_the_slow_commit_and_its_report_names_it(library, ask):
    words = "compare", "--problem", "distinct", *WORDS, "--no-gate", "--commits", "tidy", "slow"
    answer = ask(*words, "--format", "markdown", status=1)
    assert [change["finding"] for change in answer["changes"]] == ["slower"]
    named = f"Failed: new: tally.entry:count at {git('rev-parse', 'slow')[:7]} is slower on digits"
    assert named in answer["markdown"]
    assert not any("uncommitted" in caution for caution in answer["cautions"])
    assert named in Path("twinbench-results/report.html").read_text()
    assert len(git("worktree", "list").splitlines()) == 1


def test_the_workflows_command_finds_the_wrong_commit_and_its_script_shows_it(library, ask, tmp_path):
    workflow = yaml.safe_load(Path(".github/workflows/twinbench-distinct.yml").read_text())
    assert Path(workflow["jobs"]["gate"]["steps"][-1]["run"].split()[1]).exists()
    step = workflow["jobs"]["compare"]["steps"][-1]["run"].replace("\\\n", "").replace("$BASE", "first")
    _, *words = shlex.split(step.partition("|")[0].replace("--no-gate", ""))
    answer = ask(*words, status=1)
    assert [change["finding"] for change in answer["changes"]] == ["no longer finishes with a right answer"]
    assert "got 0, expected 1" in answer["failures"][0]["message"]
    assert "got 9, expected 10" in answer["markdown"]
    assert "uncommitted changes were not compared" in answer["cautions"][-1]
    assert "got 0, expected 1" in last_line_of(answer["failures"][0]["script"], tmp_path)
    assert len(git("worktree", "list").splitlines()) == 1


@pytest.mark.parametrize(
    ("base", "status", "passes"),
    [("HEAD~1", 2, True), ("HEAD~1", 1, False), ("HEAD", 2, False), ("HEAD", 0, True)],
)
def test_only_the_pull_request_that_adds_the_workflow_may_have_nothing_to_compare(
    library, tmp_path, base, status, passes
):
    shutil.copytree(library / ".github", tmp_path / ".github")
    commit = "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--allow-empty", "-m", "c"
    for words in ["init"], commit, ["add", ".github"], commit:
        git(*words, folder=tmp_path)
    workflow = yaml.safe_load(Path(".github/workflows/twinbench-distinct.yml").read_text())
    script = f"twinbench() {{ return {status}; }}\n{workflow['jobs']['compare']['steps'][-1]['run']}"
    variables = os.environ | {"BASE": base, "GITHUB_STEP_SUMMARY": "summary.md"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=variables)
    assert (done.returncode == 0) is passes


def test_verify_and_its_script_find_a_module_in_src(tmp_path, monkeypatch, ask):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/miscount.py").write_text("def count(values):\n    return -1\n")
    (tmp_path / "suite.py").write_text(SUITE)
    monkeypatch.chdir(tmp_path)
    (failure,) = ask("verify", "--suite", "suite.py", "--candidate", "miscount:count", status=1)["failures"]
    assert "got -1, expected 0" in last_line_of(failure["script"], tmp_path.parent)


def test_an_exception_is_shown_once_with_its_file(tmp_path, monkeypatch, capsys):
    (tmp_path / "raising.py").write_text("def top(points, n, k):\n    raise KeyError('lost')\n")
    monkeypatch.chdir(tmp_path)
    assert main(["verify", "top-outliers", "--candidate", "raising.py:top", "--effort", "0.01"]) == 1
    printed = capsys.readouterr().out
    assert (
        printed.count("KeyError('lost') in top, line 2 of raising.py")
        == printed.count("To see it again")
        == 1
    )
    assert "It raised the same exception as above." in printed


def test_init_says_which_of_the_kept_files_do_not_have_its_options(library, capsys):
    assert main(["init", "distinct", *WORDS, "--mode", "single-precision"]) == 0
    printed = capsys.readouterr().out
    assert "Kept tests/test_twinbench_distinct.py, which differs" in printed
    assert "Kept asv.conf.json, which is up to date" in printed


def test_init_overwrites_nothing(library, ask):
    before = Path("asv.conf.json").read_text()
    Path("asv.conf.json").write_text('{\n// "benchmark_dir": "old",\n"benchmark_dir": "timing/asv"}')
    try:
        answer = ask("init", "distinct", *WORDS)
        assert "timing/asv" in Path("asv.conf.json").read_text()
    finally:
        Path("asv.conf.json").write_text(before)
    assert answer["written"] == ["timing/asv/__init__.py", "timing/asv/twinbench_distinct.py"]
    assert "parents[2]" in Path(answer["written"][1]).read_text()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--commits first nowhere", "has no commit 'nowhere'"),
        ("--commits wrong HEAD", "does not see uncommitted changes"),
        ("a b --commits first slow", "compare takes one of three forms"),
        ("", "compare takes one of three forms"),
    ],
)
def test_a_bad_comparison_names_the_cause(library, ask, words, complaint):
    assert complaint in ask("compare", "--problem", "distinct", *WORDS, *words.split(), status=2)["error"]


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({"pyproject.toml": "[project]", "a.py": ""}, False),
        ({"a.c": ""}, False),
        ({"setup.py": "", "a.c": ""}, True),
        ({"pyproject.toml": 'requires = ["setuptools-scm"]'}, True),
    ],
)
def test_a_project_is_built_only_if_it_has_code_to_compile_or_generate(tmp_path, files, wanted):
    git("init", "--quiet", folder=tmp_path)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    git("add", "--all", folder=tmp_path)
    assert needs_building(tmp_path) is wanted
