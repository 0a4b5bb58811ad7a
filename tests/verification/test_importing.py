import subprocess
import sys

import pytest

from twinbench.verification.candidate import candidate

# An installed copy of the library is imported already, and has a finder that comes before the import path.
PROGRAM = """
import sys
from importlib.machinery import PathFinder
from pathlib import Path
from twinbench.verification.importing import import_place

class Editable:
    def find_spec(name, path, target=None):
        package, *rest = name.split(".")
        if package == "pkg":
            return PathFinder.find_spec(name, ["installed/pkg" if rest else "installed"])

sys.meta_path.insert(0, Editable)
import pkg.b
place, *tree = sys.argv[1:]
print(import_place(place, *(Path(each).resolve() for each in tree)).WHOSE)
"""


def whose(folder, files, *words):
    for name, text in (
        {"installed/pkg/a.py": "", "installed/pkg/b.py": "WHOSE = 'installed'"} | files
    ).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    done = subprocess.run([sys.executable, "-c", PROGRAM, *words], cwd=folder, capture_output=True, text=True)
    return (done.stdout + done.stderr).splitlines()[-1]


def package(root, entry="from pkg.b import WHOSE", marker="__init__.py"):
    return {f"{root}/pkg/{marker}": "", f"{root}/pkg/a.py": entry, f"{root}/pkg/b.py": "WHOSE = 'mine'"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (package("new/src"), ["new/src/pkg/a.py"]),
        (package("new/src", "from .b import WHOSE"), ["new/src/pkg/a.py"]),
        (package("new/src", "from b import WHOSE"), ["new/src/pkg/a.py"]),
        (package("new/src", marker="no-init"), ["new/src/pkg/a.py"]),
        (package("new/src") | {"new/scripts/run.py": "from pkg.b import WHOSE"}, ["scripts/run.py", "new"]),
        (package("new"), ["pkg.a", "new"]),
        (package("new/python/lib"), ["pkg.a", "new"]),
        (package("new/src", marker="no-init"), ["pkg.a", "new"]),
    ],
)
def test_a_file_or_a_checkout_never_imports_an_installed_copy_of_its_package(tmp_path, files, words):
    assert whose(tmp_path, files, *words) == "mine"


@pytest.mark.parametrize(
    ("files", "complaint"),
    [
        ({"new/pkg/__init__.py": ""}, "the checkout has no module pkg.a"),
        ({"new/pkg/__init__.py": "", "new/pkg/a.py": "import pkg.b"}, "No module named 'pkg.b'"),
        (package("new/one") | package("new/two"), "has pkg.a in one and two"),
    ],
)
def test_what_a_checkout_lacks_is_not_taken_from_elsewhere(tmp_path, files, complaint):
    assert complaint in whose(tmp_path, files, "pkg.a", "new")


ADAPTER = {"pyproject.toml": "", "tests/adapter.py": "from pkg.b import WHOSE"}


@pytest.mark.parametrize("place", ["tests/adapter.py", "tests.adapter"])
def test_an_adapter_is_refused_if_it_imports_an_outdated_installation(tmp_path, place):
    files = ADAPTER | package("src") | package("installed")
    versions = {"src/pkg/_version.py": "", "installed/pkg/_version.py": "version = 1"}
    assert whose(tmp_path, files | versions, place) == "mine"
    complaint = whose(tmp_path, files | {"src/pkg/b.py": "WHOSE = 'edited'"}, place)
    assert f"installed/pkg/b.py differs from {tmp_path}/src/pkg/b.py" in complaint


def test_a_module_of_an_installed_package_may_be_named_beside_its_edited_source(tmp_path):
    files = package("src") | package("installed") | {"installed/pkg/b.py": "WHOSE = 'installed'"}
    assert whose(tmp_path, files, "pkg.a") == "installed"


def test_a_file_finds_the_src_of_its_project_from_any_folder(tmp_path):
    files = {
        "pyproject.toml": "",
        "tests/adapter.py": "from own import WHOSE",
        "src/own.py": "WHOSE = 'mine'",
    }
    assert (
        whose(tmp_path, {f"new/{name}": text for name, text in files.items()}, "new/tests/adapter.py")
        == "mine"
    )


@pytest.mark.parametrize(
    ("text", "label", "name"),
    [
        ("lib:f", "lib:f", "lib:f"),
        ("Ours (v2) = lib:f", "Ours (v2)", "lib:f"),
        ("k=3=lib:f", "k=3", "lib:f"),
        ("k=3/a.py:f", "k=3/a.py:f", "k=3/a.py:f"),
        ("Ours=k=3/a.py:f", "Ours", "k=3/a.py:f"),
    ],
)
def test_a_candidate_goes_by_the_name_before_its_place(tmp_path, monkeypatch, text, label, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k=3").mkdir()
    (tmp_path / "k=3/a.py").touch()
    assert (candidate(text).name, candidate(text).solve.name) == (label, name)
