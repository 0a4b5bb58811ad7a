"""Keeps results in a folder: saved as they come, resumed after an interruption, and never destroyed."""

import json
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ConfigDict, TypeAdapter, ValidationError

from twinbench.benchmarks import provenance
from twinbench.benchmarks.results import FORMAT, Results
from twinbench.core.families import FAMILIES
from twinbench.core.writing import whole
from twinbench.verification.catalogue import suites

RESULTS_FILE, REPORT_FILE, EARLIER_FOLDER = "results.json", "report.html", "earlier"

# The settings reach a dataclass only from a type around it.
_SCHEMA = TypeAdapter(Results | None, config=ConfigDict(ser_json_inf_nan="strings"))


_FREE_SECONDS, _SHARE_FOR_SAVING = 0.2, 0.02
"""Saving along the way may take these seconds, and beyond them this share of the time."""


def load(path: Path) -> Results:
    """The results in the file `path`, or in the folder `path`."""
    path = path / RESULTS_FILE if path.is_dir() else path
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise FileNotFoundError(f"there are no stored results at {path}") from None
    except ValueError as error:
        raise ValueError(f"{path} is damaged, or is not a results file: {error}") from None
    found = stored.get("format") if isinstance(stored, dict) else None
    if not isinstance(found, int) or found < 1:
        raise ValueError(f"{path} is not a results file: it has no format version")
    if found > FORMAT:
        raise ValueError(
            f"{path} has format {found}, newer than this twinbench reads ({FORMAT}): upgrade twinbench"
        )
    try:
        results = _SCHEMA.validate_python(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{path} is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    assert results
    return results


def save(results: Results, folder: Path) -> None:
    with whole(folder / RESULTS_FILE) as draft:
        draft.write_bytes(_SCHEMA.dump_json(results, indent=1, by_alias=True))


def throttled(save: Callable[[], None]) -> Callable[[], None]:
    """`save`, which is skipped while it has had more than its share of the time. Save again at the end.

    A file that is rewritten whole after every step would otherwise cost the square of the number of steps.
    """
    started, spent = time.monotonic(), 0.0

    def save_if_due() -> None:
        nonlocal spent
        if spent <= _FREE_SECONDS + _SHARE_FOR_SAVING * ((now := time.monotonic()) - started):
            save()
            spent += time.monotonic() - now

    return save_if_due


def begin(request: Mapping[str, str], threads: int, packages: Iterable[str]) -> Results:
    """Empty results for a run that starts now."""
    return Results(
        format=FORMAT,
        started=datetime.now(UTC).isoformat(timespec="seconds"),
        request=dict(request),
        commit=provenance.our_commit(),
        project_commit=provenance.commit_of(Path.cwd()),
        machine=provenance.machine(),
        threads=threads,
        versions=provenance.versions(packages),
        titles={suite.name: suite.title for suite in suites() if suite.name not in FAMILIES},
    )


@contextmanager
def recording(folder: Path, results: Results, resume: bool) -> Iterator[Results]:
    """Hold `folder` for one run: the new `results`, or with `resume` the like ones there, if any."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise OSError(f"another run is writing to {folder}") from None
    with lock:
        if resume and (folder / RESULTS_FILE).exists():
            results = _resumed(load(folder), results)
        else:
            _set_aside(folder)
        try:
            yield results
            results.finished = True
        finally:
            save(results, folder)


def _resumed(stored: Results, now: Results) -> Results:
    for name in "request", "commit", "project_commit", "machine", "threads", "versions":
        before, after = getattr(stored, name), getattr(now, name)
        if before != after:
            raise ValueError(
                f"cannot resume: the stored run differs in its {name}. It had {before}, and this command "
                f"has {after}"
            )
    return stored


def _set_aside(folder: Path) -> None:
    present = [folder / name for name in (RESULTS_FILE, REPORT_FILE) if (folder / name).exists()]
    if present:
        written = datetime.fromtimestamp(present[0].stat().st_mtime, UTC)
        (folder / EARLIER_FOLDER).mkdir(exist_ok=True)
        aside = tempfile.mkdtemp(prefix=f"{written:%Y%m%d-%H%M%S}-", dir=folder / EARLIER_FOLDER)
        for path in present:
            path.rename(Path(aside, path.name))
