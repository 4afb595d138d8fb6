"""Graphlets as codes, as text, and as nodes and edges.

`HHEE:1-2,2-3,3-4` is a chain of two helices and two strands or sheets. `topo:EHE:1a2,1p3,2a3` is
topological: its nodes are in chain order, and its edges are parallel (p) or antiparallel (a).
"""

import functools
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from distgraph.errors import UsageError
from distgraph.graphlets.graph import PLAIN
from distgraph.graphlets.subgraphs import MOST_ORDERS, SIZE_SHIFT, TOPOLOGICAL, canonical_code
from distgraph.settings.graphlets import LARGEST_GRAPHLET

#: By node label, and by edge label.
NODE_LETTERS = "HE"
EDGE_LETTERS = "-pa"

_PREFIX = "topo:"
_EDGE = re.compile(rf"([1-9])([{EDGE_LETTERS}])([1-9])")
_EXAMPLES = "write one as HHEE:1-2,2-3,3-4 or topo:EHE:1a2,1p3,2a3"


class Graphlet(NamedTuple):
    """A connected labelled graph. `str` gives its text."""

    labels: tuple[int, ...]  #: HELIX or STRAND for each node
    edges: tuple[tuple[int, int, int], ...]  #: sorted; two nodes from 0, lower first, and a label
    topological: bool

    @classmethod
    def decode(cls, code: int) -> Graphlet:
        code = int(code)
        rows = [code >> i * (i + 1) for i in range(code % TOPOLOGICAL >> SIZE_SHIFT)]
        edges = [
            (i, j, link - 1)
            for i in range(len(rows))
            for j in range(i + 1, len(rows))
            if (link := rows[j] >> 2 * i + 2 & 3)
        ]
        return cls(tuple([row & 3 for row in rows]), tuple(edges), code >= TOPOLOGICAL)

    @classmethod
    def parse(cls, text: str) -> Graphlet:
        """Read a graphlet, with its nodes numbered as they are written."""
        try:
            return _read(text.strip())
        except ValueError as error:
            raise UsageError(f"{text[:80]!r} is not a graphlet: {error}; {_EXAMPLES}") from None

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def code(self) -> int:
        """The same number for isomorphic graphlets, and for no others."""
        code = self.size << SIZE_SHIFT
        code |= sum(label << i * (i + 1) for i, label in enumerate(self.labels))
        code |= sum(label + 1 << j * (j + 1) + 2 * i + 2 for i, j, label in self.edges)
        if self.topological:
            return code | TOPOLOGICAL
        return canonical_code(code, np.empty((2, MOST_ORDERS), np.int64))

    @property
    def links(self) -> np.ndarray:
        """The adjacency matrix, holding each edge's label plus one."""
        links = np.zeros((self.size, self.size), np.uint8)
        for i, j, label in self.edges:
            links[i, j] = links[j, i] = label + 1
        return links

    @property
    def shape(self) -> Literal["chain", "star", "tree", "cyclic"]:
        """A star has one node joined to three or more, and no other edge."""
        if len(self.edges) >= self.size:
            return "cyclic"
        ends = [node for edge in self.edges for node in edge[:2]]
        degree = max(map(ends.count, range(self.size)))
        return "chain" if degree <= 2 else "star" if degree == self.size - 1 else "tree"

    def connected_order(self, start: int = 0) -> list[int]:
        """The nodes that `start` leads to, each after one of its neighbours."""
        order, links = [start], self.links
        for node in order:
            order += [other for other in np.flatnonzero(links[node]).tolist() if other not in order]
        return order

    def __str__(self) -> str:
        nodes = "".join([NODE_LETTERS[label] for label in self.labels])
        edges = ",".join([f"{i + 1}{EDGE_LETTERS[label]}{j + 1}" for i, j, label in self.edges])
        return _PREFIX * self.topological + nodes + (f":{edges}" if edges else "")


def is_graphlet(text: str) -> bool:
    """Whether a pattern is meant as a graphlet: no motif has a colon."""
    return ":" in text


def name_graphlets(codes: Iterable[int]) -> list[str]:
    return list(map(_name, codes))


@functools.lru_cache(maxsize=100_000)  # Each split of an evaluation names much the same columns.
def _name(code: int) -> str:
    return str(Graphlet.decode(code))


def _read(text: str) -> Graphlet:
    topological = text.startswith(_PREFIX)
    nodes, _, listed = text.removeprefix(_PREFIX).partition(":")
    if not nodes or nodes.strip(NODE_LETTERS):
        raise ValueError("its nodes must be H for a helix or E for a strand or sheet")
    if len(nodes) > LARGEST_GRAPHLET:
        raise ValueError(f"it has more than {LARGEST_GRAPHLET} nodes")
    edges = sorted(_read_edge(edge, len(nodes)) for edge in listed.split(",") if listed)
    if len({edge[:2] for edge in edges}) < len(edges):
        raise ValueError("an edge is given twice")
    if any((label != PLAIN) != topological for _, _, label in edges):
        raise ValueError(f"edges are written with p or a after {_PREFIX!r}, and otherwise with -")
    graphlet = Graphlet(tuple(map(NODE_LETTERS.index, nodes)), tuple(edges), topological)
    if len(graphlet.connected_order()) < graphlet.size:
        raise ValueError("its nodes are not all connected")
    return graphlet


def _read_edge(text: str, size: int) -> tuple[int, int, int]:
    if match := _EDGE.fullmatch(text.strip()):
        low, high = sorted([int(match[1]), int(match[3])])
        if low < high <= size:
            return low - 1, high - 1, EDGE_LETTERS.index(match[2])
    raise ValueError(f"{text[:20]!r} does not join two of its {size} nodes")
