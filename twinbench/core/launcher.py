"""What an MPI launcher tells a process through its environment, and how a job is started and ended."""

import os
import shlex
import shutil
import sys
import time
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

RANKS_VARIABLE = "TWINBENCH_RANKS"
"""Set it to the number of ranks under a launcher that sets none of the variables below."""

NEEDS_MPI = (
    "needs mpi4py and an MPI library: install twinbench's extra `mpi`, as in `pip install '.[mpi]'`, "
    "or on a cluster load the site's MPI and install mpi4py alone"
)

_RANKS = "OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"
_SIZES = RANKS_VARIABLE, "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"
_NOT_FROM_SLURM = RANKS_VARIABLE, "OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"

OVERSUBSCRIBED = {
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE": "1",
    "MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT": "256",
    "OMPI_MCA_mpi_yield_when_idle": "1",
}
"""MPICH's and Open MPI's settings that make a waiting rank give up its core."""
ANY_PLACEMENT = {
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}
"""Open MPI 4 and 5 would refuse more ranks than cores, and would bind ranks to cores that are not ours."""

_FORWARDING = 1.0
"""Seconds for a rank's output to reach the user. On an abort, launchers drop what is on its way."""


def _first(*names: str) -> int | None:
    name = next(filter(os.environ.get, names), None)
    if name and not (os.environ[name].strip().isdecimal() and (int(os.environ[name]) or name not in _SIZES)):
        raise ValueError(f"the variable {name} must be a number of ranks, not {os.environ[name]!r}")
    return int(os.environ[name]) if name else None


def _in_slurm_shell() -> bool:
    """Whether this command was typed into the shell of ``srun --pty``, and not after a launcher.

    The shell is Slurm's task, and leads the terminal's session. Its commands only inherit its variables.
    """
    if "SLURM_PTY_PORT" not in os.environ or any(map(os.environ.get, _NOT_FROM_SLURM)):
        return False
    leader = os.getsid(0)
    return os.environ.get("SLURM_TASK_PID", str(leader)) == str(leader) != str(os.getpid())


def told_size() -> int | None:
    """How many processes were started, if the launcher says."""
    return 1 if _in_slurm_shell() else _first(*_SIZES)


def told_rank() -> int | None:
    """This process's place among them, if the launcher says."""
    # Slurm also gives a place to a batch script, which is no rank.
    rank = _first(*_RANKS, *(["SLURM_PROCID"] if "SLURM_STEP_NUM_TASKS" in os.environ else []))
    size = told_size()
    return None if rank and size and rank >= size else rank  # Such a place is one in an outer job.


def separate_jobs() -> str:
    """Says so if the launcher started several processes and MPI sees this one alone. It starts MPI."""
    from mpi4py import MPI

    started = told_size() or (told_rank() or 0) + 1
    if started == 1 or MPI.COMM_WORLD.Get_size() > 1:
        return ""
    return (
        f"the launcher started {told_size() or 'several'} separate one-rank jobs, not one job: it does not "
        f"belong to the MPI that mpi4py uses ({MPI.get_vendor()[0]}). Use that MPI's mpiexec, or srun with "
        f"the --mpi that fits it. To run a command alone, set {RANKS_VARIABLE}=1"
    )


def program_path(name: str) -> str | None:
    """The mpich wheel puts its programs beside Python, which need not be on the path."""
    return shutil.which(name, path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))


def on_ranks(module: str, ranks: int, launcher: str = "mpiexec", settings: Sequence[str] = ()) -> list[str]:
    """The command that runs `module` on so many ranks, with `settings` such as ``NAME=value`` for them alone.

    `launcher` is a command that takes ``-n N`` after it, or has ``{ranks}`` in the place of the number.
    """
    counted = launcher if "{ranks}" in launcher else f"{launcher} -n {{ranks}}"
    program, *options = shlex.split(counted.replace("{ranks}", str(ranks)))
    found = program_path(program)
    if not find_spec("mpi4py") or (not found and program == "mpiexec"):
        raise OSError(f"starting ranks {NEEDS_MPI}")
    if not found:
        raise OSError(f"the launcher {program!r} is not on the path")
    return [
        found,
        *options,
        "env",
        f"{RANKS_VARIABLE}={ranks}",
        *settings,
        sys.executable,
        "-P",
        "-m",
        module,
    ]


def end_job(comm: "Intracomm", message: str, status: int) -> None:
    """Print `message`, and end every rank of `comm`."""
    print(message, file=sys.stderr, flush=True)
    time.sleep(_FORWARDING)
    comm.Abort(status)
