import os

import pytest

from twinbench.core.cores import usable_cores
from twinbench.verification.child import Child, Limits


@pytest.mark.parametrize(
    ("cores", "setting", "threads"),
    [(None, None, "1"), (None, "3", "3"), (usable_cores(), None, str(len(usable_cores())))],
    ids=["gate", "gate with the user's setting", "timing"],
)
def test_openblas_has_one_thread_in_the_gate_and_every_core_in_timing(monkeypatch, cores, setting, threads):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    if setting:
        monkeypatch.setenv("OPENBLAS_NUM_THREADS", setting)
    with Child(cores) as child:
        assert child.ask(Limits(60), os.getenv, "OPENBLAS_NUM_THREADS") == threads
