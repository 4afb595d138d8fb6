"""Sets of motifs as prefix trees, and the one walk that finds them in structures.

The positions that reach a node are one equivalence class of Karp, Miller and Rosenberg. The walk
derives them afresh instead of storing them, so its memory does not grow with the occurrences.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from distgraph.jit import kernel
from distgraph.motifs.alphabet import Alphabet
from distgraph.motifs.notation import write_choice
from distgraph.motifs.positions import BODY, TOKENS, Positions
from distgraph.settings.motifs import SIZE_CEILING

#: In place of a root: this structure takes no part.
ABSENT = -1
_STACK = (SIZE_CEILING + 2) * (BODY + 1)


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
        first = self.first_children()
        counts = np.zeros(first[-1], np.int32)
        units = positions.rows if units is None else units[positions.rows]
        walk = self._walk_arguments(positions, first)
        _tally(*walk, roots[positions.rows].astype(np.int64), units.astype(np.int64), counts)
        return counts

    def presence(self, positions: Positions, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Which of a single tree's `nodes` each structure holds, as CSR indices and pointers."""
        columns = np.full(len(self), -1, np.int32)
        columns[nodes] = np.arange(len(nodes))
        children, first, residues, offers, starts, *scratch = self._walk_arguments(
            positions, self.first_children()
        )
        held = [np.empty(0, np.int32)]
        for unit, (start, end) in enumerate(pairwise(starts.tolist())):
            count = _walk(children, first, residues, offers, start, end, 0, unit, *scratch)
            found = columns[scratch[1][:count]]
            held.append(np.sort(found[found >= 0]))
        return np.concatenate(held), np.cumsum(list(map(len, held)))

    def _walk_arguments(self, positions: Positions, first: np.ndarray) -> tuple[np.ndarray, ...]:
        seen, found = np.full(first[-1], -1, np.int32), np.empty(first[-1], np.int32)
        stack = np.empty((_STACK, 3), np.int64)
        arrays = positions.residues, positions.offers, positions.starts
        return self.children, first, *arrays, seen, found, stack

    def merge(self, nodes: np.ndarray) -> tuple["Forest", np.ndarray]:
        """The single tree that holds these motifs, and the number of each in it."""
        needed = np.zeros(len(self), bool)
        needed[nodes] = True
        spans = list(pairwise(self.levels))[1:]
        for start, end in reversed(spans):
            needed[self.parents[start:end][needed[start:end]]] = True
        merged = np.zeros(len(self), np.int64)
        levels, keys = [0, 1], [np.zeros(1, np.int64)]
        for start, end in spans:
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
        for start, end in list(pairwise(self.levels))[1:]:
            parents = self.parents[start:end]
            stems[start:end] = stems[parents] + pieces[states[parents], self.tokens[start:end]]
        return stems[nodes] + np.array(["", "", "]"], object)[states[nodes]]

    def redundant(self, supports: np.ndarray) -> np.ndarray:
        """Whether each motif lies in one that is a node larger and has the same support."""
        marks = np.zeros(len(self), bool)
        arrays = self.parents, self.tokens, self.children, self.first_children()
        _mark_redundant(*arrays, self.levels[1], supports, np.empty(self.depth, np.int64), marks)
        return marks


@intrinsic
def _popcount(typing_context: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args)


@kernel
def _walk(
    children: np.ndarray,
    first: np.ndarray,
    residues: np.ndarray,
    offers: np.ndarray,
    start: int,
    end: int,
    root: int,
    unit: int,
    seen: np.ndarray,
    found: np.ndarray,
    stack: np.ndarray,
) -> int:
    """List in `found` the nodes of one structure that its unit has not shown before."""
    count = 0
    for origin in range(start, end):
        node, position, tokens = root, origin - 1, children[root] & residues[origin]
        top = 0
        while tokens or top:
            if not tokens:
                top -= 1
                node, position, tokens = stack[top, 0], stack[top, 1], stack[top, 2]
            token = tokens & -tokens
            tokens ^= token
            child = first[node] + _popcount(children[node] & (token - 1))
            if seen[child] != unit:
                seen[child] = unit
                found[count] = child
                count += 1
            if child < len(children):
                reached = position + (token >= 1 << BODY)
                onward = children[child] & offers[reached]
                if onward:
                    stack[top, 0], stack[top, 1], stack[top, 2] = child, reached, onward
                    top += 1
    return count


@kernel
def _tally(
    children: np.ndarray,
    first: np.ndarray,
    residues: np.ndarray,
    offers: np.ndarray,
    starts: np.ndarray,
    seen: np.ndarray,
    found: np.ndarray,
    stack: np.ndarray,
    roots: np.ndarray,
    units: np.ndarray,
    counts: np.ndarray,
) -> None:
    for structure in range(len(roots)):
        root, unit = roots[structure], units[structure]
        if root != ABSENT:
            start, end = starts[structure], starts[structure + 1]
            new = _walk(
                children, first, residues, offers, start, end, root, unit, seen, found, stack
            )
            for index in range(new):
                counts[found[index]] += 1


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
