"""One structure, from a file's bytes or from another library's object, to a protein."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from distgraph.errors import InputError
from distgraph.io import compression, formats
from distgraph.io.atoms import Atoms
from distgraph.io.residues import build_protein
from distgraph.structure.protein import Protein

_ASTRAL_LABEL = re.compile(rb"ASTRAL SCOPe?-sccs: *([a-z](?:\.\d+)+)")
_ASTRAL_HEADER_BYTES = 1024


class Parsed(NamedTuple):
    protein: Protein
    note: str  #: What a user should know of how the file was read, or empty.
    label: str  #: The SCOP family that an ASTRAL file names in its remarks, or empty.


def parse(data: bytes) -> Parsed:
    """Read the first model of a file in any format and compression."""
    data = compression.decompress(data)
    remark = _ASTRAL_LABEL.search(data, 0, _ASTRAL_HEADER_BYTES)
    return parse_atoms(formats.read_atoms(data), remark[1].decode() if remark else "")


def parse_atoms(atoms: Atoms, label: str = "") -> Parsed:
    protein, notes = build_protein(atoms)
    return Parsed(protein, "; ".join(notes), label)


def read_file(path: str | os.PathLike[str]) -> bytes:
    with compression.explaining_failures(), Path(path).open("rb", buffering=0) as file:
        return compression.read_limited(file, os.fstat(file.fileno()).st_size)


def read_protein(path: str | os.PathLike[str]) -> Protein:
    """The protein in one local file. Raises InputError, or NoProteinError if it holds none."""
    try:
        return parse(read_file(path)).protein
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
