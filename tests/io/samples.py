"""Small structure files, made from a bundled chain."""

import gzip
import io
import tarfile
from pathlib import Path

import gemmi
import numpy as np

import distgraph
from distgraph.errors import InputError
from distgraph.io.sources import list_sources
from distgraph.io.structures import parse

_FIRST = min((Path(distgraph.__file__).parent / "examples" / "structures").iterdir())


def _tidy_chain():
    structure = gemmi.read_pdb_string(gzip.decompress(_FIRST.read_bytes()))
    structure.remove_alternative_conformations()
    structure.remove_hydrogens()
    chain = structure[0][0]
    del chain[40:]
    chain.name = "A"
    for number, residue in enumerate(chain, 1):
        residue.seqid = gemmi.SeqId(number, " ")
    lines = structure.make_pdb_string().splitlines()
    return [line for line in lines if line.startswith(("ATOM", "HETATM")) and line[21] == "A"]


#: The atom lines of 40 residues, numbered from 1 in chain A.
LINES = _tidy_chain()


def pdb(lines=LINES):
    return "\n".join([*lines, "END", ""]).encode()


PDB = pdb()
PROTEIN = parse(PDB).protein


def put(line, column, text):
    """Overwrite a line from a column, counted from 1 as the PDB format does."""
    return line[: column - 1] + text + line[column - 1 + len(text) :]


def number(line):
    return int(line[22:26])


def moved(line, shift):
    return put(line, 31, f"{float(line[30:38]) + shift:8.3f}")


def assert_same(protein, expected=PROTEIN, tolerance=1e-4):
    assert protein.sequence == expected.sequence
    np.testing.assert_allclose(protein.atoms, expected.atoms, atol=tolerance)


def tar(members, mode="w"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, data in members:
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return buffer.getvalue()


def read_all(inputs, skip=None):
    """The number of residues, or the cause of failure, at each location."""
    found = {}
    for source in list_sources(inputs, skip).sources:
        try:
            for entry in source.open().entries:
                try:
                    found[entry.location] = len(entry.parse().protein)
                except InputError as error:
                    found[entry.location] = str(error)
        except InputError as error:
            found[source.location] = str(error)
    return found


def below(folder, found):
    return {location.removeprefix(f"{folder}/"): value for location, value in found.items()}
