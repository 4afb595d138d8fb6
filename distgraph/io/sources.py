"""From what a user names as input to the list of sources. No structure is parsed here."""

import glob
import os
import stat
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import gemmi

from distgraph.errors import InputError, UsageError
from distgraph.io import archives, compression, formats, ids, remote
from distgraph.io.atoms import from_biotite, from_gemmi
from distgraph.io.entries import (
    Contents,
    Entry,
    InMemory,
    Piped,
    Source,
    Unreadable,
    Url,
    seems_structure,
)
from distgraph.io.store import find_store
from distgraph.io.text import read_text

__all__ = ["Contents", "Entry", "Inputs", "Listing", "Source", "list_sources"]

#: A path, glob, URL, @list or gemmi or biotite structure; several; or structures by their ids.
Inputs = str | os.PathLike[str] | Iterable[Any] | Mapping[str, Any] | gemmi.Structure

#: About what an atom takes in a PDB file, so that objects are batched as files are.
_BYTES_PER_ATOM = 81


class Listing(NamedTuple):
    sources: list[Source]
    stores: list[Path]


def list_sources(inputs: Inputs, skip: Path | None = None) -> Listing:
    """Expand paths, globs, URLs, @lists and structure objects. `skip` is a folder to pass over."""
    lister = _Lister(skip)
    if isinstance(inputs, Mapping):
        for name, structure in inputs.items():
            lister.add_object(structure, str(name))
    else:
        single = isinstance(inputs, str | os.PathLike) or _is_structure(inputs)
        for number, item in enumerate(
            [inputs] if single or not isinstance(inputs, Iterable) else inputs, 1
        ):
            if isinstance(item, str | os.PathLike):
                lister.add_argument(item)
            else:
                lister.add_object(item, getattr(item, "name", "") or f"structure_{number}")
    return Listing([lister.sources[each] for each in sorted(lister.sources)], sorted(lister.stores))


def _is_structure(value: Any) -> bool:
    return isinstance(value, gemmi.Structure) or hasattr(value, "get_annotation")


class _Lister:
    def __init__(self, skip: Path | None) -> None:
        self.sources: dict[str, Source] = {}
        self.stores: set[Path] = set()
        self._skip = skip and skip.resolve()
        self._objects: Counter[str] = Counter()

    def add_argument(self, argument: str | os.PathLike[str]) -> None:
        text = os.fspath(argument)
        if text.startswith("@") and not os.path.lexists(text):
            self._add_list(Path(text[1:]).expanduser())
        elif not self._add_named(text):
            raise UsageError(
                f"{text}: {'nothing matches' if '*' in text else 'no such file or folder'}"
            )

    def add_object(self, structure: Any, name: str) -> None:
        if not _is_structure(structure):
            raise UsageError(
                f"{name}: expected a gemmi or biotite structure, not {type(structure).__name__}"
            )
        self._objects[name] += 1
        repeat = f"#{self._objects[name]}" if self._objects[name] > 1 else ""
        location = f"{ids.OBJECT}{repeat}:{name}"
        try:
            if isinstance(structure, gemmi.Structure):
                atoms = from_gemmi(structure.clone(), formats.origin_of(structure))
            else:
                atoms = from_biotite(structure)
            self._add(InMemory(location, len(atoms) * _BYTES_PER_ATOM, atoms))
        except (InputError, RuntimeError) as error:
            self._add(Unreadable(location, 0, str(error)))

    def _add(self, source: Source) -> None:
        self.sources[source.location] = source

    def _add_list(self, path: Path) -> None:
        """A relative line is looked for beside the list, and then in the working folder."""
        for line in map(str.strip, read_text(path).splitlines()):
            name = line.strip('"')
            if name and not name.startswith("#"):
                beside = str(path.parent / name)
                if not (("://" not in name and self._add_named(beside)) or self._add_named(name)):
                    self._add(
                        Unreadable(_absolute(name), 0, f"no such file, though {path} lists it")
                    )

    def _add_named(self, text: str) -> bool:
        """Add what a path, glob or URL stands for. False if that is nothing."""
        if text.startswith("file://"):
            from urllib.request import url2pathname

            text = url2pathname(urlsplit(text).path)
        if "://" in text:
            return self._add_remote(text)
        path = _absolute(text)
        if text and os.path.lexists(path):
            self._add_path(path, named=True)
            return True
        matches = glob.glob(os.path.expanduser(text), recursive=True)  # noqa: PTH111, PTH207
        for match in map(_absolute, matches):
            # `out/*.pdb` is meant as it is, but `**/*.pdb` is not meant to reach the results.
            results = (
                self._skip
                and not path.startswith(str(self._skip))
                and Path(match).is_relative_to(self._skip)
            )
            if not results and "__MACOSX" not in match:
                self._add_path(match, named=False)
        return bool(matches)

    def _add_remote(self, url: str) -> bool:
        try:
            files = remote.list_files(url)
        except InputError as error:
            self._add(Unreadable(url, 0, str(error)))
            return True
        for location, size in files.items():
            name = ids.file_name(location.partition("?")[0])
            kind = ids.kind_of(name) if location == url else ids.kind_of_path(location)
            if kind == "archive":
                self._add(archives.Stream(location, size))
            elif location == url or kind == "structure" or (kind == "unknown" and "." not in name):
                self._add(Url(location, size))
        return bool(files)

    def _add_path(self, path: str, named: bool, above: tuple[Path, ...] = ()) -> None:
        """A file that the user has `named` is tried whatever it seems to be."""
        name = path.rpartition(os.sep)[2]
        kind = ids.kind_of(name)
        found: list[Source] = []
        try:
            with compression.explaining_failures():
                status = os.stat(path)  # noqa: PTH116
                if stat.S_ISDIR(status.st_mode):
                    kind = "structure"
                    if named or not ids.is_hidden(name):
                        self._add_folder(Path(path), named, above)
                elif not stat.S_ISREG(status.st_mode):
                    found.extend(_list_pipe(path) if named else ())
                elif named or kind != "stray":
                    found.extend(_list_file(path, status.st_size, kind, named))
        except InputError as error:
            if isinstance(error, archives.TooManyMembersError):
                found.clear()
            if named or kind != "stray":
                found.append(Unreadable(path, 0, str(error)))
        for source in found:
            self._add(source)

    def _add_folder(self, folder: Path, named: bool, above: tuple[Path, ...]) -> None:
        real = folder.resolve()
        if store := find_store(folder):
            if named and (real != self._skip or not self._has_inputs(folder)):
                self.stores.add(store)
                return
            if not named:
                return
        if real not in above and (named or real != self._skip):  # A link may lead back up.
            for name in os.listdir(folder):  # noqa: PTH208
                self._add_path(f"{folder}{os.sep}{name}", False, (*above, real))

    @staticmethod
    def _has_inputs(folder: Path) -> bool:
        """Whether an output folder is the folder of the structures as well."""
        return any(ids.kind_of(path.name) in ("structure", "archive") for path in folder.iterdir())


def _absolute(path: str) -> str:
    """Links are not followed, since a link's own name gives the id."""
    return os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111


def _list_pipe(path: str) -> Iterator[Source]:
    with Path(path).open("rb") as pipe:
        data = compression.read_limited(pipe)
    yield Piped(path, len(data), data)


def _list_file(path: str, size: int, kind: str, named: bool) -> Iterator[Source]:
    if kind == "structure":
        yield Source(path, size)
        return
    if kind != "archive":
        with Path(path).open("rb") as file:
            head = compression.plain_start(file.read(formats.HEAD_BYTES))
        if head.startswith(formats.FOLDCOMP_MAGIC) and archives.is_database(path):
            yield from archives.list_database(path)
            return
        if not (named and archives.is_archive(head)):
            # The companions of a database, as a shell's `db*` names them, are no structures.
            companion = archives.is_database(path.rpartition(".")[0] or path) and kind == "stray"
            if (named and not companion) or seems_structure(Path(path).name, head):
                yield Source(path, size)
            return
    members = archives.list_archive(path, size)
    if first := next(members, None):
        yield first
        yield from members
    elif named:
        raise InputError("the archive holds no structure files")
