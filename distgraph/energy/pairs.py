"""The sum of Lennard-Jones and Coulomb terms over all atom pairs, by pair of elements.

An element's atoms sweep over the later atoms a tile at a time. Every partner in the tile has an
accumulator of its own, so the inner loop vectorises without reordering any sum, and gives the
same bits on every processor.
"""

import numpy as np

from distgraph.jit import kernel

#: The rows of an atom table. A tile has two more, its accumulators.
X, Y, Z, CHARGE, HALF_SIGMA, ROOT_DEPTH, _VAN_DER_WAALS, _COULOMB = range(8)

_TILE = 768  # Eight rows of these fit the first-level cache.
_STRIDE = _TILE + 16  # Keeps the rows from sharing cache sets.
_LANES = 32  # Tiles are padded to whole vectors, so that no scalar remainder runs.
_NEAREST_SQUARED = np.float32(0.01)  # Coincident atoms must not give infinities.
_ONE = np.float32(1)


@kernel
def sweep(
    atoms: np.ndarray, atom: int, tile: np.ndarray, vectors: int, cap: np.float32, screened: bool
) -> None:
    """Add one atom's terms to each partner's accumulators. Coulomb's constant is left out."""
    x, y, z = atoms[X, atom], atoms[Y, atom], atoms[Z, atom]
    charge = atoms[CHARGE, atom]
    half_sigma, root_depth = atoms[HALF_SIGMA, atom], atoms[ROOT_DEPTH, atom]
    for j in range(min(vectors * _LANES, _TILE)):
        dx = tile[X * _STRIDE + j] - x
        dy = tile[Y * _STRIDE + j] - y
        dz = tile[Z * _STRIDE + j] - z
        inverse_square = _ONE / max(dx * dx + dy * dy + dz * dz, _NEAREST_SQUARED)
        sigma = tile[HALF_SIGMA * _STRIDE + j] + half_sigma
        second = sigma * sigma * inverse_square
        sixth = second * second * second
        lennard_jones = tile[ROOT_DEPTH * _STRIDE + j] * root_depth * sixth * (sixth - _ONE)
        tile[_VAN_DER_WAALS * _STRIDE + j] += min(lennard_jones, cap)
        falloff = inverse_square if screened else np.sqrt(inverse_square)
        tile[_COULOMB * _STRIDE + j] += tile[CHARGE * _STRIDE + j] * charge * falloff


@kernel
def sum_pairs(
    atoms: np.ndarray,
    bounds: np.ndarray,
    bonded: np.ndarray,
    scales: np.ndarray,
    cap: np.float32,
    screened: bool,
    sums: np.ndarray,
) -> None:
    """Fill `sums`, (2, m, m), with the van der Waals and Coulomb terms, the latter in e²/Å(²).

    `atoms` is float32 (6, n); `bounds` and `bonded` are as in `Model`. `scales[k]` holds the
    factors of both terms for atoms k bonds apart.
    """
    count, elements = atoms.shape[1], len(bounds) - 1
    tile = np.empty(8 * _STRIDE, np.float32)
    totals = np.empty((2, elements))
    next_pair = 0
    for element in range(elements - 1):
        totals.fill(0)
        partner, first_pair = element + 1, next_pair
        for start in range(bounds[element + 1], count, _TILE):
            size = min(_TILE, count - start)
            tile.fill(0)
            for row in range(ROOT_DEPTH + 1):
                for j in range(size):
                    tile[row * _STRIDE + j] = atoms[row, start + j]
            next_pair = first_pair
            for atom in range(bounds[element], bounds[element + 1]):
                # Bonded partners are weakened before the sweep: subtracting their huge
                # repulsions afterwards would leave no significant digit.
                own_pairs = next_pair
                while next_pair < len(bonded) and bonded[next_pair, 0] == atom:
                    j, bonds = bonded[next_pair, 1] - start, bonded[next_pair, 2]
                    if 0 <= j < size:
                        tile[ROOT_DEPTH * _STRIDE + j] *= scales[bonds, 0]
                        tile[CHARGE * _STRIDE + j] *= scales[bonds, 1]
                    next_pair += 1
                sweep(atoms, atom, tile, (size + _LANES - 1) // _LANES, cap, screened)
                for pair in range(own_pairs, next_pair):
                    j = bonded[pair, 1] - start
                    if 0 <= j < size:
                        tile[ROOT_DEPTH * _STRIDE + j] = atoms[ROOT_DEPTH, start + j]
                        tile[CHARGE * _STRIDE + j] = atoms[CHARGE, start + j]
            for j in range(size):
                partner += start + j == bounds[partner + 1]
                totals[0, partner] += tile[_VAN_DER_WAALS * _STRIDE + j]
                totals[1, partner] += tile[_COULOMB * _STRIDE + j]
        for term in range(2):
            for other in range(element + 1, elements):
                sums[term, element, other] = sums[term, other, element] = totals[term, other]
