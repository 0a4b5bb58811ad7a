"""Checks out commits of the user's repository, and builds those that cannot be imported from their source.

asv runs this module on each of its own checkouts.
"""

import argparse
import os
import re
import subprocess
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from twinbench.benchmarks.history.adapters import copy_adapters
from twinbench.verification.importing import BUILT, PROJECT_FILES

CHECKOUT_VARIABLE = "ASV_TWINBENCH_CHECKOUT"
"""Where the commit under way lies, if asv's environment type is ``twinbench``."""

_COMPILED = {".c", ".cc", ".cpp", ".cxx", ".cu", ".f", ".f90", ".pyx", ".rs"}
_VERSION_FROM_GIT = re.compile(r"setuptools[-_]scm|hatch[-_]vcs|versioningit")
"""These write a module with the version as they build."""


def git(*words: str | Path, folder: Path = Path()) -> str:
    """What git prints. Its complaint is raised as a `ValueError`."""
    done = subprocess.run(["git", *words], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(f"git: {done.stderr.strip()}")
    return done.stdout.strip()


def commit_named(revision: str) -> str:
    """The hash of a commit of the repository around the working folder."""
    git("rev-parse", "--git-dir")
    try:
        return git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except ValueError:
        raise ValueError(
            f"the repository has no commit {revision!r}. If this is a shallow clone, fetch that commit first"
        ) from None


@contextmanager
def checked_out(commit: str, project: Path = Path()) -> Iterator[Path]:
    """`project` as it is in `commit`, in a temporary place. The user's own files are left alone."""
    with tempfile.TemporaryDirectory(prefix="twinbench-") as folder:
        tree = Path(folder, commit[:7]).resolve()
        git("-c", "core.hooksPath=/dev/null", "worktree", "add", "--detach", tree, commit, folder=project)
        try:
            if (tree / ".gitmodules").exists():
                git("submodule", "update", "--init", "--recursive", folder=tree)
            checkout = tree / git("rev-parse", "--show-prefix", folder=project)
            copy_adapters(project, checkout)
            yield checkout
        finally:
            git("worktree", "remove", "--force", tree, folder=project)


def needs_building(project: Path) -> bool:
    """Whether the project in a git checkout can be installed, and has code to compile or to generate."""
    settings = [file.read_text("utf-8") for name in PROJECT_FILES if (file := project / name).exists()]
    return bool(settings) and (
        any(map(_VERSION_FROM_GIT.search, settings))
        or any(
            Path(name).suffix.lower() in _COMPILED
            for name in git("ls-files", "-z", folder=project).split("\0")
        )
    )


def build(project: Path, wanted: bool | None = None) -> None:
    """Install `project`, without its dependencies, into a folder of its own. By default, only if need be."""
    if not (needs_building(project) if wanted is None else wanted):
        return
    with tempfile.TemporaryDirectory() as tools:  # This environment may have no pip.
        venv.create(tools, with_pip=True, symlinks=True)
        command = [f"{tools}/bin/python", "-m", "pip", "install", "--no-deps", "--target", BUILT, "."]
        done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    if done.returncode:
        raise ValueError(
            f"pip cannot build {git('rev-parse', '--short', 'HEAD', folder=project)}:\n{done.stderr}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("project", type=Path)
    parser.add_argument("--build", action=argparse.BooleanOptionalAction)
    arguments = parser.parse_args()
    copy_adapters(Path(os.environ["ASV_CONF_DIR"]), arguments.project)
    build(arguments.project, arguments.build)
