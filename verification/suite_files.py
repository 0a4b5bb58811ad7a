"""Imports a suite's file under a module name that spells out its path.

Functions travel to a child process by the name of their module. With such a name the child finds the very
same file, whatever its import path holds: a library may have a module of the file's own name, or another
commit's copy of the file.
"""

import sys
from importlib import util
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec
from os import fsdecode, fsencode
from pathlib import Path

from twinbench.verification.importing import FreshLoader, package_root

__path__: list[str] = []
"""Makes this module a package, so that importing one of its names comes here first."""


def module_name(path: Path) -> str:
    """The name by which any process can import the file `path`."""
    return f"{__name__}.at_{fsencode(path.resolve()).hex()}"


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, *_path: object, **_target: object) -> ModuleSpec | None:
        package, _, code = name.partition(".at_")
        if package != __name__:
            return None
        path = Path(fsdecode(bytes.fromhex(code)))
        # Last on the path, so that the file's neighbours hide no commit of a library that is being timed.
        if (root := str(package_root(path))) not in sys.path:
            sys.path.append(root)
        return util.spec_from_file_location(name, path, loader=FreshLoader(name, str(path)))


sys.meta_path.append(_Finder())
