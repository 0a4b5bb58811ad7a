"""Starts ranks on this machine, from a process that is not one, and measures the link between them."""

import json
import os
import subprocess
from dataclasses import asdict

from twinbench.benchmarks.scaling.records import Link
from twinbench.benchmarks.scaling.workers import measure_link
from twinbench.core.cores import physical_cores
from twinbench.core.launcher import ANY_PLACEMENT, OVERSUBSCRIBED, on_ranks


def local_environment(ranks: int) -> dict[str, str]:
    """For a launcher of so many ranks here. Open MPI refuses more than one for each core, unless told."""
    return (ANY_PLACEMENT | OVERSUBSCRIBED if ranks > len(physical_cores()) else {}) | dict(os.environ)


def local_link() -> Link:
    """Measure a message between two ranks of this machine. Without MPI, raise `OSError`."""
    done = subprocess.run(
        on_ranks(__name__, 2),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        env=local_environment(2),
    )
    if done.returncode:
        raise OSError(f"two ranks could not be started: {done.stderr.strip()}")
    return Link(**json.loads(done.stdout))


if __name__ == "__main__":
    from mpi4py.MPI import COMM_WORLD

    link = measure_link(COMM_WORLD)
    if COMM_WORLD.Get_rank() == 0:
        print(json.dumps(asdict(link)))
