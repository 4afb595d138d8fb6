"""Finding a query's best matches: by sketch, then by beads, then residue by residue."""

import math
from dataclasses import dataclass

import numpy as np

from distgraph.classifier.align import Costs, Recipe, align
from distgraph.classifier.library import Library
from distgraph.classifier.measure import measure
from distgraph.classifier.network import SKETCH_SIZE
from distgraph.classifier.profile import Profile
from distgraph.classifier.residues import UNIT, bead_count
from distgraph.classifier.scoring import bead_scores, pair_scores
from distgraph.jit import kernel

BEADS = Recipe(
    by_code=Costs(pair=0.5, gap=0.3, extension=0.1),
    by_position=Costs(pair=0.15, gap=0.1, extension=0.02),
    reach=7.5,
    axis_weight=0.9,
    side_weight=0.0,
    code_weight=0.15,
    rounds=1,
    scores_only=True,
)
RESIDUES = Recipe(
    by_code=Costs(pair=0.5, gap=2.0, extension=0.1),
    by_position=Costs(pair=0.2, gap=0.25, extension=0.02),
    reach=3.0,
    axis_weight=0.65,
    side_weight=0.3,
    code_weight=0.3,
    rounds=2,
    scores_only=False,
)

#: How many references are aligned as beads, and as residues: at first, and if that is unclear.
_FIRST_EFFORT = 64, 16
_MOST_BEADS, _MOST_RESIDUES = 1024, 40
_BEADS_PER_ROOT = 9  # Times the square root of the number of references.
#: Those counts of residue alignments are for a query of this length. A shorter one gets more, since
#: it is cheap to align and its few beads say little.
_USUAL_LENGTH, _EFFORT_RANGE = 150, (0.5, 4.0)
_LONGEST_PEPTIDE = 20  # It has no fold, so effort would find nothing better.
_NEAREST_SKETCHES = 4  # These are always aligned: beads miss a relative that has hinged.
_CLEAR_SCORE = 10.0  # After such a match, a wider search would hardly find another class.


@dataclass(frozen=True, eq=False)
class Hits:
    """Matches, best first."""

    references: np.ndarray
    scores: np.ndarray
    sums: np.ndarray  #: As `measure` gives them.
    partners: np.ndarray  #: As in Alignments.
    motions: np.ndarray


def search(
    library: Library,
    codes: np.ndarray,
    query: Profile,
    wanted: int = 1,
    allowed: np.ndarray | None = None,
    thorough: bool = True,
) -> Hits:
    """At least `wanted` hits, if there are so many, among all or the `allowed` references.

    `codes` are the references' classes at each level. The best of a rival class is always among
    the hits if it comes close, since the lead over it is what makes an answer sure.
    """
    widest = min(round(_BEADS_PER_ROOT * math.sqrt(len(library))), _MOST_BEADS)
    efforts = _FIRST_EFFORT, (widest, _MOST_RESIDUES)
    scale = float(np.clip(_USUAL_LENGTH / query.length, *_EFFORT_RANGE))
    if query.length <= _LONGEST_PEPTIDE:
        scale, thorough = 0.0, False
    ranked = _by_sketch(library, query, max(widest, _FIRST_EFFORT[0], 2 * wanted), allowed)
    rough = np.empty(0)
    found: list[np.ndarray] = []
    for beads, residues in efforts:
        fresh = ranked[len(rough) : max(beads, 2 * wanted)]
        if len(fresh):
            rough = np.concatenate([rough, _align_beads(library, query, fresh)])
        candidates = ranked[np.argsort(-rough, kind="stable")]
        chosen = _shortlist(candidates, codes, max(round(residues * scale), wanted))
        chosen.update(ranked[:_NEAREST_SKETCHES].tolist())
        fresh = np.array(sorted(chosen.difference(found[0].tolist() if found else ())))
        if len(fresh):
            more = [fresh, *align_residues(library, query, fresh)]
            found = list(map(np.concatenate, zip(found, more, strict=True))) if found else more
        if not thorough or found[1].max() >= _CLEAR_SCORE:
            break
    order = np.lexsort((found[0], -found[1]))
    return Hits(*(column[order] for column in found))


def align_residues(library: Library, query: Profile, references: np.ndarray) -> list[np.ndarray]:
    """The scores, sums, partners and motions of some references."""

    def compute(records: np.ndarray, entries: np.ndarray) -> tuple[np.ndarray, ...]:
        starts, lengths = entries["start"].copy(), entries["length"].copy()
        found = align(query.residues, records, starts, lengths, RESIDUES)
        return measure(query.residues, records, starts, found), found.partners, found.motions

    entries = library.entries.take(references)
    sums, partners, motions = library.by_part(entries, compute)
    scores = pair_scores(sums, _likeness(query, entries), entries["length"] / query.length)
    return [scores - entries["bias"] - query.background, sums, partners, motions]


def _align_beads(library: Library, query: Profile, references: np.ndarray) -> np.ndarray:
    def compute(records: np.ndarray, entries: np.ndarray) -> tuple[np.ndarray, ...]:
        lengths = entries["length"]
        found = align(query.beads, records, entries["start"] + lengths, bead_count(lengths), BEADS)
        return (found.scores,)

    entries = library.entries.take(references)
    (scores,) = library.by_part(entries, compute)
    ratios = entries["length"] / query.length
    return bead_scores(scores, _likeness(query, entries), ratios) - entries["bias"]


def _likeness(query: Profile, entries: np.ndarray) -> np.ndarray:
    return np.einsum("ij,j->i", entries["sketch"], query.sketch, dtype=np.int32) / UNIT**2


def _shortlist(candidates: np.ndarray, codes: np.ndarray, count: int) -> set[int]:
    """The first `count` candidates, and at each level the first of another class."""
    rivals = (codes[candidates] != codes[candidates[0]]).argmax(axis=0)
    return {*candidates[:count].tolist(), *candidates[rivals].tolist()}


def _by_sketch(
    library: Library, query: Profile, count: int, allowed: np.ndarray | None
) -> np.ndarray:
    """The references with the nearest sketches, nearest first."""
    keys = _sketch_keys(library.sketches, np.array(query.sketch))
    keys = keys if allowed is None else keys[allowed]
    keys = np.partition(keys, count)[:count] if count < len(keys) else keys
    return np.sort(keys) % len(library)


@kernel
def _sketch_keys(sketches: np.ndarray, query: np.ndarray) -> np.ndarray:
    """Whole numbers that sort by nearness and then by position, so that no two tie."""
    keys = np.empty(len(sketches), np.int64)
    for i in range(len(sketches)):
        product = np.int32(0)
        for k in range(SKETCH_SIZE):
            product = np.int32(product + sketches[i, k] * query[k])
        keys[i] = i - product * len(sketches)
    return keys
