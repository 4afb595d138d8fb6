"""A hit in the terms that a structural biologist would check it by."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distgraph.classifier.domains import Domain
from distgraph.classifier.library import Library
from distgraph.classifier.measure import IDENTICAL, PAIRS, SQUARES, TM_SCORE
from distgraph.classifier.residues import AHEAD, ANGLE, HAND, UNIT
from distgraph.motifs.shape import shared_motifs, spell
from distgraph.structure.protein import AMINO_ACIDS, Trace

_MOTIFS_SHOWN = 3


def figures(sums: np.ndarray) -> dict[str, float]:
    """The usual figures of an alignment, from its row of `measure`."""
    row = sums.tolist()
    pairs = row[PAIRS] or math.nan
    return {
        "aligned": int(row[PAIRS]),
        "rmsd": round(math.sqrt(row[SQUARES] / pairs), 2),
        "tm_score": round(row[TM_SCORE], 3),
        "identity": round(row[IDENTICAL] / pairs, 3),
    }


@dataclass(frozen=True, eq=False)
class Motif:
    """A shared motif. Residues are (count, 2): positions in the query, and in the match."""

    shape: str
    body: np.ndarray
    legs: np.ndarray


@dataclass(frozen=True, eq=False)
class Match:
    """The best hit of a domain, laid on the query."""

    query: Trace
    records: np.ndarray  #: The reference's residues.
    moved: np.ndarray  #: Their Cα positions on the query.
    pairs: np.ndarray  #: (count, 2), aligned positions in the query and the reference

    @classmethod
    def of(cls, library: Library, query: Trace, domain: Domain) -> Match:
        records = library.profile(domain.references[0]).residues
        motion, partners = domain.motions[0], domain.partners[0]
        moved = records["ca"] @ motion[:, :3].T + motion[:, 3]
        pairs = np.column_stack([domain.residues, partners])[partners >= 0]
        return cls(query, records, moved, pairs)

    @cached_property
    def reference(self) -> Trace:
        """The reference, in its place on the query."""
        records = self.records
        chains, insertions = _text(records["chain"]), _text(records["insertion"])
        unknown = np.full(len(records), np.nan, np.float32)
        return Trace(records["type"], self.moved, chains, records["number"], insertions, unknown)

    @cached_property
    def motifs(self) -> list[Motif]:
        ours, theirs = self.pairs.T
        if not len(ours):
            return []
        found = shared_motifs(self.pairs, self.query.ca[ours], self.moved[theirs], _MOTIFS_SHOWN)
        shapes = spell(*self.records["bend"][theirs].T[[ANGLE, AHEAD, HAND]] / UNIT)
        return [
            Motif(shapes[body[0] : body[-1] + 1], self.pairs[body], self.pairs[legs])
            for body, legs in found
        ]

    def describe(self, motif: Motif) -> dict[str, str]:
        """A motif's residues on both sides, in the authors' terms."""
        columns = {"motif": motif.shape}
        for side, (prefix, trace) in enumerate({"": self.query, "match_": self.reference}.items()):
            body = motif.body[:, side]
            columns[f"{prefix}sequence"] = "".join(
                AMINO_ACIDS[t] for t in trace.types[body].tolist()
            )
            columns[f"{prefix}residues"] = trace.describe(body)
            columns[f"{prefix}legs"] = trace.describe(motif.legs[:, side])
        return columns


def _text(names: np.ndarray) -> np.ndarray:
    """Much quicker than decoding."""
    return np.ascontiguousarray(names).view(np.uint8).astype(np.uint32).view(f"U{names.itemsize}")
