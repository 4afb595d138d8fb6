"""Shape motifs: ant-motifs spelt in backbone shapes, which outlast amino acids in evolution.

Two aligned structures share one where a run of consecutive residues, the body, lies in the same
place in both. Its legs are the other aligned residues that it touches in both.
"""

from typing import NamedTuple

import numpy as np

from distgraph.jit import kernel

#: Helix, strand, a bend or turn to the right, and one to the left.
LETTERS = "hsrl"

_SAME_PLACE = 3.0
_SHORTEST_BODY, _LONGEST_BODY = 4, 12
_LEG_LENGTH = 7.0
_LEG_SEPARATION = 3


class SharedMotif(NamedTuple):
    """Positions among the aligned pairs."""

    body: np.ndarray
    legs: np.ndarray


def spell(angle: np.ndarray, ahead: np.ndarray, hand: np.ndarray) -> str:
    """A letter for each residue, from the cosine of its Cα angle and the torsion after it."""
    helix, strand = (angle < 0.25) & (ahead < -0.3) & (hand > 0.5), (angle > 0.15) & (ahead > 0.3)
    letters = np.where(helix, 0, np.where(strand, 1, np.where(hand > 0, 2, 3)))
    return "".join(LETTERS[letter] for letter in letters.tolist())


def shared_motifs(
    pairs: np.ndarray, ours: np.ndarray, theirs: np.ndarray, most: int
) -> list[SharedMotif]:
    """The motifs with the most legs, from aligned residue numbers and their superposed points."""
    near = ((ours - theirs) ** 2).sum(axis=1) < _SAME_PLACE**2
    goes_on = near[1:] & near[:-1] & (np.diff(pairs, axis=0) == 1).all(axis=1)
    runs = _divided(np.concatenate([[0], np.cumsum(~goes_on)]))
    legs = _legs(
        runs, np.ascontiguousarray(ours, np.float32), np.ascontiguousarray(theirs, np.float32)
    )
    lengths, counts = np.bincount(runs), legs.sum(axis=1)
    ranked = np.lexsort((-lengths, -counts))
    return [
        SharedMotif(np.flatnonzero(runs == run), np.flatnonzero(legs[run]))
        for run in ranked[lengths[ranked] >= _SHORTEST_BODY][:most]
    ]


def _divided(runs: np.ndarray) -> np.ndarray:
    """Renumber runs so that a long one becomes several of equal length."""
    lengths = np.bincount(runs)
    pieces = -(-lengths // _LONGEST_BODY)
    within = np.arange(len(runs)) - (np.cumsum(lengths) - lengths)[runs]
    return (np.cumsum(pieces) - pieces)[runs] + within * pieces[runs] // lengths[runs]


@kernel
def _legs(runs: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Whether each run touches each pair outside it, in both structures."""
    legs = np.zeros((runs[-1] + 1, len(runs)), np.bool_)
    for i in range(len(runs)):
        for j in range(i + _LEG_SEPARATION, len(runs)):
            here = there = np.float32(0)
            for axis in range(3):
                here += (ours[i, axis] - ours[j, axis]) ** 2
                there += (theirs[i, axis] - theirs[j, axis]) ** 2
            if max(here, there) < _LEG_LENGTH**2 and runs[i] != runs[j]:
                legs[runs[i], j] = legs[runs[j], i] = True
    return legs
