import doctest
import importlib
import inspect
import pickle
import pkgutil
import subprocess
import sys
from pathlib import Path

import pytest

import twinbench
from twinbench.core.families import FAMILIES

ROOT = Path(__file__).parents[1]
MODULES = [module.name for module in pkgutil.walk_packages(twinbench.__path__, "twinbench.")]


@pytest.mark.parametrize("folder", ["reference", "impl", "verification", "benchmarks", "reports"])
def test_a_bare_import_says_what_to_import(folder):
    done = subprocess.run(
        [sys.executable, "-c", f"import {folder}"], cwd=ROOT, capture_output=True, text=True
    )
    assert f"import twinbench.{folder}, not {folder}" in done.stderr


@pytest.mark.parametrize("family", FAMILIES)
def test_the_reference_has_the_same_functions_less_comm(family):
    tuned, plain = (importlib.import_module(f"twinbench.{layer}{family}") for layer in ("", "reference."))
    assert tuned.__all__ == plain.__all__
    for name in tuned.__all__:
        ours, theirs = getattr(tuned, name), getattr(plain, name)
        if inspect.isroutine(ours):
            wanted = [each for each in inspect.signature(ours).parameters if each != "comm"]
            assert list(inspect.signature(theirs).parameters) == wanted
            for function in ours, theirs:
                back = pickle.loads(pickle.dumps(function))
                assert inspect.unwrap(back).__self__ == inspect.unwrap(function).__self__


def test_the_families_load_no_heavy_library():
    program = f"import sys; from twinbench import {', '.join(FAMILIES)}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"sklearn", "pgmpy", "mpi4py", "pandas", "networkx", "matplotlib"} & set(loaded)


def test_help_loads_no_numerical_library():
    program = "import sys; from twinbench.cli.main import _parser; _parser(); print(*sys.modules)"
    assert "numpy" not in subprocess.check_output([sys.executable, "-c", program], text=True).split()


def has_examples(name):
    return ">>>" in Path(importlib.util.find_spec(name).origin).read_text()


@pytest.mark.parametrize("name", [*filter(has_examples, MODULES)])
def test_the_examples_in_a_module_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert tried
    assert not failed
