import subprocess
import sys

import pytest

KILLED = """
import os, signal
from twinbench.verification.child import Child, Limits

child = Child()
with child.alone():
    print(child.ask(Limits(), os.getpid), flush=True)
os.waitpid(-1, os.WUNTRACED)
os.kill(os.getpid(), signal.SIGKILL)
"""

ADOPTER = """
import ctypes, subprocess, sys, psutil

PR_SET_CHILD_SUBREAPER = 36
assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
orphan = psutil.Process(int(subprocess.run([sys.executable, "-c", sys.argv[1]], stdout=-1).stdout))
if psutil.wait_procs([orphan], timeout=10)[1]:
    orphan.kill()
    sys.exit("the stopped child was left")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a process adopt orphans")
def test_a_stopped_child_ends_when_its_parent_is_killed_under_a_process_that_adopts_orphans():
    subprocess.run([sys.executable, "-c", ADOPTER, KILLED], check=True, timeout=60)
