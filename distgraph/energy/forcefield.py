"""AMBER ff14SB (Maier et al. 2015) as arrays, read from the file that OpenMM ships.

Units are ångströms, kcal/mol and elementary charges. A residue's atoms lie in slots: the heavy
atoms as in `Protein.atoms`, then the hydrogens, and last the carbon of the residue before.
"""

import functools
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from distgraph.errors import DistgraphError
from distgraph.structure.hydrogens import hydrogen_sites
from distgraph.structure.protein import ATOM_NAMES, ATOM_SLOTS, RESIDUE_NAMES

#: A residue type's number is its template's number. The variants follow.
TEMPLATES = (*RESIDUE_NAMES, "HID", "HIP", "CYX")
_PARENTS = {"HID": "HIS", "HIP": "HIS", "CYX": "CYS"}
_AMBER_NAMES = {"HIS": "HIE", "UNK": "ALA"}

_MOST_HYDROGENS = 13
PREVIOUS_C = ATOM_SLOTS + _MOST_HYDROGENS
SLOTS = PREVIOUS_C + 1

#: The atoms through which residues are bonded to each other.
LINK_ATOMS = ("N", "C", "SG")
#: Atoms this many bonds apart interact with scaled terms, and nearer ones not at all.
SCALED_BONDS = 3

_ANGSTROMS_PER_NM = 10.0
_KJ_PER_KCAL = 4.184


@dataclass(frozen=True, eq=False)
class ForceField:
    """Each array is indexed by template and slot."""

    names: np.ndarray  #: str, empty where the slot is unused
    charges: np.ndarray
    half_sigmas: np.ndarray  #: a pair's σ is the sum of these
    root_depths: np.ndarray  #: a pair's 4ε is the product of these
    bonds_to_link: np.ndarray  #: for each of LINK_ATOMS, counted up to SCALED_BONDS
    hydrogen_frames: np.ndarray  #: see `place_hydrogens`
    hydrogen_offsets: np.ndarray
    coulomb_14: float
    van_der_waals_14: float


@functools.cache
def ff14sb() -> ForceField:
    root = ElementTree.parse(_parameter_file()).getroot()
    (nonbonded,) = root.iter("NonbondedForce")
    residues = {residue.get("name"): residue for residue in root.iter("Residue")}
    lennard_jones = {atom.attrib["type"]: atom.attrib for atom in nonbonded.iter("Atom")}
    bond_lengths = {
        frozenset((bond.attrib["type1"], bond.attrib["type2"])): float(bond.attrib["length"])
        for bond in root.iterfind("HarmonicBondForce/Bond")
    }
    shape = len(TEMPLATES), SLOTS
    field = ForceField(
        names=np.zeros(shape, "U4"),
        charges=np.zeros(shape),
        half_sigmas=np.zeros(shape),
        root_depths=np.zeros(shape),
        bonds_to_link=np.full((*shape, len(LINK_ATOMS)), SCALED_BONDS, np.uint8),
        hydrogen_frames=np.zeros((*shape, 5), np.uint8),
        hydrogen_offsets=np.zeros((*shape, 3)),
        coulomb_14=float(nonbonded.attrib["coulomb14scale"]),
        van_der_waals_14=float(nonbonded.attrib["lj14scale"]),
    )
    for number, name in enumerate(TEMPLATES):
        template = _Template(name, residues[_AMBER_NAMES.get(name, name)])
        for atom, slot in template.slots.items():
            terms = lennard_jones[template.types[atom]]
            field.names[number, slot] = atom
            field.charges[number, slot] = template.charges[atom]
            field.half_sigmas[number, slot] = float(terms["sigma"]) * _ANGSTROMS_PER_NM / 2
            field.root_depths[number, slot] = 2 * (float(terms["epsilon"]) / _KJ_PER_KCAL) ** 0.5
        template.count_bonds(field.bonds_to_link[number])
        template.plan_hydrogens(
            bond_lengths, field.hydrogen_frames[number], field.hydrogen_offsets[number]
        )
    return field


def _parameter_file() -> Path:
    # Importing openmm would load its libraries, for nothing.
    package = importlib.util.find_spec("openmm")
    if package is None or package.origin is None:
        raise DistgraphError("the force field comes with OpenMM; run `pip install openmm`")
    return Path(package.origin).parent / "app" / "data" / "amber14" / "protein.ff14SB.xml"


class _Template:
    """The atoms and bonds of one residue in the file."""

    def __init__(self, name: str, residue: Element) -> None:
        atoms = [atom.attrib for atom in residue.iter("Atom")]
        self.types = {atom["name"]: atom["type"] for atom in atoms}
        self.charges = {atom["name"]: float(atom["charge"]) for atom in atoms}
        self.heavy = ATOM_NAMES[RESIDUE_NAMES.index(_PARENTS.get(name, name))]
        hydrogens = [atom for atom in self.types if atom not in self.heavy]
        self.slots = {atom: slot for slot, atom in enumerate(self.heavy)}
        self.slots |= {atom: slot for slot, atom in enumerate(hydrogens, ATOM_SLOTS)}
        self.bonds: dict[str, list[str]] = {atom: [] for atom in self.types}
        for bond in residue.iter("Bond"):
            one, other = bond.attrib["atomName1"], bond.attrib["atomName2"]
            self.bonds[one].append(other)
            self.bonds[other].append(one)

    def count_bonds(self, bonds_to_link: np.ndarray) -> None:
        for link, start in enumerate(LINK_ATOMS):
            shell, seen = {start} & self.bonds.keys(), {start}
            for bonds in range(SCALED_BONDS):
                bonds_to_link[[self.slots[atom] for atom in shell], link] = bonds
                shell = {other for atom in shell for other in self.bonds[atom]} - seen
                seen |= shell

    def plan_hydrogens(
        self, bond_lengths: dict[frozenset[str], float], frames: np.ndarray, offsets: np.ndarray
    ) -> None:
        slots = self.slots | {"-C": PREVIOUS_C}
        skeleton = {
            atom: [other for other in self.heavy if other in self.bonds[atom]]
            for atom in self.heavy
        }
        skeleton["N"].append("-C")
        for parent in self.heavy:
            hydrogens = [atom for atom in self.bonds[parent] if atom not in self.heavy]
            sites = hydrogen_sites(parent, len(hydrogens), skeleton)
            for atom, site in zip(hydrogens, sites, strict=False):
                frame = [site.neighbour_count, *(slots[at] for at in (parent, *site.references))]
                length = bond_lengths[frozenset((self.types[parent], self.types[atom]))]
                frames[slots[atom], : len(frame)] = frame
                offsets[slots[atom]] = np.multiply(site.direction, length * _ANGSTROMS_PER_NM)
