import pytest

from twinbench.benchmarks.history.adapters import copy_adapters


def copied(folder, old_files, text="import lib.core", name="tests/adapter.py"):
    """The adapter's text in the old commit afterwards, or None."""
    new = {"pyproject.toml": f"tool.twinbench.adapters = [{name!r}]", "src/lib/__init__.py": "", name: text}
    for age, files in ("new", new), ("old", old_files):
        for path, content in files.items():
            (folder / age / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / age / path).write_text(content)
    copy_adapters(folder / "new", folder / "old")
    return file.read_text() if (file := folder / "old" / name).exists() else None


@pytest.mark.parametrize("library", ["src/lib/__init__.py", "lib/core.py", "lib.py"])
def test_a_commit_with_the_library_gets_the_adapter(tmp_path, library):
    assert copied(tmp_path, {library: ""}) == "import lib.core"


def test_an_adapter_inside_the_package_may_use_a_relative_import(tmp_path):
    text = "from . import core"
    assert copied(tmp_path, {"src/lib/__init__.py": ""}, text, "src/lib/adapter.py") == text


def test_a_commit_keeps_its_own_adapter(tmp_path):
    assert copied(tmp_path, {"lib.py": "", "tests/adapter.py": "import lib"}) == "import lib"


def test_a_commit_without_the_library_gets_no_adapter(tmp_path):
    assert copied(tmp_path, {"README": ""}) is None


@pytest.mark.parametrize(
    ("text", "name", "complaint"),
    [
        ("import numpy", "tests/adapter.py", "every commit would run the same code"),
        ("import lib", "../adapter.py", "not a .py file of this project"),
        ("", "adapter.c", "not a .py file of this project"),
    ],
)
def test_a_file_that_is_no_adapter_is_refused(tmp_path, text, name, complaint):
    with pytest.raises(ValueError, match=complaint):
        copied(tmp_path, {"lib.py": ""}, text, name)
