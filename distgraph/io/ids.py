"""What a file's name says: the id of its structure, and whether it holds one at all."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

#: The start of the location of a structure that was given as an object. Its id follows a colon.
OBJECT = "object"

_COMPRESSED = r"(?:\.(?:gz|bz2|xz))?"
_FORMAT = r"\.(?:pdb\d*|ent|cif|mmcif|pdbx|bcif|gro|fcz)"
_SUFFIXES = re.compile(rf"(?<=[^/])(?:{_FORMAT})?{_COMPRESSED}\Z", re.IGNORECASE)
_STRUCTURE = re.compile(rf"{_FORMAT}{_COMPRESSED}\Z", re.IGNORECASE)
_ARCHIVE = re.compile(rf"\.(?:tar{_COMPRESSED}|tgz|tbz2?|txz|zip)\Z", re.IGNORECASE)
_STRAY = re.compile(
    r"\A\.|~\Z|\A(?:README|LICEN[CS]E|COPYING|NOTICE|Makefile|__MACOSX|Icon\r|.*SUMS)\Z"
    rf"|\.(?:md|rst|py|sh|log|bak|json|[ct]sv|xlsx?|png|pdf|html?|index|lookup|dbtype){_COMPRESSED}\Z",
    re.IGNORECASE,
)


def kind_of(name: str) -> Literal["structure", "archive", "stray", "unknown"]:
    """What a file of this name, met in a folder or an archive, is taken for."""
    if _STRAY.search(name):
        return "stray"
    if _STRUCTURE.search(name):
        return "structure"
    return "archive" if _ARCHIVE.search(name) else "unknown"


def kind_of_path(path: str) -> str:
    """The same for a relative path, whose folders may hide it."""
    *folders, name = path.split("/")
    return "stray" if any(map(is_hidden, folders)) else kind_of(name)


def is_hidden(folder: str) -> bool:
    return folder == "__MACOSX" or (folder.startswith(".") and folder not in (".", ".."))


def without_suffixes(path: str) -> str:
    """Drop the suffixes of format and compression. Other dots stay, as in `d1g7a.1`."""
    _, dot, last = path.rpartition(".")
    return _SUFFIXES.sub("", path, count=1) if dot and last[:1].isalpha() else path


def file_name(location: str) -> str:
    if location.startswith(("http://", "https://")):
        address = location.partition("?")[0]
        if kind_of(address.rpartition("/")[2]) != "archive":  # Else a member follows the query.
            location = address
    return location.rstrip("/").rpartition("/")[2]


def assign_ids(locations: Sequence[str]) -> list[tuple[str, str]]:
    """An id and a note for each location. Those that would share an id go by relative path."""
    plain = {location: _plain_id(location) for location in locations}
    sharing = defaultdict(list)
    for location, name in plain.items():
        sharing[name].append(location)
    assigned = {}
    for name, group in sharing.items():
        if len(group) == 1:
            assigned[group[0]] = name, ""
            continue
        common = posixpath.commonprefix(group).rfind("/") + 1
        for location in group:
            assigned[location] = location[common:], f"{len(group)} inputs would have the id {name}"
    # A relative path may in turn be another input's id, as `x.pdb` is that of `x.pdb.pdb`.
    uses = Counter(name for name, _ in assigned.values())
    for location, (name, note) in assigned.items():
        if note and uses[name] > 1:
            assigned[location] = location, note
    return [assigned[location] for location in locations]


def _plain_id(location: str) -> str:
    if location.startswith((f"{OBJECT}:", f"{OBJECT}#")):
        return location.partition(":")[2]
    return without_suffixes(file_name(location))
