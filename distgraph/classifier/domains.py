"""Classifying a structure of any size: each domain is found, and matched as if it were alone.

A piece is searched whole. If its match leaves room for another domain, it is cut where it is weakly
attached, or where the match ends, and its parts take its place if they explain more.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from distgraph.classifier.confidence import confidence_of, evidence_of
from distgraph.classifier.cuts import SMALLEST_DOMAIN, contacts_between, weakest_cut
from distgraph.classifier.model import Model
from distgraph.classifier.network import shipped_network
from distgraph.classifier.profile import FEWEST_RESIDUES, build_profile, reliable_residues
from distgraph.classifier.search import Hits, search
from distgraph.structure.protein import Trace

LARGEST_DOMAIN = 1500

_LIKELY = 0.5  # A match of at least this confidence explains the residues that it aligns.
#: A cut this weak is searched thoroughly. Stronger ones are tried in large pieces, but quickly.
_WEAK_ATTACHMENT, _ATTACHMENT_PER_RESIDUE = 1.2, 1 / 200
_SHORTEST_REST = 45  # Unaligned residues in a row that deserve a search of their own.
_CRUMB = 15
_CUT_COST = 20  # Parts must explain this many more residues than the whole,
_CUT_LOSS = 0.2  # but those that stand apart may lose this share, since one may be unknown.
#: A reference this large for a piece shows that it can be one domain: with one known part, and
#: with several, which might be a tandem repeat.
_SAME_SIZE, _SAME_SIZE_AS_SEVERAL = 0.55, 0.68
#: An unexplained part is an outgrowth of its neighbour, unless it has this share or this size.
_UNKNOWN_SHARE, _UNKNOWN_SIZE = 0.4, 160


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
    domains = parser.rejoin(parser.parse(reliable if len(reliable) else np.arange(len(trace))))
    if len(domains) > 1:
        domains = list(map(_without_crumbs, domains))
    domains.sort(key=lambda domain: (not parser.explained(domain), -domain.scores[0]))
    if not len(reliable):  # A model that does not trust itself gets a guess, and no more.
        return [replace(domains[0], confidence=domains[0].confidence * 0)]
    return domains


@dataclass(frozen=True, eq=False)
class _Parser:
    model: Model
    trace: Trace
    wanted: int
    matched: dict[tuple[bytes, bool], Domain] = field(default_factory=dict)

    def parse(self, residues: np.ndarray, thorough: bool = True) -> list[Domain]:
        if len(residues) > LARGEST_DOMAIN:
            return self._parse_all(self._chains(residues) or self._halves(residues))
        whole = self._match(residues, thorough)
        if len(residues) < 2 * SMALLEST_DOMAIN:
            return [whole]
        rest = _unaligned_stretch(whole) if self.explained(whole) else None
        if rest is not None and rest.sum() < SMALLEST_DOMAIN:
            return [whole]
        return self._cut_where_weak(whole) or self._cut_off(whole, rest) or [whole]

    def rejoin(self, domains: list[Domain]) -> list[Domain]:
        """Mend cuts that went through a domain. A part may join the neighbour it touches most."""
        domains = sorted(domains, key=lambda domain: domain.residues[0])
        joined = domains[:1]
        for k, domain in enumerate(domains[1:], 1):
            pair = [joined[-1], domain]
            ahead = max((self._bond(domain, after) for after in domains[k + 1 : k + 2]), default=0)
            if len(self._folds(pair)) == 1 and self._bond(*pair) > ahead:
                whole = self._match(np.union1d(pair[0].residues, domain.residues))
                if self._is_one(whole, pair):
                    joined[-1] = whole
                    continue
            joined.append(domain)
        return joined

    def explained(self, *domains: Domain) -> float:
        """How many residues the best hits can be expected to account for."""
        level = self.model.taxonomy.fold_level
        return sum(
            domain.confidence[level] * np.count_nonzero(domain.partners[0] >= 0)
            for domain in domains
            if domain.confidence[level] >= _LIKELY
        )

    def _match(self, residues: np.ndarray, thorough: bool = True) -> Domain:
        key = residues.tobytes(), thorough
        if key not in self.matched:
            query = build_profile(self.trace, residues, shipped_network())
            codes = self.model.taxonomy.codes
            hits = search(self.model.library, codes, query, self.wanted, thorough=thorough)
            confidence = confidence_of(evidence_of(query, hits, codes), self.model.calibration)
            self.matched[key] = Domain(**vars(hits), residues=residues, confidence=confidence)
        return self.matched[key]

    def _parse_all(self, pieces: list[np.ndarray], thorough: bool = True) -> list[Domain]:
        return [domain for piece in pieces for domain in self.parse(piece, thorough)]

    def _cut_where_weak(self, whole: Domain) -> list[Domain]:
        residues, before = whole.residues, self.explained(whole)
        pieces, attachment = self._chains(residues), 0.0
        if not pieces:
            stretch, attachment = weakest_cut(self.trace.ca[residues], SMALLEST_DOMAIN)
            pieces = [residues[stretch], residues[~stretch]]
        if attachment >= _WEAK_ATTACHMENT + _ATTACHMENT_PER_RESIDUE * len(residues):
            return []
        parts = self._parse_all(pieces, thorough=attachment < _WEAK_ATTACHMENT)
        return self._accepted(whole, parts, (1 - _CUT_LOSS) * before if before else _CUT_COST)

    def _cut_off(self, whole: Domain, rest: np.ndarray | None) -> list[Domain]:
        if rest is None or not _SHORTEST_REST <= rest.sum() <= len(rest) - SMALLEST_DOMAIN:
            return []
        parts = self.parse(whole.residues[rest], thorough=False)
        if not self.explained(*parts):
            return []
        parts += self.parse(whole.residues[~rest])
        return self._accepted(whole, parts, self.explained(whole) + _CUT_COST)

    def _accepted(self, whole: Domain, parts: list[Domain], needed: float) -> list[Domain]:
        """The parts, searched thoroughly, if they explain enough and are domains of their own."""
        if self.explained(*parts) < needed or self._is_one(whole, parts):
            return []
        return [self._match(part.residues) for part in parts]

    def _is_one(self, whole: Domain, parts: list[Domain]) -> bool:
        """Whether some parts are just the lobes or outgrowths of the domain that they make up."""
        if not self.explained(whole) or self._folds(parts) - self._folds([whole]):
            return False
        n, known = len(whole.residues), [len(p.residues) for p in parts if self.explained(p)]
        size = self.model.library.entries["length"][whole.references[0]] / n
        if len(known) > 1:
            return size >= _SAME_SIZE_AS_SEVERAL
        return size >= _SAME_SIZE or n - sum(known) < min(_UNKNOWN_SHARE * n, _UNKNOWN_SIZE)

    def _folds(self, domains: list[Domain]) -> set[int]:
        folds = self.model.taxonomy.codes[:, self.model.taxonomy.fold_level]
        return {folds[domain.references[0]] for domain in domains if self.explained(domain)}

    def _bond(self, first: Domain, second: Domain) -> int:
        """The contacts between two parts, if they could be one domain of one chain."""
        ours, theirs, trace = first.residues, second.residues, self.trace
        if (
            trace.chains[ours[0]] != trace.chains[theirs[0]]
            or len(ours) + len(theirs) > LARGEST_DOMAIN
        ):
            return 0
        return contacts_between(trace.ca[ours], trace.ca[theirs])

    def _chains(self, residues: np.ndarray) -> list[np.ndarray]:
        """The chains that could hold a domain, if there are several."""
        names = self.trace.chains[residues]
        runs = np.split(residues, np.flatnonzero(names[1:] != names[:-1]) + 1)
        chains = [run for run in runs if len(run) >= SMALLEST_DOMAIN]
        return chains if len(chains) > 1 else []

    def _halves(self, residues: np.ndarray) -> list[np.ndarray]:
        """Both are large, so that a chain of any length comes apart in a few rounds."""
        stretch, _ = weakest_cut(self.trace.ca[residues], len(residues) // 4)
        return [residues[stretch], residues[~stretch]]


def _without_crumbs(domain: Domain) -> Domain:
    """A cut that misses by a few residues leaves them, unaligned, with a domain farther on."""
    runs = np.cumsum(np.diff(domain.residues, prepend=domain.residues[0]) > 1)
    aligned = np.bincount(runs, domain.partners[0] >= 0)
    kept = ((np.bincount(runs) > _CRUMB) | (aligned > 0) | (not aligned.any()))[runs]
    return replace(domain, residues=domain.residues[kept], partners=domain.partners[:, kept])


def _unaligned_stretch(domain: Domain) -> np.ndarray:
    """A mask of the longest run of residues that the best hit leaves out."""
    aligned = np.flatnonzero(np.concatenate([[True], domain.partners[0] >= 0, [True]]))
    longest = np.diff(aligned).argmax()
    stretch = np.zeros(len(domain.residues), bool)
    stretch[aligned[longest] : aligned[longest + 1] - 1] = True
    return stretch
