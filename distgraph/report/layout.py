"""Places for a graph's nodes, by stress majorisation (Gansner, Koren and North 2004)."""

import numpy as np

_ROUNDS, _PARTING_ROUNDS = 30, 8
_NEAREST_NODE, _NEAREST_EDGE = 0.8, 0.45  # A node that ends up closer to either is pushed away.
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def lay_out(count: int, edges: np.ndarray) -> np.ndarray:
    """Points for a connected graph, edges about 1 long, lying wide, from a corner at the origin."""
    hops = _hops(count, edges)
    weights = 1 / np.maximum(hops, 1) ** 2 - np.eye(count)
    solve = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    # As complex numbers. The nudge parts nodes that classical scaling puts in one place.
    points = _classical_scaling(hops) + 0.05 * np.exp(1j * _GOLDEN_ANGLE * np.arange(count))
    pulls = weights * hops
    for _ in range(_ROUNDS):
        points = solve @ (pulls * np.sign(points[:, None] - points)).sum(axis=1)
    for _ in range(_PARTING_ROUNDS):
        off_edges = _pushes(_gaps_to_edges(points, edges), _NEAREST_EDGE)
        points += off_edges.sum(axis=1)
        np.subtract.at(points, edges, off_edges.sum(axis=0)[:, None] / 2)
        points += _pushes(points[:, None] - points, _NEAREST_NODE).sum(axis=1)
    points *= np.exp(-0.5j * np.angle(np.sum(points**2)))
    placed = np.column_stack((points.real, points.imag))
    return placed - placed.min(axis=0)


def _pushes(gaps: np.ndarray, least: float) -> np.ndarray:
    return np.sign(gaps) * (least - abs(gaps)).clip(0) / 2


def _gaps_to_edges(points: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """From each edge straight across to each node that lies beside it; otherwise zero."""
    start, end = points[edges.T]
    relative = (points[:, None] - start) / (end - start)
    beside = abs(relative.real - 0.5) < 0.45
    return 1j * relative.imag * (end - start) * beside


def _hops(count: int, edges: np.ndarray) -> np.ndarray:
    hops = count * (1 - np.eye(count))
    hops[edges[:, 0], edges[:, 1]] = hops[edges[:, 1], edges[:, 0]] = 1
    for via in range(count):
        hops = np.minimum(hops, hops[:, via, None] + hops[via])
    return hops


def _classical_scaling(hops: np.ndarray) -> np.ndarray:
    centre = np.eye(len(hops)) - 1 / len(hops)
    values, vectors = np.linalg.eigh(-centre @ hops**2 @ centre / 2)
    axes = vectors * np.sqrt(values.clip(0))
    return axes[:, -1] + 1j * axes[:, -2:][:, 0]
