"""Weighted superposition by quaternions (Horn, 1987), reweighted until outliers do not count."""

import numpy as np

from distgraph.classifier.simd import INNER, LANES, count_from, load, maximum, splat, store, total
from distgraph.jit import kernel

#: Pairs of points are the columns of a matrix: x, y, z of the fixed, of the moving, and a weight.
WEIGHT = 6
MATCHED_ROWS = 7

_SQUARINGS = 10

Row = tuple[float, float, float, float]
Matrix = tuple[Row, Row, Row, Row]


@kernel(**INNER)
def superpose(matched: np.ndarray, count: int, reach: float, fits: int, motion: np.ndarray) -> None:
    """Write to `motion` the rotation and shift that lay the moving points on the fixed ones.

    After each fit, a pair's weight becomes the slope of its TM-score term, so the fits climb that
    score. `matched` has a vector's room after its `count` columns.
    """
    store(matched, WEIGHT, count, splat(0))
    _fit(matched, count, motion)
    for _ in range(fits - 1):
        for k in range(0, count, LANES):
            x, y, z = load(matched, 3, k), load(matched, 4, k), load(matched, 5, k)
            squared = splat(0)
            for a in range(3):
                moved = x * motion[a, 0] + y * motion[a, 1] + z * motion[a, 2] + motion[a, 3]
                squared = squared + (moved - load(matched, a, k)) * (moved - load(matched, a, k))
            term = _present(k, count) / (squared * (1 / (reach * reach)) + 1)
            store(matched, WEIGHT, k, term * term)
        _fit(matched, count, motion)


@kernel(**INNER)
def _present(first: int, count: int) -> object:
    """One in the lanes, numbered from `first`, that are below `count`; zero in the others."""
    return maximum(1 - maximum(count_from(first + 1 - count), 0), 0)


@kernel(**INNER)
def _fit(matched: np.ndarray, count: int, motion: np.ndarray) -> None:
    weights = x = y = z = splat(0)
    for k in range(0, count, LANES):
        w = load(matched, WEIGHT, k)
        weights = weights + w
        x, y = x + w * load(matched, 3, k), y + w * load(matched, 4, k)
        z = z + w * load(matched, 5, k)
    scale = np.float32(1) / (total(weights) + np.float32(1e-12))
    cx, cy, cz = total(x) * scale, total(y) * scale, total(z) * scale
    # For now `motion` holds the covariance, and the fixed points' centre.
    for a in range(3):
        centre = x = y = z = splat(0)
        for k in range(0, count, LANES):
            w = load(matched, WEIGHT, k) * load(matched, a, k)
            centre = centre + w
            x, y = x + w * (load(matched, 3, k) - cx), y + w * (load(matched, 4, k) - cy)
            z = z + w * (load(matched, 5, k) - cz)
        motion[a, 0], motion[a, 1], motion[a, 2] = total(x), total(y), total(z)
        motion[a, 3] = total(centre) * scale
    _replace_by_rotation(motion)
    for a in range(3):
        motion[a, 3] -= motion[a, 0] * cx + motion[a, 1] * cy + motion[a, 2] * cz


@kernel(**INNER)
def _replace_by_rotation(m: np.ndarray) -> None:
    """The best rotation for a covariance is the leading eigenvector of Horn's matrix."""
    size = 1e-12
    for a in range(3):
        for b in range(3):
            size += m[a, b] * m[a, b]
    # This shift makes every eigenvalue positive, so that squaring leaves only the leading one.
    shift, trace = np.sqrt(3 * size), m[0, 0] + m[1, 1] + m[2, 2] + 0.0
    wx, wy, wz = m[2, 1] - m[1, 2] + 0.0, m[0, 2] - m[2, 0] + 0.0, m[1, 0] - m[0, 1] + 0.0
    xy, xz, yz = m[0, 1] + m[1, 0] + 0.0, m[0, 2] + m[2, 0] + 0.0, m[1, 2] + m[2, 1] + 0.0
    horn = (
        (shift + trace, wx, wy, wz),
        (wx, shift - trace + 2 * m[0, 0], xy, xz),
        (wy, xy, shift - trace + 2 * m[1, 1], yz),
        (wz, xz, yz, shift - trace + 2 * m[2, 2]),
    )
    for _ in range(_SQUARINGS):
        horn = _squared(horn)
    leading = 0
    for a in range(1, 4):
        leading = a if horn[a][a] > horn[leading][leading] else leading
    w, x, y, z = horn[leading]
    s = 2 / _dot(horn[leading], horn[leading])
    m[0, 0], m[0, 1], m[0, 2] = 1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)
    m[1, 0], m[1, 1], m[1, 2] = s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)
    m[2, 0], m[2, 1], m[2, 2] = s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)


@kernel(**INNER, fastmath={"contract"})
def _dot(a: Row, b: Row) -> float:
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])


@kernel(**INNER)
def _squared(matrix: Matrix) -> Matrix:
    """The square of a symmetric matrix, scaled so that it neither overflows nor vanishes."""
    a, b, c, d = matrix
    s = 1 / (a[0] + b[1] + c[2] + d[3]) ** 2
    ab, ac, ad = s * _dot(a, b), s * _dot(a, c), s * _dot(a, d)
    bc, bd, cd = s * _dot(b, c), s * _dot(b, d), s * _dot(c, d)
    return (
        (s * _dot(a, a), ab, ac, ad),
        (ab, s * _dot(b, b), bc, bd),
        (ac, bc, s * _dot(c, c), cd),
        (ad, bd, cd, s * _dot(d, d)),
    )
