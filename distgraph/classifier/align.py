"""Structural alignment of one query with many references.

A local alignment of residue codes gives a first superposition. Each further round scores every
pair of residues by distance, direction and code, aligns again and superposes again. The same
kernels align beads, sixteen times more cheaply, to find the references that are worth it.
"""

from typing import Any, NamedTuple

import numpy as np

from distgraph.classifier.residues import CODE_SIZE, UNIT
from distgraph.classifier.simd import (
    BLOCK,
    INNER,
    LANES,
    count_from,
    empty,
    largest,
    last,
    load,
    maximum,
    multiply,
    running_maximum,
    splat,
    store,
)
from distgraph.classifier.superpose import MATCHED_ROWS, WEIGHT, superpose
from distgraph.jit import kernel

_ROUNDING = np.float32(1e-3)  # Two sums of the same scores may differ by this much.
_PER_PRODUCT = np.float32(UNIT**-2)  # Codes and directions are stored as multiples of 1 / UNIT.
_NOWHERE = 1e6  # Where the query's padding lies.


class Costs(NamedTuple):
    """What a local alignment pays: for each pair, for each gap, and for each residue in a gap."""

    pair: float
    gap: float
    extension: float


class Recipe(NamedTuple):
    by_code: Costs  #: Of the first alignment.
    by_position: Costs  #: Of the later ones.
    reach: float  #: A pair this far apart scores half.
    axis_weight: float
    side_weight: float
    code_weight: float
    rounds: int
    scores_only: bool


class Alignments(NamedTuple):
    scores: np.ndarray  #: float32 (k,), of the last round
    partners: np.ndarray  #: int32 (k, n), the reference's residue for each of the query's, or -1
    motions: np.ndarray  #: float32 (k, 3, 4), rotation and shift of the reference onto the query


def align(
    query: np.ndarray, records: np.ndarray, starts: np.ndarray, lengths: np.ndarray, recipe: Recipe
) -> Alignments:
    """Align the records of a query with each of `records[start : start + length]`."""
    count = len(starts)
    found = Alignments(
        np.empty(count, np.float32),
        np.empty((count, len(query)), np.int32),
        np.empty((count, 3, 4), np.float32),
    )
    _align(query, records, starts, lengths, int(lengths.max()), recipe, *found)
    return found


@kernel(**INNER)
def _columns_of(query: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The codes in pairs, and the positions and directions, with a column for each residue."""
    codes, places = empty(CODE_SIZE // 2, width).view(np.int16), empty(9, width)
    codes[:], places[:3], places[3:] = 0, _NOWHERE, 0
    for j in range(len(query)):
        code, ca, directions = query[j].code, query[j].ca, query[j].directions
        for c in range(CODE_SIZE):
            codes[c // 2, 2 * j + c % 2] = code[c]
        for c in range(3):
            places[c, j] = ca[c]
        for c in range(6):
            places[3 + c, j] = directions[c] * _PER_PRODUCT
    return codes.view(np.int32), places


@kernel
def _align(
    query: np.ndarray,
    records: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    longest: int,
    recipe: Recipe,
    scores: np.ndarray,
    partners: np.ndarray,
    motions: np.ndarray,
) -> None:
    n = len(query)
    width = -(-n // BLOCK) * BLOCK
    codes, places = _columns_of(query, width)
    by_code, by_position = empty(longest, width), empty(longest, width)
    their_codes = np.empty((longest, CODE_SIZE), np.int16)
    their_pairs = their_codes.view(np.int32)
    sums, matched = empty(longest + 2, LANES + width), empty(MATCHED_ROWS, width + LANES)
    sums[0], sums[:, :LANES], matched[:] = 0, 0, 0
    for k in range(len(starts)):
        reference, motion = records[starts[k] : starts[k] + lengths[k]], motions[k]
        for i in range(len(reference)):
            code = reference[i].code
            for c in range(CODE_SIZE):
                their_codes[i, c] = code[c]
        multiply(their_pairs, len(reference), codes, _PER_PRODUCT, by_code)
        table, costs = by_code, recipe.by_code
        for turn in range(recipe.rounds + 1):
            if turn:
                _score_positions(places, n, reference, motion, recipe, by_code, by_position)
                table, costs = by_position, recipe.by_position
            scores[k], end = _sweep(table, len(reference), n, costs, sums)
            if turn == recipe.rounds and recipe.scores_only:
                break
            _trace_back(table, costs, sums, scores[k], end, partners[k])
            count = _gather(places, reference, partners[k], table, matched)
            superpose(matched, count, recipe.reach, 2 if turn else 4, motion)


@kernel(**INNER)
def _sweep(table: np.ndarray, m: int, n: int, costs: Costs, sums: np.ndarray) -> tuple[Any, int]:
    """Smith–Waterman with affine gaps: the best score, and the row in which it ends.

    The best sum that ends at (i, j) goes to `sums[i + 1, LANES + j]`, after a margin of zeros. The
    last row of `sums` holds those that end in a gap down a column. A gap along a row is a running
    maximum, once a ramp has been added that undoes its extension cost.
    """
    pair, gap, extension = splat(costs.pair), splat(costs.gap), splat(costs.extension)
    gaps, best, end = len(sums) - 1, np.float32(0), 0
    for j in range(0, n, LANES):
        store(sums, gaps, j, splat(0))
    floor = gap * 0  # Against a literal zero, LLVM makes a maximum in two instructions.
    for i in range(m):
        carried, top, ramp = splat(0), splat(0), count_from(0) * extension
        for j in range(0, n, LANES):
            down = maximum(load(sums, gaps, j), load(sums, i, LANES + j) - gap) - extension
            store(sums, gaps, j, down)
            diagonal = load(sums, i, LANES + j - 1) + (load(table, i, j) - pair)
            here = maximum(diagonal, maximum(down, floor))
            top = maximum(top, here)
            along = maximum(running_maximum(here + ramp), carried)
            store(sums, i + 1, LANES + j, maximum(here, along - (ramp + gap)))
            carried, ramp = last(along), ramp + extension * LANES
        if largest(top) > best:
            best, end = largest(top), i
    return best, end


@kernel(**INNER)
def _trace_back(
    table: np.ndarray, costs: Costs, sums: np.ndarray, best: float, i: int, partners: np.ndarray
) -> None:
    """Recover the alignment from the sums alone, by finding the step that gave each."""
    j = 0
    for column in range(len(partners) - 1, -1, -1):
        partners[column] = -1
        if sums[i + 1, LANES + column] >= best:
            j = column
    while i >= 0 and j >= 0 and sums[i + 1, LANES + j] > _ROUNDING:
        needed = sums[i + 1, LANES + j] - _ROUNDING
        if sums[i, LANES + j - 1] + table[i, j] - costs.pair >= needed:
            partners[j] = i
            i, j = i - 1, j - 1
            continue
        for length in range(1, max(i, j) + 1):
            before = needed + costs.gap + costs.extension * length
            if length <= i and sums[i + 1 - length, LANES + j] >= before:
                i -= length
                break
            if length <= j and sums[i + 1, LANES + j - length] >= before:
                j -= length
                break
        else:
            return


@kernel(**INNER)
def _gather(
    places: np.ndarray,
    reference: np.ndarray,
    partners: np.ndarray,
    table: np.ndarray,
    matched: np.ndarray,
) -> int:
    """Lay out the aligned pairs for `superpose`, weighted by their scores, and count them."""
    count = 0
    for j in range(len(partners)):
        i = partners[j]
        if i >= 0:
            ca = reference[i].ca
            for axis in range(3):
                matched[axis, count], matched[3 + axis, count] = places[axis, j], ca[axis]
            matched[WEIGHT, count] = max(table[i, j], np.float32(0.01)) ** 2
            count += 1
    return count


@kernel(**INNER)
def _turned(
    motion: np.ndarray, x: float, y: float, z: float, scale: Any
) -> tuple[float, float, float]:
    scale = np.float32(scale)
    x, y, z = x * scale, y * scale, z * scale
    return (
        motion[0, 0] * x + motion[0, 1] * y + motion[0, 2] * z,
        motion[1, 0] * x + motion[1, 1] * y + motion[1, 2] * z,
        motion[2, 0] * x + motion[2, 1] * y + motion[2, 2] * z,
    )


@kernel(**INNER)
def _score_positions(
    places: np.ndarray,
    n: int,
    reference: np.ndarray,
    motion: np.ndarray,
    recipe: Recipe,
    by_code: np.ndarray,
    table: np.ndarray,
) -> None:
    """Score each pair as the TM-score does, but less where directions differ, plus their codes."""
    # 1 / (1 + d² / reach²) is reach² / (reach² + d²), and the weights carry that numerator.
    reach_squared = np.float32(recipe.reach**2)
    axis_weight = reach_squared * recipe.axis_weight
    side_weight = reach_squared * recipe.side_weight
    base, code_weight = splat(reach_squared - axis_weight - side_weight), splat(recipe.code_weight)
    for i in range(len(reference)):
        ca, way = reference[i].ca, reference[i].directions
        x, y, z = _turned(motion, ca[0], ca[1], ca[2], 1)
        x, y, z = x + motion[0, 3], y + motion[1, 3], z + motion[2, 3]
        ax, ay, az = _turned(motion, way[0], way[1], way[2], axis_weight)
        sx, sy, sz = _turned(motion, way[3], way[4], way[5], side_weight)
        for j in range(0, n, LANES):
            dx, dy, dz = load(places, 0, j) - x, load(places, 1, j) - y, load(places, 2, j) - z
            alike = (
                base + load(places, 3, j) * ax + load(places, 4, j) * ay + load(places, 5, j) * az
            )
            if side_weight:
                alike = (
                    alike
                    + load(places, 6, j) * sx
                    + load(places, 7, j) * sy
                    + load(places, 8, j) * sz
                )
            near = alike / (reach_squared + dx * dx + dy * dy + dz * dz)
            store(table, i, j, near + load(by_code, i, j) * code_weight)
