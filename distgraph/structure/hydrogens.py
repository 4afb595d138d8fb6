"""Hydrogens from ideal geometry. Each is built in a frame of nearby heavy atoms, so it turns
with the molecule. Groups that are free to rotate are staggered, or planar where conjugated."""

from collections.abc import Iterator, Mapping, Sequence
from math import acos, cos, radians, sin
from typing import NamedTuple

import numpy as np

from distgraph.jit import kernel

_TETRAHEDRAL = acos(-1 / 3)
_TRIGONAL = radians(120)
_THIOL = radians(96)
#: By the number of hydrogens on an atom with one heavy neighbour: their turns from anti.
_TURNS = {1: (0,), 2: (0, 180), 3: (0, 120, 240)}


class Site(NamedTuple):
    """Where a hydrogen lies relative to the atom that bears it."""

    #: The parent's heavy neighbours. If there is only one, an atom beyond it follows.
    references: Sequence[str]
    neighbour_count: int
    #: A unit vector: away from the neighbours, in the plane of two references, and across it.
    direction: tuple[float, float, float]


def hydrogen_sites(parent: str, count: int, bonds: Mapping[str, Sequence[str]]) -> Iterator[Site]:
    """The sites of `count` hydrogens on `parent`, given the bonds among heavy atoms."""
    neighbours = bonds[parent]
    if len(neighbours) == 1:
        beyond = next(atom for atom in bonds[neighbours[0]] if atom != parent)
        angle = _THIOL if parent.startswith("S") else _TRIGONAL if count == 2 else _TETRAHEDRAL
        for turn in map(radians, _TURNS[count]):
            direction = -cos(angle), sin(angle) * cos(turn), sin(angle) * sin(turn)
            yield Site([*neighbours, beyond], 1, direction)
    elif count == 2:
        for side in (1, -1):
            yield Site(neighbours, 2, (cos(_TETRAHEDRAL / 2), 0, side * sin(_TETRAHEDRAL / 2)))
    else:
        yield Site(neighbours, len(neighbours), (1, 0, 0))


Vector = tuple[float, float, float]


@kernel
def _unit(x: float, y: float, z: float) -> Vector:
    scale = 1 / np.sqrt(x * x + y * y + z * z)
    return x * scale, y * scale, z * scale


@kernel
def _cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def _towards(xyz: np.ndarray, start: int, end: int) -> Vector:
    return _unit(
        xyz[end, 0] - xyz[start, 0], xyz[end, 1] - xyz[start, 1], xyz[end, 2] - xyz[start, 2]
    )


@kernel
def place_hydrogens(
    residues: np.ndarray, templates: np.ndarray, frames: np.ndarray, offsets: np.ndarray
) -> None:
    """Fill the hydrogens' slots of `residues`, float64 (n, slots, 3).

    For each template and slot, `frames` holds a `Site` as slots: the neighbour count (0 if the
    slot is no hydrogen), the parent and the references. `offsets` holds its direction times the
    bond length. A hydrogen whose frame lacks an atom comes out as NaN.
    """
    for residue in range(len(residues)):
        xyz, template = residues[residue], templates[residue]
        for slot in range(frames.shape[1]):
            frame, offset = frames[template, slot], offsets[template, slot]
            neighbour_count, parent = frame[0], frame[1]
            if neighbour_count == 0:
                continue
            away, second = _towards(xyz, frame[2], parent), _towards(xyz, frame[3], parent)
            across = _unit(*_cross(away, second))
            if neighbour_count > 1:
                third = _towards(xyz, frame[4], parent) if neighbour_count == 3 else (0.0, 0.0, 0.0)
                away = _unit(
                    away[0] + second[0] + third[0],
                    away[1] + second[1] + third[1],
                    away[2] + second[2] + third[2],
                )
            aside = _cross(across, away)
            for axis in range(3):
                shift = offset[0] * away[axis] + offset[1] * aside[axis] + offset[2] * across[axis]
                xyz[slot, axis] = xyz[parent, axis] + shift
