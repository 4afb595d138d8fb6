"""Which residues touch, judged by their Cα atoms."""

import numpy as np

from distgraph.jit import kernel


def contact_pairs(ca: np.ndarray, distance: float) -> np.ndarray:
    """The pairs i < j of points under `distance` apart, as int32 (m, 2) in no set order."""
    # A sweep along the longest axis compares each point with one thin slab only.
    axis = int(np.ptp(ca, axis=0).argmax())
    order = np.argsort(ca[:, axis])
    points = np.ascontiguousarray(ca[order], np.float64)
    pairs = np.empty((8 * len(ca), 2), np.int32)
    while (count := _sweep(points, order, axis, float(distance), pairs)) > len(pairs):
        pairs = np.empty((count, 2), np.int32)
    return pairs[:count]


@kernel
def _sweep(
    points: np.ndarray, order: np.ndarray, axis: int, distance: float, pairs: np.ndarray
) -> int:
    """Fill `pairs` as far as it goes, and count them all."""
    count = 0
    for a in range(len(points)):
        for b in range(a + 1, len(points)):
            if points[b, axis] - points[a, axis] >= distance:
                break
            x = points[b, 0] - points[a, 0]
            y = points[b, 1] - points[a, 1]
            z = points[b, 2] - points[a, 2]
            if x * x + y * y + z * z < distance * distance:
                if count < len(pairs):
                    pairs[count, 0] = min(order[a], order[b])
                    pairs[count, 1] = max(order[a], order[b])
                count += 1
    return count
