"""What the network sees of a Cα trace: each residue's local shape, and its legs to others.

Every number is a length or an angle in a residue's own frame, so none depends on where the
structure lies, and a mirror image differs from its original.
"""

from typing import NamedTuple

import numpy as np

from distgraph.classifier.residues import BEND_SIZE
from distgraph.classifier.simd import INNER
from distgraph.jit import kernel

LEGS = 16  #: A residue has a leg to each of its nearest neighbours in space.
LEG_FEATURES = 24
WINDOW = 4  #: Local shape is that of so many residues on either side.
SHAPE_FEATURES = 8 * WINDOW

_SIDE_OFFSET = 2.0  # Nearness is judged this far from Cα, about where the side chain lies.
_REACH = 13.0  # A leg's weight falls to nothing at this length, so legs come and go smoothly.
_MIN_SEPARATION = 3
ALONG, SIDE, NORMAL, AXIS = range(4)

Point = tuple[float, float, float]


class Geometry(NamedTuple):
    shapes: np.ndarray  #: float32 (n, SHAPE_FEATURES)
    partners: np.ndarray  #: int32 (n, LEGS), the residue at the end of each leg
    weights: np.ndarray  #: float32 (n, LEGS), zero for a leg that is absent
    legs: np.ndarray  #: float32 (n, LEGS, LEG_FEATURES)
    frames: np.ndarray  #: float32 (n, 4, 3), unit vectors: ALONG, SIDE, NORMAL, AXIS
    bends: np.ndarray  #: float32 (n, BEND_SIZE), each from -1 to 1


def describe(ca: np.ndarray) -> Geometry:
    """The geometry of three or more residues."""
    ca = np.ascontiguousarray(ca, np.float32)
    frames = _frames(ca)
    partners, weights = _nearest(np.ascontiguousarray((ca + _SIDE_OFFSET * frames[:, SIDE]).T))
    separations = np.log(np.arange(1, len(ca) + 1, dtype=np.float32) / 20)
    legs = _legs(ca, frames, partners, separations)
    return Geometry(_shapes(ca, frames), partners, weights, legs, frames, _bends(ca))


@kernel(**INNER)
def _between(ca: np.ndarray, i: int, j: int) -> Point:
    return ca[j, 0] - ca[i, 0], ca[j, 1] - ca[i, 1], ca[j, 2] - ca[i, 2]


@kernel(**INNER)
def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel(**INNER)
def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel(**INNER)
def _sum(a: Point, b: Point) -> Point:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@kernel(**INNER)
def _unit(a: Point) -> Point:
    scale = np.float32(1) / np.sqrt(_dot(a, a) + np.float32(1e-6))
    return a[0] * scale, a[1] * scale, a[2] * scale


@kernel(**INNER)
def _direction(frames: np.ndarray, i: int, which: int) -> Point:
    return frames[i, which, 0], frames[i, which, 1], frames[i, which, 2]


@kernel
def _frames(ca: np.ndarray) -> np.ndarray:
    """An orthonormal frame from each residue's two bonds, and the axis of its helix or strand."""
    n = len(ca)
    frames = np.empty((n, 4, 3), np.float32)
    for residue in range(n):
        i = min(max(residue, 1), n - 2)
        bond = _unit(_between(ca, i - 1, i))
        along = _unit(_sum(bond, _unit(_between(ca, i, i + 1))))
        side = _unit(_sum(bond, _unit(_between(ca, i + 1, i))))
        wide = _between(ca, max(i - 2, 0), min(i + 2, n - 1))
        frame = along, side, _cross(along, side), _unit(_sum(wide, _between(ca, i - 1, i + 1)))
        for which in range(4):
            for k in range(3):
                frames[residue, which, k] = frame[which][k]
    return frames


@kernel
def _bends(ca: np.ndarray) -> np.ndarray:
    """The cosine of each Cα angle, and two numbers for the torsion on either side of it."""
    n = len(ca)
    bends = np.zeros((n, BEND_SIZE), np.float32)
    for i in range(1, n - 1):
        first, second = _unit(_between(ca, max(i - 2, 0), i - 1)), _unit(_between(ca, i - 1, i))
        third, fourth = _unit(_between(ca, i, i + 1)), _unit(_between(ca, i + 1, min(i + 2, n - 1)))
        bends[i, 0] = _dot(second, third)
        bends[i, 1], bends[i, 2] = _dot(first, third), _dot(_cross(first, second), third)
        bends[i, 3], bends[i, 4] = _dot(second, fourth), _dot(_cross(second, third), fourth)
    return bends


@kernel
def _shapes(ca: np.ndarray, frames: np.ndarray) -> np.ndarray:
    n = len(ca)
    shapes = np.zeros((n, SHAPE_FEATURES), np.float32)
    for i in range(n):
        for j in range(max(i - WINDOW, 0), min(i + WINDOW + 1, n)):
            if j != i:
                column = 4 * (j - i + WINDOW - (j > i))
                step = _between(ca, i, j)
                heading = _unit(step)
                for which in range(3):
                    shapes[i, column + which] = 2 * _dot(heading, _direction(frames, i, which))
                shapes[i, column + 3] = min(_dot(heading, step) / abs(j - i), 5.0) - 2.5
    return shapes


@kernel
def _nearest(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = points.shape[1]
    x, y, z = points[0], points[1], points[2]
    partners = np.zeros((n, LEGS), np.int32)
    weights = np.zeros((n, LEGS), np.float32)
    nearness = np.empty(n, np.float32)
    close, close_nearness = np.empty(n + 1, np.int32), np.empty(n + 1, np.float32)
    for i in range(n):
        for j in range(n):
            dx, dy, dz = x[j] - x[i], y[j] - y[i], z[j] - z[i]
            nearness[j] = np.float32(1) - (dx * dx + dy * dy + dz * dz) * np.float32(_REACH**-2)
        count = 0
        for j in range(n):
            close[count], close_nearness[count] = j, nearness[j]
            count += (nearness[j] > 0) & (abs(j - i) >= _MIN_SEPARATION)
        # Ranking by counting has no branch to mispredict, and beats a sort at this size.
        for k in range(count):
            rank = np.int32(0)
            for other in range(count):
                rank = np.int32(rank + (close_nearness[other] > close_nearness[k]))
            if rank < LEGS:
                partners[i, rank], weights[i, rank] = close[k], close_nearness[k]
    return partners, weights


@kernel
def _legs(
    ca: np.ndarray, frames: np.ndarray, partners: np.ndarray, separations: np.ndarray
) -> np.ndarray:
    legs = np.empty((len(ca), LEGS, LEG_FEATURES), np.float32)
    for i in range(len(ca)):
        side, axis = _direction(frames, i, SIDE), _direction(frames, i, AXIS)
        for k in range(LEGS):
            j = partners[i, k]
            far_side, far_axis = _direction(frames, j, SIDE), _direction(frames, j, AXIS)
            step = _between(ca, i, j)
            heading = _unit(step)
            length = min(_dot(heading, step), np.float32(20))
            for which in range(4):
                near, far = _direction(frames, i, which), _direction(frames, j, which)
                legs[i, k, 3 * which] = _dot(near, heading)
                legs[i, k, 3 * which + 1] = _dot(far, heading)
                legs[i, k, 3 * which + 2] = _dot(near, far)
            legs[i, k, 12] = _dot(_cross(axis, far_axis), heading)
            legs[i, k, 13] = _dot(_cross(side, far_side), heading)
            legs[i, k, 14] = _dot(side, far_axis)
            legs[i, k, 15] = _dot(axis, far_side)
            legs[i, k, 16] = (length - 8) * 0.4
            legs[i, k, 17] = max(6.5 - length, 0.0)
            legs[i, k, 18] = max(length - 9, 0.0) * 0.4
            order, separation = (0.7 if j > i else -0.7), separations[abs(j - i)]
            legs[i, k, 19] = order
            legs[i, k, 20] = min(separation, 2.0) * 0.7
            legs[i, k, 21] = min(separation, 2.0) * order
            legs[i, k, 22] = min(separation, 0.0)
            legs[i, k, 23] = min(separation, 0.0) * order
    return legs
