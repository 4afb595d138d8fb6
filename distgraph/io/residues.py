"""From a table of atoms to a protein: one conformer of each amino acid in a chain.

Atoms are known by name alone, so the element column may be absent or wrong.
"""

import numpy as np

from distgraph.errors import InputError, NoProteinError
from distgraph.io import chemistry
from distgraph.io.atoms import Atoms, pack
from distgraph.io.chemistry import MODIFIED, STANDARD, UNLISTED
from distgraph.io.plddt import confidence
from distgraph.jit import kernel
from distgraph.structure.protein import ATOM_SLOTS, BREAK_DISTANCE, CA, C, N, Protein

_ALPHA = int(pack("CA")[0])
#: Two Cα atoms of one number that are closer than this are alternatives, even if unmarked.
_SAME_SITE = 2.0
#: No bond of a backbone is longer.
_BOND = 2.0
#: Old entries put atoms of unknown position at 9999.999; no molecule reaches so far.
_FARTHEST = 9999.0
#: A lone residue numbered this close to its neighbour is a part of that chain, beyond a gap.
_NEARBY_NUMBERS = 30


def build_protein(atoms: Atoms) -> tuple[Protein, list[str]]:
    """The protein among the atoms, and notes on what was wrong with them."""
    atoms, notes = _drop_unplaced(atoms)
    spans, repeated = _residues(atoms)
    if repeated and len(np.unique(atoms.serials)) == len(atoms):
        # gemmi merges residues of one name and number, even when far apart in an unnamed chain.
        atoms = atoms.take(np.argsort(atoms.serials))
        spans, repeated = _residues(atoms)
    if repeated:
        notes.append("residues repeat with the same chain and number; the first of each is kept")
    alphas = spans[:, 2]
    types, tautomers, standing = chemistry.identify(
        atoms.residue_names[alphas], atoms.parents
    ).T.copy()
    coordinates, b_factors, terminal = _fill_slots(
        spans, types, atoms.names, atoms.residue_names, atoms.altlocs, atoms.positions,
        atoms.b_factors, chemistry.SLOT_NAMES, chemistry.SLOTS, chemistry.TERMINAL_OXYGENS,
    )  # fmt: skip
    kept = _in_chains(
        coordinates, standing, terminal, atoms.chains[alphas], atoms.numbers[alphas],
        atoms.hetero[alphas],
    )  # fmt: skip
    if not len(kept):
        raise NoProteinError(f"no protein: none of its {len(atoms):,} atoms is in a peptide chain")
    if len(kept) < len(alphas):
        alphas, coordinates, b_factors = alphas[kept], coordinates[kept], b_factors[kept]
    ca = coordinates[:, CA].copy()
    if ca[0, 0] == ca[-1, 0] and (ca == ca[0]).all():
        raise InputError("all its residues lie at one point")
    insertions = atoms.insertions[alphas]
    protein = Protein(
        types=types[kept],
        ca=ca,
        chains=np.array(atoms.chain_names)[atoms.chains[alphas]],
        numbers=atoms.numbers[alphas],
        insertions=np.multiply(insertions, insertions != ord(" "), dtype=np.uint32).view("U1"),
        plddt=confidence(b_factors, ca, atoms.origin),
        atoms=coordinates,
        tautomers=tautomers[kept],
    )
    if atoms.origin == "unstated" and not np.isnan(protein.plddt[0]):
        notes.append("no header says so, but its B-factors behave as pLDDT and are taken for it")
    return protein, [*atoms.notes, *notes]


def _drop_unplaced(atoms: Atoms) -> tuple[Atoms, list[str]]:
    if not len(atoms):
        raise InputError("no atoms: not a structure, or cut off before its coordinates")
    invalid, at_origin = _count_unplaced(atoms.positions)
    if not invalid and at_origin <= 1:  # One atom may well define the origin.
        return atoms, []
    placed = (np.abs(atoms.positions) < _FARTHEST).all(axis=1)
    faults = [f"{invalid:,} with coordinates that are NaN or out of range"] if invalid else []
    if at_origin > 1:
        placed &= atoms.positions.any(axis=1)
        faults.append(f"{at_origin:,} with coordinates that are all zero")
    fault = " and ".join(faults)
    if not placed[atoms.names == _ALPHA].any() and placed.mean() < 0.5:
        raise InputError(f"of {len(atoms):,} atoms, {fault}")
    return atoms.take(placed), [f"atoms left out: {fault}"]


def _residues(atoms: Atoms) -> tuple[np.ndarray, bool]:
    return _find_residues(
        atoms.names, atoms.residue_names, atoms.chains, atoms.numbers, atoms.insertions,
        atoms.altlocs, atoms.positions,
    )  # fmt: skip


@kernel
def _count_unplaced(positions: np.ndarray) -> tuple[int, int]:
    invalid = at_origin = 0
    for atom in range(len(positions)):
        x, y, z = abs(positions[atom, 0]), abs(positions[atom, 1]), abs(positions[atom, 2])
        invalid += not (x < _FARTHEST and y < _FARTHEST and z < _FARTHEST)
        at_origin += x + y + z == 0
    return invalid, at_origin


@kernel
def _within(points: np.ndarray, first: int, second: int, distance: float) -> bool:
    """False if either point is NaN."""
    squared = 0.0
    for axis in range(3):
        squared += (points[first, axis] - points[second, axis]) ** 2
    return squared <= distance * distance


@kernel
def _find_residues(
    names: np.ndarray,
    residue_names: np.ndarray,
    chains: np.ndarray,
    numbers: np.ndarray,
    insertions: np.ndarray,
    altlocs: np.ndarray,
    positions: np.ndarray,
) -> tuple[np.ndarray, bool]:
    """Rows of start, end and first Cα of each residue with one; and whether any has two sites."""
    spans = np.empty((len(names), 3), np.int64)
    count = start = 0
    repeated = False
    while start < len(names):
        end, alpha, alternative = start, -1, False
        while (
            end < len(names)
            and numbers[end] == numbers[start]
            and insertions[end] == insertions[start]
            and chains[end] == chains[start]
        ):
            alternative |= altlocs[end] != 0
            if residue_names[end] != residue_names[start] and not alternative:
                break
            if names[end] == _ALPHA:
                if alpha < 0:
                    alpha = end
                elif altlocs[end] == altlocs[alpha]:
                    repeated = True
            end += 1
        if alpha >= 0:
            last = spans[count - 1, 2] if count else alpha
            twin = (
                last != alpha and numbers[last] == numbers[alpha] and chains[last] == chains[alpha]
            )
            if not (twin and _within(positions, last, alpha, _SAME_SITE)):
                spans[count, 0], spans[count, 1], spans[count, 2] = start, end, alpha
                count += 1
        start = end
    return spans[:count], repeated


@kernel
def _fill_slots(
    spans: np.ndarray,
    types: np.ndarray,
    names: np.ndarray,
    residue_names: np.ndarray,
    altlocs: np.ndarray,
    positions: np.ndarray,
    b_factors: np.ndarray,
    slot_names: np.ndarray,
    slots: np.ndarray,
    terminal_oxygens: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The position and B-factor in each slot, and which residues end in a free carboxyl group.

    The conformer is the first one listed, whatever its letter.
    """
    coordinates = np.empty((len(spans), ATOM_SLOTS, 3), np.float32)
    values = np.empty((len(spans), ATOM_SLOTS), np.float32)
    terminal = np.empty(len(spans), np.bool_)
    chosen = np.empty(ATOM_SLOTS, np.int64)
    for residue in range(len(spans)):
        kind, alpha = types[residue], spans[residue, 2]
        conformer = altlocs[alpha]
        terminal[residue] = False
        for slot in range(ATOM_SLOTS):
            chosen[slot] = -1
        for atom in range(spans[residue, 0], spans[residue, 1]):
            if altlocs[atom] and residue_names[atom] != residue_names[alpha]:
                continue
            conformer = conformer or altlocs[atom]
            for known in range(slot_names.shape[1]):
                if slot_names[kind, known] == names[atom]:
                    held = chosen[slots[kind, known]]
                    if held < 0 or altlocs[held] != altlocs[atom] == conformer:
                        chosen[slots[kind, known]] = atom
                    break
            else:
                for oxygen in terminal_oxygens:
                    terminal[residue] |= names[atom] == oxygen
        for slot in range(ATOM_SLOTS):
            atom = chosen[slot]
            values[residue, slot] = b_factors[atom] if atom >= 0 else np.nan
            for axis in range(3):
                coordinates[residue, slot, axis] = positions[atom, axis] if atom >= 0 else np.nan
    return coordinates, values, terminal


@kernel
def _in_chains(
    coordinates: np.ndarray,
    standing: np.ndarray,
    terminal: np.ndarray,
    chains: np.ndarray,
    numbers: np.ndarray,
    hetero: np.ndarray,
) -> np.ndarray:
    """The residues that are part of a chain, and not ligands or ions with an atom named CA."""
    points = coordinates.reshape(-1, 3)
    kept = np.empty(len(chains), np.int64)
    joined = np.empty(len(chains), np.bool_)
    count = 0
    for residue in range(len(chains)):
        here = residue * ATOM_SLOTS
        joined[residue] = False
        if standing[residue] == UNLISTED and not (
            _within(points, here + N, here + CA, _BOND)
            and _within(points, here + CA, here + C, _BOND)
        ):
            continue
        if count and chains[kept[count - 1]] == chains[residue]:
            before = kept[count - 1] * ATOM_SLOTS
            if _within(points, before + CA, here + CA, BREAK_DISTANCE) or _within(
                points, before + C, here + N, _BOND
            ):
                joined[kept[count - 1]] = joined[residue] = True
        kept[count] = residue
        count += 1

    # A residue joined to no other is kept if it looks like an island in its chain.
    total = start = 0
    while start < count:
        end, first_kept, has_peptide = start, total, False
        while end < count and chains[kept[end]] == chains[kept[start]]:
            has_peptide |= joined[kept[end]]
            end += 1
        for place in range(start, end if has_peptide else start):
            residue = kept[place]
            neighbour = kept[total - 1] if total > first_kept else kept[min(place + 1, end - 1)]
            nearby = abs(numbers[residue] - numbers[neighbour]) <= _NEARBY_NUMBERS
            if standing[residue] == STANDARD:
                island = not hetero[residue] and (nearby or not terminal[residue])
            else:
                island = standing[residue] == MODIFIED and nearby and not terminal[residue]
            if joined[residue] or island:
                kept[total] = residue
                total += 1
        start = end
    return kept[:total]
