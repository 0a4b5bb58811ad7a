"""Follows each guide as a reader does.

A block of code whose first line is a comment with a path is saved there. Each command of a `console`
block is run. A twinbench command must print the lines that follow it, in which "..." stands for any text.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.tools import needs
from twinbench.cli.main import main

GUIDES = Path(__file__).parents[2] / "docs/guides"
SHORT_SEARCH = ["--effort", "0.01", "--large-limit", "0.3"]
QUICKER = {"verify": SHORT_SEARCH, "bench": SHORT_SEARCH, "study": SHORT_SEARCH, "compare": ["--no-gate"]}


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    """Follow a guide in an empty folder, and return the exit status of each twinbench command."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")

    def run(session):
        for command, *shown in (each.splitlines() for each in re.split(r"(?m)^\$ ", session)[1:]):
            program, *words = shlex.split(command)
            if program != "twinbench":
                subprocess.run(command, shell=True, check=True)
                continue
            yield main(words + QUICKER.get(words[0], []))
            printed = " ".join(capsys.readouterr().out.split())
            for line in shown:
                pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
                assert re.search(pattern, printed), f"{command} did not print {line!r}, but:\n{printed}"

    def follow(name):
        statuses = []
        for language, block in re.findall(r"(?s)```(\w+)\n(.*?)```", (GUIDES / name).read_text()):
            if language == "console":
                statuses += run(block.replace("\\\n", ""))
            elif named := re.match(r"(?:#|//) (\S+)\n", block):
                Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
                Path(named[1]).write_text(block)
        return statuses

    return follow


def test_the_gate_fails_the_bug_and_passes_the_fix(follow):
    assert follow("gate-in-ci.md") == [0, 1, 0]
    assert 'failures="0"' in Path("gate.xml").read_text()


def test_a_repository_is_set_up_and_its_commits_are_compared(follow):
    initialised, compared = follow("performance-history.md")
    assert initialised == 0
    assert compared in (0, 1)  # The slowdown is real, but no test depends on a clock.
    assert "no longer finishes" not in Path("twinbench-results/report.html").read_text()
    table = re.findall(r"(?m)^\| (`.*?`) \|", (GUIDES / "performance-history.md").read_text())
    written = re.findall(r"`(.*?)`", " ".join(table))
    assert len(written) == 4
    assert all(Path(path).exists() for path in written)


def test_a_new_learner_gets_the_tables_and_figures_of_a_paper(follow):
    assert follow("new-algorithm.md") == [0]
    assert r"\caption{SHD: mean $\pm$ standard deviation" in Path("paper/tables.tex").read_text()
    assert Path("paper/figures/critical-differences.pdf").read_bytes().startswith(b"%PDF")


@needs("cc", "mpiexec")
def test_candidates_in_c_and_on_ranks_pass(follow):
    assert follow("other-languages.md") == [0, 0, 0]


def test_a_problem_of_ones_own_is_checked_timed_and_reported(follow):
    assert follow("own-problem.md") == [1, 0, 0, 0]
    assert "SciPy" in Path("results/report.html").read_text()


def test_each_data_command_answers_from_a_file(follow):
    assert follow("answer-from-a-file.md") == [0, 0, 0, 0]
    assert "P17" in Path("top.csv").read_text().splitlines()[1]
    assert "wet | rain, sprinkler" in Path("garden.bif").read_text()
