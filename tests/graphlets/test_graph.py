import itertools

import networkx as nx
import numpy as np
import pytest

from distgraph.energy.interactions import Interactions
from distgraph.graphlets.graph import (
    ANTIPARALLEL,
    PACKING_ENERGY,
    PARALLEL,
    energy_graph,
    topological_graph,
)
from distgraph.structure.elements import HELIX, STRAND


def random_interactions(seed):
    """Whole-numbered energies, so that ties occur."""
    rng = np.random.default_rng(seed)
    count = seed % 15
    drawn, numbers = rng.integers(-2, 3, count), {}
    sheets = np.array([numbers.setdefault(s, len(numbers)) if s >= 0 else -1 for s in drawn], int)
    upper = np.triu(rng.integers(-7, 4, (2, count, count)), 1).astype(np.float32)
    van_der_waals, coulomb = upper + upper.transpose(0, 2, 1)
    kinds = np.where(sheets < 0, HELIX, STRAND).astype(np.uint8)
    places, axes = np.arange(count), rng.normal(size=(count, 3))
    return Interactions(kinds, kinds, places, places, sheets, axes, van_der_waals, coulomb)


def relative_neighbours(total, groups):
    def energy(a, b):
        return total[np.ix_(groups[a], groups[b])].sum()

    nodes = range(len(groups))
    return [
        (a, b)
        for a, b in itertools.combinations(nodes, 2)
        if all(energy(a, b) <= max(energy(a, c), energy(b, c)) for c in set(nodes) - {a, b})
    ]


@pytest.mark.parametrize("nodes", ["sheets", "strands"])
def test_the_energy_graph_follows_its_definition(nodes):
    for seed in range(60):
        interactions = random_interactions(seed)
        members = {}
        for element, sheet in enumerate(interactions.sheets):
            merged = nodes == "sheets" and sheet >= 0
            members.setdefault(f"sheet {sheet}" if merged else element, []).append(element)
        groups = list(members.values())

        graph = energy_graph(interactions, nodes)
        edges = list(map(tuple, graph.edges.tolist()))
        assert [graph.elements(node).tolist() for node in range(len(graph))] == groups
        assert graph.labels.tolist() == [interactions.kinds[group[0]] for group in groups]
        assert edges == relative_neighbours(interactions.total, groups)
        if len(graph) > 1:
            assert nx.node_connected_component(nx.Graph(edges), 0) == set(range(len(graph)))


def test_the_topological_graph_adds_packed_pairs_and_orientations():
    for seed in range(60):
        interactions = random_interactions(seed)
        elements = range(len(interactions))
        edges = set(relative_neighbours(interactions.total, [[each] for each in elements]))
        edges |= {
            pair
            for pair in itertools.combinations(elements, 2)
            if interactions.van_der_waals[pair] < PACKING_ENERGY
        }
        graph = topological_graph(interactions)
        assert list(map(tuple, graph.edges.tolist())) == sorted(edges)
        assert graph.edge_labels.tolist() == [
            PARALLEL if interactions.axes[a] @ interactions.axes[b] > 0 else ANTIPARALLEL
            for a, b in sorted(edges)
        ]
