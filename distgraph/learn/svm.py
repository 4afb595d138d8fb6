"""Linear SVMs on presence vectors of unit length, for many classes in one pass over the rows.

This is dual coordinate descent on the squared hinge loss (Hsieh et al. 2008), with each class set
against the rest and both sides weighing the same. The classes lie side by side in vector lanes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from distgraph.jit import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

COST = 1.0
LANES = 32
#: Besides their own members, the classes that are solved together see this many other rows.
OUTSIDERS = 4_000
#: Descent ends when no margin is farther than this from what its multiplier implies.
TOLERANCE = 0.1
MOST_PASSES = 60


def unit_scales(matrix: csr_array) -> np.ndarray:
    """What gives each row of ones unit length."""
    return (1 / np.sqrt(np.maximum(np.diff(matrix.indptr), 1))).astype(np.float32)


def solve_svms(
    matrix: csr_array, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, as (columns, classes), and the offsets. Every stored entry counts as one."""
    classes, scales = codes.max() + 1, unit_scales(matrix)
    starts, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    solved = np.empty((matrix.shape[1] + 1, classes), np.float32)
    for first in range(0, classes, LANES):
        inside = (first <= codes) & (codes < first + LANES)
        others = rng.permutation(np.flatnonzero(~inside))[:OUTSIDERS]
        rows = np.concatenate([np.flatnonzero(inside), others])
        member = codes[rows, None] == first + np.arange(LANES)
        sides = np.where(member, member.sum(axis=0), (~member).sum(axis=0))
        slack = (sides / (COST * len(rows))).astype(np.float32)
        # The last row is the offset, as the weight of a column that every row has.
        weights = np.zeros((len(solved), LANES), np.float32)
        multipliers = np.zeros(member.shape, np.float32)
        for _ in range(MOST_PASSES):
            order = rng.permutation(len(rows))
            problem = starts, columns, scales, rows, member, slack
            if _descend(*problem, order, multipliers, weights) < TOLERANCE:
                break
        solved[:, first : first + LANES] = weights[:, : classes - first]
    return solved[:-1], solved[-1]


@kernel
def _descend(
    starts: np.ndarray,
    columns: np.ndarray,
    scales: np.ndarray,
    rows: np.ndarray,
    member: np.ndarray,
    slack: np.ndarray,
    order: np.ndarray,
    multipliers: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Visit each row once, and give the largest projected gradient."""
    worst, offset, lanes = 0.0, len(weights) - 1, weights.shape[1]
    sums, steps = np.zeros(lanes, np.float32), np.zeros(lanes, np.float32)
    for place in order:
        row = rows[place]
        held = columns[starts[row] : starts[row + 1]]
        for lane in range(lanes):
            sums[lane] = 0
        for column in held:
            for lane in range(lanes):
                sums[lane] += weights[column, lane]
        for lane in range(lanes):
            sign, old = (1.0 if member[place, lane] else -1.0), multipliers[place, lane]
            margin = sign * (sums[lane] * scales[row] + weights[offset, lane])
            gradient = margin - 1 + old * slack[place, lane]
            new = max(old - gradient / (2 + slack[place, lane]), 0.0)
            worst = max(worst, abs(gradient) if old > 0 else -gradient)
            multipliers[place, lane] = new
            weights[offset, lane] += (new - old) * sign
            steps[lane] = (new - old) * sign * scales[row]
        for column in held:
            for lane in range(lanes):
                weights[column, lane] += steps[lane]
    return worst
