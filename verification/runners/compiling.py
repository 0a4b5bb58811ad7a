"""Compiles a C or C++ file into a shared library."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from twinbench.core.launcher import program_path
from twinbench.verification.clock import CLOCK
from twinbench.verification.runners.call import USES_MPI, Refusal
from twinbench.verification.runners.source import Language, Source

SETTINGS = "CC", "CXX", "MPICC", "MPICXX", "CFLAGS", "CXXFLAGS", "LDFLAGS"
"""The environment variables that decide a build."""

_COMPILERS = {
    (Language.C, False): ("CC", "cc", "a C compiler, such as gcc"),
    (Language.CPP, False): ("CXX", "c++", "a C++ compiler, such as g++"),
    (Language.C, True): ("MPICC", "mpicc", "twinbench's extra `mpi`, or your site's MPI"),
    (Language.CPP, True): ("MPICXX", "mpicxx", "twinbench's extra `mpi`, or your site's MPI"),
}
_OPTIMISATION = "-O2"
"""It comes before the user's flags, so that they can add to it or override it."""
_SANITIZERS = (
    "-g",
    "-O1",
    "-fno-omit-frame-pointer",
    "-fsanitize=address,undefined,float-cast-overflow",
    "-fno-sanitize-recover=all",
    "-D_GLIBCXX_ASSERTIONS",  # AddressSanitizer allows an index between a vector's size and its capacity.
)
_LIBRARY = "-shared", "-fPIC", *["-Wl,-Bsymbolic"] * (sys.platform == "linux")
"""Without the last, a user's function called `step` or `index` would lose to the C library's."""
_LIMIT = 600
"""Seconds. Compiling is on no other clock."""
_SHOWN_LINES = 40


class Compiler:
    def __init__(self, source: Source, with_mpi: bool) -> None:
        variable, default, remedy = _COMPILERS[source.language, with_mpi]
        name, *options = _words_of(variable) or [default]
        if not (path := program_path(name)):
            raise Refusal(f"{name} is not installed: install {remedy}, or name one in ${variable}")
        self._source, self._command = source, [path, *options]
        own, other = ("CFLAGS", "CXXFLAGS") if source.language is Language.C else ("CXXFLAGS", "CFLAGS")
        self._advice = [f"${other} is set, but a file in this language is built with ${own}."] * (
            bool(os.environ.get(other)) and not os.environ.get(own)
        )
        self._flags = [_OPTIMISATION, *_words_of(own), *_words_of("LDFLAGS")]

    def build(self, pointers: Mapping[str, str], sanitize: bool) -> Path:
        """A library that exports a pointer, of the declaration given, to each function so named.

        So the compiler checks the function's type, and C++ needs no ``extern "C"``.
        """
        source = self._source
        library = source.workspace() / ("sanitized.so" if sanitize else "library.so")
        if library.exists():
            return library
        glue, draft = library.with_name(f"twinbench.{source.language}"), library.with_suffix(".draft")
        lines = ["#include <stdbool.h>", "#include <stdint.h>"]
        lines += ['#pragma GCC diagnostic error "-Wincompatible-pointer-types"'] * (
            source.language is Language.C
        )
        lines += [
            f'__attribute__((visibility("default"))) {each} = {name};' for name, each in pointers.items()
        ]
        glue.write_text(f'#include "{source.folder / source.place}"\n' + "\n".join(lines) + "\n", "utf-8")
        # Libraries among the flags must follow the file that needs them.
        done = self._run(*_LIBRARY, str(glue), "-o", str(draft), *self._flags, *_SANITIZERS * sanitize, "-lm")
        if done.returncode:
            if re.search(r"mpi\.h'?(: No such file| file not found)", done.stdout):
                raise Refusal(USES_MPI)
            lines = done.stdout.replace(f"{glue.parent}/", "").splitlines()
            shown = [line for line in lines if not line.startswith(f"In file included from {glue.name}")]
            raise Refusal("\n".join(["the compiler failed:", *shown[:_SHOWN_LINES], *self._advice]))
        return draft.rename(library)

    def inputs(self) -> list[Path]:
        """The files that a build reads: sources, their headers, and the objects and archives in the flags."""
        source, words = self._source, [*self._command[1:], *self._flags]
        rules = self._run("-M", "-MG", "-w", str(source.folder / source.place), *self._flags).stdout
        # Make's syntax puts a backslash before a space or a hash, and doubles a dollar.
        names = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", each) for each in re.findall(r"(?:\\ |\S)+", rules)]
        folders = [word[2:] or after for word, after in pairwise([*words, ""]) if word.startswith("-L")]
        archives = [file for each in folders for file in (source.folder / each).glob("lib*.a")]
        named = (source.folder / each for each in (*names, *words))
        return [file for file in (*named, *archives) if os.path.isfile(file)]  # noqa: PTH113  It never raises.

    def tools(self) -> dict[str, str]:
        """Results hold no path, so the flags lose their folders."""
        flags = shlex.join([*self._command[1:], *self._flags, *_SANITIZERS * self._source.sanitize])
        version = self._run("--version").stdout.partition("\n")[0]
        return {"compiler": version, "flags": re.sub(r"/[^\s,:']*/", ".../", flags)}

    def sanitizing_environment(self) -> dict[str, str]:
        """AddressSanitizer must be a process's first library, and must find C++'s there to follow a throw."""
        names = "libasan.so", "libubsan.so", *["libstdc++.so"] * (self._source.language is Language.CPP)
        paths = [self._run(f"-print-file-name={name}").stdout.strip() for name in names]
        if not all(Path(path).is_absolute() for path in paths):
            raise Refusal("--sanitize needs GCC's libasan and libubsan: install them")
        # Python itself leaves memory unfreed at its exit.
        options = f"detect_leaks=0:allocator_may_return_null=1:{os.environ.get('ASAN_OPTIONS', '')}"
        return {"LD_PRELOAD": ":".join(paths), "ASAN_OPTIONS": options}

    def _run(self, *words: str) -> "subprocess.CompletedProcess[str]":
        with CLOCK.standing():
            return subprocess.run(
                [*self._command, *words],
                cwd=self._source.folder,
                env=os.environ | {"LC_ALL": "C", "TMPDIR": str(self._source.workspace())},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                timeout=_LIMIT,
            )


def _words_of(variable: str) -> list[str]:
    try:
        return shlex.split(os.environ.get(variable, ""))
    except ValueError as error:
        raise Refusal(f"${variable} cannot be split into words: {error}") from None
