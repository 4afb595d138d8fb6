import itertools
import math
import platform
import re
import subprocess
import sys
from dataclasses import replace

import numba
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from distgraph.energy import interactions, pairs
from distgraph.energy.interactions import compute_interactions
from distgraph.energy.model import build_model
from distgraph.errors import UnsuitableError
from distgraph.settings.graphs import EnergyOptions
from distgraph.structure.protein import CA, HID, HIP
from tests.energy.openmm_oracle import interaction
from tests.energy.proteins import (
    CYTOCHROME,
    DEHYDROGENASE,
    TRYPSIN,
    bundled,
    hard,
    join,
    lattice,
    take,
    with_atoms,
)

DEFAULT = EnergyOptions()
# Our options, and the same as OpenMM takes them, in nanometres.
VARIANTS = {
    "plain": (EnergyOptions(dielectric="constant", clash_cap=math.inf), {}),
    "4r": (EnergyOptions(dielectric="distance"), {"cap": 2, "coulomb": "q/(40*r^2)"}),
    "water": (
        EnergyOptions(dielectric="constant", permittivity=80, clash_cap=0.1),
        {"cap": 0.1, "coulomb": "q/(80*r)"},
    ),
}


def assert_agrees(protein, variant, element_pairs):
    options, arguments = VARIANTS[variant]
    ours = compute_interactions(protein, options)
    model = build_model(protein, ours)
    for one, other in element_pairs(ours, model):
        expected = interaction(model, one, other, **arguments)
        assert ours.total[one, other] == pytest.approx(expected, rel=1e-4, abs=1e-3)


def all_pairs(elements, _):
    return itertools.combinations(range(len(elements)), 2)


def bonded_pairs(elements, model):
    owners = np.searchsorted(elements.last, model.residues[model.bonded[:, :2]])
    assert len(owners)
    return np.unique(owners, axis=0)


@pytest.mark.parametrize("variant", VARIANTS)
def test_energies_agree_with_openmm(variant):
    assert_agrees(bundled(CYTOCHROME), variant, all_pairs)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    "name",
    [
        pytest.param("1GBT.cif", id="disulfides"),
        pytest.param("adk_open.pdb", id="peptide bond"),
        pytest.param("1o1z.pdb", id="another peptide bond"),
    ],
)
def test_bonded_elements_agree_with_openmm(name, variant):
    assert_agrees(hard(name), variant, bonded_pairs)


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_bundled_trypsin_agrees_with_openmm(variant):
    assert_agrees(bundled(TRYPSIN), variant, bonded_pairs)


def test_a_disulfide_counts_alike_in_any_tile():
    """Other chains between the two halves push the partner far along the atom table."""
    lysozyme = hard("1aki.pdb")
    bystander = with_atoms(hard("adk_open.pdb"), hard("adk_open.pdb").atoms + 100)
    split = join([take(lysozyme, slice(70)), bystander, take(lysozyme, slice(70, None))])
    assert_agrees(split, "plain", bonded_pairs)


@pytest.mark.parametrize("tautomer", [HID, HIP])
def test_named_histidines_agree_with_openmm(tautomer):
    usual = take(bundled(DEHYDROGENASE), slice(120))
    named = replace(usual, tautomers=np.full(len(usual), tautomer, np.uint8))
    before, after = (compute_interactions(each, DEFAULT).total for each in (usual, named))
    most_changed = np.unravel_index(np.abs(after - before).argmax(), after.shape)
    assert after[most_changed] != pytest.approx(before[most_changed], abs=0.01)
    assert_agrees(named, "plain", lambda *_: [sorted(most_changed)])


@pytest.mark.parametrize("variant", VARIANTS)
def test_moving_a_structure_leaves_its_energies(variant):
    protein, options = bundled(TRYPSIN), VARIANTS[variant][0]
    expected = compute_interactions(protein, options)
    for turn in Rotation.random(5, rng=0).as_matrix():
        moved = compute_interactions(with_atoms(protein, protein.atoms @ turn + 150), options)
        assert moved.string == expected.string
        np.testing.assert_allclose(moved.total, expected.total, rtol=1e-3, atol=5e-3)


def test_copies_in_a_complex_have_the_energies_of_one():
    one = compute_interactions(bundled(CYTOCHROME), DEFAULT)
    many = compute_interactions(lattice(bundled(CYTOCHROME), 30), DEFAULT)
    assert len(many) == 30 * len(one)
    np.testing.assert_array_equal(many.total, many.total.T)
    for start in range(0, len(many), len(one)):
        block = slice(start, start + len(one))
        np.testing.assert_allclose(many.total[block, block], one.total, atol=5e-3)


@pytest.mark.parametrize("variant", VARIANTS)
def test_coincident_atoms_give_finite_energies(variant):
    doubled = join([bundled(CYTOCHROME)] * 2)
    assert np.isfinite(compute_interactions(doubled, VARIANTS[variant][0]).total).all()


@pytest.mark.parametrize(("residues", "elements"), [(1, 0), (3, 0), (18, 1)])
def test_short_chains(residues, elements):
    found = compute_interactions(take(hard("1aki.pdb"), slice(residues)), DEFAULT)
    assert found.total.tolist() == np.zeros((elements, elements)).tolist()


def test_a_bare_trace_is_unsuitable():
    protein = bundled(CYTOCHROME)
    atoms = np.full_like(protein.atoms, np.nan)
    atoms[:, CA] = protein.ca
    with pytest.raises(UnsuitableError, match="lack backbone atoms"):
        compute_interactions(replace(protein, atoms=atoms), DEFAULT)


def test_too_many_elements_are_refused(monkeypatch):
    monkeypatch.setattr(interactions, "MOST_ELEMENTS", 5)
    with pytest.raises(UnsuitableError, match="--split-chains"):
        compute_interactions(bundled(TRYPSIN), DEFAULT)


def test_parameters_load_without_importing_openmm():
    code = (
        "import sys, distgraph.energy.forcefield as f; f.ff14sb(); print('openmm' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="reads x86 assembly")
def test_the_pair_loop_is_vectorised():
    # Cached kernels keep no assembly, so compile afresh.
    sweep = numba.jit(**pairs.sweep.targetoptions)(pairs.sweep.py_func)
    sweep(np.zeros((6, 1), np.float32), 0, np.zeros(0, np.float32), 0, np.float32(2), True)
    (assembly,) = sweep.inspect_asm().values()
    assert re.search(r"divps", assembly)
    assert re.search(r"sqrtps", assembly)
