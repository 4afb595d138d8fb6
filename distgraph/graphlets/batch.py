"""Many graphs in one set of arrays, so that a kernel is called once for them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from distgraph.graphlets.graph import ElementGraph


class GraphBatch(NamedTuple):
    """Adjacency lists. Nodes are numbered through the batch; an edge is listed at both its ends."""

    firsts: np.ndarray  #: int64 (graphs + 1,), each graph's first node
    labels: np.ndarray  #: uint8 (nodes,)
    starts: np.ndarray  #: int64 (nodes + 1,), where each node's neighbours begin
    neighbours: np.ndarray  #: int64 (2 × edges,)
    links: np.ndarray  #: uint8 (2 × edges,), the edge's label plus one, as 0 stands for no edge
    topological: bool  #: whether the order of the nodes is part of a graphlet

    @classmethod
    def of(cls, graphs: Sequence[ElementGraph], topological: bool = False) -> GraphBatch:
        firsts = np.cumsum([0, *map(len, graphs)])
        shifts = np.repeat(firsts[:-1], [len(graph.edges) for graph in graphs]).astype(np.int64)
        labels = _join([graph.labels for graph in graphs], np.uint8)
        ends = _join([graph.edges for graph in graphs], np.int64)
        links = _join([graph.edge_labels for graph in graphs], np.uint8) + 1
        edges = ends.reshape(-1, 2) + shifts[:, None]
        return cls(firsts, labels, *list_neighbours(len(labels), edges, links), topological)

    @property
    def graphs(self) -> int:
        return len(self.firsts) - 1

    @property
    def owners(self) -> np.ndarray:
        """The node whose list each of `neighbours` is in."""
        return np.repeat(np.arange(len(self.labels)), np.diff(self.starts))


def list_neighbours(
    nodes: int, edges: np.ndarray, links: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The starts, neighbours and links of a batch. Loops and repeated edges are dropped."""
    a, b = edges.T
    kept = a != b
    pairs = np.concatenate([(a * nodes + b)[kept], (b * nodes + a)[kept]])
    # A link rides in the low byte, since sorting values is far quicker than finding their order.
    keys = np.sort(pairs << 8 | np.tile(links[kept], 2))
    keys = keys[np.diff(keys >> 8, prepend=-1) > 0]
    owners, neighbours = np.divmod(keys >> 8, nodes)
    starts = np.append(0, np.bincount(owners, minlength=nodes).cumsum())
    return starts, neighbours, keys.astype(np.uint8)


def _join(arrays: list[np.ndarray], dtype: type) -> np.ndarray:
    return np.concatenate([np.empty(0, dtype), *arrays], axis=None, dtype=dtype)
