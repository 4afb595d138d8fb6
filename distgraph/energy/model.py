"""The all-atom model of a protein's elements: hydrogens, parameters and bonded pairs."""

from dataclasses import dataclass

import numpy as np

from distgraph.energy.forcefield import (
    LINK_ATOMS,
    PREVIOUS_C,
    SCALED_BONDS,
    SLOTS,
    TEMPLATES,
    ff14sb,
)
from distgraph.structure.elements import LOOP, Elements
from distgraph.structure.hydrogens import place_hydrogens
from distgraph.structure.protein import ATOM_NAMES, ATOM_SLOTS, CA, CB, C, Protein

#: Cysteines whose sulphurs are each other's nearest, and closer than this, are bonded.
DISULFIDE_DISTANCE = 3.0

_HIS, _CYS, _CYX = map(TEMPLATES.index, ("HIS", "CYS", "CYX"))
_TEMPLATE_OF_TAUTOMER = np.array([TEMPLATES.index(name) for name in ("HIS", "HID", "HIP")])
_SG = ATOM_NAMES[_CYS].index("SG")
_PEPTIDE_LINK = [LINK_ATOMS.index("C"), LINK_ATOMS.index("N")]
_DISULFIDE_LINK = [LINK_ATOMS.index("SG")] * 2
_SULPHURS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Model:
    """Atoms in chain order. Loops are left out."""

    residues: np.ndarray  #: index into the protein
    templates: np.ndarray  #: with `slots`, an index into the force field's arrays
    slots: np.ndarray
    xyz: np.ndarray  #: float64 (atoms, 3)
    charges: np.ndarray
    bounds: np.ndarray  #: element k has the atoms from bounds[k] to before bounds[k + 1]
    #: (pairs, 3): two atoms of different elements, and the one to three bonds between them.
    #: Sorted by the first atom, which is the earlier.
    bonded: np.ndarray


def build_model(protein: Protein, elements: Elements) -> Model:
    field = ff14sb()
    disulfides = find_disulfides(protein)
    templates = np.where(
        protein.types == _HIS, _TEMPLATE_OF_TAUTOMER[protein.tautomers], protein.types
    )
    templates[disulfides] = _CYX

    kept = np.flatnonzero(elements.states != LOOP)
    xyz = np.full((len(kept), SLOTS, 3), np.nan)
    xyz[:, :ATOM_SLOTS] = protein.atoms[kept]
    xyz[:, PREVIOUS_C] = protein.atoms[kept - 1, C]
    place_hydrogens(xyz, templates[kept], field.hydrogen_frames, field.hydrogen_offsets)
    expected = (field.names != "")[templates[kept]]
    present = expected & np.isfinite(xyz[:, :, 0])
    charges = _assign_charges(templates[kept], present, (expected != present).any(axis=1))

    rows, slots = np.nonzero(present)
    residues = kept[rows]
    atom_in_slot = np.full((len(protein), SLOTS), -1)
    atom_in_slot[residues, slots] = np.arange(len(rows))
    return Model(
        residues,
        templates[residues],
        slots,
        xyz[rows, slots],
        charges[rows, slots],
        bounds=np.append(atom_in_slot[elements.first, 0], len(rows)),
        bonded=_bonded_pairs(_links(elements, disulfides), templates, atom_in_slot),
    )


def find_disulfides(protein: Protein) -> np.ndarray:
    """Pairs of residues, the earlier first."""
    cysteines = np.flatnonzero((protein.types == _CYS) & np.isfinite(protein.atoms[:, _SG, 0]))
    sulphurs = protein.atoms[cysteines, _SG]
    own = np.arange(len(cysteines))
    partners = own.copy()
    for start in range(0, len(own), _SULPHURS_AT_ONCE):
        block = own[start : start + _SULPHURS_AT_ONCE]
        squared = np.square(sulphurs[block, None] - sulphurs).sum(axis=2)
        squared[block - start, block] = DISULFIDE_DISTANCE**2  # Alone, unless another is nearer.
        partners[block] = squared.argmin(axis=1)
    paired = (own < partners) & (partners[partners] == own)
    return np.column_stack((cysteines[paired], cysteines[partners[paired]]))


def _assign_charges(templates: np.ndarray, present: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """A residue that lacks atoms is made neutral, evenly over its Cα and side-chain heavy atoms."""
    charges = ff14sb().charges[templates] * present
    if cut.any():
        takers = np.zeros_like(present[cut])
        takers[:, CA], takers[:, CB:ATOM_SLOTS] = True, present[cut, CB:ATOM_SLOTS]
        charges[cut] -= takers * (charges[cut].sum(axis=1) / takers.sum(axis=1))[:, None]
    return charges


def _links(elements: Elements, disulfides: np.ndarray) -> np.ndarray:
    """The bonds between elements, as two residues and then the link atom of each."""
    ends = elements.last[:-1][elements.last[:-1] + 1 == elements.first[1:]]
    owners = np.searchsorted(elements.last, disulfides)
    crossing = (elements.states[disulfides] != LOOP).all(axis=1) & (owners[:, 0] != owners[:, 1])
    links = [[end, end + 1, *_PEPTIDE_LINK] for end in ends.tolist()]
    links += [[*pair, *_DISULFIDE_LINK] for pair in disulfides[crossing].tolist()]
    return np.array(links, int).reshape(-1, 4)


def _bonded_pairs(links: np.ndarray, templates: np.ndarray, atom_in_slot: np.ndarray) -> np.ndarray:
    residues, link_atoms = links[:, :2], links[:, 2:]
    atoms = atom_in_slot[residues]
    depths = ff14sb().bonds_to_link[templates[residues], :, link_atoms]
    depths[atoms < 0] = SCALED_BONDS
    bonds = depths[:, 0, :, None] + 1 + depths[:, 1, None, :]
    link, one, other = np.nonzero(bonds <= SCALED_BONDS)
    pairs = np.column_stack((atoms[link, 0, one], atoms[link, 1, other], bonds[link, one, other]))
    return pairs[np.argsort(pairs[:, 0])]
