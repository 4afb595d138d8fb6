"""The motifs that mining reports, gathered from all populations into one tree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from distgraph.motifs.alphabet import make_alphabet
from distgraph.motifs.forest import ABSENT, Forest
from distgraph.motifs.mining import Growth
from distgraph.motifs.positions import Positions

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Distinct motifs, smallest first. An *entry* is a motif in one of its populations."""

    growth: Growth
    entries: np.ndarray  #: nodes of the growth's forest
    entry_motifs: np.ndarray  #: each entry's place in `nodes`
    tree: Forest
    nodes: np.ndarray  #: each motif's node in the tree

    @classmethod
    def of(cls, growth: Growth) -> Catalogue:
        entries = growth.motifs()
        tree, merged = growth.forest.merge(entries)
        nodes, places = np.unique(merged, return_inverse=True)
        return cls(growth, entries, places, tree, nodes)

    @property
    def entry_populations(self) -> np.ndarray:
        return self.growth.populations[self.entries]

    @property
    def entry_supports(self) -> np.ndarray:
        return self.growth.supports[self.entries]

    @property
    def sizes(self) -> np.ndarray:
        return self.tree.sizes(self.nodes)

    def names(self) -> np.ndarray:
        return self.tree.spell(self.nodes, make_alphabet(self.growth.options.alphabet))

    def supports(
        self, positions: Positions, chosen: np.ndarray, groups: np.ndarray | None = None
    ) -> np.ndarray:
        """How many of the rows in the mask `chosen`, or of their groups, hold each motif."""
        return self.tree.tally(positions, np.where(chosen, 0, ABSENT), groups)[self.nodes]

    def presence(self, positions: Positions, motifs: np.ndarray | slice = slice(None)) -> csr_array:
        """A row for each structure, with a one for each of `motifs` that it holds."""
        from scipy.sparse import csr_array

        nodes = self.nodes[motifs]
        indices, pointers = self.tree.presence(positions, nodes)
        stored = np.ones(len(indices), np.uint8), indices, pointers.astype(np.int32)
        return csr_array(stored, (len(positions.rows), len(nodes)))
