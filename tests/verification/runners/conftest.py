from pathlib import Path

import pytest

from twinbench.verification.candidate import candidate
from twinbench.verification.catalogue import problem_named
from twinbench.verification.solver import Solver


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def solver():
    """A candidate as the properties call it, in this process. With `source`, its file is written first."""

    def make(problem, name, source=None, **settings):
        if source:
            Path(name.rpartition(":")[0]).write_text(source)
        found = problem_named(problem)
        return Solver(candidate(name, problem=found, **settings), found.parameters, found.accept)

    return make
