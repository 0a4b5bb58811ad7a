"""Writes a file whole or not at all."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""The characters that XML cannot hold, even as references."""


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """A draft to write to, named like `path`. If the block ends well, it takes its place and its mode."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".draft-") as folder:
        draft = Path(folder, path.name)
        yield draft
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def write_text(path: Path, text: str) -> None:
    """Put `text` in `path` as UTF-8, whole or not at all."""
    with whole(path) as draft:
        draft.write_text(text, encoding="utf-8")


def inert(cell: object) -> object:
    """A cell for a CSV file. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def legible(name: str) -> str:
    """`name` for XML or SVG, with an escape such as ``\\x01`` for each character that XML cannot hold."""
    return NOT_XML.sub(lambda found: ascii(found[0])[1:-1], name)
