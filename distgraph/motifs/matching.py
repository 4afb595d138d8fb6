"""Where typed motifs occur in a structure, residue by residue."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from distgraph.jit import kernel
from distgraph.motifs.notation import ANY, Motif
from distgraph.motifs.positions import leg_pairs
from distgraph.structure.protein import AMINO_ACIDS, Trace

_LEG, _BODY = range(2)


class Occurrence(NamedTuple):
    """Residues are indices into the trace."""

    motif: int  #: its place among the motifs searched for
    body: range
    legs: list[tuple[int, int]]  #: each contact (body residue, far residue) that fits a leg

    @property
    def leg_residues(self) -> list[int]:
        return [far for _, far in self.legs]


def _mask(choice: str) -> int:
    return sum(1 << AMINO_ACIDS.index(acid) for acid in (AMINO_ACIDS if choice == ANY else choice))


class Matcher:
    """Searches structures for a fixed list of motifs."""

    def __init__(self, motifs: Sequence[Motif], contact_distance: float) -> None:
        self.contact_distance = contact_distance
        steps = [
            (_BODY if place == 0 else _LEG, _mask(choice))
            for motif in motifs
            for site in motif.body
            for place, choice in enumerate((site.residue, *site.legs))
        ]
        self._steps = np.array(steps, np.int64).reshape(-1, 2)
        self._bounds = np.cumsum([0, *(motif.size for motif in motifs)])

    def hits(self, trace: Trace) -> np.ndarray:
        """A row (motif, first body residue) for each occurrence, by motif and then by residue."""
        return self._hits(trace, leg_pairs(trace, self.contact_distance))

    def occurrences(self, trace: Trace) -> Iterator[Occurrence]:
        """The hits with all their residues."""
        pairs = leg_pairs(trace, self.contact_distance)
        hits = self._hits(trace, pairs)
        if not len(hits):
            return
        partners: list[list[int]] = [[] for _ in range(len(trace))]
        for own, far in pairs.tolist():
            partners[own].append(far)
        types = trace.types.tolist()
        for motif, start in hits.tolist():
            residue, legs = start - 1, set()
            for kind, mask in self._steps[self._bounds[motif] : self._bounds[motif + 1]].tolist():
                if kind == _BODY:
                    residue += 1
                else:
                    legs |= {(residue, far) for far in partners[residue] if mask >> types[far] & 1}
            yield Occurrence(motif, range(start, residue + 1), sorted(legs))

    def _hits(self, trace: Trace, pairs: np.ndarray) -> np.ndarray:
        residues = 1 << trace.types.astype(np.int64)
        legs = np.zeros_like(residues)
        np.bitwise_or.at(legs, pairs[:, 0], residues[pairs[:, 1]])
        arrays = self._steps, self._bounds, residues, legs, np.append(trace.linked, False)
        hits = np.empty((len(trace) + len(self._bounds), 2), np.int64)
        while (count := _scan(*arrays, hits)) > len(hits):
            hits = np.empty((count, 2), np.int64)
        return hits[:count]


@kernel
def _scan(
    steps: np.ndarray,
    bounds: np.ndarray,
    residues: np.ndarray,
    legs: np.ndarray,
    linked: np.ndarray,
    hits: np.ndarray,
) -> int:
    """Fill `hits` with (motif, first residue) as far as it goes, and count them all."""
    count = 0
    for motif in range(len(bounds) - 1):
        opening = steps[bounds[motif], 1]
        for start in range(len(residues)):
            if not opening & residues[start]:
                continue
            position = start
            for step in range(bounds[motif] + 1, bounds[motif + 1]):
                if steps[step, 0] == _BODY:
                    position += 1
                    if not (linked[position] and steps[step, 1] & residues[position]):
                        break
                elif not steps[step, 1] & legs[position]:
                    break
            else:
                if count < len(hits):
                    hits[count, 0], hits[count, 1] = motif, start
                count += 1
    return count
