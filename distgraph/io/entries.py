"""Sources: small descriptions of where structures lie, which a worker opens for itself."""

import functools
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple, NoReturn

import numpy as np

from distgraph.errors import InputError
from distgraph.io import compression, formats, remote
from distgraph.io.atoms import Atoms
from distgraph.io.ids import without_suffixes
from distgraph.io.structures import Parsed, parse, parse_atoms, read_file


class Entry(NamedTuple):
    """One structure, not yet parsed. `parse` raises InputError or NoProteinError."""

    location: str
    parse: Callable[[], Parsed]


class Contents(NamedTuple):
    digest: str  #: Of the raw content, so that it is known before any parsing.
    entries: Iterator[Entry]


@dataclass(frozen=True, slots=True)
class Source:
    """A local file with one structure. Subclasses fetch the bytes from elsewhere."""

    location: str  #: Unique and absolute. A member's is that of its archive, a slash and its name.
    size: int  #: In bytes; an estimate where asking would be slow.

    #: Whether it yields many structures, which only one pass from its start can reach.
    streamed: ClassVar[bool] = False

    def open(self) -> Contents:
        data = self.read()
        entry = Entry(self.location, functools.partial(parse, data))
        return Contents(hashlib.sha256(data).hexdigest(), iter([entry]))

    def read(self) -> bytes:
        return read_file(self.location)


@dataclass(frozen=True, slots=True)
class Url(Source):
    def read(self) -> bytes:
        with remote.opened(self.location) as stream:
            return compression.read_limited(stream)


@dataclass(frozen=True, slots=True)
class Slice(Source):
    """A member of a plain tar, or an entry of a Foldcomp database."""

    path: str
    offset: int

    def read(self) -> bytes:
        compression.check_size(self.size)
        with compression.explaining_failures(), Path(self.path).open("rb") as file:
            file.seek(self.offset)
            data = file.read(self.size)
        if len(data) < self.size:
            raise InputError("truncated: the archive ends within this member")
        return data


@dataclass(frozen=True, slots=True)
class Piped(Source):
    """What was read from a pipe, which no worker could open again."""

    data: bytes

    def read(self) -> bytes:
        return self.data


@dataclass(frozen=True, slots=True)
class InMemory(Source):
    atoms: Atoms

    def open(self) -> Contents:
        digest = hashlib.sha256()
        for value in vars(self.atoms).values():
            digest.update(
                value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
            )
        entry = Entry(self.location, functools.partial(parse_atoms, self.atoms))
        return Contents(digest.hexdigest(), iter([entry]))


@dataclass(frozen=True, slots=True)
class Unreadable(Source):
    """Something whose fault showed while listing. It still gets its row among the structures."""

    cause: str

    def read(self) -> bytes:
        fail(self.cause)


def fail(cause: str) -> NoReturn:
    raise InputError(cause)


def seems_structure(name: str, head: bytes) -> bool:
    """Judge a file whose name says nothing by the start of its decompressed content.

    Where structures have no suffix, as CATH's, an empty file or an error page is one gone wrong.
    """
    broken = not head or formats.is_markup(head)
    return formats.is_structure(head) or (broken and "." not in without_suffixes(name))
