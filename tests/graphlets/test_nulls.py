import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.nulls import rewire_half_edges, swap_edges
from tests.graphlets.oracles import element_graph, random_graph, to_networkx, unpack


def randomised(null, graphs, topological=False):
    seeds = np.random.default_rng(0).integers(2**63, size=len(graphs))
    return unpack(null(GraphBatch.of(graphs, topological), seeds))


def edge_set(graph):
    return frozenset(map(frozenset, graph.edges))


@pytest.mark.parametrize("topological", [False, True])
def test_swaps_keep_labels_degrees_and_connection(topological):
    graphs = [random_graph(seed, 1 + 2 * seed, seed % 4 * 9, topological) for seed in range(40)]
    nulls, kept, edges = randomised(swap_edges, graphs, topological), 0, 0
    for real, null in zip(map(to_networkx, graphs), nulls, strict=True):
        assert dict(null.nodes.items()) == dict(real.nodes.items())
        assert dict(null.degree) == dict(real.degree)
        assert nx.is_connected(null) and not nx.number_of_selfloops(null)
        kept, edges = kept + len(edge_set(real) & edge_set(null)), edges + len(real.edges)
    assert kept < edges / 2


def test_topological_swaps_keep_chain_neighbours_orientations_and_bins():
    def ends(graph):
        return Counter(
            (node, other if abs(node - other) == 1 else None, label, sum(abs(node - other) >= cuts))
            for node in graph
            for _, other, label in graph.edges(node, "label")
        )

    cuts = np.array([2, 8, 32, 128])
    graphs = [random_graph(seed, 10 + 10 * seed, 20 * seed, True) for seed in range(16)]
    for real, null in zip(graphs, randomised(swap_edges, graphs, True), strict=True):
        assert ends(null) == ends(to_networkx(real))


@pytest.mark.parametrize(
    ("null", "edges"),
    [
        (swap_edges, [(0, 1), (1, 2), (2, 3), (3, 0), (0, 4), (1, 5)]),
        (swap_edges, [(0, 1), (1, 2), (2, 3), (2, 4), (4, 5)]),
        (rewire_half_edges, [(0, 1), (1, 2), (2, 3), (2, 4), (4, 5)]),
    ],
)
def test_all_connected_graphs_of_these_degrees_are_equally_likely(null, edges):
    real = nx.Graph(edges)
    every = map(nx.Graph, itertools.combinations(itertools.combinations(real, 2), len(edges)))
    possible = {edge_set(g) for g in every if dict(g.degree) == dict(real.degree)}
    possible = {each for each in possible if nx.is_connected(nx.Graph(map(tuple, each)))}
    drawn = Counter(map(edge_set, randomised(null, [element_graph(real)] * 2000)))
    assert set(drawn) == possible
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


def test_topological_graphs_within_reach_are_equally_likely():
    chain = nx.path_graph(9)
    chain.add_edges_from([(0, 5), (1, 6), (2, 7), (3, 5)])
    graph = element_graph(chain, edge_labels=np.ones(len(chain.edges)))
    drawn = Counter(map(edge_set, randomised(swap_edges, [graph] * 2000, True)))
    assert len(drawn) > 10
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


def test_rewiring_keeps_its_last_try_where_none_is_connected():
    graph = random_graph(0, 300, 0)
    (null,) = randomised(rewire_half_edges, [graph])
    assert not nx.is_connected(null) and not nx.number_of_selfloops(null)
    assert len(null.edges) > 290
    assert all(null.degree[node] <= degree for node, degree in to_networkx(graph).degree)
