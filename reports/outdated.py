"""Removes the tables and figures of earlier results from a folder, so that none gets into a paper."""

import json
from collections.abc import Sequence
from pathlib import Path

from twinbench.benchmarks.results import Results
from twinbench.benchmarks.studies.archive import key
from twinbench.benchmarks.studies.fingerprints import fingerprint
from twinbench.core.writing import write_text

_LIST = ".drawn.json"
"""For each file that a report has written here: the results that it shows, and its fingerprint."""


def remove(folder: Path, written: Sequence[Path], runs: Sequence[Results]) -> None:
    """Note that `written` show `runs`, and remove what an earlier report wrote and these do not replace.

    Other formats of the same results stay, and so does any file that the user has made or edited.
    """
    try:
        listed = {name: (of, then) for name, (of, then) in json.loads((folder / _LIST).read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):  # It is absent or damaged.
        listed = {}
    shown, formats = key([(run.started, run.request) for run in runs]), {path.suffix for path in written}
    kept = {str(path.relative_to(folder)): (shown, fingerprint(str(path))) for path in written}
    for path in (*folder.glob("*"), *folder.glob("figures/*")):
        if (name := str(path.relative_to(folder))) in listed and name not in kept:
            of, then = listed[name]
            if of == shown and path.suffix not in formats:
                kept[name] = of, then
            elif path.is_file() and fingerprint(str(path)) == then:
                path.unlink()
    if kept or listed:
        write_text(folder / _LIST, json.dumps(kept))
