"""Secondary structure from backbone hydrogen bonds (Kabsch and Sander, Biopolymers 1983).

As in DSSP 4, a π-helix takes precedence over an α-helix. Turns, bends and polyproline helices
are not assigned.
"""

from typing import NamedTuple

import numpy as np

from distgraph.jit import kernel
from distgraph.structure.protein import AMINO_ACIDS, CA, C, N, O, Protein

#: Values of `Assignment.codes`, and DSSP's letters for them.
COIL, BRIDGE, EXTENDED, ALPHA, THREE_TEN, PI = range(6)
CODE_LETTERS = "-BEHGI"

_PROLINE = AMINO_ACIDS.index("P")
_LONGEST_PEPTIDE_BOND = 2.5
_REACH = 9.0  # Between the Cα atoms of residues that may be hydrogen-bonded.
_COUPLING = 27.888  # 332 × 0.42 e × 0.20 e, in kcal·Å/mol.
_BOND_ENERGY = -0.5005  # DSSP asks for less than −0.5 kcal/mol after rounding to three decimals.
_NO_BRIDGE, _ANTIPARALLEL, _PARALLEL = 0, -1, 1  # The step along the partner strand.
_STEP, _FIRST, _LAST, _PARTNER_OF_FIRST, _PARTNER_OF_LAST = range(5)  # Columns of a ladder.


class Assignment(NamedTuple):
    codes: np.ndarray  #: uint8 for each residue
    bridges: np.ndarray  #: int32 (k, 3): two bridged residues, then 1 if parallel and −1 if not


def assign(protein: Protein) -> Assignment:
    """Assign every residue. One with an incomplete backbone is coil, and breaks the chain."""
    backbone = protein.atoms[:, : O + 1].astype(np.float64)
    complete = has_backbone(protein)
    peptide_bonds = backbone[1:, N] - backbone[:-1, C]
    joined = np.zeros(len(protein), bool)
    joined[1:] = np.einsum("ij,ij->i", peptide_bonds, peptide_bonds) <= _LONGEST_PEPTIDE_BOND**2
    joined[1:] &= complete[1:] & complete[:-1] & (protein.chains[1:] == protein.chains[:-1])
    segments = np.cumsum(~joined)

    sweep = np.flatnonzero(complete)
    sweep = sweep[np.argsort(backbone[sweep, CA, 0])]
    acceptors = _find_acceptors(backbone, joined & (protein.types != _PROLINE), sweep)
    bridges = _find_bridges(acceptors, segments)
    codes = np.full(len(protein), COIL, np.uint8)
    _mark_ladders(codes, _build_ladders(bridges), segments)
    _mark_helices(codes, acceptors, segments)
    return Assignment(codes, bridges)


def has_backbone(protein: Protein) -> np.ndarray:
    """Whether each residue has its N, C and O beside the Cα."""
    x = protein.atoms[:, :, 0]
    return np.isfinite(x[:, N] + x[:, C] + x[:, O])


@kernel
def _squared_distance(p: np.ndarray, q: np.ndarray) -> float:
    return (p[0] - q[0]) ** 2 + (p[1] - q[1]) ** 2 + (p[2] - q[2]) ** 2


@kernel
def _find_acceptors(backbone: np.ndarray, donates: np.ndarray, sweep: np.ndarray) -> np.ndarray:
    """For each residue's N–H, the two C=O groups that bind it best, or −1.

    `sweep` orders the residues along x, so that only a slab is searched around each.
    """
    acceptors = np.full((len(backbone), 2), -1, np.int32)
    hydrogen = np.empty(3)
    slab_start = 0
    for donor in sweep:
        if not donates[donor]:
            continue
        ca, nitrogen, before = backbone[donor, CA], backbone[donor, N], backbone[donor - 1]
        carbonyl_length = np.sqrt(_squared_distance(before[C], before[O]))
        for axis in range(3):
            hydrogen[axis] = nitrogen[axis] + (before[C, axis] - before[O, axis]) / carbonyl_length
        while backbone[sweep[slab_start], CA, 0] < ca[0] - _REACH:
            slab_start += 1
        best = second = _BOND_ENERGY
        for place in range(slab_start, len(sweep)):
            other = sweep[place]
            if backbone[other, CA, 0] > ca[0] + _REACH:
                break
            if _squared_distance(ca, backbone[other, CA]) >= _REACH**2 or 0 <= donor - other <= 1:
                continue
            carbon, oxygen = backbone[other, C], backbone[other, O]
            energy = _COUPLING * (
                1 / np.sqrt(_squared_distance(oxygen, nitrogen))
                + 1 / np.sqrt(_squared_distance(carbon, hydrogen))
                - 1 / np.sqrt(_squared_distance(oxygen, hydrogen))
                - 1 / np.sqrt(_squared_distance(carbon, nitrogen))
            )
            if energy < best:
                acceptors[donor, 1], second = acceptors[donor, 0], best
                acceptors[donor, 0], best = other, energy
            elif energy < second:
                acceptors[donor, 1], second = other, energy
    return acceptors


@kernel
def _binds(acceptors: np.ndarray, donor: int, acceptor: int) -> bool:
    return acceptors[donor, 0] == acceptor or acceptors[donor, 1] == acceptor


@kernel
def _bridge_between(acceptors: np.ndarray, i: int, j: int) -> int:
    if (_binds(acceptors, i + 1, j) and _binds(acceptors, j, i - 1)) or (
        _binds(acceptors, j + 1, i) and _binds(acceptors, i, j - 1)
    ):
        return _PARALLEL
    if (_binds(acceptors, i + 1, j - 1) and _binds(acceptors, j + 1, i - 1)) or (
        _binds(acceptors, j, i) and _binds(acceptors, i, j)
    ):
        return _ANTIPARALLEL
    return _NO_BRIDGE


@kernel
def _find_bridges(acceptors: np.ndarray, segments: np.ndarray) -> np.ndarray:
    """Rows of i, j and step, sorted by i < j."""
    count = len(segments)
    bridges = np.empty((8 * count, 3), np.int32)
    tried_by = np.zeros(count, np.int64)
    found = 0
    for i in range(1, count - 1):
        if segments[i - 1] != segments[i + 1]:
            continue
        # In every pattern, i or i + 1 donates to j or j − 1: that leaves eight candidates.
        for choice in range(8):
            j = acceptors[i + choice // 4, choice // 2 % 2] + choice % 2
            if not i + 3 <= j < count - 1 or tried_by[j] == i or segments[j - 1] != segments[j + 1]:
                continue
            tried_by[j] = i
            step = _bridge_between(acceptors, i, j)
            if step != _NO_BRIDGE:
                bridges[found, 0], bridges[found, 1], bridges[found, 2] = i, j, step
                found += 1
    return bridges[:found]


@kernel
def _build_ladders(bridges: np.ndarray) -> np.ndarray:
    """Runs of consecutive bridges, sorted by their first residue."""
    ladders = np.empty((len(bridges), 5), np.int32)
    count = oldest_open = 0
    for row in range(len(bridges)):
        i, j, step = bridges[row, 0], bridges[row, 1], bridges[row, 2]
        while oldest_open < count and ladders[oldest_open, _LAST] < i - 1:
            oldest_open += 1
        for index in range(oldest_open, count + 1):
            ladder = ladders[index]
            if index == count:
                ladder[_STEP], ladder[_FIRST], ladder[_PARTNER_OF_FIRST] = step, i, j
                count += 1
            elif (ladder[_STEP], ladder[_LAST], ladder[_PARTNER_OF_LAST]) != (
                step,
                i - 1,
                j - step,
            ):
                continue
            ladder[_LAST], ladder[_PARTNER_OF_LAST] = i, j
            break
    return ladders[:count]


@kernel
def _mark_ladders(codes: np.ndarray, ladders: np.ndarray, segments: np.ndarray) -> None:
    """Join ladders across bulges, of at most one residue on one side and four on the other."""
    for index in range(len(ladders)):
        ladder = ladders[index]
        step = ladder[_STEP]
        if step == _NO_BRIDGE:
            continue
        for later_index in range(index + 1, len(ladders)):
            later = ladders[later_index]
            gap = later[_FIRST] - ladder[_LAST]
            if gap > 5:
                break
            partner_gap = step * (later[_PARTNER_OF_FIRST] - ladder[_PARTNER_OF_LAST])
            if (
                later[_STEP] == step
                and gap > 0
                and 0 <= partner_gap <= (5 if gap <= 2 else 2)
                and segments[ladder[_FIRST]] == segments[later[_LAST]]
                and segments[ladder[_PARTNER_OF_FIRST]] == segments[later[_PARTNER_OF_LAST]]
            ):
                ladder[_LAST], ladder[_PARTNER_OF_LAST] = later[_LAST], later[_PARTNER_OF_LAST]
                later[_STEP] = _NO_BRIDGE
        code = EXTENDED if ladder[_LAST] > ladder[_FIRST] else BRIDGE
        for residue in range(ladder[_FIRST], ladder[_LAST] + 1):
            codes[residue] = max(codes[residue], code)
        for residue in range(ladder[_PARTNER_OF_FIRST], ladder[_PARTNER_OF_LAST] + step, step):
            codes[residue] = max(codes[residue], code)


@kernel
def _mark_helices(codes: np.ndarray, acceptors: np.ndarray, segments: np.ndarray) -> None:
    """Two consecutive turns make a helix. Only an α-helix overwrites whatever lies there."""
    for code, pitch in ((ALPHA, 4), (THREE_TEN, 3), (PI, 5)):
        for i in range(1, len(codes) - pitch):
            if not (
                _binds(acceptors, i + pitch, i)
                and _binds(acceptors, i + pitch - 1, i - 1)
                and segments[i - 1] == segments[i + pitch]
            ):
                continue
            free = True
            for residue in range(i, i + pitch):
                free &= codes[residue] in (COIL, code, ALPHA if code == PI else COIL)
            if free or code == ALPHA:
                for residue in range(i, i + pitch):
                    codes[residue] = code
