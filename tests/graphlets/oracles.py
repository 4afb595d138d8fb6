"""Random graphs, and slow answers from networkx."""

import itertools

import networkx as nx
import numpy as np

from distgraph.graphlets.comparison import compare_with_nulls
from distgraph.graphlets.graph import ANTIPARALLEL, PARALLEL, PLAIN, ElementGraph
from distgraph.graphlets.significance import judge, permute_groups, plan_blocks
from distgraph.settings.graphlets import GraphletOptions


def element_graph(graph, labels=None, edge_labels=None):
    edges = np.array(sorted(map(sorted, graph.edges)), np.int32).reshape(-1, 2)
    labels = np.zeros(len(graph)) if labels is None else labels
    edge_labels = np.full(len(edges), PLAIN) if edge_labels is None else edge_labels
    return ElementGraph(
        np.array(labels, np.uint8), edges, np.array(edge_labels, np.uint8), np.arange(len(graph))
    )


def random_graph(seed, nodes, extra, topological=False):
    """A random tree with up to `extra` more edges, and random labels."""
    rng = np.random.default_rng(seed)
    graph = nx.random_labeled_tree(nodes, seed=seed)
    graph.add_edges_from((a, b) for a, b in rng.integers(nodes, size=(extra, 2)).tolist() if a != b)
    orientations = rng.choice([PARALLEL, ANTIPARALLEL], len(graph.edges)) if topological else None
    return element_graph(graph, rng.integers(2, size=nodes), orientations)


def assess(batch, seeds, groups, entries=10**6, **options):
    """The tests of one batch, and their paired entries."""
    options = GraphletOptions.of(options)
    sums, paired = compare_with_nulls(batch, seeds, groups, options)
    tests = [permute_groups(c, paired, np.bincount(groups)) for c in plan_blocks(sums, entries)]
    return judge(sums, tests, options), paired


def labelled(labels, edges):
    graph = nx.Graph()
    graph.add_nodes_from((node, {"label": int(label)}) for node, label in enumerate(labels))
    graph.add_edges_from((int(a), int(b), {"label": int(label)}) for a, b, label in edges)
    return graph


def to_networkx(graph):
    return labelled(graph.labels, np.column_stack([graph.edges, graph.edge_labels]))


def unpack(batch):
    """The graphs of a batch."""
    whole = labelled(
        batch.labels, zip(batch.owners, batch.neighbours, batch.links - 1, strict=True)
    )
    return [induced(whole, range(*span)) for span in itertools.pairwise(batch.firsts)]


def induced(graph, nodes):
    """The subgraph with its nodes numbered from 0 in the order given."""
    return nx.relabel_nodes(graph.subgraph(nodes), {node: i for i, node in enumerate(nodes)})


def connected_sets(graph, size):
    subsets = itertools.combinations(sorted(graph), size)
    return [nodes for nodes in subsets if nx.is_connected(graph.subgraph(nodes))]


def is_instance(subgraph, graphlet):
    wanted = labelled(graphlet.labels, graphlet.edges)
    if graphlet.topological:
        return nx.utils.graphs_equal(subgraph, wanted)
    return nx.is_isomorphic(subgraph, wanted, node_match=dict.__eq__)
