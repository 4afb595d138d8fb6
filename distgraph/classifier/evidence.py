"""A hit in the terms that a structural biologist would check it by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from distgraph.classifier.domains import Domain
from distgraph.classifier.library import Library
from distgraph.classifier.residues import UNIT
from distgraph.motifs.shape import shared_motifs, spell
from distgraph.structure.protein import AMINO_ACIDS, Trace

_MOTIFS_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Motif:
    """A shared motif. Residues are (count, 2): positions in the query, and in the match."""

    shape: str
    body: np.ndarray
    legs: np.ndarray


@dataclass(frozen=True, eq=False)
class Match:
    """A reference laid on a domain of a query."""

    query: Trace
    length: int  #: Of the domain.
    records: np.ndarray  #: The reference's residues.
    moved: np.ndarray  #: Their Cα positions on the query.
    pairs: np.ndarray  #: (count, 2), aligned positions in the query and the reference

    @classmethod
    def of(cls, library: Library, query: Trace, domain: Domain, rank: int = 0) -> "Match":
        records = library.profile(domain.references[rank]).residues
        motion, partners = domain.motions[rank], domain.partners[rank]
        moved = records["ca"] @ motion[:, :3].T + motion[:, 3]
        pairs = np.column_stack([domain.residues, partners])[partners >= 0]
        return cls(query, len(partners), records, moved, pairs)

    @cached_property
    def reference(self) -> Trace:
        """The reference, in its place on the query."""
        records = self.records
        chains, insertions = records["chain"].astype(str), records["insertion"].astype(str)
        unknown = np.full(len(records), np.nan, np.float32)
        return Trace(records["type"], self.moved, chains, records["number"], insertions, unknown)

    def figures(self) -> dict[str, float]:
        """The TM-score (Zhang and Skolnick, 2004) is by the domain's length."""
        ours, theirs = self.pairs.T
        squares = ((self.query.ca[ours] - self.moved[theirs]) ** 2).sum(axis=1)
        scale = max(1.24 * max(self.length - 15, 0) ** (1 / 3) - 1.8, 0.5)
        identical = np.count_nonzero(self.query.types[ours] == self.records["type"][theirs])
        count = len(ours) or np.nan
        return {
            "aligned": len(ours),
            "rmsd": round((float(squares.sum()) / count) ** 0.5, 2),
            "tm_score": round(float((1 / (1 + squares / scale**2)).sum()) / self.length, 3),
            "identity": round(int(identical) / count, 3),
        }

    @cached_property
    def motifs(self) -> list[Motif]:
        ours, theirs = self.pairs.T
        if not len(ours):
            return []
        found = shared_motifs(self.pairs, self.query.ca[ours], self.moved[theirs], _MOTIFS_SHOWN)
        shapes = spell(self.records["bend"][theirs] / UNIT)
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
