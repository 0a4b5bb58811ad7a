"""Opening a file: its packing, its encoding, the limits on its size, and errors that name it."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import resource
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import psutil

from twinbench.core.memory import total_memory
from twinbench.core.ranks import Ranks

MOST_BYTES = 4 << 30
"""Unpacked bytes that one rank reads from one file: about 300 million edges, or 200 million numbers."""
MOST_COLUMNS = 100_000

HEAD_BYTES = 1 << 16
"""From the start of a file. They tell its format and its layout."""

STANDARD_INPUT = Path("-")
UTF8 = "utf-8"

# Peak memory of a read, with room to spare: the text is held up to three times, and a cell is a 16-byte view
# before and after trimming, then a number in a column and in an array.
_MEMORY_PER_BYTE = 3
_MEMORY_PER_CELL = 48

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d(1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_MOST_LAYERS = 4  # An archive can be made to hold itself.
_NO_DATA = re.compile(r"(?i)(.*/)?(__MACOSX/.*|\.[^/]*|(readme|licen[cs]e|meta\.)[^/]*)")
_CHUNK = 16 << 20


@dataclass(frozen=True)
class Source:
    """The content of a file or a pipe, inside any archives and compression."""

    path: Path
    name: PurePath
    """Of the content: ``a.csv`` for ``a.csv.gz``, or the member of an archive."""
    part: str | None = None
    """The sheet or array that the user asks for."""
    piped: bytes | None = None
    layers: tuple[Callable[[IO[bytes]], Any], ...] = ()

    @property
    def suffix(self) -> str:
        return self.name.suffix.lower()

    @property
    def is_plain(self) -> bool:
        """Whether `path` holds the content as it is."""
        return self.piped is None and not self.layers

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content as a stream that can seek."""
        with ExitStack() as stack:
            stream: IO[bytes] = self.path.open("rb") if self.piped is None else io.BytesIO(self.piped)
            for unpack in self.layers:
                stream = unpack(stack.enter_context(stream))
            yield stack.enter_context(stream)

    @cached_property
    def head(self) -> bytes:
        """The first bytes, which tell the format."""
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    def read(self, most: int = MOST_BYTES) -> bytes:
        """The whole content, unless that is over `most` bytes."""
        with self.open() as stream:
            if not self.is_plain:
                return _read_within(stream, most)
            require_room(self.path.stat().st_size, most=most)
            return stream.read()

    def text(self, encoding: str | None = None, most: int = MOST_BYTES) -> str:
        """The whole content, decoded, with a line feed at the end of each line."""
        text, _ = as_utf8(self.read(most), encoding)
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n").decode()


def open_source(path: Path, part: str | None, ranks: Ranks) -> Source:
    """What `path` holds. Archives and compression are known by their first bytes, whatever the name."""
    with ranks.checking(), naming(path):
        piped = _read_pipe(path) if ranks.rank == 0 else None
    source = Source(path, path, part, ranks.broadcast(piped))
    with ranks.checking(), naming(path):
        while inner := _unpacked(source):
            if len((source := inner).layers) > _MOST_LAYERS:
                raise ValueError(f"it is packed over {_MOST_LAYERS} times")
    return source


def _read_pipe(path: Path) -> bytes | None:
    """All the bytes of what can be read only once, and None for a regular file."""
    if path == STANDARD_INPUT:
        return _read_within(sys.stdin.buffer, MOST_BYTES)
    if path.is_file():
        return None
    with path.open("rb") as stream:
        return _read_within(stream, MOST_BYTES)


def _read_within(stream: IO[bytes], most: int) -> bytes:
    chunks: list[bytes] = []
    while chunk := stream.read(_CHUNK):
        require_room(len(chunks) * _CHUNK + len(chunk), most=most)
        chunks.append(chunk)
    return b"".join(chunks)


def _unpacked(source: Source) -> Source | None:
    """What lies inside `source`, if that is compressed or an archive. A workbook or an .npz is neither."""
    for magic, unpack in _COMPRESSIONS.items():
        if re.match(magic, source.head):
            name = source.name.with_suffix("") if source.suffix in (".gz", ".bz2", ".xz") else source.name
            return replace(source, name=name, layers=(*source.layers, unpack))
    if source.head.startswith(b"PK\3\4"):
        names = list(zip_members(source))
        if {"[Content_Types].xml", "mimetype"} & set(names) or all(name.endswith(".npy") for name in names):
            return None
        return _member(source, names, lambda stream, name: zipfile.ZipFile(stream).open(name))
    if source.head.startswith((b"ustar\0", b"ustar  \0"), 257):
        with source.open() as stream, tarfile.TarFile(fileobj=stream) as archive:
            names = [member.name for member in archive if member.isfile()]
        return _member(source, names, lambda stream, name: tarfile.TarFile(fileobj=stream).extractfile(name))
    return None


def zip_members(source: Source) -> dict[str, int]:
    """The unpacked size of each file in a zip archive."""
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        return {member.filename: member.file_size for member in archive.infolist() if not member.is_dir()}


def _member(source: Source, names: list[str], unpack: Callable[[IO[bytes], str], Any]) -> Source:
    data = [name for name in names if not _NO_DATA.fullmatch(name)]
    asked = source.part if source.part in names else None
    name = chosen("file", names, [asked] if asked else data)
    layers = (*source.layers, lambda stream: unpack(stream, name))
    return replace(source, name=PurePath(name), part=None if asked else source.part, layers=layers)


def chosen(noun: str, names: Sequence[str], fitting: Sequence[str]) -> str:
    """The one of `names` that fits, or else a request for ``--part``."""
    if not names:
        raise ValueError(f"it holds no {noun}")
    if len(fitting) != 1 or fitting[0] not in names:
        raise ValueError(f"pick its {noun} by passing --part with one of: {listed(names)}")
    return fitting[0]


def listed(names: Sequence[str], most: int | None = None) -> str:
    """`names` for a message: all of them, or the first `most`."""
    rest = f" and {len(names) - most:,} more" if most and len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest


def encoding_of(content: bytes) -> str | None:
    """The first of the encodings that programs and spreadsheets save in which `content` is valid."""
    if content.isascii():  # Spares a large file a decoded copy.
        return UTF8
    from charset_normalizer import from_bytes

    # These settings let validity alone decide. By default, cells of symbols look too messy to be text.
    found = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    return codecs.lookup(found.encoding).name if found else None


def as_utf8(content: bytes, encoding: str | None) -> tuple[bytes, str]:
    """Text as UTF-8 with no byte-order mark, and the encoding that it was in."""
    encoding = codecs.lookup(encoding).name if encoding else encoding_of(content)
    if encoding is None:
        raise ValueError(
            "it is in no known format, and is no text in UTF-8, UTF-16 or cp1252. "
            "If it is text, name its encoding, as in --encoding shift-jis or --encoding utf-16-be"
        )
    if encoding != UTF8:
        content = content.decode(encoding).encode()
    if (zero := content.find(b"\0")) >= 0:
        line = content.count(b"\n", 0, zero) + 1
        wide = zero < 2 and content[zero + 2 : zero + 3] == b"\0"
        hint = f". If it is UTF-16, pass --encoding utf-16-{'le' if zero else 'be'}" if wide else ""
        raise ValueError(f"line {line} has a zero byte, so it is damaged text or an unknown format{hint}")
    return content.removeprefix(codecs.BOM_UTF8), encoding


def require_distinct(paths: Sequence[Path]) -> None:
    """Refuse a file that is missing, or given twice under any name."""
    seen: dict[tuple[int, int] | None, Path] = {}
    for path in paths:
        with naming(path):
            status = None if path == STANDARD_INPUT else path.stat()
            if (identity := status and (status.st_dev, status.st_ino)) in seen:
                raise ValueError(f"it is the same file as {seen[identity]}, and would count twice")
        seen[identity] = path


def require_room(size: int = 0, rows: int = 0, columns: int = 0, *, most: int = MOST_BYTES) -> None:
    """Refuse `size` bytes of `rows` by `columns` cells, if they pass a limit or would not fit in memory."""
    if size > most:
        raise ValueError(f"it holds over {most >> 20:,} MiB, the limit for one rank in this format")
    if columns > MOST_COLUMNS:
        raise ValueError(f"it has {columns:,} columns, and the limit is {MOST_COLUMNS:,}")
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    memory = total_memory()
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
    except (KeyboardInterrupt, SystemExit):
        raise
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror or error}") from error
    except (
        BaseException
    ) as error:  # Each parser has its own for damaged bytes, and a Rust panic is no Exception.
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ValueError(f"{path}: cannot be read: {cause}") from error
