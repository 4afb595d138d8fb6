"""What the names of residues and atoms mean, in the PDB and in simulation programs."""

from collections.abc import Mapping

import gemmi
import numpy as np

from distgraph.io.atoms import pack, unpack
from distgraph.structure.protein import (
    AMINO_ACIDS,
    ATOM_NAMES,
    HID,
    HIE,
    HIP,
    RESIDUE_NAMES,
    UNKNOWN,
    O,
)

#: How a residue's name is known: as a standard amino acid, as a modified one, or not at all.
STANDARD, MODIFIED, UNLISTED = range(3)

#: Protonation and bonding states, as AMBER, CHARMM and GROMACS name them.
_STATES = {
    ("HIS", HIE): "HIE HSE HISE HISB",
    ("HIS", HID): "HID HSD HISD HISA HIS1",
    ("HIS", HIP): "HIP HSP HISP HISH",
    ("CYS", HIE): "CYX CYM CYN CYS1 CYS2 CYSH",
    ("ASP", HIE): "ASH ASPH ASPP",
    ("GLU", HIE): "GLH GLUH GLUP",
    ("LYS", HIE): "LYN LYP LSN LYSH LYSN",
    ("ARG", HIE): "ARN ARGN",
}
_PLAIN = {name: (name, HIE) for name in RESIDUE_NAMES} | {
    name: state for state, names in _STATES.items() for name in names.split()
}
#: The residue and tautomer of each name. AMBER marks a chain's ends as in NALA and CALA.
SPELLINGS = _PLAIN | {
    end + name: state for name, state in _PLAIN.items() if len(name) == 3 for end in "NC"
}
#: One-letter codes beyond the twenty: selenocysteine, pyrrolysine and the two ambiguous amides.
_NEAREST = {"U": "C", "O": "K", "B": "D", "Z": "E"}

_SORTED = sorted(SPELLINGS, key=lambda name: pack(name)[0])
_KEYS = pack(_SORTED)
_MEANINGS = np.array(
    [(RESIDUE_NAMES.index(SPELLINGS[name][0]), SPELLINGS[name][1], STANDARD) for name in _SORTED],
    np.uint8,
)

_SYNONYMS = {"ILE": {"CD": "CD1"}, "MET": {"SE": "SD"}, "CYS": {"SE": "SG"}}
_FIRST_TERMINAL_OXYGEN = ("OT1", "OC1", "O1")
#: The second oxygen of a free carboxyl group.
TERMINAL_OXYGENS = pack(["OXT", "OT2", "OC2", "O2"])


def _slot_table() -> tuple[np.ndarray, np.ndarray]:
    rows = [
        {name: slot for slot, name in enumerate(names)}
        | {other: names.index(name) for other, name in _SYNONYMS.get(residue, {}).items()}
        | dict.fromkeys(_FIRST_TERMINAL_OXYGEN, O)
        for residue, names in zip(RESIDUE_NAMES, ATOM_NAMES, strict=True)
    ]
    names = np.full((len(rows), max(map(len, rows))), -1, np.int64)
    slots = np.zeros_like(names)
    for kind, row in enumerate(rows):
        names[kind, : len(row)] = pack(list(row))
        slots[kind, : len(row)] = list(row.values())
    return names, slots


#: For each residue type, the atom names that it takes, and the slot of each.
SLOT_NAMES, SLOTS = _slot_table()


def identify(names: np.ndarray, parents: Mapping[str, str]) -> np.ndarray:
    """A row of type, tautomer and standing (STANDARD, ...) for each packed residue name."""
    nearest = _KEYS.searchsorted(names)
    meanings = _MEANINGS.take(nearest, axis=0, mode="clip")
    for name in set(names[_KEYS.take(nearest, mode="clip") != names].tolist()):
        meanings[names == name] = _identify_rare(unpack(name), parents)
    return meanings


def _identify_rare(name: str, parents: Mapping[str, str]) -> tuple[int, int, int]:
    for candidate in (parents.get(name, name), name):
        listed = gemmi.find_tabulated_residue(candidate)
        if listed.is_amino_acid():
            letter = listed.one_letter_code.upper()
            kind = AMINO_ACIDS.find(_NEAREST.get(letter, letter))
            return (kind if kind >= 0 else UNKNOWN), HIE, MODIFIED
    return UNKNOWN, HIE, UNLISTED
