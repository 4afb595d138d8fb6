"""The score of a match: 0 is about the best that an unrelated fold gives, and 15 leaves no doubt.

A match earns it by contacts that keep their length, by loops of the same shape, by its TM-score,
by the likeness of the two sketches, and a little by sequence. Off that comes what each side would
get anyway: the reference's *bias*, and the query's *background*.
"""

import numpy as np

from distgraph.classifier.align import Alignments
from distgraph.classifier.measure import (
    GLYCINES,
    HANDEDNESS,
    KEPT_CONTACTS,
    LOOPS,
    PAIRS,
    SUBSTITUTIONS,
    TM_SCORE,
    measure,
)

_CONTACT_WEIGHT = 12.0
_LOOP_WEIGHT = 6.0
_PAIR_COST = 3.0  # Of two matches that keep as much, the tighter is the better.
_GLYCINE_WEIGHT = 6.0
_SEQUENCE_WEIGHT = 0.15
_KINSHIP, _KINSHIP_WEIGHT = 3.5, 0.5  # Sequences more alike than this are so by descent.
_MIRROR_COST = 500.0
_TM_WEIGHT = _SKETCH_WEIGHT = 5.0
_BEAD_WEIGHT, _BEAD_SKETCH_WEIGHT = 28.0, 15.0
_PACKING_COST, _LENGTH_COST = 12.5, 1.5
_BACKGROUND_COST = 0.15  # A common shape comes near many queries without being related to them.


def pair_scores(sums: np.ndarray, likeness: np.ndarray, length_ratios: np.ndarray) -> np.ndarray:
    """From the rows of `measure` and the cosines of sketches, before bias and background."""
    pairs = sums[:, PAIRS] + 5
    glycines, sequence = sums[:, GLYCINES] / np.sqrt(pairs), sums[:, SUBSTITUTIONS] / np.sqrt(pairs)
    return (
        _CONTACT_WEIGHT * np.log(sums[:, KEPT_CONTACTS] + 3)
        + _LOOP_WEIGHT * np.log1p(sums[:, LOOPS])
        - _PAIR_COST * np.log(pairs)
        + _TM_WEIGHT * sums[:, TM_SCORE]
        + _SKETCH_WEIGHT * likeness
        + _GLYCINE_WEIGHT * glycines
        + _SEQUENCE_WEIGHT * sequence
        + _KINSHIP_WEIGHT * np.maximum(sequence - _KINSHIP, 0)
        + _MIRROR_COST * np.minimum(sums[:, HANDEDNESS] / pairs, 0)
        + _unequal(length_ratios)
    )


def bead_scores(scores: np.ndarray, likeness: np.ndarray, length_ratios: np.ndarray) -> np.ndarray:
    """A rough stand-in for `pair_scores`, up to a constant."""
    return (
        _BEAD_WEIGHT * np.log1p(scores) + _BEAD_SKETCH_WEIGHT * likeness + _unequal(length_ratios)
    )


def _unequal(length_ratios: np.ndarray) -> np.ndarray:
    """Chance matches are best between equal sizes, so one in spite of sizes says more."""
    return np.minimum(np.log(length_ratios) ** 2, 2.0)


def size_terms(residues: np.ndarray) -> np.ndarray:
    """The logarithms of a structure's contacts for each residue, and of its length."""
    n = len(residues)
    itself = Alignments(
        np.zeros(1, np.float32),
        np.arange(n, dtype=np.int32)[None],
        np.eye(3, 4, dtype=np.float32)[None],
    )
    contacts = measure(residues, residues, np.zeros(1, np.int64), itself)[0, KEPT_CONTACTS]
    return np.log([contacts / n + 0.5, n])


def bias_of(sizes: np.ndarray, background: np.ndarray | float) -> np.ndarray:
    return sizes @ (_PACKING_COST, _LENGTH_COST) + _BACKGROUND_COST * background
