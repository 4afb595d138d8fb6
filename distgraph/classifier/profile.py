"""A structure as the classifier sees it."""

from dataclasses import dataclass

import numpy as np

from distgraph.classifier.geometry import AXIS, SIDE, describe
from distgraph.classifier.network import Network, shipped_network
from distgraph.classifier.residues import BEAD, RESIDUE, UNIT, bead_count
from distgraph.classifier.scoring import bias_of, size_terms
from distgraph.errors import UnsuitableError
from distgraph.structure.protein import Trace

FEWEST_RESIDUES = 5
MOST_RESIDUES = 5000  #: Of a reference.

_RELIABLE_PLDDT = 60.0
_PLDDT_WINDOW = 7
_FEWEST_RELIABLE = 20


@dataclass(frozen=True, eq=False)
class Profile:
    content: np.ndarray  #: uint8, the RESIDUE records of its residues and then of its beads
    length: int
    sketch: np.ndarray  #: int8, a unit vector that sums up the whole
    background: float  #: What unrelated folds would score at best, were it the query.
    bias: float  #: What is taken off its scores as a reference.

    @property
    def residues(self) -> np.ndarray:
        return read_only(self.content.view(RESIDUE)[: self.length])

    @property
    def beads(self) -> np.ndarray:
        return read_only(self.content.view(RESIDUE)[self.length :])


def read_only(records: np.ndarray) -> np.ndarray:
    """A view with the type of a mapped file, so that kernels are compiled just once."""
    view = records.view(np.ndarray)
    view.flags.writeable = False
    return view


def reliable_residues(trace: Trace) -> np.ndarray:
    """All residues, less the stretches of a predicted model that it has little confidence in."""
    half = _PLDDT_WINDOW // 2
    sums = np.convolve(trace.plddt - _RELIABLE_PLDDT, np.ones(_PLDDT_WINDOW))[half:-half]
    reliable = np.flatnonzero(~(sums < 0))  # NaN, in an experimental structure, is reliable.
    return reliable if len(reliable) >= min(_FEWEST_RELIABLE, len(trace)) else reliable[:0]


def reference_profile(trace: Trace, _: object = None) -> Profile:
    """The profile of a training structure, which is taken to be one domain."""
    kept = reliable_residues(trace)
    if not FEWEST_RESIDUES <= len(kept) <= MOST_RESIDUES:
        raise UnsuitableError(
            f"not in the model: it has {len(kept):,} reliable residues, and a reference needs "
            f"{FEWEST_RESIDUES} to {MOST_RESIDUES:,}"
        )
    return build_profile(trace, kept, shipped_network())


def build_profile(trace: Trace, kept: np.ndarray, network: Network) -> Profile:
    """The profile of three or more residues of a trace, as if the others were not there."""
    geometry = describe(trace.ca[kept])
    codes, words = network.encode(geometry)
    records = np.zeros(len(kept) + bead_count(len(kept)), RESIDUE)
    residues, beads = records[: len(kept)], records[len(kept) :]
    residues["ca"], residues["type"] = trace.ca[kept], trace.types[kept]
    residues["number"] = trace.numbers[kept]
    residues["chain"] = _ascii(trace.chains[kept])
    residues["insertion"] = _ascii(trace.insertions[kept])
    residues["code"] = _quantise(codes)
    residues["directions"] = np.rint(geometry.frames[:, [AXIS, SIDE]].reshape(-1, 6) * UNIT)
    residues["bend"] = np.rint(geometry.bends * UNIT)
    starts = np.arange(0, len(kept), BEAD)
    members = np.minimum(len(kept) - starts, BEAD)[:, None]
    beads["ca"] = np.add.reduceat(residues["ca"], starts) / members
    beads["code"] = _quantise(_pooled(residues["code"], starts))
    beads["directions"][:, :3] = _quantise(_pooled(geometry.frames[:, AXIS], starts))
    sketch = _quantise(network.sketch(words)[None])[0]
    sizes = size_terms(read_only(residues))
    background = network.background(words, sizes)
    bias = float(bias_of(sizes, background))
    return Profile(records.view(np.uint8), len(kept), sketch, background, bias)


def _pooled(vectors: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.add.reduceat(vectors, starts, dtype=np.float32)


def _quantise(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + np.float32(1e-9))
    return np.rint(vectors * (UNIT / lengths)[:, None]).astype(np.int8)


def _ascii(names: np.ndarray) -> np.ndarray:
    """Much quicker than encoding. A character outside ASCII becomes a question mark."""
    points = np.ascontiguousarray(names).view(np.uint32)
    return np.where(points < 128, points, ord("?")).astype(np.uint8).view(f"S{names.itemsize // 4}")
