"""The registry of suites, through which every command and test finds problems and benchmarks.

A suite is a module. Its members are its public values, or those that ``__all__`` names, alone or in lists and
tuples.
"""

import functools
import os
import sys
import tomllib
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, TypeVar

from twinbench.core.arguments import choice
from twinbench.core.families import FAMILIES
from twinbench.verification.problem import Problem
from twinbench.verification.suite_files import module_name

Member = TypeVar("Member")

SUITES_VARIABLE = "TWINBENCH_SUITES"
"""Lists further suites, as ``PATH`` lists folders. Child processes and ranks inherit it."""
ENTRY_POINTS = "twinbench.suites"


class Declaration(ABC):
    """A short form for some members of a suite."""

    @abstractmethod
    def members(self, suite: str) -> Iterable[object]:
        """Those members, as part of the suite so named."""


@dataclass(frozen=True)
class Suite:
    name: str
    title: str
    source: str
    """The absolute path of its file, or the name of its module."""
    members: tuple[object, ...]

    def of(self, kind: type[Member]) -> list[Member]:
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
    project = folder / "pyproject.toml"
    try:
        settings = tomllib.loads(project.read_text("utf-8-sig")) if project.exists() else {}
    except ValueError as error:
        raise ValueError(f"cannot read {project}: {error}") from None
    listed = settings.get("tool", {}).get("twinbench", {}).get("suites", [])
    if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
        raise ValueError(f"{project}: suites under [tool.twinbench] must be a list of files or modules")
    return [_source(each, folder) for each in listed]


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
    is_file = source.endswith(".py")
    *folders, last = Path(source).with_suffix("").parts if is_file else source.split(".")
    name = folders[-1] if last in ("suite", "__init__") and folders else last
    try:
        with redirect_stdout(sys.stderr):  # Standard output may be for --json.
            module = import_module(module_name(Path(source)) if is_file else source)
        members = list[object]()
        for public in getattr(module, "__all__", [each for each in vars(module) if not each.startswith("_")]):
            value = getattr(module, public)
            for each in value if type(value) in (list, tuple) else [value]:
                members += each.members(name) if isinstance(each, Declaration) else [each]
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source
        ]
        place = f"{source}, line {lines[-1]}" if lines else source
        raise ValueError(f"cannot load the suite {place}: {type(error).__name__}: {error}") from None
    title = FAMILIES.get(name) if source.startswith("twinbench.") else None
    return Suite(
        name,
        title or (module.__doc__ or "").strip().partition("\n")[0].rstrip(".") or name,
        source,
        tuple(members),
    )
