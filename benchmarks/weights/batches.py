"""Batches of aligned pairs, packed into arrays of one size so that JAX compiles once."""

from typing import NamedTuple

import numpy as np

from benchmarks.weights.relatives import Loops, make_relative
from distgraph.classifier.geometry import LEG_FEATURES, LEGS, SHAPE_FEATURES, describe

SIDE = 768  #: Rows for the first structures of the pairs; as many again hold the second.
PAIRS = 10

_LONGEST, _SHORTEST, _SPACER = 260, 60, 5
_FEWEST_MATES = 15
_FOUND_SHARE = 0.6  # The rest are a structure and its made-up relative.


class Batch(NamedTuple):
    shapes: np.ndarray
    partners: np.ndarray
    weights: np.ndarray
    legs: np.ndarray
    members: np.ndarray  #: (2 * PAIRS, rows), which averages over each structure
    mates: np.ndarray  #: The row aligned with each row, or -1.
    sources: np.ndarray  #: (2 * PAIRS,), the chain that each structure was made from


def batches(chains, found, rng):
    """`found` lists two chains and their aligned positions, for pairs that superpose."""
    loops = Loops(chains, rng)
    while True:
        batch, used, slot = _empty_batch(), np.array([0, SIDE]), 0
        while slot < PAIRS and (room := min(SIDE - used[0], 2 * SIDE - used[1])) >= _SHORTEST:
            sources, views, aligned = _draw_pair(chains, found, loops, rng, min(room, _LONGEST))
            if len(aligned) < _FEWEST_MATES:
                continue
            first, second = (aligned + used).T
            batch.mates[first], batch.mates[second] = second, first
            for side, ca in enumerate(views):
                rows, geometry = slice(used[side], used[side] + len(ca)), describe(ca)
                batch.shapes[rows], batch.legs[rows] = geometry.shapes, geometry.legs
                batch.partners[rows] = geometry.partners + used[side]
                batch.weights[rows] = geometry.weights
                batch.members[side * PAIRS + slot, rows] = 1 / len(ca)
                batch.sources[side * PAIRS + slot] = sources[side]
                used[side] += len(ca) + _SPACER
            slot += 1
        yield batch


def _empty_batch():
    rows = 2 * SIDE
    return Batch(
        np.zeros((rows, SHAPE_FEATURES), np.float32),
        np.zeros((rows, LEGS), np.int32),
        np.zeros((rows, LEGS), np.float32),
        np.zeros((rows, LEGS, LEG_FEATURES), np.float32),
        np.zeros((2 * PAIRS, rows), np.float32),
        np.full(rows, -1, np.int32),
        np.zeros(2 * PAIRS, np.int32),
    )


def _draw_pair(chains, found, loops, rng, room):
    real = bool(found) and rng.random() < _FOUND_SHARE
    if real:
        sources, aligned = found[rng.integers(len(found))]
    else:
        sources = [rng.integers(len(chains))] * 2
        aligned = np.repeat(np.arange(len(chains[sources[0]]))[:, None], 2, axis=1)
    start = rng.integers(max(len(aligned) - room + 21, 1))
    aligned = aligned[start : start + room - 20]
    views, columns = [], []
    for source, positions in zip(sources, aligned.T, strict=True):
        chain = chains[source]
        low, high = 0, len(chain)
        if high > room - 10 or (real and rng.random() < 0.5):
            low, high = max(positions[0] - rng.integers(10), 0), positions[-1] + rng.integers(1, 11)
        strength = rng.uniform(0, 0.5) if real else rng.uniform(0.45, 1.5)
        ca, origins = (each[:room] for each in make_relative(chain[low:high], loops, rng, strength))
        now_at = np.full(len(chain), -1)
        now_at[origins[origins >= 0] + low] = np.flatnonzero(origins >= 0)
        views.append(ca)
        columns.append(now_at[positions])
    aligned = np.stack(columns, axis=1)
    return sources, views, aligned[(aligned >= 0).all(axis=1)]
