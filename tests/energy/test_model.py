from dataclasses import replace

import numpy as np
import openmm
import pytest
from openmm import unit
from scipy.spatial import KDTree

from distgraph.energy.forcefield import TEMPLATES
from distgraph.energy.model import build_model, find_disulfides
from distgraph.structure.elements import find_elements
from distgraph.structure.protein import ATOM_SLOTS, CB, UNKNOWN
from tests.energy.openmm_oracle import build_system, build_topology
from tests.energy.proteins import (
    CYTOCHROME,
    DEHYDROGENASE,
    TRYPSIN,
    bundled,
    hard,
    lattice,
    with_atoms,
)
from tests.shared_data import data_file


def model_of(protein):
    return build_model(protein, find_elements(protein))


@pytest.mark.parametrize("name", [CYTOCHROME, TRYPSIN, DEHYDROGENASE])
def test_hydrogens_have_the_force_fields_lengths_and_angles(name):
    model = model_of(bundled(name))
    hydrogen = model.slots >= ATOM_SLOTS
    system = build_system(build_topology(model, np.arange(len(model.xyz))))
    forces = {type(force): force for force in system.getForces()}
    bonds, angles = forces[openmm.HarmonicBondForce], forces[openmm.HarmonicAngleForce]

    length_errors = [
        np.linalg.norm(model.xyz[a] - model.xyz[b]) - length.value_in_unit(unit.angstrom)
        for a, b, length, _ in map(bonds.getBondParameters, range(bonds.getNumBonds()))
        if hydrogen[[a, b]].any()
    ]
    assert len(length_errors) == hydrogen.sum()
    assert np.abs(length_errors).max() < 1e-6

    angle_errors = []
    for a, apex, b, ideal, _ in map(angles.getAngleParameters, range(angles.getNumAngles())):
        if hydrogen[[a, b]].any():
            u, v = model.xyz[[a, b]] - model.xyz[apex]
            angle = np.degrees(np.arccos(u @ v / np.linalg.norm(u) / np.linalg.norm(v)))
            angle_errors.append(abs(angle - ideal.value_in_unit(unit.degree)))
    assert np.mean(angle_errors) < 2
    assert max(angle_errors) < 15


def test_hydrogens_lie_where_a_simulation_package_put_them():
    """The file has hydrogens of its own. Only those that can rotate may differ much."""
    lines = data_file("hard/adk_open.pdb").read_text().splitlines()
    theirs = [
        [float(line[at : at + 8]) for at in (30, 38, 46)]
        for line in lines
        if line.startswith("ATOM") and line[12:16].strip().startswith("H")
    ]
    model = model_of(hard("adk_open.pdb"))
    distances, _ = KDTree(theirs).query(model.xyz[model.slots >= ATOM_SLOTS])
    assert np.median(distances) < 0.1
    assert np.mean(distances < 0.5) > 0.95


def test_disulfides_of_lysozyme():
    protein = hard("1aki.pdb")
    expected = [[6, 127], [30, 115], [64, 80], [76, 94]]
    assert protein.numbers[find_disulfides(protein)].tolist() == expected
    assert len(find_disulfides(lattice(protein, 70))) == 70 * 4


def test_whole_residues_have_their_charge_at_ph_7():
    protein = bundled(TRYPSIN)
    model = model_of(protein)
    net = np.bincount(model.residues, model.charges)
    formal = {"K": 1, "R": 1, "D": -1, "E": -1}
    for residue in set(model.residues):
        assert net[residue] == pytest.approx(formal.get(protein.sequence[residue], 0), abs=1e-3)


@pytest.mark.parametrize("first_lost", [CB, CB + 1, CB + 3])
def test_truncated_side_chains_are_neutral(first_lost):
    protein = bundled(CYTOCHROME)
    atoms = protein.atoms.copy()
    atoms[:, first_lost:] = np.nan
    model = model_of(with_atoms(protein, atoms))
    assert np.isfinite(model.xyz).all()
    np.testing.assert_allclose(np.bincount(model.residues, model.charges), 0, atol=1e-3)


def test_an_unknown_residue_is_an_alanine():
    protein = bundled(CYTOCHROME)
    types = np.where(protein.types == TEMPLATES.index("ALA"), UNKNOWN, protein.types)
    unknown, known = model_of(replace(protein, types=types.astype(np.uint8))), model_of(protein)
    np.testing.assert_array_equal(unknown.xyz, known.xyz)
    np.testing.assert_array_equal(unknown.charges, known.charges)
