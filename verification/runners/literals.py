"""The numbers in the source of another language, at which the search aims."""

import re
from collections.abc import Iterable
from pathlib import Path

_LONGEST = 2**20
"""Bytes. A longer file is data or a program, and no source."""
_NUMBER = re.compile(r"(?<![\w.])(0[xX][\da-fA-F]+|\d+\.?\d*(?:[eE][-+]?\d{1,3})?)")
_POWER_OF_TWO = re.compile(r"(?:<<|>>|\b2L?\s*\^)\s*(\d{1,2})\b|\b(?:u?int|UInt|Int|[ui])(8|16)(?:_t)?\b")
_COMMENT_LINE = re.compile(r"(?m)^\s*(//|# ).*")
_INCLUDED = re.compile(r'(?:#\s*include\s*|\bsource\()"([^"]+)"')


def numbers_in(files: Iterable[Path]) -> tuple[float, ...]:
    """Those in `files` and in the files that they include. A shift or a narrow type is a power of 2."""
    found: list[float] = []
    files = list(files)
    for file in files:  # It grows.
        text = file.read_text("utf-8", "replace") if file.is_file() and file.stat().st_size < _LONGEST else ""
        if "\0" not in (text := _COMMENT_LINE.sub("", text)):
            found += [int(each, 16) if "x" in each.lower() else float(each) for each in _NUMBER.findall(text)]
            found += [2 ** int(shift or width) for shift, width in _POWER_OF_TWO.findall(text)]
            included = ((file.parent / name).resolve() for name in _INCLUDED.findall(text))
            files += [each for each in included if each not in files]
    return tuple(found)
