"""An element graph in its users' terms: kinds, the author's residue numbers and energies."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from distgraph.energy.interactions import Interactions
from distgraph.graphlets.graph import ElementGraph, energy_graph, sum_by_node, topological_graph
from distgraph.settings.graphs import Nodes
from distgraph.structure.protein import Trace

if TYPE_CHECKING:
    import networkx as nx

_ORIENTATIONS = ("", "parallel", "antiparallel")


@dataclass(frozen=True, eq=False)
class AnnotatedGraph:
    """Nodes are named along the chain, helices `H1`, `H2` and strands or sheets `E1`, `E2`."""

    graph: ElementGraph
    names: list[str]
    kinds: list[str]
    members: list[np.ndarray]  #: each node's residue indices
    residues: list[str]  #: the same in the author's terms
    van_der_waals: np.ndarray  #: between nodes, in kcal/mol
    coulomb: np.ndarray

    @classmethod
    def of(
        cls, trace: Trace, interactions: Interactions, nodes: Nodes, topological: bool = False
    ) -> AnnotatedGraph:
        graph = (
            topological_graph(interactions) if topological else energy_graph(interactions, nodes)
        )
        kinds = ("helix", "sheet" if nodes == "sheets" and not topological else "strand")
        ranks = np.where(graph.labels, graph.labels.cumsum(), (1 - graph.labels).cumsum())
        members = [interactions.residues(graph.elements(node)) for node in range(len(graph))]
        return cls(
            graph,
            [f"{'HE'[label]}{rank}" for label, rank in zip(graph.labels, ranks, strict=True)],
            [kinds[label] for label in graph.labels],
            members,
            [trace.describe(each) for each in members],
            sum_by_node(interactions.van_der_waals.astype(float), graph.node_of),
            sum_by_node(interactions.coulomb.astype(float), graph.node_of),
        )

    def node_columns(self) -> dict[str, list[Any]]:
        return {
            "node": self.names,
            "kind": self.kinds,
            "residues": self.residues,
            "length": [len(each) for each in self.members],
        }

    def pair_columns(self, nodes: slice = slice(None)) -> dict[str, np.ndarray]:
        """A row for each of some nodes with each later node."""
        count = len(self.names)
        firsts = np.arange(count)[nodes]
        place, b = np.nonzero(firsts[:, None] < np.arange(count))
        a = firsts[place]
        names, residues = np.array(self.names, object), np.array(self.residues, object)
        van_der_waals, coulomb = self.van_der_waals[a, b], self.coulomb[a, b]
        return {
            "node_a": names[a],
            "node_b": names[b],
            "residues_a": residues[a],
            "residues_b": residues[b],
            "van_der_waals": van_der_waals,
            "coulomb": coulomb,
            "energy": van_der_waals + coulomb,
            "edge": np.isin(a * count + b, self.graph.edges @ (count, 1)),
        }

    def to_networkx(self, name: str) -> nx.Graph:
        import networkx as nx

        network = nx.Graph(name=name)
        columns = self.node_columns()
        for node, label in enumerate(columns.pop("node")):
            network.add_node(label, **{key: values[node] for key, values in columns.items()})
        for (a, b), label in zip(self.graph.edges, self.graph.edge_labels, strict=True):
            van_der_waals, coulomb = float(self.van_der_waals[a, b]), float(self.coulomb[a, b])
            network.add_edge(
                self.names[a],
                self.names[b],
                van_der_waals=van_der_waals,
                coulomb=coulomb,
                energy=van_der_waals + coulomb,
                **({"orientation": _ORIENTATIONS[label]} if label else {}),
            )
        return network
