"""Graphs whose nodes are helices and sheets or strands (Henneges et al. 2010)."""

from dataclasses import dataclass

import numpy as np

from distgraph.energy.interactions import Interactions
from distgraph.jit import kernel
from distgraph.settings.graphs import Nodes
from distgraph.structure.elements import STRAND

#: Values of `ElementGraph.edge_labels`. An energy graph has only PLAIN edges, a topological none.
PLAIN, PARALLEL, ANTIPARALLEL = range(3)

#: Elements whose van der Waals energy is below this, in kcal/mol, are packed together.
PACKING_ENERGY = -4.0


@dataclass(frozen=True, eq=False)
class ElementGraph:
    """A simple connected graph. Nodes are numbered by their first residue's place in the chain."""

    labels: np.ndarray  #: uint8 (nodes,), HELIX or STRAND, which also stands for a sheet
    edges: np.ndarray  #: int32 (edges, 2), the smaller node first, sorted
    edge_labels: np.ndarray  #: uint8 (edges,)
    node_of: np.ndarray  #: int32 (elements,), the node that each element belongs to

    def __len__(self) -> int:
        return len(self.labels)

    def elements(self, nodes: np.ndarray | int) -> np.ndarray:
        """The elements that make up some nodes."""
        return np.flatnonzero((self.node_of[:, None] == nodes).any(axis=1))


def energy_graph(interactions: Interactions, nodes: Nodes) -> ElementGraph:
    """The relative neighbourhood graph of the interaction energies."""
    node_of = _assign_nodes(interactions, nodes)
    energies = sum_by_node(interactions.total, node_of)
    labels = np.empty(len(energies), np.uint8)
    labels[node_of] = interactions.kinds
    edges = _list_edges(_relative_neighbours(energies))
    return ElementGraph(labels, edges, np.full(len(edges), PLAIN, np.uint8), node_of)


def topological_graph(interactions: Interactions) -> ElementGraph:
    """The energy graph of single strands, with all packed pairs and each pair's orientation."""
    packed = np.triu(interactions.van_der_waals < PACKING_ENERGY)
    edges = _list_edges(_relative_neighbours(interactions.total) | packed)
    axes = interactions.axes
    aligned = np.einsum("ij,ij->i", axes[edges[:, 0]], axes[edges[:, 1]]) > 0
    edge_labels = np.where(aligned, PARALLEL, ANTIPARALLEL).astype(np.uint8)
    node_of = _assign_nodes(interactions, "strands")
    return ElementGraph(interactions.kinds, edges, edge_labels, node_of)


def sum_by_node(energies: np.ndarray, node_of: np.ndarray) -> np.ndarray:
    """Turn a matrix over elements into one over nodes, with a zero diagonal."""
    count = node_of.max(initial=-1) + 1
    if count == len(node_of):
        return energies
    cells = node_of[:, None] * count + node_of
    upper = np.triu(np.bincount(cells.ravel(), energies.ravel()).reshape(count, count), 1)
    return upper + upper.T


def _assign_nodes(interactions: Interactions, nodes: Nodes) -> np.ndarray:
    leaders = np.arange(len(interactions), dtype=np.int32)
    if nodes == "strands":
        return leaders
    strands = np.flatnonzero(interactions.kinds == STRAND)
    sheets = interactions.sheets[strands]
    leaders[strands] = strands[np.unique(sheets, return_index=True)[1][sheets]]
    return np.unique(leaders, return_inverse=True)[1].astype(np.int32)


def _list_edges(joined: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(np.argwhere(joined), np.int32)


@kernel
def _relative_neighbours(energies: np.ndarray) -> np.ndarray:
    """Mark a < b unless some third node binds both more strongly than they bind each other."""
    count = len(energies)
    joined = np.zeros((count, count), np.bool_)
    for a in range(count):
        for b in range(a + 1, count):
            joined[a, b] = True
            for c in range(count):
                if max(energies[a, c], energies[b, c]) < energies[a, b] and c != a and c != b:
                    joined[a, b] = False
                    break
    return joined
