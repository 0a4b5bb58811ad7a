"""Finds, in a contender's process, the files that its answers depend on.

They are all that it has imported, mapped or read, so a helper module or a file of settings counts. A program
in another process cannot be watched so closely. For it, the files that its command names count, with the
source files around them, and for C whatever the compiler reads.
"""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from twinbench.benchmarks.studies.fingerprints import INSTALLED, Files, fingerprint
from twinbench.benchmarks.studies.memory import family
from twinbench.verification.importing import package_root
from twinbench.verification.runners import python
from twinbench.verification.runners.call import Refusal
from twinbench.verification.runners.compiling import Compiler
from twinbench.verification.runners.source import COMPILED, SCRATCH_PREFIX, Language, Source
from twinbench.verification.suite_files import module_name

_UNKNOWN = "changed during the run"
"""It is no file's fingerprint, so an answer that depends on it is never reused."""
_CACHE = re.compile(r"(\.pyc|\.nb[ic]|/twinbench/[\w.]+-[0-9a-f]{16}/\w+-\d+-[0-9a-f]{16})$")
"""Compiled Python, numba code and kernels. They may be written during a run, so only their source counts."""
_C_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp"}
_SCRIPT_SUFFIXES = {".py", ".r", ".jl", ".m", ".sh", ".pl", ".js"}
"""A script may load others beside it. Any other file in a command is taken for data, or a whole program."""
_DEPTH = 3
"""Of the folders below a program that are searched for its sources. It may lie in a home folder."""


class _Watch:
    def __init__(self, since: float, suites: Collection[str]) -> None:
        self._since, self._suites = since, suites
        self._passing = "/proc/", "/sys/", "/dev/", f"{tempfile.gettempdir()}/{SCRATCH_PREFIX}"
        self._read, self._written, self._sources = set[str](), set[str](), set[str]()
        self._words, self._looked_up = set[tuple[Path, str]](), set[tuple[Path, str]]()
        """Of the commands that this process has started, each with its working folder."""
        self._files: Files = {}
        self._reported: tuple[int, ...] = ()

    def hear(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(details[0], int):
            path = str(Path(os.fsdecode(details[0])).absolute())
            if not path.startswith(self._passing):
                (self._written if details[2] & (os.O_WRONLY | os.O_RDWR) else self._read).add(path)
        elif event == "subprocess.Popen":
            program, words, folder, _ = details
            where = Path(os.fsdecode(folder or ".")).absolute()
            self._words |= {(where, os.fsdecode(each)) for each in (program, *words)}
        elif event == "os.system":
            self._words.add((Path.cwd(), os.fsdecode(details[0])))

    def report(self, sources: Sequence[Source]) -> Files | None:
        found = [file for each in sources if each.name not in self._sources for file in _around(each)]
        found += [file for word in self._words - self._looked_up for file in _named(*word, self._passing)]
        self._read |= {str(file.absolute()) for file in found}
        self._sources |= {each.name for each in sources}
        self._looked_up |= self._words
        if self._reported == self._counts():
            return None
        suites = {module_name(Path(each)) for each in self._suites}
        modules = (
            getattr(each, "__dict__", {}) for name, each in [*sys.modules.items()] if name not in suites
        )
        imported = {file for each in modules if isinstance(file := each.get("__file__"), str)}
        # A file that it writes too is its own state, such as a log.
        others = (self._read | _mapped()) - self._written - {*self._suites}
        kept = {each for each in others if not _CACHE.search(each) and not each.startswith(self._passing)}
        paths = sorted({*self._files, *imported, *kept} - (self._written - imported))
        self._files = {path: self._files.get(path) or self._fingerprint(path) for path in paths}
        self._reported = self._counts()
        return self._files

    def _counts(self) -> tuple[int, ...]:
        return len(sys.modules), len(self._read), len(self._written), len(self._sources)

    def _fingerprint(self, path: str) -> str:
        with suppress(OSError):
            if Path(path).is_file() and Path(path).stat().st_mtime > self._since:
                return _UNKNOWN
        return fingerprint(path)


_watch: _Watch | None = None


def start(since: float, suites: Collection[str]) -> None:
    """Before the contender is imported. `suites` are the files of the user's suites, which count apart."""
    global _watch
    _watch = _Watch(since, suites)
    sys.addaudithook(_watch.hear)


def files_used(sources: Sequence[Source]) -> Files | None:
    """All the files so far, or None if they are those of the last call."""
    assert _watch
    return _watch.report(sources)


def _mapped() -> set[str]:
    """The shared libraries of this process and of those that it started, where the system lists them."""
    names = set[str]()
    for process in family():
        with suppress(OSError):
            names |= {line.split(maxsplit=5)[-1] for line in (process / "maps").read_text().splitlines()}
    return {name for name in names if name[0] == "/" and ".so" in name and not name.endswith("(deleted)")}


def _around(source: Source) -> Iterator[Path]:
    """The files of a candidate that runs in another language or on ranks."""
    if source.language is Language.EXEC:
        words = [part for word in source.command for part in word.replace("=", ":").split(":") if part]
        for path in map(Path, [shutil.which(source.command[0]) or "", *words]):
            if path.is_file():
                yield from (path, *_below(path.parent, path.suffix))
        yield from _below(source.folder, ".class")  # Java's command names a class, and no file.
    elif source.language is not Language.PYTHON:
        yield from _below((file := source.folder / source.place).parent, file.suffix)
        for with_mpi in (False, True) if source.language in COMPILED else ():
            with suppress(Refusal):  # That compiler is not installed, so it built nothing.
                yield from Compiler(source, with_mpi).inputs()
    elif "comm" in python.signature_of(function := python.find(source.name, source.tree)).parameters:
        file = Path(sys.modules[function.__module__].__file__ or "")
        root = package_root(file)
        yield from _below(root if root == file.parent else root / file.relative_to(root).parts[0], ".py")


def _named(folder: Path, word: str, passing: tuple[str, ...]) -> Iterator[Path]:
    """The programs and files in a word of a command, which may be a whole line for a shell."""
    for part in {word, *re.split(r"""[\s=:;|&<>()'"]+""", word)}:
        with suppress(OSError, ValueError):  # No file can have such a name.
            for path in folder / part, Path(shutil.which(part) or ""):
                if path.is_file() and not str(path).startswith(passing):
                    yield path
                    if path.suffix.lower() in _SCRIPT_SUFFIXES and str(path.parent) != tempfile.gettempdir():
                        yield from _below(path.parent, path.suffix)


def _below(top: Path, suffix: str) -> Iterator[Path]:
    """The files of one language in and below `top`."""
    suffixes = _C_SUFFIXES if suffix.lower() in _C_SUFFIXES else {suffix.lower()}
    for folder, folders, names in os.walk(top) if suffix else ():
        deep = len(Path(folder).relative_to(top).parts) >= _DEPTH
        folders[:] = [] if deep else [each for each in folders if each[0] != "." and each not in INSTALLED]
        yield from (Path(folder, name) for name in names if Path(name).suffix.lower() in suffixes)
