import os
import subprocess
import sys
from pathlib import Path

import pytest

from twinbench.cli import launch
from twinbench.core import launcher

MPIEXEC = [Path(sys.executable).with_name("mpiexec"), "-n", "2"]

SHELL = {"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PTY_PORT": "1", "SLURM_TASK_PID": "1"}
"""That of ``srun -n 4 --pty bash``, where process 1 is the shell."""

COMMAND = """
import os, signal, sys
from twinbench.cli import launch, list as command, main
from twinbench.cli.terminal import Outcome

def run(arguments):
    world = launch.world()
    if world and world.Get_rank() == 1:
        {on_second_rank}
    return Outcome({{"ranks": len(world.allgather(0)) if world else 1}}, print)

command.run, launch._PATIENCE = run, 0.2
{first}
sys.exit(main.main(["list", "--json"]))
"""

SLOW_OUTPUT = """
import subprocess
relay = subprocess.Popen('read line; sleep 0.1; echo $line', shell=True, stdin=subprocess.PIPE, text=True)
sys.stderr = relay.stdin
"""


def start(before=(), on_second_rank="pass", first="", **environment):
    source = COMMAND.format(on_second_rank=on_second_rank, first=first)
    command = [*before, sys.executable, "-c", source]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=60)


@pytest.mark.parametrize(
    ("environment", "told"),
    [
        ({}, (None, None)),
        ({"OMPI_COMM_WORLD_RANK": "2", "OMPI_COMM_WORLD_SIZE": "4"}, (2, 4)),
        ({"SLURM_PROCID": "2", "SLURM_STEP_NUM_TASKS": "4"}, (2, 4)),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, (None, None)),
        ({"SLURM_PROCID": "0", "SLURM_STEP_NUM_TASKS": "1", "PMI_RANK": "2", "PMI_SIZE": "4"}, (2, 4)),
        ({"PMIX_RANK": "2"}, (2, None)),
        ({"TWINBENCH_RANKS": "4"}, (None, 4)),
        (SHELL, (0, 1)),
        (SHELL | {"PMI_RANK": "0", "PMI_SIZE": "4"}, (0, 1)),
        (SHELL | {"PMI_RANK": "1", "PMI_SIZE": "2", "MPI_LOCALNRANKS": "2"}, (1, 2)),
        (SHELL | {"OMPI_COMM_WORLD_RANK": "1", "OMPI_COMM_WORLD_SIZE": "2"}, (1, 2)),
        (SHELL | {"SLURM_TASK_PID": str(os.getpid())}, (0, 4)),
    ],
)
def test_a_launcher_is_known_by_its_variables(monkeypatch, environment, told):
    monkeypatch.setattr(os, "environ", environment)
    monkeypatch.setattr(os, "getsid", lambda _: 1)
    assert (launcher.told_rank(), launcher.told_size()) == told


def test_under_an_unknown_launcher_ranks_are_told_their_number_and_print_once():
    hidden = "launch.told_rank = lambda: None"
    assert start(MPIEXEC, first=hidden, TWINBENCH_RANKS="2").stdout == '{"ranks": 2}\n'


def test_separate_one_rank_jobs_are_refused_in_one_message():
    first, second = (start(SLURM_PROCID=rank, SLURM_STEP_NUM_TASKS="2") for rank in "01")
    assert (first.returncode, second.returncode) == (2, 2)
    assert "the launcher started 2 separate one-rank jobs" in first.stderr
    assert second.stdout + second.stderr == ""


def test_a_command_that_is_told_it_is_alone_prints_whatever_its_place_in_an_outer_job():
    assert start(TWINBENCH_RANKS="1", SLURM_PROCID="2", SLURM_STEP_NUM_TASKS="4").stdout == '{"ranks": 1}\n'


@pytest.mark.parametrize("value", ["many", "0"])
def test_a_bad_number_of_ranks_is_named(ask, monkeypatch, value):
    monkeypatch.setenv("TWINBENCH_RANKS", value)
    launch.world.cache_clear()
    assert f"TWINBENCH_RANKS must be a number of ranks, not '{value}'" in ask("list", status=2)["error"]


def test_ranks_without_mpi_say_what_to_install():
    done = start(first="sys.modules['mpi4py'] = None", SLURM_PROCID="0", SLURM_STEP_NUM_TASKS="2")
    assert done.returncode == 2
    assert "pip install '.[mpi]'" in done.stderr


@pytest.mark.parametrize(
    ("fate", "words"),
    [
        ("1 / 0", "twinbench: rank 1 failed"),
        ("raise OSError('no such share')", "twinbench: rank 1: no such share"),
        ("os.kill(os.getpid(), signal.SIGKILL)", "Killed (signal 9)"),
    ],
)
def test_a_lost_rank_ends_the_job_with_a_message_though_its_output_is_slow_to_arrive(fate, words):
    done = start(MPIEXEC, fate, first=SLOW_OUTPUT)
    assert done.returncode != 0
    assert words in done.stdout + done.stderr


@pytest.mark.parametrize("words", ["count", "count graph.txt --no-such-option"])
def test_a_usage_error_is_printed_once(words):
    command = [*MPIEXEC, sys.executable, "-m", "twinbench", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("twinbench count: error:")) == (2, 1)
