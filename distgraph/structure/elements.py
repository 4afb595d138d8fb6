"""Helices, strands and sheets."""

from dataclasses import dataclass

import numpy as np

from distgraph.errors import UnsuitableError
from distgraph.structure import dssp
from distgraph.structure.protein import Protein

#: Values of `Elements.kinds` and `Elements.states`, and their letters.
HELIX, STRAND, LOOP = range(3)
STATE_LETTERS = "hsl"

_STATE_OF_CODE = np.full(len(dssp.CODE_LETTERS), LOOP, np.uint8)
_STATE_OF_CODE[[dssp.ALPHA, dssp.PI, dssp.EXTENDED]] = HELIX, HELIX, STRAND
_FEWEST_RESIDUES = np.array([4, 2, np.inf])  # By state: no loop is an element.


@dataclass(frozen=True, eq=False)
class Elements:
    """The m helices and single strands of a protein of n residues, in chain order."""

    states: np.ndarray  #: uint8 (n,), each residue's element kind, or LOOP outside the elements
    kinds: np.ndarray  #: uint8 (m,), HELIX or STRAND
    first: np.ndarray  #: int32 (m,), index of the first residue
    last: np.ndarray  #: int32 (m,), index of the last residue, inclusive
    sheets: np.ndarray  #: int32 (m,), a strand's sheet, counted from 0 along the chain; else -1
    axes: np.ndarray  #: float32 (m, 3), unit vector from the N end to the C end

    def __len__(self) -> int:
        return len(self.kinds)

    @property
    def string(self) -> str:
        """One of `h`, `s` and `l` for each residue."""
        return np.frombuffer(STATE_LETTERS.encode(), np.uint8)[self.states].tobytes().decode()

    def residues(self, elements: np.ndarray) -> np.ndarray:
        """The indices of all residues in some elements."""
        spans = [np.arange(self.first[each], self.last[each] + 1) for each in elements]
        return np.concatenate([np.empty(0, int), *spans])


def find_elements(protein: Protein) -> Elements:
    """Helices of four or more H or I, and strands of two or more E, by DSSP.

    DSSP assigns neither end of an unbroken stretch of chain, so every residue of an element is
    bonded to both of its neighbours.
    """
    if 2 * np.count_nonzero(dssp.has_backbone(protein)) < len(protein):
        raise UnsuitableError("most residues lack backbone atoms, so there is no energy graph")
    codes, bridges = dssp.assign(protein)
    states = _STATE_OF_CODE[codes]
    bounds = np.flatnonzero(np.concatenate(([True], states[1:] != states[:-1], [True])))
    run_states, run_lengths = states[bounds[:-1]], bounds[1:] - bounds[:-1]
    kept = run_lengths >= _FEWEST_RESIDUES[run_states]
    kinds = run_states[kept]
    first, last = bounds[:-1][kept].astype(np.int32), bounds[1:][kept].astype(np.int32) - 1
    states[np.repeat(~kept, run_lengths)] = LOOP

    between_strands = (states[bridges[:, 0]] == STRAND) & (states[bridges[:, 1]] == STRAND)
    sheets = _number_sheets(kinds, np.searchsorted(last, bridges[between_strands, :2]))
    return Elements(states, kinds, first, last, sheets, _axes(protein.ca, first, last))


def _number_sheets(kinds: np.ndarray, bridged: np.ndarray) -> np.ndarray:
    """The connected components of the strands, given pairs of bridged ones."""
    parents = list(range(len(kinds)))

    def root(strand: int) -> int:
        while parents[strand] != strand:
            parents[strand] = parents[parents[strand]]
            strand = parents[strand]
        return strand

    for one, other in set(map(tuple, bridged.tolist())):
        parents[root(one)] = root(other)
    numbers: dict[int, int] = {}
    sheets = [
        numbers.setdefault(root(element), len(numbers)) if kind == STRAND else -1
        for element, kind in enumerate(kinds.tolist())
    ]
    return np.array(sheets, np.int32)


def _axes(ca: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    # Midway between a residue's two neighbours lies close to the axis, in helix and strand alike.
    spans = ca[last - 1] + ca[last + 1] - ca[first - 1] - ca[first + 1]
    return spans / np.sqrt(np.einsum("ij,ij->i", spans, spans))[:, None]
