"""The motifs that mining reports, gathered from all populations into one tree."""

from dataclasses import dataclass

import numpy as np

from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.forest import ABSENT, Forest
from distgraph.motifs.mining import Growth
from distgraph.motifs.positions import Positions


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Distinct motifs, smallest first. An *entry* is a motif in one of its populations."""

    tree: Forest
    nodes: np.ndarray  #: each motif's node in the tree
    alphabet: str
    entry_motifs: np.ndarray  #: places in `nodes`
    entry_populations: np.ndarray
    entry_supports: np.ndarray

    @classmethod
    def of(cls, growth: Growth) -> "Catalogue":
        entries = growth.motifs()
        tree, merged = growth.forest.merge(entries)
        nodes, places = np.unique(merged, return_inverse=True)
        found = places, growth.populations[entries], growth.supports[entries]
        return cls(tree, nodes, growth.options.alphabet, *found)

    @property
    def sizes(self) -> np.ndarray:
        return self.tree.sizes(self.nodes)

    def names(self) -> np.ndarray:
        return self.tree.spell(self.nodes, make_alphabet(self.alphabet))

    def supports(
        self, positions: Positions, chosen: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray:
        """How many of the rows in the mask `chosen`, or of their groups, hold each motif."""
        return self.tree.tally(positions, np.where(chosen, 0, ABSENT), groups)[self.nodes]

    def class_supports(
        self, positions: Positions, chosen: np.ndarray, roots: np.ndarray
    ) -> np.ndarray:
        """For each entry, how many of the chosen rows of its own population hold its motif."""
        counts = np.zeros(len(self.entry_motifs), np.int32)
        for root in np.setdiff1d(roots[positions.rows], ABSENT):
            own = self.entry_populations == root
            counts[own] = self.supports(positions, chosen & (roots == root))[self.entry_motifs[own]]
        return counts
