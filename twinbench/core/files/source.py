"""Opening a file: its format, its compression, the limits on its size, and errors that name it."""

import bz2
import gzip
import lzma
import resource
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import polars as pl
import psutil

# polars installs a handler under which a blocked read restarts, so Ctrl-C could not end a wait on a pipe.
signal.siginterrupt(signal.SIGINT, True)

MOST_BYTES = 4 << 30
"""Unpacked bytes that one rank reads from one file: about 300 million edges, or 200 million numbers."""
MOST_COLUMNS = 100_000

# Peak memory of a read, with room to spare: the text is held up to three times, and a cell is a 16-byte view
# before and after trimming, then a number in a column and in an array.
_MEMORY_PER_BYTE = 3
_MEMORY_PER_CELL = 48

_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_CHUNK = 16 << 20


def is_packed(path: Path) -> bool:
    """Whether the name of the file ends as a compressed one's does."""
    return path.suffix.lower() in _UNPACKERS


def format_of(path: Path) -> str:
    """The suffix that names the format, such as ``.csv`` for ``Data.CSV.gz``."""
    return (path.with_suffix("") if is_packed(path) else path).suffix.lower()


def unpacked(path: Path) -> IO[bytes]:
    """The file as a stream of uncompressed bytes."""
    stream: IO[bytes] = _UNPACKERS.get(path.suffix.lower(), open)(path, "rb")
    return stream


def read_bytes(path: Path, most: int = MOST_BYTES) -> bytes:
    """The whole file, unpacked, unless that is over `most` bytes."""
    require_room(path.stat().st_size, most=most)
    with unpacked(path) as stream:
        if path.is_file() and not is_packed(path):
            return stream.read()
        chunks: list[bytes] = []
        while chunk := stream.read(_CHUNK):
            require_room(len(chunks) * _CHUNK + len(chunk), most=most)
            chunks.append(chunk)
    return b"".join(chunks)


def require_distinct(paths: Sequence[Path]) -> None:
    """Refuse a file that is missing, or given twice under any name."""
    seen: dict[tuple[int, int], Path] = {}
    for path in paths:
        with naming(path):
            status = path.stat()
            if (identity := (status.st_dev, status.st_ino)) in seen:
                raise ValueError(f"it is the same file as {seen[identity]}, and would count twice")
        seen[identity] = path


def require_room(size: int = 0, rows: int = 0, columns: int = 0, *, most: int = MOST_BYTES) -> None:
    """Refuse `size` bytes of `rows` by `columns` cells, if they pass a limit or would not fit in memory."""
    if size > most:
        raise ValueError(f"it holds over {most >> 20:,} MiB, the limit for one rank in this format")
    if columns > MOST_COLUMNS:
        raise ValueError(f"it has {columns:,} columns, and the limit is {MOST_COLUMNS:,}")
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    memory = psutil.virtual_memory().total
    if cap != resource.RLIM_INFINITY:
        memory = min(memory, cap - psutil.Process().memory_info().vms)
    needed = _MEMORY_PER_BYTE * size + _MEMORY_PER_CELL * rows * columns
    if needed > memory:
        raise ValueError(
            f"reading it takes {needed >> 20:,} MiB of memory or more; there are {memory >> 20:,}"
        )


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Turn any failure to read `path` into a ValueError that names it."""
    try:
        yield
    except UnicodeError as error:
        raise ValueError(
            f"{path}: {error}. Name its encoding, as in --encoding windows-1252 or --encoding utf-16"
        ) from error
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}") from error
    except (Exception, pl.exceptions.PanicException) as error:  # Each parser has its own for damaged bytes.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ValueError(f"{path}: cannot be read: {cause}") from error
