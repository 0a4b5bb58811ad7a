"""Tells whether a contender's code is what it was when an answer was stored.

The contender's process reports every file that it has imported, mapped or read, so a change in a helper
module or a file of settings counts. Two things are done otherwise. Of a suite's file only the statements that
the contender needs count, so that a measure can be added to it. And a program in another process cannot be
watched, so the source files around it count.
"""

import ast
import hashlib
import io
import os
import shlex
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle

from twinbench.verification.runners.source import SCRATCH_PREFIX
from twinbench.verification.suite_files import module_name

Files = dict[str, str]
"""The fingerprint of each file, by its path."""

_UNKNOWN = "changed during the run"
"""It is no file's fingerprint, so an answer that depends on it is never reused."""
_CACHES = (".pyc", ".nbi", ".nbc")
_SYSTEM = ("/proc/", "/sys/", "/dev/")
_INSTALLED = ("site-packages", "dist-packages")
_C_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"}
_DEPTH = 3
"""Of the folders below a program that are searched for its sources. It may lie in a home folder."""


def fingerprint(path: str) -> str:
    """A hash of a file. An installed library has thousands, and for those the size and the time do."""
    try:
        if any(folder in path for folder in _INSTALLED) or path.startswith(sys.base_prefix + "/lib"):
            found = Path(path).stat()
            return f"{found.st_size} {found.st_mtime_ns}"
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "absent"


class _Watch:
    """The files that this process depends on."""

    def __init__(self, since: float, suites: Collection[str]) -> None:
        self._since, self._suites = since, suites
        self._read, self._written = set[str](), set[str]()
        self._files: Files = {}
        self._reported = -1, -1, -1

    def hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(details[0], int):
            path = os.path.join(os.getcwd(), os.fsdecode(details[0]))  # noqa: PTH109, PTH118
            (self._written if details[2] & (os.O_WRONLY | os.O_RDWR) else self._read).add(path)

    def report(self) -> Files | None:
        if self._reported == self._counts():
            return None
        ours = {module_name(Path(each)) for each in self._suites}
        modules = (
            vars(each)
            for name, each in list(sys.modules.items())
            if name not in ours and hasattr(each, "__dict__")
        )
        imported = {file for each in modules if isinstance(file := each.get("__file__"), str)}
        # A file that it writes too is its own state, such as a log.
        data = (self._read | _mapped()) - self._written - set(self._suites)
        paths = imported | {
            each for each in data if not each.endswith(_CACHES) and not each.startswith(_SYSTEM)
        }
        paths = {each for each in paths if SCRATCH_PREFIX not in each}
        self._files = {path: self._files.get(path) or self._fingerprint(path) for path in sorted(paths)}
        self._reported = self._counts()
        return self._files

    def _counts(self) -> tuple[int, int, int]:
        return len(sys.modules), len(self._read), len(self._written)

    def _fingerprint(self, path: str) -> str:
        with suppress(OSError):
            if not Path(path).is_file():
                return "absent"
            if Path(path).stat().st_mtime > self._since:
                return _UNKNOWN
        return fingerprint(path)


_watch: _Watch | None = None


def start_watching(since: float, suites: Collection[str]) -> None:
    """In a contender's process, before it is imported. `suites` are the files of the user's suites."""
    global _watch
    _watch = _Watch(since, suites)
    sys.addaudithook(_watch.hear)


def files_used() -> Files | None:
    """In that process: all its files so far, or None if they are those of the last call."""
    assert _watch
    return _watch.report()


def _mapped() -> set[str]:
    """The shared libraries of this process, where the system lists them."""
    maps = Path("/proc/self/maps")
    names = (line.split(maxsplit=5)[-1] for line in maps.read_text().splitlines()) if maps.exists() else ()
    return {
        name for name in names if name.startswith("/") and ".so" in name and not name.endswith("(deleted)")
    }


def sources_around(text: str) -> Files:
    """The files that the command or candidate `text` names, and those in their language around them."""
    words = [part for word in shlex.split(text.replace(":", " ")) for part in (word, word.rpartition("=")[2])]
    named = {Path(found) for word in words if (found := word if Path(word).is_file() else shutil.which(word))}
    around = (each for file in named if file.suffix for each in _same_language(file))
    return {str(each.resolve()): fingerprint(str(each.resolve())) for each in sorted({*named, *around})}


def _same_language(file: Path) -> Iterator[Path]:
    suffixes = _C_SUFFIXES if file.suffix.lower() in _C_SUFFIXES else {file.suffix.lower()}
    for folder, folders, names in os.walk(file.parent):
        deep = len(Path(folder).relative_to(file.parent).parts) >= _DEPTH
        folders[:] = [] if deep else [each for each in folders if each[0] != "." and each not in _INSTALLED]
        yield from (Path(folder, name) for name in names if Path(name).suffix.lower() in suffixes)


def of_functions(functions: object, suites: Collection[str]) -> str:
    """A hash of `functions` with their bound arguments, and of all that they need from the files `suites`."""
    needed: dict[str, set[str]] = {module_name(Path(each)): set() for each in suites}

    class Noting(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Path) and SCRATCH_PREFIX in str(value):
                return str, ()
            if callable(value) and getattr(value, "__module__", None) in needed:
                needed[value.__module__].add(getattr(value, "__qualname__", "").partition(".")[0])
            return super().reducer_override(value)

    Noting(pickled := io.BytesIO()).dump(functions)
    statements = [
        statement
        for suite in suites
        if (names := needed[module_name(Path(suite))])
        for statement in _statements_for(names, Path(suite))
    ]
    return hashlib.sha256(pickled.getvalue() + "\n".join(statements).encode()).hexdigest()


def _statements_for(names: set[str], file: Path) -> list[str]:
    """The top-level statements that define `names` or what those use, and all that may act on the side."""
    body = ast.parse(file.read_bytes()).body
    kept: set[int] = set()
    while more := {
        at
        for at, each in enumerate(body)
        if at not in kept and ((bound := _bound(each)) is None or bound & names)
    }:
        kept |= more
        names = names | {node.id for at in more for node in ast.walk(body[at]) if isinstance(node, ast.Name)}
    return [ast.dump(body[at]) for at in sorted(kept)]


def _bound(statement: ast.stmt) -> set[str] | None:
    """The names that a statement defines, or None if it may do more than that."""
    match statement:
        case ast.FunctionDef(decorator_list=[]) | ast.ClassDef(decorator_list=[]):
            return {statement.name}
        case ast.Import() | ast.ImportFrom() if all(each.name != "*" for each in statement.names):
            return {(each.asname or each.name).partition(".")[0] for each in statement.names}
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return {name}
        case ast.Expr(value=ast.Constant()):
            return set()
    return None
