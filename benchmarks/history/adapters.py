"""Copies adapters into commits that are older than they are.

An adapter is a file that gives a library the arguments of a contract. It is usually written long after the
library, so without a copy of it no earlier commit could be timed.
"""

import ast
import shutil
from pathlib import Path

from twinbench.verification.catalogue import setting
from twinbench.verification.importing import import_roots


def copy_adapters(project: Path, tree: Path) -> None:
    """Give the checkout `tree` those adapters of the working copy `project` that it lacks.

    A commit without the library gets none, because the adapter would then time an installed copy.
    """
    for name in setting("adapters", project):
        source = (project / name).resolve()
        if source.suffix != ".py" or not source.is_file() or not source.is_relative_to(project.resolve()):
            raise ValueError(f"the adapter {name} in pyproject.toml is not a .py file of this project")
        target = tree / source.relative_to(project.resolve())
        if target.exists():
            continue
        library = [package for package in _imports(source) if _has(project, package)]
        if not library:
            raise ValueError(
                f"the adapter {name} imports no module from this project's top folder or from its src, so "
                "every commit would run the same code"
            )
        if all(_has(tree, package) for package in library):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)


def _imports(file: Path) -> set[str]:
    """The top-level names that `file` imports. A relative import names the package around it."""
    packages = [folder.name for folder in file.parents if (folder / "__init__.py").exists()]
    names: list[str] = []
    for node in ast.walk(ast.parse(file.read_bytes(), str(file))):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += packages if node.level else [node.module or ""]
    return {name.partition(".")[0] for name in names}


def _has(project: Path, name: str) -> bool:
    return any((root / name).is_dir() or (root / f"{name}.py").exists() for root in import_roots(project))
