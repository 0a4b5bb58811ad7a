"""Overrides the thresholds that choose between fast paths, so that a test or a benchmark can force a path.

A threshold is a module's constant that Python code reads at each call. To patch any other constant would
silently do nothing, and the test would pass without reaching its path. numba also freezes the globals that a
kernel reads, so a patched value could end up in the disk cache. `overridden` refuses both.
"""

import ast
import functools
import inspect
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from unittest import mock

from twinbench.impl.jit import decorators


@contextmanager
def overridden(module: ModuleType, **constants: object) -> Iterator[None]:
    """Set constants of `module`, there and in the modules of `impl` that import them, for all threads."""
    with ExitStack() as patches:
        for name, value in constants.items():
            for holder in _holders(module, name):
                patches.enter_context(mock.patch.object(holder, name, value))
        yield


@functools.cache
def _holders(module: ModuleType, name: str) -> list[ModuleType]:
    """The modules that hold the constant, once it is known that to patch them has the intended effect."""
    title = f"{module.__name__}.{name}"
    if not hasattr(module, name):
        raise ValueError(f"there is no constant {title}")
    loaded = [each for key, each in list(sys.modules.items()) if key.startswith("twinbench.impl.")]
    holders = [module, *(each for each in loaded if hasattr(each, name) and _imports(each, module, name))]
    readers = [function for holder in holders for function in _readers(holder, name)]
    if kernels := [function.name for function in readers if _is_compiled(function)]:
        raise ValueError(f"{title} is compiled into the kernel {kernels[0]}: pass it as an argument instead")
    if not readers:
        raise ValueError(f"no function reads {title} when it is called, so to override it would do nothing")
    return holders


@functools.cache
def _syntax(module: ModuleType) -> list[ast.AST]:
    return list(ast.walk(ast.parse(inspect.getsource(module))))


def _imports(importer: ModuleType, module: ModuleType, name: str) -> bool:
    statements = (node for node in _syntax(importer) if isinstance(node, ast.ImportFrom))
    return any(each.module == module.__name__ and name in [a.name for a in each.names] for each in statements)


def _readers(module: ModuleType, name: str) -> Iterator[ast.FunctionDef]:
    for function in _syntax(module):
        if isinstance(function, ast.FunctionDef):
            nodes = (node for statement in function.body for node in ast.walk(statement))
            if any(isinstance(node, ast.Name) and node.id == name for node in nodes):
                yield function


def _is_compiled(function: ast.FunctionDef) -> bool:
    nodes = (node for decorator in function.decorator_list for node in ast.walk(decorator))
    return any(isinstance(node, ast.Name) and node.id in decorators.__all__ for node in nodes)
