"""The record that the classifier keeps of each residue, in memory and on disk alike."""

from typing import Any

import numpy as np

CODE_SIZE = 32
BEND_SIZE = 5
#: Of a bend: the cosine of the Cα angle, and how far on and to which hand the next bond turns.
ANGLE, AHEAD, HAND = 0, 3, 4
#: Codes, directions and bends are stored as whole multiples of 1 / UNIT.
UNIT = 127
#: The quick first alignment treats this many consecutive residues as one bead.
BEAD = 4

RESIDUE = np.dtype(
    [
        ("ca", "<f4", (3,)),
        ("number", "<i4"),
        ("code", "i1", (CODE_SIZE,)),  # A unit vector; alike surroundings have alike codes.
        ("directions", "i1", (6,)),  # The axis of its helix or strand, then its outward side.
        ("bend", "i1", (BEND_SIZE,)),  # The angles and torsions of the Cα trace around it.
        ("type", "u1"),
        ("insertion", "S1"),
        ("chain", "S7"),
    ]
)


def bead_count(lengths: Any) -> Any:
    return -(-lengths // BEAD)
