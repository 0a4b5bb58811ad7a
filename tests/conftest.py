import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from twinbench.core.launcher import ANY_PLACEMENT, OVERSUBSCRIBED

settings.register_profile(
    "twinbench", deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("twinbench")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and outside tools' answers that may lie beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("no ../shared beside the checkout")
    return folder


@pytest.fixture
def mpiexec(tmp_path):
    """Run Python source on some ranks. It must end with `status`, and not hang."""

    def run(ranks, source, status=0):
        script = tmp_path / "on_ranks.py"
        script.write_text(textwrap.dedent(source))
        launcher = os.environ.get("MPIEXEC") or Path(sys.executable).with_name("mpiexec")
        done = subprocess.run(
            [launcher, "-n", str(ranks), sys.executable, "-m", "mpi4py", script],
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=ANY_PLACEMENT | OVERSUBSCRIBED | os.environ | {"MPIEXEC_TIMEOUT": "240"},
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run
