"""Access to the private parts of numba, which any release may move or drop.

None is imported outright, so that an unknown numba costs speed or a message, and never an import error.

- Without what `cache` needs, every process compiles its kernels.
- Without an option in `decorators`, or the features in `processor`, kernels are slower.
- Without what `interrupts` needs, Ctrl-C waits until the kernel returns.
- Without what `structs` needs, kernels take longer to compile.
- If the objects that numba hands to an extension lack a method, the error names numba's version.
"""

import functools
import logging
import pkgutil
from typing import Any

import numba

_log = logging.getLogger("twinbench")


def private(name: str) -> Any:
    """``module:attribute`` under ``numba.core``, or None if this numba lacks it."""
    try:
        return pkgutil.resolve_name(f"numba.core.{name}")
    except (ImportError, AttributeError):
        return None


def unsupported(consequence: str) -> str:
    return f"With numba {numba.__version__}, {consequence}. Update twinbench, or install an earlier numba."


@functools.cache
def say_once(level: int, message: str) -> None:
    _log.log(level, message)
