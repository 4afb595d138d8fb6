"""Exact mining of ant-motifs, one size at a time.

Saidi, Dhifli and Mephu Nguifo, "Efficiently mining recurrent substructures from protein
three-dimensional structure graphs". Two frequent motifs that overlap in all but one node give a
candidate, by merging legs (their Lemma 2) or by joining bodies (Lemma 1). Each block of structures
counts the same candidates and only the sums are judged, so sharding cannot change the result.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from distgraph.jit import kernel
from distgraph.motifs.forest import Forest
from distgraph.motifs.populations import Populations
from distgraph.motifs.positions import BODY, BODY_TOKENS, LEG_TOKENS, TOKENS, Positions
from distgraph.settings.motifs import SIZE_CEILING, MotifOptions


@dataclass(frozen=True, eq=False)
class Growth:
    """The frequent motifs so far of several populations, and the candidates of the next size."""

    options: MotifOptions
    thresholds: np.ndarray  #: the least support in each population
    forest: Forest
    populations: np.ndarray  #: int32, each node's root
    supports: np.ndarray  #: int32, each node's support in its population
    suffixes: np.ndarray  #: for each of the largest motifs, itself less its first leg or residue
    flooded: bool = False  #: the next size passed a limit; the sizes held are complete

    @classmethod
    def start(cls, thresholds: Sequence[int] | np.ndarray, options: MotifOptions) -> Growth:
        roots = np.arange(len(thresholds), dtype=np.int32)
        candidates = np.full(len(roots), BODY_TOKENS, np.int64)
        forest = Forest((0, len(roots)), roots, np.zeros(len(roots), np.uint8), candidates)
        return cls(options, np.asarray(thresholds), forest, roots, np.zeros_like(roots), roots)

    @property
    def finished(self) -> bool:
        return not self.forest.children[self.forest.levels[-2] :].any()

    def count(self, positions: Positions, roots: np.ndarray) -> np.ndarray:
        """One block's support for each candidate. `roots` gives each row's population."""
        if self.finished:
            return np.empty(0, np.int32)
        branches = self.forest.towards_candidates()
        return branches.tally(positions, roots)[len(branches) :]

    def grow(self, counts: np.ndarray) -> Growth:
        """Keep the candidates whose total `counts` are enough, and propose the next ones."""
        if self.finished:
            return self
        old, tips = self.forest, self.forest.levels[-2]
        needed = self.thresholds[self.populations[tips:]].astype(np.int64)
        children = old.children.copy()
        total = _keep_frequent(children[tips:], counts, needed)
        too_many = len(old) - old.levels[1] + total > self.options.max_motifs
        if not total or too_many or old.depth == SIZE_CEILING:
            children[tips:] = 0
            return replace(self, forest=replace(old, children=children), flooded=total > 0)
        parents, supports = np.empty((2, total), np.int32)
        tokens = np.empty(total, np.uint8)
        _list_frequent(old.children[tips:], children[tips:], counts, parents, tokens, supports)
        parents += tips
        pruned = replace(old, children=children)
        suffixes = self._suffixes(pruned, parents, tokens)
        forest = Forest(
            (*old.levels, len(old) + total),
            np.concatenate([old.parents, parents]),
            np.concatenate([old.tokens, tokens]),
            np.concatenate([children, self._propose(pruned, parents, tokens, suffixes)]),
        )
        return replace(
            self,
            forest=forest,
            populations=np.concatenate([self.populations, self.populations[parents]]),
            supports=np.concatenate([self.supports, supports]),
            suffixes=suffixes,
        )

    def _suffixes(self, forest: Forest, parents: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        if forest.depth == 0:
            return parents
        stems = self.suffixes[parents - forest.levels[-2]]
        before = forest.children[stems] & ((1 << tokens.astype(np.int64)) - 1)
        suffixes = forest.first_children()[stems] + np.bitwise_count(before)
        return np.where(tokens < BODY, parents, suffixes) if forest.depth == 1 else suffixes

    def _propose(
        self, forest: Forest, parents: np.ndarray, tokens: np.ndarray, suffixes: np.ndarray
    ) -> np.ndarray:
        """The tokens that may extend each new motif: every part of a frequent motif is frequent."""
        if forest.depth + 1 == self.options.motif_sizes.largest:
            return np.zeros(len(parents), np.int64)
        joined = forest.children[suffixes]
        if forest.depth == 0:
            return joined | ((joined >> BODY) & LEG_TOKENS)
        later_siblings = forest.children[parents] & (-2 << tokens.astype(np.int64))
        return np.where(tokens < BODY, joined & later_siblings, joined)

    def motifs(self) -> np.ndarray:
        """The nodes to report: of the sizes asked for, and not redundant unless those are kept."""
        wanted = self.forest.sizes(np.arange(len(self.forest))) >= self.options.motif_sizes.smallest
        if not self.options.keep_redundant:
            wanted &= ~self.forest.redundant(self.supports)
        return np.flatnonzero(wanted)


def mine(
    positions: Positions, options: MotifOptions, populations: Populations | None = None
) -> Growth:
    """Mine one block in this process, by default as a single population."""
    held = np.bincount(positions.rows) > 0
    populations = populations or Populations.together(held, options.min_support)
    growth = Growth.start(populations.thresholds, options)
    while not growth.finished:
        growth = growth.grow(growth.count(positions, populations.roots))
    return growth


@kernel
def _keep_frequent(masks: np.ndarray, counts: np.ndarray, needed: np.ndarray) -> int:
    """Clear the candidates of too little support from `masks`, and count the rest."""
    candidate = kept = 0
    for parent in range(len(masks)):
        left = masks[parent]
        while left:
            token = left & -left
            left ^= token
            if counts[candidate] >= needed[parent]:
                kept += 1
            else:
                masks[parent] ^= token
            candidate += 1
    return kept


@kernel
def _list_frequent(
    proposed: np.ndarray,
    kept: np.ndarray,
    counts: np.ndarray,
    parents: np.ndarray,
    tokens: np.ndarray,
    supports: np.ndarray,
) -> None:
    candidate = node = 0
    for parent in range(len(proposed)):
        for token in range(TOKENS):
            if kept[parent] >> token & 1:
                parents[node], tokens[node], supports[node] = parent, token, counts[candidate]
                node += 1
            candidate += proposed[parent] >> token & 1
