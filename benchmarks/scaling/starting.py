"""Measures a link between ranks, from a process that is not one."""

import json
import subprocess
from dataclasses import asdict

from twinbench.benchmarks.scaling.records import Link
from twinbench.benchmarks.scaling.workers import measure_link
from twinbench.core.launcher import on_ranks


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
