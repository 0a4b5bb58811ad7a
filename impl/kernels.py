"""The decorator that compiles every kernel, and the cache that keeps the machine code.

numba's own cache misses a change to a kernel or a constant in another file. So each module gets a folder
named by a hash of its source and of all that it imports from twinbench. A lock on the folder lets one process
compile while the others wait, since ranks that fill one cache at once can crash.
"""

import ast
import functools
import gc
import hashlib
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast, overload

import numba
from filelock import FileLock
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from platformdirs import user_cache_path

import twinbench

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Function | None = None, /, **options: Any) -> Any:
    """``numba.njit``, cached, without the GIL, and with no checks for division by zero."""
    if function is None:
        return functools.partial(kernel, **options)
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    if not numba.config.DISABLE_JIT and (folder := _cache_folder(function.__module__)):
        _cache_in(folder, compiled)
    return compiled


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, target: Any) -> Any:
        """As numba's, less the half second that it takes to ready its compiler: loading needs no compiler."""
        rtsys.initialize(target)
        loaded = self._load_overload(signature, target)
        if loaded is None:
            _announce_compiling()
        return loaded


def _cache_in(folder: Path, compiled: Any) -> None:
    # numba reads the folder from its settings at this call alone, so other users of numba keep their own.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        compiled._cache = _Cache(compiled.py_func)
    finally:
        numba.config.CACHE_DIR = theirs
    compile_unlocked = compiled.compile

    def compile_locked(signature: Any) -> Any:
        with global_compiler_lock, FileLock(folder / "lock", is_singleton=True), _uncollected():
            return compile_unlocked(signature)

    compiled.compile = compile_locked


@contextmanager
def _uncollected() -> Iterator[None]:
    """The compiler makes millions of objects, and to search them for garbage would add a tenth."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger("twinbench").info("Compiling kernels. They are cached, so this happens once.")


@functools.cache
def _cache_folder(module: str) -> Path | None:
    """Where the kernels of `module` are kept, or None where nothing can be written."""
    digest = hashlib.sha256(numba.__version__.encode())
    reached, pending = {module}, [module]
    while pending:
        source, imports = _read(pending.pop())
        digest.update(source)
        pending += sorted(imports - reached)
        reached |= imports
    root = Path(cast(str, numba.config.CACHE_DIR) or user_cache_path()) / "twinbench"
    folder = root / f"{module.removeprefix('twinbench.')}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "lock").touch()
    except OSError:
        return None
    return folder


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
