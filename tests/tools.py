"""Marks for the tests that need another language's tools. `make test` names those that it skips."""

import shutil
import subprocess

import pytest

from twinbench.core.launcher import program_path


def needs(*programs):
    absent = [name for name in programs if not program_path(name)]
    return pytest.mark.skipif(bool(absent), reason=f"{' and '.join(absent)} is not installed")


def has_bnlearn():
    probe = ["Rscript", "-e", 'cat(nzchar(system.file(package = "bnlearn")))']
    return bool(shutil.which("Rscript")) and subprocess.check_output(probe) == b"TRUE"
