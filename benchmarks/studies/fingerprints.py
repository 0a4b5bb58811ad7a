"""Hashes of a contender's code, by which a stored answer is known to be out of date.

Of a suite's file only the statements that the contender needs count, so that a measure can be added to it.
"""

import ast
import hashlib
import io
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from twinbench.verification.runners.source import Source
from twinbench.verification.suite_files import module_name

Files = dict[str, str]
"""The fingerprint of each file, by its path."""

INSTALLED = ("site-packages", "dist-packages")
_ABSENT = "absent"


def fingerprint(path: str) -> str:
    """A hash of a file. An installed library has thousands, and for those the size and the time do."""
    try:
        if not Path(path).is_file():
            return _ABSENT
        if any(folder in path for folder in INSTALLED) or path.startswith(
            ("/usr/lib", f"{sys.base_prefix}/lib")
        ):
            found = Path(path).stat()
            return f"{found.st_size} {found.st_mtime_ns}"
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return _ABSENT


class Identity(NamedTuple):
    """What can be told of a contender's code without running it."""

    digest: str
    sources: list[Source]
    """The candidates, or the peers' files, that it names."""


def identity(functions: object, suites: Collection[str]) -> Identity:
    """Of `functions` with their bound arguments, and all that they need from the files `suites`."""
    needed: dict[str, set[str]] = {module_name(Path(each)): set() for each in suites}
    sources = []

    class Noting(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Source):  # It also has a scratch folder, which is new in each command.
                sources.append(value)
                return str, (repr((value.name, value.options, value.ranks, getattr(value, "traits", None))),)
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
    return Identity(hashlib.sha256(pickled.getvalue() + "\n".join(statements).encode()).hexdigest(), sources)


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
