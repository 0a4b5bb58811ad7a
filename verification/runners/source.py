"""Where a candidate's code is, and all else that loading it takes."""

import atexit
import functools
import re
import secrets
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from twinbench.verification.runners.contract import Contract
from twinbench.verification.runners.splits import Sharing, Split

EXEC = "exec:"
SCRATCH_PREFIX = "twinbench-run-"
"""A path with this in it differs from one command to the next."""


class Language(StrEnum):
    PYTHON = "python"
    C = "c"
    CPP = "cpp"
    LIBRARY = "library"
    R = "r"
    EXEC = "exec"


COMPILED = Language.C, Language.CPP

_SUFFIXES = {
    r"\.py": Language.PYTHON,
    r"\.c": Language.C,
    r"\.(cpp|cc|cxx)": Language.CPP,
    r"\.(so(\.\d+)*|dylib)": Language.LIBRARY,
    r"\.[Rr]": Language.R,
}


@functools.cache
def _scratch_of_this_process() -> Path:
    folder = Path(tempfile.gettempdir(), f"{SCRATCH_PREFIX}{secrets.token_hex(6)}")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@dataclass(frozen=True)
class Source:
    name: str
    """``module:function``, ``file:function`` or ``exec:COMMAND``."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Further keyword arguments."""
    tree: Path | None = None
    """A checkout. What it holds is imported from there, whatever is installed. Other languages are compiled
    and run there."""
    _: KW_ONLY
    parameters: tuple[str, ...] = ()
    """The names of the problem's arguments."""
    contract: Contract | None = None
    """For any language but Python."""
    sanitize: bool = False
    sharing: Sharing | None = None
    ranks: tuple[int, ...] = ()
    """The numbers of ranks that the user has asked for."""
    split: Split | None = None
    """That of the gate's present attempt. Without one, ranks get even shares and are timed."""
    scratch: Path = field(default_factory=lambda: _scratch_of_this_process() / secrets.token_hex(4))
    """For what is compiled from it. No build outlives its command, so none can be stale."""

    @property
    def place(self) -> str:
        return self.name.rpartition(":")[0]

    @property
    def function_name(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def folder(self) -> Path:
        return self.tree or Path.cwd()

    @property
    def language(self) -> Language:
        return Language.EXEC if self.name.startswith(EXEC) else self._by_suffix() or Language.PYTHON

    @property
    def file(self) -> Path | None:
        """Its file, if it is named by one."""
        return Path(self.place) if self._by_suffix() and not self.name.startswith(EXEC) else None

    @property
    def command(self) -> list[str]:
        """The words after ``exec:``."""
        return shlex.split(self.name.removeprefix(EXEC))

    def workspace(self) -> Path:
        """`scratch`, once it exists."""
        for folder in self.scratch.parent, self.scratch:
            folder.mkdir(0o700, exist_ok=True)
        return self.scratch

    def _by_suffix(self) -> Language | None:
        found = next((each for end, each in _SUFFIXES.items() if re.search(f"{end}$", self.place)), None)
        if found in (None, Language.PYTHON) or (self.folder / self.place).exists():
            return found
        # `package.c` may be a module.
        package = self.place.partition(".")[0]
        return None if package.isidentifier() and _is_importable(package, self.folder) else found


def _is_importable(package: str, folder: Path) -> bool:
    local = any((root / package).is_dir() for root in (folder, folder / "src"))
    return local or bool((found := find_spec(package)) and found.submodule_search_locations)
