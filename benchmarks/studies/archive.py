"""The stored answers of a study: a file for each input, with each contender's answer to it."""

import functools
import gzip
import hashlib
import json
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from twinbench.benchmarks.studies.fingerprints import Files, fingerprint
from twinbench.benchmarks.studies.records import Ending
from twinbench.core.writing import whole, write_text
from twinbench.verification.verdict import Traits

FOLDER = "answers"


@dataclass(frozen=True)
class Stored:
    """What one call gave."""

    ending: Ending
    note: str = ""
    answer: bytes = b""
    """Pickled on its own, so that one which no longer loads spoils no other."""
    seconds: float = 0.0
    """Of the call, or the limit that it passed."""
    megabytes: float | None = None
    traits: Traits | None = None
    code: str = ""
    """The name under which the files of its contender are listed. Without one it is never reused."""


def key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


class Archive:
    """The answers in the folder of a study. A file is replaced whole, so a kill leaves none half written."""

    def __init__(self, out: Path) -> None:
        self._folder = out / FOLDER
        self._fingerprint = functools.cache(fingerprint)
        self.is_current = functools.cache(self._is_current)

    def load(self, cell: str) -> dict[str, Stored]:
        """By the key of each contender. A damaged file counts as none, and its cell runs again."""
        try:
            found: dict[str, Stored] = pickle.loads(gzip.decompress(self._path(cell).read_bytes()))
        except Exception:  # Unpickling may raise anything.
            return {}
        return found

    def save(self, cell: str, answers: dict[str, Stored]) -> None:
        with whole(self._path(cell)) as draft:
            draft.write_bytes(gzip.compress(pickle.dumps(answers), compresslevel=1))

    def list_code(self, files: Files) -> str:
        """Store a contender's `files`, and return the name of the list."""
        name = key(files)
        write_text(self._folder / "code" / f"{name}.json", json.dumps(files))
        return name

    def _is_current(self, code: str) -> bool:
        """Whether each file of the list `code` is as it was."""
        try:
            files: Files = json.loads((self._folder / "code" / f"{code}.json").read_bytes())
        except (OSError, ValueError):
            return False
        return all(self._fingerprint(path) == then for path, then in files.items())

    def _path(self, cell: str) -> Path:
        return self._folder / f"{cell}.pickle.gz"


def packed(answer: Any) -> bytes:
    pickled: bytes = cloudpickle.dumps(answer)
    return pickled
