import json
import os
import subprocess
import sys
from pathlib import Path

import yaml

from twinbench.benchmarks.history.checkouts import git

WORKFLOW = Path(__file__).parents[3] / ".github/workflows/history.yml"


def run_step(words, folder):
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["asv"]["steps"]
    (script,) = (step["run"] for step in steps if words in step.get("name", ""))
    variables = os.environ | {"HOME": str(folder), "GITHUB_ENV": str(folder / "variables")}
    subprocess.run(["bash", "-ec", script], cwd=folder, env=variables, check=True)


def test_the_first_run_starts_an_empty_branch_for_the_results(tmp_path):
    (tmp_path / "code.py").touch()
    for words in "init", "add code.py", "-c user.name=Test -c user.email=test@example.org commit -m First":
        git(*words.split(), folder=tmp_path)
    run_step("Fetch the results", tmp_path)
    assert (
        git("status", "--short", "--branch", folder=tmp_path / ".asv/results")
        == "## No commits yet on asv-results"
    )


def test_the_runner_is_recorded_with_its_details(tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / "asv.conf.json").symlink_to(WORKFLOW.parents[2] / "asv.conf.json")
    run_step("Describe the runner", tmp_path)
    name = (tmp_path / "variables").read_text().strip().removeprefix("MACHINE=")
    machine = json.loads((tmp_path / ".asv-machine.json").read_text())[name]
    assert machine["machine"] == name
    assert all(machine[detail] for detail in ("os", "arch", "num_cpu", "ram"))
