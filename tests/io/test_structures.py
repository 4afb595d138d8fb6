import bz2
import gzip
import lzma
import random

import gemmi
import numpy as np
import pytest

from distgraph.errors import InputError, NoProteinError
from distgraph.io import limits
from distgraph.io.structures import parse, read_protein
from distgraph.structure.protein import HIP
from tests.io.samples import LINES, PDB, PROTEIN, assert_same, moved, number, pdb, put


def read(lines):
    return parse(pdb(lines)).protein


def mmcif(structure=None):
    structure = structure or gemmi.read_pdb_string(PDB)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string().encode()


def bare_cif(tags, chain="A"):
    header = "".join(f"_atom_site.{tag}\n" for tag in [*tags, "Cartn_x", "Cartn_y", "Cartn_z"])
    body = "".join(
        f"{line[12:16]} {line[17:20]} {chain} {line[22:26]} {line[30:54]}\n" for line in LINES
    )
    return f"loop_\n{header}{body}".encode()


def gro(lines=LINES):
    atoms = (
        f"{number(line):5}{line[17:20]:5}{line[12:16].strip():>5}{serial:5}"
        + "".join(f"{float(line[start : start + 8]) / 10:8.3f}" for start in (30, 38, 46))
        for serial, line in enumerate(lines, 1)
    )
    return "\n".join(["title", f"{len(lines):5}", *atoms, "   9.0   9.0   9.0", ""]).encode()


AUTHOR = ["auth_atom_id", "auth_comp_id", "auth_asym_id", "auth_seq_id"]
LABEL = ["label_atom_id", "label_comp_id", "label_asym_id", "label_seq_id"]
MODELS = pdb(["MODEL        1", *LINES, "ENDMDL", "MODEL        2", *LINES[:50], "ENDMDL"])
SPELLINGS = {
    "gzip": gzip.compress(PDB),
    "bzip2": bz2.compress(PDB),
    "xz": lzma.compress(PDB),
    "windows": PDB.replace(b"\n", b"\r\n"),
    "old mac": PDB.replace(b"\n", b"\r"),
    "byte-order mark": b"\xef\xbb\xbf" + PDB,
    "latin-1 title": b"TITLE     PROT\xc9INE\n" + PDB,
    "no end": "\n".join(LINES).encode(),
    "coordinates only": pdb(line[:54] for line in LINES),
    "old columns": pdb(line[:72] + "1ABC 276" for line in LINES),
    "left-aligned names": pdb(put(line[:66], 13, f"{line[12:16].strip():4}") for line in LINES),
    "all hetero": pdb(put(line, 1, "HETATM") for line in LINES),
    "models": MODELS,
    "models in mmCIF": mmcif(gemmi.read_pdb_string(MODELS)),
    "mmCIF": mmcif(),
    "mmCIF, windows": mmcif().replace(b"\n", b"\r\n"),
    "bare author columns": b"# a comment\ndata_x\n" + bare_cif(AUTHOR),
    "bare label columns": bare_cif(LABEL),
    "long author chain": bare_cif(AUTHOR, "a_long_chain"),
    "long label chain": bare_cif(LABEL, "a_long_chain"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_structure_however_it_is_written(spelling):
    parsed = parse(SPELLINGS[spelling])
    assert_same(parsed.protein)
    assert parsed.protein.numbers.tolist() == list(range(1, 41))
    assert set(parsed.protein.chains) == {"a_long_chain" if "long" in spelling else "A"}
    assert not parsed.note


def test_gro_gives_its_first_frame_in_angstroms():
    data = gro() + gro([moved(line, 5) for line in LINES])
    assert_same(parse(data.replace(b"\n", b"\r\n")).protein, tolerance=0.006)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (gzip.compress(b""), "empty"),
        (b"<!DOCTYPE html>\n<html>404</html>", "HTML"),
        (bytes(range(256)), "binary"),
        (b"Not found\n", "no atoms"),
        (PDB[: 81 * 100 + 40], "truncated"),
        (PDB[: 81 * 100 + 58], "truncated"),
        (gzip.compress(PDB)[:-100], "truncated"),
        (lzma.compress(PDB)[:-100], "truncated"),
        (bz2.compress(PDB)[:-100], "truncated"),
        (gzip.compress(PDB)[:-8] + bytes(8), "damaged"),
        (bare_cif(AUTHOR)[:-20], "truncated"),
        (b"data_x\n_cell.length_a 1\n", "no atom_site"),
        (gro()[:2000], "truncated"),
        (b"\x83\xa7encoder\xa5x", "truncated"),
        (pdb(put(line, 31, "     nan" * 3) for line in LINES), "NaN"),
        (pdb(put(line, 31, "   0.000" * 3) for line in LINES), "all zero"),
        (pdb(put(line, 31, "   1.000" * 3) for line in LINES), "one point"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_fails_with_its_name_and_cause(tmp_path, data, cause):
    (tmp_path / "x.pdb").write_bytes(data)
    with pytest.raises(InputError, match=rf"x\.pdb: .*{cause}") as caught:
        read_protein(tmp_path / "x.pdb")
    assert not isinstance(caught.value, NoProteinError)


def test_a_cut_between_lines_is_noted():
    assert "may be truncated" in parse(b"HEADER    X\n" + PDB[: 81 * 100]).note


@pytest.mark.parametrize("filler", ["     nan", "   0.000", "9999.999", "********"])
def test_unplaced_atoms_are_left_out_with_a_note(filler):
    parsed = parse(pdb(put(line, 31, filler * 3) if number(line) == 7 else line for line in LINES))
    assert parsed.protein.numbers.tolist() == [each for each in range(1, 41) if each != 7]
    assert "left out" in parsed.note


@pytest.mark.parametrize("interleaved", [True, False])
def test_the_first_conformer_is_taken_whatever_its_letter(interleaved):
    lines = []
    for residue in range(1, 41):
        first = [put(line, 17, "C") for line in LINES if number(line) == residue]
        second = [put(moved(line, 0.5), 17, "B") for line in first]
        if residue == 5:
            second = [put(line, 18, "TRP") for line in second]
        pairs = [line for pair in zip(first, second, strict=True) for line in pair]
        lines += pairs if interleaved else first + second
    assert_same(read(lines))


def test_geometry_and_not_numbering_makes_gaps():
    protein = read(
        put(line, 23, f"{20 - 3 * number(line):4}") for line in LINES if number(line) != 9
    )
    assert protein.numbers[:2].tolist() == [17, 14]
    assert np.flatnonzero(~protein.linked).tolist() == [0, 8]


def test_insertion_codes_tell_residues_apart():
    protein = read(
        put(line, 23, "   1" + " AB"[number(line) - 1]) if number(line) <= 3 else line
        for line in LINES
    )
    assert_same(protein)
    assert protein.insertions[:4].tolist() == ["", "A", "B", ""]


@pytest.mark.parametrize("between", [[], ["TER"]])
@pytest.mark.parametrize("serials", ["running", "restarting"])
def test_two_copies_in_one_unnamed_chain(between, serials):
    lines = [put(line, 22, " ") for line in [*LINES, *(moved(line, 50) for line in LINES)]]
    if serials == "running":
        lines = [put(line, 7, f"{serial:5}") for serial, line in enumerate(lines, 1)]
    protein, note, _ = parse(pdb([*lines[: len(LINES)], *between, *lines[len(LINES) :]]))
    if serials == "restarting" and not between:
        assert_same(protein)
        assert "residues repeat" in note
    else:
        assert protein.sequence == 2 * PROTEIN.sequence
        assert (~protein.linked).sum() == 2


def test_ligands_and_ions_are_no_residues():
    free = [put(moved(line, 30), 23, " 501") for line in LINES if number(line) == 3]
    hetero = [put(line, 1, "HETATM") for line in free]
    calcium = put(put(hetero[1], 13, "CA    CA"), 23, " 502")
    own_chain = [put(line, 22, "L") for line in free]
    cofactor = [put(put(moved(line, 9), 18, "SAH"), 23, " 503") for line in hetero]
    assert_same(read([*LINES, "TER", *hetero, calcium, *cofactor, *own_chain]))
    with pytest.raises(NoProteinError):
        read([*hetero, calcium])


def test_a_lone_residue_between_gaps_stays():
    assert len(read(line for line in LINES if number(line) not in (10, 11, 13, 14))) == 36


def renamed(name, residue=5):
    return [put(line, 18, name) if number(line) == residue else line for line in LINES]


@pytest.mark.parametrize(
    ("name", "letter"), [("MSE", "M"), ("DAL", "A"), ("CYX", "C"), ("SEC", "C"), ("ZZZ", "X")]
)
def test_residue_names(name, letter):
    assert read(renamed(name)).sequence[4] == letter


def test_the_header_names_the_parent_of_a_rare_residue():
    assert read(["MODRES 1ABC ZZZ A    5  TRP  RARE", *renamed("ZZZ")]).sequence[4] == "W"


@pytest.mark.parametrize("chain", "A ")
def test_a_name_of_four_letters_does_not_split_the_chain(chain):
    protein = read(put(line, 22, chain) for line in renamed("HISH"))
    assert protein.linked[1:].all()
    assert (protein.sequence[4], protein.tautomers[4]) == ("H", HIP)


def test_a_refined_model_with_a_predictors_title_has_no_plddt():
    assert np.isnan(read(["TITLE     ALPHAFOLD PREDICTION", *LINES]).plddt).all()
    even = (put(line, 61, f"{50 + number(line):6.2f}") for line in LINES)
    assert read(["TITLE     ALPHAFOLD PREDICTION", *even]).plddt.tolist() == list(range(51, 91))


def test_alpha_carbons_alone_make_a_trace():
    protein = read(line for line in LINES if line[12:16] == " CA ")
    np.testing.assert_array_equal(protein.ca, PROTEIN.ca)
    assert np.isfinite(protein.atoms).sum() == protein.ca.size


@pytest.mark.parametrize("data", [PDB, mmcif(), bare_cif(LABEL), gro()], ids=range(4))
def test_the_limit_on_atoms(monkeypatch, data):
    monkeypatch.setattr(limits, "MAX_ATOMS", 100)
    with pytest.raises(InputError, match="limit of 100"):
        parse(data)


@pytest.mark.parametrize("data", [PDB, mmcif(), gro(), gzip.compress(PDB)], ids=range(4))
def test_random_damage_gives_a_protein_or_an_input_error(data):
    generator = random.Random(0)
    failures = 0
    for _ in range(150):
        damaged = bytearray(data[: generator.choice([None, generator.randrange(1, len(data))])])
        for _ in range(generator.choice([1, 5, 200])):
            damaged[generator.randrange(len(damaged))] = generator.randrange(256)
        try:
            assert np.isfinite(parse(bytes(damaged)).protein.ca).all()
        except InputError:
            failures += 1
    assert failures
