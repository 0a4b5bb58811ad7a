"""The registry of suites, through which every command and test finds problems and benchmarks.

A suite is a module. Its members are its public values, or those that ``__all__`` names, alone or in lists and
tuples.
"""

import functools
import os
import sys
import tomllib
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from twinbench.core.arguments import choice
from twinbench.core.families import FAMILIES
from twinbench.verification.problem import Problem
from twinbench.verification.suite_files import module_name

Kind = TypeVar("Kind")

SUITES_VARIABLE = "TWINBENCH_SUITES"
"""Lists further suites, as ``PATH`` lists folders. Child processes and ranks inherit it."""
ENTRY_POINTS = "twinbench.suites"


class Member:
    """What a suite can hold, beside problems."""

    def parts(self, suite: str) -> Iterable[object]:
        """What the registry lists for it in the suite so named. A short form stands for several things."""
        return [self]


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    source: str
    """The absolute path of its file, or the name of its module."""
    members: tuple[object, ...]

    def of(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self.members if isinstance(each, kind)]


def suites() -> tuple[Suite, ...]:
    """Our families, the installed suites, those of the working folder's project, and those in use."""
    named = filter(None, os.environ.get(SUITES_VARIABLE, "").split(os.pathsep))
    return _loaded((*_installed(), *listed_in(Path()), *map(_source, named)))


@contextmanager
def using(sources: Iterable[str | Path]) -> Iterator[None]:
    """Within this block, this process and its children also find these suites: files or modules."""
    before = os.environ.get(SUITES_VARIABLE)
    use(sources)
    try:
        yield
    finally:
        del os.environ[SUITES_VARIABLE]
        if before is not None:
            os.environ[SUITES_VARIABLE] = before


def use(sources: Iterable[str | Path]) -> None:
    """As `using`, for the rest of this process."""
    listed = [os.environ.get(SUITES_VARIABLE, ""), *map(_source, sources)]
    os.environ[SUITES_VARIABLE] = os.pathsep.join(filter(None, listed))


def problems(name: str | None = None) -> list[Problem]:
    """All problems, or the problem `name` alone, or else those of the suite `name`."""
    found = [(suite.name, problem) for suite in suites() for problem in suite.of(Problem)]
    if name is None:
        return [problem for _, problem in found]
    own = [problem for suite, problem in found if suite == name]
    return own if own and all(problem.name != name for _, problem in found) else [problem_named(name)]


def problems_in(sources: Iterable[str | Path]) -> list[Problem]:
    """The problems of some suites that are in use."""
    wanted = set(map(_source, sources))
    return [problem for suite in suites() if suite.source in wanted for problem in suite.of(Problem)]


def problem_named(name: str) -> Problem:
    found = {problem.name: problem for problem in problems()}
    return found[choice("the problem", name, found)]


def suite_of(problem: str) -> Suite | None:
    """The suite that has the problem so named."""
    return next((suite for suite in suites() if any(p.name == problem for p in suite.of(Problem))), None)


@functools.cache
def reference(problem: str) -> Callable[..., Any]:
    """The reference of the problem so named, as a plain function that keeps its contract."""
    return problem_named(problem).contenders[0].solve


@functools.cache
def _installed() -> tuple[str, ...]:
    others = sorted(each.module for each in metadata.entry_points(group=ENTRY_POINTS))
    return *(f"twinbench.benchmarks.{family}.suite" for family in FAMILIES), *others


def listed_in(folder: Path) -> list[str]:
    """The suites that the ``pyproject.toml`` in `folder` lists."""
    return [_source(each, folder) for each in setting("suites", folder)]


def setting(name: str, folder: Path) -> list[str]:
    """The list `name` under ``[tool.twinbench]`` in the ``pyproject.toml`` of `folder`."""
    project = folder / "pyproject.toml"
    try:
        settings = tomllib.loads(project.read_text("utf-8-sig")) if project.exists() else {}
    except ValueError as error:
        raise ValueError(f"cannot read {project}: {error}") from None
    listed = settings.get("tool", {}).get("twinbench", {}).get(name, [])
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise ValueError(f"{project}: {name} under [tool.twinbench] must be a list of names")
    return listed


def _source(named: str | Path, folder: Path = Path()) -> str:
    return str((folder / named).resolve()) if str(named).endswith(".py") else str(named)


@functools.cache
def _loaded(sources: tuple[str, ...]) -> tuple[Suite, ...]:
    """A member that one suite has imported from another belongs to the first."""
    found, seen, owners = [], set[int](), dict[str, Suite]()
    for suite in map(_load, dict.fromkeys(sources)):
        members = {id(each): each for each in suite.members if id(each) not in seen}
        seen.update(members)
        found.append(suite := replace(suite, members=tuple(members.values())))
        for problem in suite.of(Problem):
            if owner := owners.get(problem.name):
                raise ValueError(
                    f"two problems are named {problem.name}: in {owner.source} and {suite.source}"
                )
            owners[problem.name] = suite
    return tuple(found)


@functools.cache
def _load(source: str) -> Suite:
    is_file, is_ours = source.endswith(".py"), source.startswith("twinbench.")
    *folders, last = Path(source).with_suffix("").parts if is_file else source.split(".")
    name = folders[-1] if last in ("suite", "__init__") and folders else last
    if name in FAMILIES and not is_ours:
        name = f"my-{name}"
    try:
        with redirect_stdout(sys.stderr):  # Standard output may be for --json.
            module = import_module(module_name(Path(source)) if is_file else source)
        members = tuple(_members(module, name))
    except (Exception, SystemExit) as error:
        lines = [each.lineno for each in traceback.extract_tb(error.__traceback__) if each.filename == source]
        place = f"{source}, line {lines[-1]}" if lines else source
        raise ValueError(f"cannot load the suite {place}: {type(error).__name__}: {error}") from None
    if not members:
        raise ValueError(
            f"the suite {source} declares nothing: it needs a line such as PROBLEM = Problem(...)"
        )
    first_line = (module.__doc__ or "").strip().partition("\n")[0].rstrip(".")
    return Suite(name, FAMILIES.get(name) or first_line or name, source, members)


def _members(module: ModuleType, suite: str) -> Iterator[object]:
    public = getattr(module, "__all__", [name for name in vars(module) if not name.startswith("_")])
    values = (getattr(module, name) for name in public)
    listed = (each for value in values for each in (value if type(value) in (list, tuple) else [value]))
    for each in {id(each): each for each in listed}.values():
        if isinstance(each, Member):
            yield from each.parts(suite)
        elif isinstance(each, Problem):
            yield each
