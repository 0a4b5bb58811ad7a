"""Starts ranks from a process that is not one."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path

from twinbench.benchmarks.scaling.records import Link
from twinbench.benchmarks.scaling.workers import measure_link
from twinbench.core.launcher import NEEDS_MPI, RANKS_VARIABLE


def on_ranks(module: str, ranks: int, launcher: str = "mpiexec") -> list[str]:
    """The command that runs `module` on so many ranks.

    `launcher` is a command that takes ``-n N`` after it, or has ``{ranks}`` in the place of the number.
    """
    counted = launcher if "{ranks}" in launcher else f"{launcher} -n {{ranks}}"
    program, *options = shlex.split(counted.replace("{ranks}", str(ranks)))
    # The mpich wheel puts its launcher beside Python, which need not be on the path.
    found = shutil.which(
        program, path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    )
    if not find_spec("mpi4py") or (not found and program == "mpiexec"):
        raise OSError(f"starting ranks {NEEDS_MPI}")
    if not found:
        raise OSError(f"the launcher {program!r} is not on the path")
    return [found, *options, "env", f"{RANKS_VARIABLE}={ranks}", sys.executable, "-P", "-m", module]


def local_link() -> Link:
    """Measure a message between two ranks of this machine. Without MPI, raise `OSError`."""
    done = subprocess.run(on_ranks(__name__, 2), stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise OSError(f"two ranks could not be started: {done.stderr.strip()}")
    return Link(**json.loads(done.stdout))


if __name__ == "__main__":
    from mpi4py.MPI import COMM_WORLD

    link = measure_link(COMM_WORLD)
    if COMM_WORLD.Get_rank() == 0:
        print(json.dumps(asdict(link)))
