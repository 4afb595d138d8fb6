"""A structure as the classifier sees it."""

from dataclasses import dataclass

import numpy as np

from distgraph.classifier.geometry import AXIS, SIDE, describe
from distgraph.classifier.network import SKETCH_SIZE, Network, shipped_network
from distgraph.classifier.residues import BEAD, BEND_SIZE, CODE_SIZE, RESIDUE, UNIT, bead_count
from distgraph.classifier.scoring import bias_of, size_terms
from distgraph.errors import UnsuitableError
from distgraph.jit import kernel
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
    contacts: float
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
    """The profile of some residues of a trace, as if the others were not there."""
    ca, n = trace.ca[kept], len(kept)
    geometry = describe(ca)
    codes, words = network.encode(geometry)
    records = np.zeros(n + bead_count(n), RESIDUE)
    residues = records[:n]
    residues["type"], residues["number"] = trace.types[kept], trace.numbers[kept]
    residues["chain"] = _ascii(trace.chains[kept])
    residues["insertion"] = _ascii(trace.insertions[kept])
    _fill(records, ca, codes, geometry.frames, geometry.bends)
    sketch = np.empty(SKETCH_SIZE, np.int8)
    _quantise(network.sketch(words), sketch)
    sizes = size_terms(read_only(residues))
    background = network.background(words, sizes)
    contacts, bias = float(np.exp(sizes.sum())), float(bias_of(sizes, background))
    return Profile(records.view(np.uint8), n, sketch, contacts, background, bias)


def _ascii(names: np.ndarray) -> np.ndarray:
    """Much quicker than encoding. A character outside ASCII becomes a question mark."""
    points = np.ascontiguousarray(names).view(np.uint32)
    return np.where(points < 128, points, ord("?")).astype(np.uint8).view(f"S{names.itemsize // 4}")


@kernel
def _fill(
    records: np.ndarray, ca: np.ndarray, codes: np.ndarray, frames: np.ndarray, bends: np.ndarray
) -> None:
    """Write each residue's shape, and after them each bead's: the mean of its residues'."""
    n = len(ca)
    bead_codes = np.zeros((len(records) - n, CODE_SIZE), np.float32)
    bead_axes = np.zeros((len(records) - n, 3), np.float32)
    for i in range(n):
        residue, bead = records[i], i // BEAD
        _quantise(codes[i], residue.code[:])
        _quantise(frames[i, AXIS], residue.directions[:3])
        _quantise(frames[i, SIDE], residue.directions[3:])
        for k in range(BEND_SIZE):
            residue.bend[k] = np.rint(bends[i, k] * UNIT)
        for k in range(CODE_SIZE):
            bead_codes[bead, k] += residue.code[k]
        for k in range(3):
            residue.ca[k] = ca[i, k]
            records[n + bead].ca[k] += ca[i, k] / min(BEAD, n - bead * BEAD)
            bead_axes[bead, k] += frames[i, AXIS, k]
    for bead in range(len(bead_codes)):
        _quantise(bead_codes[bead], records[n + bead].code[:])
        _quantise(bead_axes[bead], records[n + bead].directions[:3])


@kernel
def _quantise(vector: np.ndarray, out: np.ndarray) -> None:
    """Write a vector's direction in whole numbers."""
    squares = np.float32(1e-9)
    for k in range(len(vector)):
        squares += vector[k] * vector[k]
    scale = np.float32(UNIT) / np.sqrt(squares)
    for k in range(len(vector)):
        out[k] = np.rint(vector[k] * scale)
