"""Sets of motifs as prefix trees, and the one walk that finds them in structures.

The positions that reach a node are one equivalence class of Karp, Miller and Rosenberg. The walk
derives them afresh instead of storing them, so its memory does not grow with the occurrences.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from distgraph.jit import kernel
from distgraph.motifs.alphabet import Alphabet
from distgraph.motifs.notation import write_choice
from distgraph.motifs.positions import BODY, TOKENS, Positions

#: In place of a root: this structure takes no part.
ABSENT = -1
#: The columns of a walk's marks: the last unit that held a node, and how many have.
_LAST, _COUNT = range(2)


class _Walk(NamedTuple):
    """The arrays that the walking kernels take, in their order."""

    children: np.ndarray
    first: np.ndarray
    residues: np.ndarray
    offers: np.ndarray
    starts: np.ndarray
    marks: np.ndarray
    found: np.ndarray
    queue: np.ndarray  #: rows of a node, the position where it ends, and its tokens still to try


@dataclass(frozen=True, eq=False)
class Forest:
    """One tree for each population. A node is the motif spelt on the way to it from its root.

    Nodes are numbered by size, then parent, then token. So the roots come first, and a node's
    children can be addressed by counting bits. The last nodes may name children that are not
    stored: these are candidates, which are numbered on from the last node.
    """

    levels: tuple[int, ...]  #: the first node of each size from 0, and then the total
    parents: np.ndarray  #: int32
    tokens: np.ndarray  #: uint8, the last token of each motif
    children: np.ndarray  #: int64, the mask of the tokens that extend it

    def __len__(self) -> int:
        return len(self.parents)

    @property
    def depth(self) -> int:
        return len(self.levels) - 2

    def first_children(self) -> np.ndarray:
        """The number of each node's first child, and then the total with candidates."""
        counts = np.concatenate([[self.levels[1]], np.bitwise_count(self.children)])
        return np.cumsum(counts, dtype=np.int64)

    def sizes(self, nodes: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.levels, nodes, side="right") - 1

    def tally(
        self, positions: Positions, roots: np.ndarray, units: np.ndarray | None = None
    ) -> np.ndarray:
        """The number of units that hold each node, candidates included.

        `roots` and `units` are indexed by row. A unit is a run of structures that count once
        together; by default each is its own.
        """
        walk = self._start_walk(positions)
        units = positions.rows if units is None else units[positions.rows]
        _tally(*walk, roots[positions.rows].astype(np.int64), units.astype(np.int64))
        return walk.marks[:, _COUNT].copy()

    def presence(self, positions: Positions, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of a single tree's `nodes` each structure holds, as CSR indices and pointers."""
        columns = np.full(len(self), -1, np.int32)
        columns[nodes] = np.arange(len(nodes))
        walk, held = self._start_walk(positions), [np.empty(0, np.int32)]
        for structure in range(len(positions.rows)):
            found = columns[walk.found[: _walk(*walk, structure, 0, structure)]]
            held.append(np.sort(found[found >= 0]))
        return np.concatenate(held), np.cumsum(list(map(len, held)))

    def _start_walk(self, positions: Positions) -> _Walk:
        first = self.first_children()
        marks = np.zeros((first[-1], 2), np.int32)
        marks[:, _LAST] = -1
        scratch = np.empty(first[-1], np.int32), np.empty((len(self) + 1, 3), np.int64)
        arrays = positions.residues, positions.offers, positions.starts
        return _Walk(self.children, first, *arrays, marks, *scratch)

    def _lineage(self, nodes: np.ndarray) -> np.ndarray:
        """A mask of these nodes, their prefixes and all roots."""
        needed = np.arange(len(self)) < self.levels[1]
        needed[nodes] = True
        for start, end in reversed(list(pairwise(self.levels))):
            needed[self.parents[start:end][needed[start:end]]] = True
        return needed

    def towards_candidates(self) -> Forest:
        """Only the branches that end in candidates, whose order stays as it is."""
        tips = self.levels[-2]
        needed = self._lineage(tips + np.flatnonzero(self.children[tips:]))
        kept, cut = np.flatnonzero(needed), np.flatnonzero(~needed)
        children = self.children.copy()
        np.subtract.at(children, self.parents[cut], 1 << self.tokens[cut].astype(np.int64))
        parents = (np.cumsum(needed, dtype=np.int32) - 1)[self.parents[kept]]
        levels = tuple(np.searchsorted(kept, self.levels).tolist())
        return Forest(levels, parents, self.tokens[kept], children[kept])

    def merge(self, nodes: np.ndarray) -> tuple[Forest, np.ndarray]:
        """The single tree that holds these motifs, and the number of each in it."""
        needed = self._lineage(nodes)
        merged = np.zeros(len(self), np.int64)
        levels, keys = [0, 1], [np.zeros(1, np.int64)]
        for start, end in pairwise(self.levels[1:]):
            old = start + np.flatnonzero(needed[start:end])
            new, places = np.unique(
                merged[self.parents[old]] * TOKENS + self.tokens[old], return_inverse=True
            )
            merged[old] = levels[-1] + places
            levels.append(levels[-1] + len(new))
            keys.append(new)
        parents, tokens = np.divmod(np.concatenate(keys), TOKENS)
        children = np.zeros(len(parents), np.int64)
        np.add.at(children, parents[1:], 1 << tokens[1:])
        tree = Forest(tuple(levels), parents.astype(np.int32), tokens.astype(np.uint8), children)
        return tree, merged[nodes]

    def spell(self, nodes: np.ndarray, alphabet: Alphabet) -> np.ndarray:
        """The notation of these nodes, as an array of Python strings."""
        letters = [*map(write_choice, alphabet), *[""] * (BODY - len(alphabet))]
        after_root, after_body, after_leg = (
            [leg + letter for letter in letters] + [body + letter for letter in letters]
            for leg, body in (("", ""), ("[", "-"), ("", "]-"))
        )
        pieces = np.array([after_root, after_body, after_leg], object)
        is_leg = self.tokens < BODY
        states = np.where(np.arange(len(self)) < self.levels[1], 0, 1 + is_leg)
        stems = np.full(len(self), "", object)
        for start, end in pairwise(self.levels[1:]):
            parents = self.parents[start:end]
            stems[start:end] = stems[parents] + pieces[states[parents], self.tokens[start:end]]
        return stems[nodes] + np.array(["", "", "]"], object)[states[nodes]]

    def redundant(self, supports: np.ndarray) -> np.ndarray:
        """Whether each motif lies in one that is a node larger and has the same support."""
        marks = np.zeros(len(self), bool)
        arrays = self.parents, self.tokens, self.children, self.first_children()
        _mark_redundant(*arrays, self.levels[1], supports, np.empty(self.depth, np.int64), marks)
        return marks


def _emit_popcount(typing_context: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args)


_popcount: Any = intrinsic(_emit_popcount)


@kernel
def _walk(
    children: np.ndarray,
    first: np.ndarray,
    residues: np.ndarray,
    offers: np.ndarray,
    starts: np.ndarray,
    marks: np.ndarray,
    found: np.ndarray,
    queue: np.ndarray,
    structure: int,
    root: int,
    unit: int,
) -> int:
    """Count, and list in `found`, the nodes of one structure that its unit has not shown before.

    Going breadth first, and writing without branches, lets the cache misses overlap. Unsigned
    indices spare numba's check for negative ones.
    """
    count = 0
    for origin in range(starts[structure], starts[structure + 1]):
        queue[0, 0], queue[0, 1], queue[0, 2] = root, origin - 1, children[root] & residues[origin]
        head, tail = 0, 1
        while head < tail:
            node, position, tokens = np.uint64(queue[head, 0]), queue[head, 1], queue[head, 2]
            head += 1
            mask, eldest = children[node], first[node]
            while tokens:
                token = tokens & -tokens
                tokens ^= token
                child = np.uint64(eldest + _popcount(mask & (token - 1)))
                new = marks[child, _LAST] != unit
                marks[child, _LAST] = unit
                marks[child, _COUNT] += new
                found[np.uint64(count)] = child
                count += new
                if child < np.uint64(len(children)):
                    reached = position + (token >= 1 << BODY)
                    onward, slot = children[child] & offers[np.uint64(reached)], np.uint64(tail)
                    queue[slot, 0], queue[slot, 1], queue[slot, 2] = child, reached, onward
                    tail += onward != 0
    return count


@kernel
def _tally(
    children: np.ndarray,
    first: np.ndarray,
    residues: np.ndarray,
    offers: np.ndarray,
    starts: np.ndarray,
    marks: np.ndarray,
    found: np.ndarray,
    queue: np.ndarray,
    roots: np.ndarray,
    units: np.ndarray,
) -> None:
    for index in range(len(roots)):
        root, unit = roots[index], units[index]
        if root != ABSENT:
            _walk(children, first, residues, offers, starts, marks, found, queue, index, root, unit)


@kernel
def _mark_redundant(
    parents: np.ndarray,
    tokens: np.ndarray,
    children: np.ndarray,
    first: np.ndarray,
    roots: int,
    supports: np.ndarray,
    spelling: np.ndarray,
    marks: np.ndarray,
) -> None:
    """Take each node out of each motif in turn, and look up what is left."""
    for motif in range(roots, len(parents)):
        size, root = 0, motif
        while root >= roots:
            spelling[size] = tokens[root]  # Last token first.
            size += 1
            root = parents[root]
        for gap in range(size if size > 1 else 0):
            bare_end = gap == 0 or (gap == size - 1 and spelling[gap - 1] >= BODY)
            if spelling[gap] < BODY or bare_end:
                part = root
                for place in range(size - 1, -1, -1):
                    if place != gap:
                        lower = (1 << spelling[place]) - 1
                        part = first[part] + _popcount(children[part] & lower)
                if supports[part] == supports[motif]:
                    marks[part] = True
