"""Helices, strands and sheets."""

from dataclasses import dataclass

import numpy as np

#: Values of `Elements.kinds` and `Elements.states`, and their letters.
HELIX, STRAND, LOOP = range(3)
STATE_LETTERS = "hsl"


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
