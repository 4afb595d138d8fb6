"""Made-up relatives of a structure: other loops, shifted elements, and pieces gone."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

_FRAGMENTS, _FRAGMENTS_TRIED = 60_000, 6_000
_WORST_FIT = 1.3  # RMSD of a new loop's anchors.
_RESIDUES_PER_GRAFT = 22


class Loops:
    """Real fragments, to be found by the three residues at either end."""

    def __init__(self, chains, rng):
        self.ca = np.concatenate(chains)
        steps = np.linalg.norm(np.diff(self.ca, axis=0), axis=1)
        breaks = np.cumsum(np.r_[0, np.abs(steps - 3.8) > 0.5])
        starts = rng.integers(0, len(self.ca) - 40, _FRAGMENTS)
        ends = starts + 6 + np.minimum(rng.geometric(0.14, _FRAGMENTS), 30)
        unbroken = breaks[starts] == breaks[ends]
        self.starts, self.ends = starts[unbroken], ends[unbroken]
        self.distances = _distances(self.ca[_anchors(self.starts, self.ends)])
        self.squares = (self.distances**2).sum(axis=1)

    def between(self, anchors, rng):
        """A fragment of any length laid on six anchors, or None if none fits."""
        first = rng.integers(len(self.starts) - _FRAGMENTS_TRIED)
        tried = slice(first, first + _FRAGMENTS_TRIED)
        k = first + np.argmin(self.squares[tried] - 2 * self.distances[tried] @ _distances(anchors))
        fragment = self.ca[self.starts[k] : self.ends[k]]
        ends = _anchors(0, len(fragment))
        fragment = fragment - fragment[ends].mean(axis=0)
        left, _, right = np.linalg.svd(fragment[ends].T @ (anchors - anchors.mean(axis=0)))
        left[:, 2] *= np.sign(np.linalg.det(left @ right))
        laid = fragment @ left @ right + anchors.mean(axis=0)
        return laid if ((laid[ends] - anchors) ** 2).sum() / 6 < _WORST_FIT**2 else None


def make_relative(ca, loops, rng, strength):
    """New coordinates, and for each new residue its position in `ca`, or -1."""
    ca, origins = _graft_loops(ca, loops, rng, strength)
    kept = _survivors(len(ca), rng, strength)
    ca, origins = ca[kept], origins[kept]
    waves = np.sin(ca @ rng.normal(0, 0.09, (3, 6)) + rng.uniform(0, 2 * np.pi, 6))
    shifts = waves @ rng.normal(0, 0.55, (6, 3)) + rng.normal(0, 0.08, ca.shape)
    for width, size in ((5, 3.2), (1.5, 0.5)):
        shifts += gaussian_filter1d(rng.normal(0, size, ca.shape), width, axis=0)
    return (ca + strength * shifts).astype(np.float32), origins


def _graft_loops(ca, loops, rng, strength):
    origins, limit = np.arange(len(ca)), len(ca)
    exposure = np.linalg.norm(ca - ca.mean(axis=0), axis=1).astype(float) ** 3
    count = rng.poisson(strength * len(ca) / _RESIDUES_PER_GRAFT)
    for centre in np.sort(rng.choice(len(ca), count, p=exposure / exposure.sum()))[::-1]:
        half = 3 + min(rng.geometric(0.3), 12)
        start, end = centre - half, centre + half + rng.integers(2)
        if start < 0 or end > limit:
            continue
        if (loop := loops.between(ca[_anchors(start, end)], rng)) is None:
            continue
        old, came_from = ca[start:end], np.full(len(loop), -1)
        half = min(len(loop), len(old)) // 2
        ahead, behind = _in_place(loop, old, half), _in_place(loop[::-1], old[::-1], half)
        came_from[:ahead] = np.arange(start, start + ahead)
        came_from[-behind:] = np.arange(end - behind, end)
        ca = np.concatenate([ca[: start + 1], loop[1:-1], ca[end - 1 :]])
        origins, limit = np.concatenate([origins[:start], came_from, origins[end:]]), start + 3
    return ca, origins


def _in_place(loop, old, most):
    """For how many residues a new loop follows the old one."""
    strays = ((loop[3:most] - old[3:most]) ** 2).sum(axis=1) > 9
    return 3 + np.argmax(np.r_[strays, True])


def _survivors(n, rng, strength):
    head, tail = (rng.random(2) < 0.6) * rng.random(2) * 0.25 * strength * n
    kept = (np.arange(n) >= int(head)) & (np.arange(n) < n - int(tail))
    if rng.random() < 0.3 * strength:
        start = rng.integers(n)
        kept[start : start + int(rng.random() * 0.2 * n)] = False
    return kept if kept.sum() >= 20 else np.ones(n, bool)


def _anchors(start, end):
    return np.stack([start, start + 1, start + 2, end - 3, end - 2, end - 1], axis=-1)


def _distances(points):
    distances = np.linalg.norm(points[..., :, None, :] - points[..., None, :, :], axis=-1)
    return distances.reshape(*points.shape[:-2], -1)
