"""Set up your repository to test a function in CI and to track its performance.

Run this in the top folder of your repository. It writes a pytest file, a configuration and benchmarks for
asv (airspeed velocity), and a GitHub Actions workflow. It never overwrites a file.

Example:

  twinbench init triangle-count --candidate mylib.triangles:count
"""

import argparse
import json
import re
import shlex
import sys
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from twinbench.cli import candidates, suites
from twinbench.cli.starters import render
from twinbench.cli.terminal import Outcome

if TYPE_CHECKING:
    from rich.console import Console

    from twinbench.verification.problem import Problem

_ASV_CONFIGURATION = Path("asv.conf.json")
_URL_VARIABLE = "TWINBENCH_URL"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "problem",
        help="The problem that your function solves, or one of its benchmarks. It must have workloads to "
        "time.",
    )
    add(
        "--candidate",
        required=True,
        metavar="C",
        help="Your function in this repository. Write module:function, FILE:function or exec:COMMAND.",
    )
    candidates.add_mode(parser)
    suites.add_arguments(parser)


def run(arguments: argparse.Namespace) -> Outcome:
    from twinbench.core.writing import write_text

    if any((folder / ".git").exists() for folder in Path.cwd().parents) and not Path(".git").exists():
        raise ValueError("run init in the top folder of the repository")
    files = _files(arguments)
    kept = [str(path) for path in files if path.exists() or path.is_symlink()]
    written = [str(path) for path in files if str(path) not in kept]
    differing = [path for path in kept if not _holds(Path(path), files[Path(path)])]
    for path in map(Path, written):
        write_text(path, files[path])

    def show(console: "Console") -> None:
        lines = [f"Wrote {path}" for path in written] + [
            f"Kept {path}, which "
            + ("differs from what init would write" if path in differing else "is up to date")
            for path in kept
        ]
        if differing:
            lines.append("To have init replace a file that differs, delete the file and run init again.")
        lines += [
            "To check your function, run:",
            "  pytest",
            "To time your latest commit, run:",
            "  asv machine --yes && asv run 'HEAD^!'",
        ]
        if _URL_VARIABLE in _origin():
            lines.append(
                "The workflow has to install twinbench. On GitHub, set the repository variable "
                f"{_URL_VARIABLE} to twinbench's git URL."
            )
        console.print(*lines, sep="\n", soft_wrap=True)

    return Outcome({"written": written, "kept": kept}, show)


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_text("utf-8", "replace") == text


def _files(arguments: argparse.Namespace) -> dict[Path, str]:
    """The text of each file, once the candidate is known to load."""
    from twinbench.benchmarks.catalogue import leading

    (benchmark,) = leading(arguments.problem, one=True)
    candidate = candidates.in_any_checkout(arguments.candidate)
    suite, stem = _suite(arguments.suite, benchmark.problem.name), re.sub(r"\W", "_", benchmark.name)
    folder, test = _asv_folder(), Path("tests", f"test_twinbench_{stem}.py")
    workflow = Path(".github/workflows", f"twinbench-{benchmark.name}.yml")
    compare = ["twinbench", "compare", "--problem", benchmark.name, "--candidate", candidate]
    compare += ["--suite", suite] * bool(suite) + ["--mode", arguments.mode] * (arguments.mode != "exact")
    values = {
        "problem": benchmark.problem.name,
        "benchmark": benchmark.name,
        "candidate": candidate,
        "tested_file": _file_to_test(candidate, benchmark.problem),
        "mode": arguments.mode,
        "suite": suite,
        "suite_file": suite.endswith(".py"),
        "stem": stem,
        "benchmark_depth": len(folder.parts),
        "project": Path.cwd().name,
        "python": "{}.{}".format(*sys.version_info),
        "install": _requirements(),
        "origin": _origin(),
        "gate": shlex.join(["pytest", str(test)]),
        "compare": shlex.join(compare),
        "workflow": shlex.quote(str(workflow)),
    }
    return {
        test: render("test.py", **values),
        _ASV_CONFIGURATION: render("asv.conf.json", **values),
        folder / "__init__.py": "",
        folder / f"twinbench_{stem}.py": render("bench.py", **values),
        Path(".asv/.gitignore"): "*\n",
        workflow: render("workflow.yml", **values),
    }


def _file_to_test(text: str, problem: "Problem") -> str:
    """The candidate as ``file.py:function``, so that pytest tries the code at hand and no installed copy.

    A project that has to be built is tested as it is installed, and has no such file.
    """
    from twinbench.benchmarks.history.checkouts import needs_building
    from twinbench.verification.candidate import Named, candidate, expect_to_load, split_label
    from twinbench.verification.child import Child
    from twinbench.verification.importing import source_in
    from twinbench.verification.runners.source import Language

    named = Named(split_label(text)[1])
    in_python = named.language is Language.PYTHON
    tree = None if in_python and Path(".git").exists() and needs_building(Path()) else Path.cwd()
    with Child() as child:
        expect_to_load(candidate(text, tree=tree, problem=problem), problem.parameters, child)
    if not in_python:
        return named.name if named.file else ""
    return f"{source_in(tree, named.place).relative_to(tree)}:{named.function_name}" if tree else ""


def _suite(named: list[str], problem: str) -> str:
    """The suite to name in the files: the one that was asked for, or else the file that has `problem`."""
    from twinbench.verification.catalogue import suite_of

    if len(named) > 1:
        raise ValueError("init takes one --suite: list any others under [tool.twinbench] in pyproject.toml")
    found = suite_of(problem)
    source = named[0] if named else found.source if found and found.source.endswith(".py") else ""
    if not source.endswith(".py"):
        return source
    if not Path(source).resolve().is_relative_to(Path.cwd()):
        raise ValueError(f"{source} lies outside the repository, where the workflow would not find it")
    return str(Path(source).resolve().relative_to(Path.cwd()))


def _asv_folder() -> Path:
    """Where asv looks for benchmarks. Its configuration may have comments, so it is no plain JSON."""
    text = _ASV_CONFIGURATION.read_text("utf-8") if _ASV_CONFIGURATION.exists() else ""
    found = re.search(r'(?m)^(?!\s*//).*?"benchmark_dir"\s*:\s*("[^"]*")', text)
    return Path(json.loads(found[1]) if found else "benchmarks")


def _requirements() -> str:
    """The words that have pip install the user's project, or what it needs."""
    if Path("setup.py").exists() or (Path("pyproject.toml").exists() and _describes_a_package()):
        return ". "
    return "-r requirements.txt " if Path("requirements.txt").exists() else ""


def _describes_a_package() -> bool:
    return bool(re.search(r"(?m)^\[(project|build-system)\]", Path("pyproject.toml").read_text("utf-8-sig")))


def _origin() -> str:
    """Where the workflow gets twinbench: at this commit, if it came from a git server."""
    origin = json.loads(metadata.distribution("twinbench").read_text("direct_url.json") or "{}")
    if "vcs_info" in origin and origin["url"].startswith("https:"):
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return f"git+${{{{ vars.{_URL_VARIABLE} }}}}"
