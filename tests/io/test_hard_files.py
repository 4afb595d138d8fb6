"""Real files, against the counts in their index and against other libraries."""

from dataclasses import replace

import gemmi
import numpy as np
import pytest

from distgraph.energy.interactions import compute_interactions
from distgraph.errors import InputError
from distgraph.graphlets.graph import energy_graph
from distgraph.io.formats import read_atoms
from distgraph.io.residues import build_protein
from distgraph.io.structures import parse, read_protein
from distgraph.settings.graphs import EnergyOptions
from distgraph.structure.protein import ATOM_NAMES, HID, HIP
from tests.commands import rows
from tests.io.samples import assert_same, put, read_all
from tests.shared_data import data_file, data_set

ALPHAFOLD = "AF-Q5VSL9-F1-model_v4"


def hard(name):
    return data_file("hard") / name


def test_every_file_has_its_number_of_residues():
    found = read_all(data_file("hard"))
    for row in rows(hard("INDEX.tsv")):
        path = str(hard(row["file"]))
        counts = [found.pop(each) for each in list(found) if f"{each}/".startswith(f"{path}/")]
        if row["protein_residues"] == "0":
            assert counts[0].startswith("no protein")
        else:
            assert sum(counts) == int(row["protein_residues"].strip("-") or 0), row["file"]
    assert not found


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1aki.pdb", "1aki.cif"),
        ("1aki.pdb", "1aki.bcif"),
        ("1aki.pdb", "1aki.gro"),
        ("1A8O.pdb", "1A8O.cif"),
        ("1LCD.pdb", "1LCD.cif"),
        ("1GBT.cif", "1gbt.bcif.gz"),
        ("3JQH.cif", "3jqh.bcif.gz"),
        (f"{ALPHAFOLD}.pdb", f"{ALPHAFOLD}.cif"),
    ],
)
def test_formats_give_one_protein_and_one_graph(first, second):
    one, other = read_protein(hard(first)), read_protein(hard(second))
    assert_same(one, other, tolerance=0.006 if second.endswith(".gro") else 1e-4)
    assert one.numbers.tolist() == other.numbers.tolist()
    assert one.insertions.tolist() == other.insertions.tolist()
    np.testing.assert_allclose(one.plddt, other.plddt)
    graphs = [
        energy_graph(compute_interactions(each, EnergyOptions()), "strands")
        for each in (one, other)
    ]
    assert graphs[0].labels.tolist() == graphs[1].labels.tolist()
    assert graphs[0].edges.tolist() == graphs[1].edges.tolist()


@pytest.mark.parametrize("name", ["1orc.pdb", "1o1z.pdb", "6WQA.cif", "1dix.pdb", "3nch.pdb.gz"])
def test_atoms_are_those_of_gemmis_first_conformer(name):
    structure = gemmi.read_structure(str(hard(name)))
    structure.setup_entities()
    structure.remove_ligands_and_waters()
    structure.remove_alternative_conformations()
    residues = [(chain.name, residue) for chain in structure[0] for residue in chain]
    protein = read_protein(hard(name))
    assert len(protein) == len(residues)
    for index, (chain, residue) in enumerate(residues):
        assert protein.describe([index]) == f"{chain}:{residue.seqid}"
        positions = {atom.name: atom.pos.tolist() for atom in residue}
        expected = [positions.get(each, [np.nan] * 3) for each in ATOM_NAMES[protein.types[index]]]
        np.testing.assert_allclose(protein.atoms[index, : len(expected)], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "tautomer"),
    [("adk_open.pdb", HID), ("1am7_protein.pdb", HID), ("1A8O.pdb", None), ("bpti.pdb", None)],
)
def test_other_names_fill_every_slot(name, tautomer):
    protein = read_protein(hard(name))
    present = np.isfinite(protein.atoms[:, :, 0]).sum(axis=1)
    assert present.tolist() == [len(ATOM_NAMES[kind]) for kind in protein.types]
    assert "X" not in protein.sequence
    assert tautomer is None or tautomer in protein.tautomers


def test_modified_residues_take_their_parents():
    villin = read_protein(hard("villin_folded.gro.bz2"))
    assert "X" not in villin.sequence
    assert HIP in villin.tautomers
    assert read_protein(hard("1pfe.cif.gz")).sequence[:2] == "SA"


def test_foldcomp_keeps_sequence_and_confidence():
    pytest.importorskip("foldcomp")
    packed, plain = read_protein(hard("test_af.fcz")), read_protein(hard("test_af.pdb"))
    assert_same(packed, plain, tolerance=1.0)
    np.testing.assert_allclose(packed.plddt, plain.plddt, atol=0.5)


def test_foldcomp_data_that_is_cut_or_junk_never_reaches_the_library():
    whole = hard("test_af.fcz").read_bytes()
    for data in [*(whole[:end] for end in range(4, len(whole))), b"FCMP" + b"\xff" * 3000]:
        with pytest.raises(InputError, match="does not fit its header"):
            parse(data)


@pytest.mark.parametrize("scale", [1, 0.01])
@pytest.mark.parametrize("header", [True, False])
def test_plddt_on_either_scale(scale, header):
    lines = [
        put(line, 61, f"{float(line[60:66]) * scale:6.4f}"[:6]) if line.startswith("ATOM") else line
        for line in hard(f"{ALPHAFOLD}.pdb").read_text().splitlines()
        if header or line.startswith("ATOM")
    ]
    parsed = parse("\n".join(lines).encode())
    assert (parsed.protein.plddt < 50).sum() == 127
    assert ("pLDDT" in parsed.note) != header


def test_an_experimental_method_overrules_the_values():
    data = b"EXPDTA    ELECTRON MICROSCOPY\n" + hard(f"{ALPHAFOLD}.pdb").read_bytes()
    assert np.isnan(parse(data).protein.plddt).all()


@pytest.mark.parametrize("name", ["scop40mini", "scope-folds", "cath-small"])
def test_b_factors_are_never_taken_for_plddt(name):
    for path in data_set(name).iterdir():
        protein, _ = build_protein(replace(read_atoms(path.read_bytes()), origin="unstated"))
        assert np.isnan(protein.plddt).all(), path.name


def test_astral_remarks_give_the_published_labels():
    for row in rows(data_file("scop40mini-labels.tsv"))[::25]:
        parsed = parse((data_set("scop40mini") / f"{row['id']}.ent").read_bytes())
        assert parsed.label == row["sccs"]
