"""A protein as parallel residue columns. Lengths are in ångströms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWYX"
UNKNOWN = AMINO_ACIDS.index("X")

_SIDE_CHAINS = {
    "ALA": "CB",
    "CYS": "CB SG",
    "ASP": "CB CG OD1 OD2",
    "GLU": "CB CG CD OE1 OE2",
    "PHE": "CB CG CD1 CD2 CE1 CE2 CZ",
    "GLY": "",
    "HIS": "CB CG ND1 CD2 CE1 NE2",
    "ILE": "CB CG1 CG2 CD1",
    "LYS": "CB CG CD CE NZ",
    "LEU": "CB CG CD1 CD2",
    "MET": "CB CG SD CE",
    "ASN": "CB CG OD1 ND2",
    "PRO": "CB CG CD",
    "GLN": "CB CG CD OE1 NE2",
    "ARG": "CB CG CD NE CZ NH1 NH2",
    "SER": "CB OG",
    "THR": "CB OG1 CG2",
    "VAL": "CB CG1 CG2",
    "TRP": "CB CG CD1 CD2 NE1 CE2 CE3 CZ2 CZ3 CH2",
    "TYR": "CB CG CD1 CD2 CE1 CE2 CZ OH",
    "UNK": "CB",
}
RESIDUE_NAMES = tuple(_SIDE_CHAINS)
#: The heavy atom in each slot of `Protein.atoms`, for each residue type.
ATOM_NAMES = tuple(("N", "CA", "C", "O", *side.split()) for side in _SIDE_CHAINS.values())
ATOM_SLOTS = max(map(len, ATOM_NAMES))
N, CA, C, O, CB = range(5)  # noqa: E741

#: Values of `Protein.tautomers`.
HIE, HID, HIP = range(3)

#: Consecutive Cα atoms farther apart than this are not joined.
BREAK_DISTANCE = 4.2


@dataclass(frozen=True, eq=False)
class Trace:
    """The residues of a structure in file order, each with its Cα position."""

    types: np.ndarray  #: uint8, index into AMINO_ACIDS
    ca: np.ndarray  #: float32 (n, 3), always finite
    chains: np.ndarray  #: str, the author's chain id, which may be empty
    numbers: np.ndarray  #: int32, the author's residue number
    insertions: np.ndarray  #: str, the insertion code or empty
    plddt: np.ndarray  #: float32, 0–100 in a predicted model and NaN otherwise

    def __len__(self) -> int:
        return len(self.types)

    @property
    def sequence(self) -> str:
        return np.frombuffer(AMINO_ACIDS.encode(), np.uint8)[self.types].tobytes().decode()

    @cached_property
    def linked(self) -> np.ndarray:
        """Whether each residue continues the one before it. Geometry decides, not numbering."""
        steps = self.ca[1:] - self.ca[:-1]
        linked = np.zeros(len(self), bool)
        linked[1:] = np.einsum("ij,ij->i", steps, steps) <= BREAK_DISTANCE**2
        linked[1:] &= self.chains[1:] == self.chains[:-1]
        return linked

    def describe(self, residues: np.ndarray) -> str:
        """Write residue indices in the author's terms and chain order, as in `A:12-15,A:47B`."""
        ordered = np.unique(residues)
        if not len(ordered):
            return ""
        before, after = ordered[:-1], ordered[1:]
        cuts = np.flatnonzero(
            (after != before + 1)
            | (self.chains[after] != self.chains[before])
            | (self.numbers[after] < self.numbers[before])
        ).tolist()
        firsts, lasts = ordered[[0, *(cut + 1 for cut in cuts)]], ordered[[*cuts, -1]]
        return ",".join(map(self._describe_run, firsts.tolist(), lasts.tolist(), strict=True))

    def _describe_run(self, first: int, last: int) -> str:
        ends = dict.fromkeys((first, last))
        span = "-".join(f"{self.numbers[end]}{self.insertions[end]}" for end in ends)
        return f"{self.chains[first]}:{span}" if self.chains[first] else span


@dataclass(frozen=True, eq=False)
class Protein(Trace):
    """A trace with the heavy atoms of one conformer."""

    atoms: np.ndarray  #: float32 (n, ATOM_SLOTS, 3) in the order of ATOM_NAMES, NaN where absent
    tautomers: np.ndarray  #: uint8, HIE unless the file names HID or HIP
