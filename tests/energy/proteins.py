"""Real proteins, and copies of them that are moved, cut or multiplied."""

import functools
from dataclasses import fields, replace

import numpy as np

from distgraph.io.structures import read_protein
from distgraph.pipeline.run import EXAMPLES
from distgraph.structure.protein import CA, Protein
from tests.shared_data import data_file

CYTOCHROME, TRYPSIN, DEHYDROGENASE = "1cih", "1a0j_A", "1a5z_A"


@functools.cache
def bundled(name):
    return read_protein(EXAMPLES / "structures" / f"{name}.pdb.gz")


@functools.cache
def hard(name):
    return read_protein(data_file(f"hard/{name}"))


def with_atoms(protein, atoms):
    atoms = atoms.astype(np.float32)
    return replace(protein, atoms=atoms, ca=atoms[:, CA].copy())


def take(protein, residues):
    return Protein(**{f.name: getattr(protein, f.name)[residues] for f in fields(Protein)})


def join(proteins):
    """One complex, with a chain for each protein."""
    parts = [replace(each, chains=np.full(len(each), str(n))) for n, each in enumerate(proteins)]
    return Protein(
        **{f.name: np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Protein)}
    )


def lattice(protein, copies, spacing=70):
    corners = np.column_stack(np.unravel_index(np.arange(copies), (99, 5, 5))) * spacing
    return join([with_atoms(protein, protein.atoms + corner) for corner in corners])
