"""Keeps kernels' machine code on disk. Whatever is wrong with the disk, the kernel is compiled instead.

numba's own cache misses a change to a kernel or a constant in another file. So each module gets a folder
named by a hash of its source and of all that it imports from twinbench. A lock on the folder lets one process
compile while the others wait.

A `KernelCache` stands in for the private cache of a numba dispatcher, and stores what that would. It sees
only the imports at the top level of a module.
"""

import ast
import functools
import hashlib
import logging
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, cast

import numba
from filelock import FileLock
from platformdirs import user_cache_path

import twinbench
from twinbench.impl.jit.internals import private, say_once, unsupported

_API_CHANGED = AttributeError, TypeError
"""What a private part of numba raises if it is missing, and so None, or takes other arguments."""

_NO_CACHE = unsupported("kernels cannot be kept on disk, so every run compiles them")


class KernelCache(private("caching:NullCache") or object):  # type: ignore[misc]
    """One file for each signature of a kernel, and each processor that it is compiled for."""

    def __init__(self, function: Callable[..., Any]) -> None:
        assert not function.__closure__, "the key would miss the values that it closes over"
        self._folder = _folder(function.__module__)
        self._name = f"{function.__name__}-{function.__code__.co_firstlineno}"

    def locked(self) -> AbstractContextManager[Any]:
        """The folder's lock, if there can be one. It only saves work: a half-written file is never used."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            return FileLock(self._folder / "lock", is_singleton=True).acquire()
        except (OSError, NotImplementedError):
            return nullcontext()

    def load_overload(self, signature: Any, target: Any) -> Any:
        """As numba's, less the half second that it takes to ready its compiler: loading needs no compiler."""
        try:
            private("runtime:rtsys").initialize(target)
            saved = zlib.decompress(self._file(signature, target).read_bytes())
            return private("compiler:CompileResult")._rebuild(target, *pickle.loads(saved))
        except (OSError, zlib.error):
            say_once(logging.INFO, "Compiling kernels. They are cached, so this happens once.")
        except _API_CHANGED:
            say_once(logging.WARNING, _NO_CACHE)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            assert not compiled.library.has_dynamic_globals, "an address is valid in one process only"
            # zlib is here for its checksum: a file may be cut short, and damaged machine code would crash.
            saved = zlib.compress(private("serialize:dumps")(compiled._reduce()), level=0)
            self._file(signature, compiled.target_context).write_bytes(saved)
        except _API_CHANGED:
            say_once(logging.WARNING, _NO_CACHE)
        except OSError:
            advice = "so every run compiles them. Set NUMBA_CACHE_DIR to a folder that can be written."
            say_once(logging.WARNING, f"Kernels cannot be saved in {self._folder.parent}, {advice}")

    def _file(self, signature: Any, target: Any) -> Path:
        key = _described(signature), target.codegen().magic_tuple(), sys.implementation.cache_tag
        return self._folder / f"{self._name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"


def _described(kind: Any) -> Any:
    """All that tells a numba type from others. Its name would lack the module of a named tuple."""
    if isinstance(kind, tuple | numba.types.BaseTuple):
        return getattr(kind, "instance_class", None), [_described(each) for each in kind]
    return str(kind)


@functools.cache
def _folder(module: str) -> Path:
    digest = hashlib.sha256(numba.__version__.encode())
    pending = ["twinbench.impl.jit.decorators", module]
    reached = set(pending)
    while pending:
        source, imports = _read(pending.pop())
        digest.update(source)
        pending += sorted(imports - reached)
        reached |= imports
    root = Path(cast(str, numba.config.CACHE_DIR) or user_cache_path()) / "twinbench"
    return root.absolute() / f"{module.removeprefix('twinbench.')}-{digest.hexdigest()[:16]}"


@functools.cache
def _read(module: str) -> tuple[bytes, frozenset[str]]:
    """The source of `module` and the twinbench names that it imports; nothing, if it is no module of ours."""
    stem = Path(twinbench.__file__).parent.joinpath(*module.split(".")[1:])
    for path in (stem.with_suffix(".py"), stem / "__init__.py"):
        if path.is_file():
            source = path.read_bytes()
            return source, frozenset(name for name in _imports(source) if name.startswith("twinbench."))
    return b"", frozenset()


def _imports(source: bytes) -> Iterator[str]:
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            yield from (alias.name for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield str(statement.module)
            yield from (f"{statement.module}.{alias.name}" for alias in statement.names)
