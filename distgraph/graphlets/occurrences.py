"""Where a graphlet lies in a structure."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from distgraph.energy.interactions import Interactions
from distgraph.graphlets.graph import ElementGraph, energy_graph, topological_graph
from distgraph.graphlets.notation import Graphlet
from distgraph.settings.graphs import Nodes

#: A hub lies in millions of stars, so only this many occurrences are listed for one structure.
MOST_OCCURRENCES = 1000

#: Partial matches that are extended at once.
_CHUNK = 512


def locate_graphlet(
    graphlet: Graphlet, interactions: Interactions, nodes: Nodes, limit: int = MOST_OCCURRENCES
) -> list[list[np.ndarray]]:
    """For each occurrence, and each node of the graphlet in turn, the indices of its residues."""
    graph = (
        topological_graph(interactions)
        if graphlet.topological
        else energy_graph(interactions, nodes)
    )
    matches = match_graphlet(graphlet, graph, limit)
    residues = {node: interactions.residues(graph.elements(node)) for node in np.unique(matches)}
    return [[residues[node] for node in match] for match in matches]


def match_graphlet(
    graphlet: Graphlet, graph: ElementGraph, limit: int = MOST_OCCURRENCES
) -> np.ndarray:
    """A row for each set of nodes that induces the graphlet, in the order of the graphlet's."""
    links = np.zeros((len(graph), len(graph)), np.uint8)
    a, b = graph.edges.T
    links[a, b] = links[b, a] = graph.edge_labels + 1
    np.fill_diagonal(links, np.iinfo(np.uint8).max)  # Matches no link, so no node is used twice.
    wanted, before = graphlet.links, _must_precede(graphlet)
    order = graphlet.connected_order(int(np.count_nonzero(wanted, axis=1).argmax()))
    numbers = np.arange(len(graph))

    def extend(partial: np.ndarray) -> Iterator[np.ndarray]:
        *placed, node = order[: partial.shape[1] + 1]
        fits = np.tile(graph.labels == graphlet.labels[node], (len(partial), 1))
        for other, images in zip(placed, partial.T, strict=True):
            fits &= links[images] == wanted[other, node]
            if before[other, node] or before[node, other]:
                fits &= (images[:, None] < numbers) == before[other, node]
        rows, images = np.nonzero(fits)
        longer = np.column_stack([partial[rows], images])
        for start in range(0, len(longer), _CHUNK):
            chunk = longer[start : start + _CHUNK]
            yield from chunk if node == order[-1] else extend(chunk)

    matches = list(islice(_distinct(extend(np.empty((1, 0), np.intp))), limit))
    return np.array(matches, np.intp).reshape(-1, graphlet.size)[:, np.argsort(order)]


def _must_precede(graphlet: Graphlet) -> np.ndarray:
    """Pairs of nodes whose order in the structure is fixed.

    In a topological graphlet, all are. In a plain one, nodes that could change places are held in
    one order, or a star of six would be found 720 times.
    """
    before = np.triu(np.ones((graphlet.size, graphlet.size), bool), 1)
    if not graphlet.topological:
        links = graphlet.links
        for i, j in np.argwhere(before):
            alike = not np.delete(links[i] != links[j], [i, j]).any()
            before[i, j] = alike and graphlet.labels[i] == graphlet.labels[j]
    return before


def _distinct(matches: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    seen = set()
    for match in matches:
        if (nodes := frozenset(match.tolist())) not in seen:
            seen.add(nodes)
            yield match
