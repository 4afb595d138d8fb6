"""The coloured census against igraph's uncoloured one, in CPU time."""

import time
from concurrent.futures import ThreadPoolExecutor

import igraph
import numpy as np
import pytest

from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import take_census
from distgraph.settings.base import Sizes
from tests.graphlets.oracles import random_graph

pytestmark = pytest.mark.benchmark(timer=time.process_time, max_time=1)

#: Sparse graphs of 12 to 40 nodes, with 1.3 edges a node as energy graphs have.
GRAPHS = [random_graph(seed, nodes, nodes // 3) for seed, nodes in enumerate([*range(12, 41)] * 10)]


def count_with_distgraph(size):
    """From edge lists, and in a new thread, which has no canonical codes in its cache."""

    def count():
        seeds = np.arange(len(GRAPHS))
        return take_census(GraphBatch.of(GRAPHS), Sizes(size, size), 10**6, seeds).counts.sum()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(count).result()


def count_with_igraph(graphs, size):
    return np.nansum([graph.motifs_randesu(size) for graph in graphs])


@pytest.mark.parametrize("size", [4, 5, 6])  # igraph goes no further.
def test_census(benchmark, size):
    graphs = [igraph.Graph(len(graph), graph.edges.tolist()) for graph in GRAPHS]
    peer = []
    for _ in range(5):
        started = time.process_time()
        subgraphs = count_with_igraph(graphs, size)
        peer.append(time.process_time() - started)
    assert count_with_distgraph(size) == subgraphs
    benchmark(count_with_distgraph, size)
    ours, theirs = subgraphs / benchmark.stats["min"] / 1e6, subgraphs / min(peer) / 1e6
    benchmark.extra_info.update(million_a_second=ours, igraph=theirs, ratio=ours / theirs)
    print(f"\nSize {size}: {ours:.1f} million a second; igraph {theirs:.1f}; {ours / theirs:.1f}×")
    assert ours >= 2 * theirs
