"""Tar and zip archives and Foldcomp databases, read in place. No member is ever written out."""

import functools
import hashlib
import os
import shutil
import tarfile
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, ClassVar

from distgraph.errors import InputError
from distgraph.io import compression, formats, ids, limits, remote
from distgraph.io.entries import Contents, Entry, Slice, Source, Unreadable, fail, seems_structure
from distgraph.io.structures import parse

_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_ENCRYPTED = 0x1
_NESTED = "an archive inside an archive is not read; unpack the outer one"
_LINK = "a link or sparse file inside an archive is not read"


def is_archive(head: bytes) -> bool:
    """Whether a file that begins so, once decompressed, is a tar or a zip."""
    return head.startswith(_ZIP_MAGIC) or head[257:262] == b"ustar"


def list_archive(path: str, size: int) -> Iterator[Source]:
    """A source for each member; or, if members cannot be reached one by one, for the whole."""
    with compression.explaining_failures(), Path(path).open("rb") as file:
        start = file.peek(8)
        if start.startswith(compression.MAGIC):
            yield Stream(path, size)
        elif start.startswith(_ZIP_MAGIC):
            with zipfile.ZipFile(file) as archive:
                for location, index, member in _zip_members(archive, path):
                    yield ZipMember(location, member.file_size, path, index)
        else:
            for location, header, fault in _tar_members(_BoundedReader(file, size), path):
                if fault:
                    yield Unreadable(location, 0, fault)
                else:
                    yield Slice(location, header.size, path, header.offset_data)


def is_database(path: str) -> bool:
    return Path(f"{path}.index").is_file() and Path(f"{path}.dbtype").is_file()


def list_database(path: str) -> Iterator[Source]:
    """The entries of a Foldcomp database, from its index (key, offset, size) and its names."""
    locate = _Locator(path)
    try:
        with compression.explaining_failures():
            rows = _read_table(Path(f"{path}.index"))
            lookup = Path(f"{path}.lookup")
            names = {row[0]: row[1] for row in _read_table(lookup)} if lookup.exists() else {}
        for key, offset, size in rows:
            yield Slice(locate(names.get(key, key)), int(size), path, int(offset))
    except ValueError, IndexError:
        raise InputError("the index of this Foldcomp database is damaged") from None


def _read_table(path: Path) -> list[list[str]]:
    with path.open("rb") as file:
        text = compression.read_limited(file).decode(errors="replace")
    _check_members(text.count("\n"))
    return [line.split("\t") for line in text.splitlines() if line]


@dataclass(frozen=True, slots=True)
class ZipMember(Source):
    path: str
    index: int

    def read(self) -> bytes:
        with compression.explaining_failures():
            archive = _open_zip(self.path, Path(self.path).stat().st_mtime_ns, os.getpid())
        return _read_zipped(archive, archive.infolist()[self.index])


@functools.lru_cache(maxsize=2)
def _open_zip(path: str, modified: int, process: int) -> zipfile.ZipFile:
    """Each worker reads a zip's table of contents once, and not once for each member."""
    return zipfile.ZipFile(path)


@dataclass(frozen=True, slots=True)
class Stream(Source):
    """A compressed tar or a remote archive, read from start to end by one worker."""

    streamed: ClassVar[bool] = True

    def open(self) -> Contents:
        entries = self._read()
        return Contents(next(entries), entries)

    def _read(self) -> Iterator[Any]:
        """The digest, then the entries. As one generator, it closes its file however far it got."""
        with compression.explaining_failures(), self._local() as file:
            yield hashlib.file_digest(file, "sha256").hexdigest()
            size = file.tell()
            file.seek(0)
            start = file.peek(8)
            if start.startswith(_ZIP_MAGIC):
                entries = _zip_entries(file, self.location)
            else:
                entries = _tar_entries(compression.decompressing(file, start), self.location, size)
            if (first := next(entries, None)) is None:
                raise InputError("the archive holds no structure files")
            yield first
            yield from entries

    def _local(self) -> Any:
        if "://" not in self.location:
            return Path(self.location).open("rb")
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        with remote.opened(self.location) as stream:
            shutil.copyfileobj(stream, copy)
        copy.seek(0)
        return copy


def _zip_entries(file: IO[bytes], path: str) -> Iterator[Entry]:
    archive = zipfile.ZipFile(file)
    for location, _, member in _zip_members(archive, path):
        try:
            yield Entry(location, functools.partial(parse, _read_zipped(archive, member)))
        except InputError as error:
            yield Entry(location, functools.partial(fail, str(error)))


def _tar_entries(file: IO[bytes], path: str, size: int) -> Iterator[Entry]:
    reader = _BoundedReader(file, size)
    for location, header, fault in _tar_members(reader, path):
        if fault:
            yield Entry(location, functools.partial(fail, fault))
            continue
        data = reader.read(header.size)
        if len(data) < header.size:
            raise EOFError
        yield Entry(location, functools.partial(parse, data))
    while reader.read(2**20):  # The checksum is at the very end.
        pass


def _zip_members(archive: zipfile.ZipFile, path: str) -> Iterator[tuple[str, int, zipfile.ZipInfo]]:
    _check_members(len(archive.infolist()))
    locate = _Locator(path)
    for index, member in enumerate(archive.infolist()):
        name = member.filename.replace("\\", "/")
        kind = "stray" if member.is_dir() else ids.kind_of_path(name)
        if kind == "unknown" and not member.flag_bits & _ENCRYPTED:
            with archive.open(member) as stream:
                kind = _sniff(name, stream.read(formats.HEAD_BYTES))
        if kind != "stray":
            yield locate(name), index, member


def _read_zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if ids.kind_of_path(member.filename) == "archive":
        raise InputError(_NESTED)
    if member.flag_bits & _ENCRYPTED:
        raise InputError("encrypted; unpack the archive with its password")
    try:
        with compression.explaining_failures(), archive.open(member) as stream:
            return compression.read_limited(stream, member.file_size)
    except NotImplementedError as error:  # A method of compression that Python lacks.
        raise InputError(f"cannot be unzipped: {error}") from None


def _tar_members(reader: _BoundedReader, path: str) -> Iterator[tuple[str, tarfile.TarInfo, str]]:
    """Each wanted member's location, header and fault, if any, with `reader` at its data."""
    locate = _Locator(path)
    with tarfile.open(fileobj=reader, mode="r:", errors="replace") as archive:  # type: ignore[call-overload]
        for count, header in enumerate(iter(archive.next, None), 1):
            archive.members.clear()  # It would keep every header.
            _check_members(count)
            kind = "stray" if header.isdir() else ids.kind_of_path(header.name)
            regular = header.isreg() and not header.issparse()
            if kind == "unknown":
                kind = _sniff(header.name, reader.peek(header.size)) if regular else "stray"
            if kind != "stray":
                fault = _NESTED if kind == "archive" else "" if regular else _LINK
                yield locate(header.name), header, fault or compression.size_fault(header.size)
    if reader.last != bytes(tarfile.BLOCKSIZE):  # tarfile takes any bad header for the end.
        raise InputError("damaged or truncated archive: it breaks off without an end mark")


def _sniff(name: str, start: bytes) -> str:
    wanted = seems_structure(name.rpartition("/")[2], compression.plain_start(start))
    return "structure" if wanted else "stray"


def _check_members(count: int) -> None:
    if count > limits.MAX_MEMBERS:
        raise TooManyMembersError(f"more than the limit of {limits.MAX_MEMBERS:,} members")


class TooManyMembersError(InputError):
    """The whole archive is refused, where after damage the members before it stand."""


class _Locator:
    """Gives each member a location of its own, though an archive may list a name twice."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._seen: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        name = name.removeprefix("./").lstrip("/")
        self._seen[name] += 1
        return f"{self._path}{f'#{self._seen[name]}' if self._seen[name] > 1 else ''}/{name}"


class _BoundedReader:
    """A file that only moves forward, and refuses to unpack beyond the limits."""

    def __init__(self, file: IO[bytes], packed_size: int) -> None:
        self._file = file
        self._limit = max(limits.ALWAYS_UNPACKED, limits.MAX_EXPANSION * packed_size)
        self._position = 0
        self._ahead = b""
        self.last = b""

    def tell(self) -> int:
        return self._position

    def seek(self, position: int) -> None:
        if position < self._position:
            raise InputError("damaged archive: a member has a negative size")
        self._check(position)
        self._ahead = self._ahead[position - self._position :]
        self._position = position
        if not self._ahead:
            self._file.seek(position)

    def peek(self, size: int) -> bytes:
        self._ahead = self._file.read(min(size, formats.HEAD_BYTES))
        return self._ahead

    def read(self, size: int) -> bytes:
        compression.check_size(size)
        self._check(self._position + size)
        known, self._ahead = self._ahead[:size], self._ahead[size:]
        self.last = known + self._file.read(size - len(known))
        self._position += len(self.last)
        return self.last

    def _check(self, position: int) -> None:
        if position > self._limit:
            raise InputError(
                f"unpacks to more than the limit of {limits.MAX_EXPANSION} times its size"
            )
