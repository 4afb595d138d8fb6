"""Classifying a structure of any size: each domain is found, and matched as if it were alone.

A piece is searched whole. If its match leaves much unexplained, it is cut where it is weakly
attached, or where the match ends, and its parts take its place if they explain more.
"""

from dataclasses import dataclass, replace

import numpy as np

from distgraph.classifier.confidence import confidence_of, evidence_of
from distgraph.classifier.cuts import SMALLEST_DOMAIN, weakest_cut
from distgraph.classifier.model import Model
from distgraph.classifier.network import shipped_network
from distgraph.classifier.profile import FEWEST_RESIDUES, build_profile, reliable_residues
from distgraph.classifier.search import Hits, search
from distgraph.structure.protein import Trace

LARGEST_DOMAIN = 1500

_WEAK_ATTACHMENT = 1.5
_LIKELY = 0.5  # A match of at least this confidence explains the residues that it aligns.
_EXPLAINED = 0.8  # A piece with this share explained is not cut.
_CUT_COST = 20  # Parts must explain this many more residues than a match that spans them.
_SPANS = 0.15  # A match spans the parts if it has this share outside the main one.


@dataclass(frozen=True, eq=False)
class Domain(Hits):
    """A region and its hits, whose `partners` have a column for each of its residues."""

    residues: np.ndarray  #: Positions in the trace, in order.
    confidence: np.ndarray  #: For each level; NaN below the best hit's finest label.


def find_domains(model: Model, trace: Trace, wanted: int = 1) -> list[Domain]:
    """The regions of a structure, the best matched first. A tiny peptide has none."""
    if len(trace) < FEWEST_RESIDUES or not len(model.library):
        return []
    parser, reliable = _Parser(model, trace, wanted), reliable_residues(trace)
    domains = parser.parse(reliable if len(reliable) else np.arange(len(trace)))
    domains.sort(key=lambda domain: (not parser.explained(domain), -domain.scores[0]))
    if not len(reliable):  # A model that does not trust itself gets a guess, and no more.
        return [replace(domains[0], confidence=domains[0].confidence * 0)]
    return domains


@dataclass(frozen=True, eq=False)
class _Parser:
    model: Model
    trace: Trace
    wanted: int

    def parse(self, residues: np.ndarray) -> list[Domain]:
        chains = self._chains(residues)
        if len(residues) > LARGEST_DOMAIN:
            # Both sides are kept large, so that the depth of recursion is logarithmic.
            cut = chains or _sides(residues, self._cut(residues, len(residues) // 4)[0])
            return self._parse_all(cut)
        whole = self._match(residues)
        explained = self.explained(whole)
        if len(residues) < 2 * SMALLEST_DOMAIN or explained >= _EXPLAINED * len(residues):
            return [whole]
        stretch, attachment = self._cut(residues, SMALLEST_DOMAIN)
        if chains or attachment < _WEAK_ATTACHMENT:
            pieces = chains or _sides(residues, stretch)
            aligned = residues[whole.partners[0] >= 0]
            main = max(np.isin(piece, aligned).sum() for piece in pieces)
            confined = explained and main >= (1 - _SPANS) * len(aligned)
            needed = _EXPLAINED * explained if confined else explained + _CUT_COST
        elif explained and (rest := _unaligned_stretch(whole)).sum() >= 2 * SMALLEST_DOMAIN:
            pieces, needed = _sides(residues, rest), explained + _CUT_COST
        else:
            return [whole]
        parts = self._parse_all(pieces)
        return parts if sum(map(self.explained, parts)) >= needed else [whole]

    def explained(self, domain: Domain) -> float:
        """How many residues the best hit can be expected to account for."""
        confidence = domain.confidence[self.model.taxonomy.fold_level]
        return float(confidence * (domain.partners[0] >= 0).sum()) if confidence >= _LIKELY else 0

    def _parse_all(self, pieces: list[np.ndarray]) -> list[Domain]:
        return [d for piece in pieces if len(piece) >= FEWEST_RESIDUES for d in self.parse(piece)]

    def _match(self, residues: np.ndarray) -> Domain:
        query = build_profile(self.trace, residues, shipped_network())
        codes = self.model.taxonomy.codes
        hits = search(self.model.library, codes, query, self.wanted)
        confidence = confidence_of(evidence_of(query, hits, codes), self.model.calibration)
        return Domain(**vars(hits), residues=residues, confidence=confidence)

    def _cut(self, residues: np.ndarray, smallest: int) -> tuple[np.ndarray, float]:
        return weakest_cut(self.trace.ca[residues], smallest)

    def _chains(self, residues: np.ndarray) -> list[np.ndarray]:
        """The chains that could hold a domain, if there are several."""
        names = self.trace.chains[residues]
        runs = np.split(residues, np.flatnonzero(names[1:] != names[:-1]) + 1)
        chains = [run for run in runs if len(run) >= SMALLEST_DOMAIN]
        return chains if len(chains) > 1 else []


def _sides(residues: np.ndarray, mask: np.ndarray) -> list[np.ndarray]:
    return [residues[mask], residues[~mask]]


def _unaligned_stretch(domain: Domain) -> np.ndarray:
    """A mask of the longest run of residues that the best hit leaves out."""
    aligned = np.flatnonzero(np.concatenate([[True], domain.partners[0] >= 0, [True]]))
    longest = np.diff(aligned).argmax()
    stretch = np.zeros(len(domain.residues), bool)
    stretch[aligned[longest] : aligned[longest + 1] - 1] = True
    return stretch
