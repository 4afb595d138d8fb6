"""Structures made from others."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from distgraph.structure.protein import RESIDUE_NAMES, Trace

_CLOSEST = 4.5  # Between the Cα atoms of domains that touch.
_POSES = 8


def make_trace(ca, types=None, chains="A", plddt=np.nan):
    n = len(ca)
    return Trace(
        np.zeros(n, np.uint8) if types is None else types,
        np.asarray(ca, np.float32),
        np.broadcast_to(chains, n).copy(),
        np.arange(1, n + 1, dtype=np.int32),
        np.full(n, ""),
        np.broadcast_to(plddt, n).astype(np.float32),
    )


def turned(ca, rng):
    return Rotation.from_quat(rng.normal(size=4)).apply(ca - ca.mean(axis=0))


def join(traces, rng):
    """One chain, in which each domain takes the snuggest of a few poses against those before."""
    ca = turned(traces[0].ca, rng)
    for trace in traces[1:]:
        poses = [_docked(ca, turned(trace.ca, rng), rng) for _ in range(_POSES)]
        ca = np.concatenate([ca, max(poses, key=lambda pose: (cdist(ca, pose) < 9).sum())])
    return make_trace(ca, np.concatenate([trace.types for trace in traces]))


def _docked(fixed, moving, rng):
    """Slide in from afar along a random line, up to the first touch."""
    line = rng.normal(size=3)
    line /= np.linalg.norm(line)
    moving = moving + fixed[rng.integers(len(fixed))] - moving[rng.integers(len(moving))]
    along = (fixed @ line)[:, None] - moving @ line
    room = _CLOSEST**2 - (cdist(fixed, moving, "sqeuclidean") - along**2)
    return moving + line * (along + np.sqrt(np.abs(room)))[room > 0].max()


def write_trace(trace, path):
    columns = trace.types, trace.chains, trace.numbers, trace.ca
    path.write_text(
        "".join(
            f"ATOM  {serial:5}  CA  {RESIDUE_NAMES[kind]} {chain}{number:4}    "
            f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           C\n"
            for serial, (kind, chain, number, (x, y, z)) in enumerate(zip(*columns, strict=True), 1)
        )
    )
    return path
