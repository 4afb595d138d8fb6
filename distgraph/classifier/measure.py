"""What an alignment has in its favour: the sums from which its score is made."""

import numpy as np

from distgraph.classifier.align import Alignments
from distgraph.classifier.residues import BEND_SIZE, CODE_SIZE, HAND, UNIT
from distgraph.classifier.simd import INNER, LANES, count_from, load, maximum, splat, total
from distgraph.jit import kernel
from distgraph.structure.blosum import BLOSUM62
from distgraph.structure.protein import AMINO_ACIDS

#: The columns of `measure`.
(
    PAIRS,  # Aligned pairs of residues.
    LOOPS,  # The likeness of their bends, outside helices, where any two bends are alike.
    GLYCINES,  # Glycines on both sides, which mark turns that a superfamily keeps.
    SUBSTITUTIONS,  # BLOSUM62, as far as the codes are alike.
    KEPT_CONTACTS,  # Contacts among aligned residues that have the same length on both sides.
    HANDEDNESS,  # Negative for a mirror image, whose distances are all the same.
    IDENTICAL,
    SQUARES,  # Of the distances after superposition.
    TM_SCORE,  # By the query's length (Zhang and Skolnick, 2004).
) = range(9)
_MEASURES = 9

_NEAR = 6.0  # For loops and glycines, a pair this far apart counts half.
_CONTACT_REACH = 12.0
_CONTACT_TOLERANCE = 1.5
_CONTACT_SEPARATION = 6  # Residues closer than this in the alignment touch in any structure.
_BEND_SHARPNESS = 1.25
_BEND_WEIGHTS = np.array([2.25, 1, 1, 1, 1], np.float32) / UNIT**2
_HELIX = np.array([0.02, -0.63, 0.76, -0.63, 0.76], np.float32) * UNIT
_HELIX_SPREAD = 0.15
_GLYCINE = AMINO_ACIDS.index("G")


def measure(
    query: np.ndarray, records: np.ndarray, starts: np.ndarray, alignments: Alignments
) -> np.ndarray:
    """A row of sums for each alignment."""
    sums = np.zeros((len(starts), _MEASURES))
    points = np.zeros((6, len(query) + LANES), np.float32)
    _measure(query, records, starts, alignments.partners, alignments.motions, points, sums)
    return sums


@kernel
def _measure(
    query: np.ndarray,
    records: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    motions: np.ndarray,
    points: np.ndarray,
    sums: np.ndarray,
) -> None:
    scale = max(1.24 * max(len(query) - 15, 0) ** (1 / 3) - 1.8, 0.5)
    for k in range(len(starts)):
        count, motion = 0, motions[k]
        for j in range(len(query)):
            if partners[k, j] < 0:
                continue
            ours, theirs = query[j], records[starts[k] + partners[k, j]]
            x, y, z, squared = theirs.ca[0], theirs.ca[1], theirs.ca[2], 0.0
            for a in range(3):
                moved = motion[a, 0] * x + motion[a, 1] * y + motion[a, 2] * z + motion[a, 3]
                points[a, count], points[3 + a, count] = ours.ca[a], moved
                squared += (moved - ours.ca[a]) ** 2
            count += 1
            near, alike = 1 / (1 + squared / _NEAR**2), _cosine(ours.code, theirs.code)
            sums[k, LOOPS] += near * _loop_likeness(ours.bend, theirs.bend)
            sums[k, GLYCINES] += near * (ours.type == _GLYCINE and theirs.type == _GLYCINE)
            sums[k, SUBSTITUTIONS] += BLOSUM62[ours.type, theirs.type] * max(alike, 0.0)
            sums[k, HANDEDNESS] += ours.bend[HAND] * theirs.bend[HAND] / UNIT**2
            sums[k, IDENTICAL] += ours.type == theirs.type
            sums[k, SQUARES] += squared
            sums[k, TM_SCORE] += 1 / (len(query) * (1 + squared / scale**2))
        sums[k, PAIRS] = count
        sums[k, KEPT_CONTACTS] = _kept_contacts(points, count)


@kernel(**INNER)
def _cosine(ours: np.ndarray, theirs: np.ndarray) -> float:
    product = np.int32(0)
    for c in range(CODE_SIZE):
        product = np.int32(product + ours[c] * theirs[c])
    return product / UNIT**2


@kernel(**INNER)
def _loop_likeness(ours: np.ndarray, theirs: np.ndarray) -> float:
    apart = ours_off_helix = theirs_off_helix = np.float32(0)
    for c in range(BEND_SIZE):
        apart += _BEND_WEIGHTS[c] * np.float32(ours[c] - theirs[c]) ** 2
        ours_off_helix += _BEND_WEIGHTS[c] * (ours[c] - _HELIX[c]) ** 2
        theirs_off_helix += _BEND_WEIGHTS[c] * (theirs[c] - _HELIX[c]) ** 2
    if max(ours_off_helix, theirs_off_helix) < _HELIX_SPREAD:
        return 0.0
    return np.exp(np.float32(-_BEND_SHARPNESS) * apart)


@kernel(**INNER)
def _kept_contacts(points: np.ndarray, count: int) -> float:
    """Like lDDT's count (Mariani et al., 2013), but every cut-off in it is smooth."""
    kept = splat(0)
    for i in range(1, count):
        for k in range(0, i, LANES):
            ours = theirs = splat(0)
            for a in range(3):
                u, v = load(points, a, k) - points[a, i], load(points, 3 + a, k) - points[3 + a, i]
                ours, theirs = ours + u * u, theirs + v * v
            apart = maximum(splat(i) - count_from(k), 0) * (1 / _CONTACT_SEPARATION)
            distant = 1 - maximum(1 - apart * apart, 0)
            weight = distant * maximum(1 - (ours + theirs) * (0.5 / _CONTACT_REACH**2), 0)
            # (a² − b²)² / 2(a² + b²) is nearly (a − b)², and needs no square roots.
            allowed = (ours + theirs + 1) * (2 * _CONTACT_TOLERANCE**2)
            kept = kept + weight * allowed / (allowed + (ours - theirs) * (ours - theirs))
    return total(kept)
