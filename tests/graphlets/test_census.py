import itertools
import math
from collections import Counter
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import draw_subgraphs, size_of, take_census
from distgraph.graphlets.notation import Graphlet
from distgraph.settings.base import Sizes
from tests.graphlets.oracles import (
    connected_sets,
    element_graph,
    induced,
    is_instance,
    random_graph,
    to_networkx,
)


def census_of(graphs, sizes, topological=False, budget=10**6):
    batch = GraphBatch.of(graphs, topological)
    return take_census(batch, Sizes(*sizes), budget, np.arange(len(graphs)))


def counts_of(census, graph=0):
    own = census.take(census.graphs == graph)
    return dict(zip(own.codes.tolist(), own.counts, strict=True))


def mean_over_graphs(census, values, codes):
    assert set(census.codes.tolist()) <= set(codes)
    return np.array([values[census.codes == code].sum() for code in codes]) / (
        census.graphs.max() + 1
    )


@pytest.mark.parametrize("topological", [False, True])
def test_census_equals_brute_force(topological):
    shapes = [(1, 0), (3, 1), (8, 0), (9, 3), (8, 8), (8, 40)]
    graphs = [random_graph(seed, *shape, topological) for seed, shape in enumerate(shapes)]
    census = census_of(graphs, (1, 7), topological)
    for number, graph in enumerate(map(to_networkx, graphs)):
        counts = counts_of(census, number)
        graphlets = {code: Graphlet.decode(code) for code in counts}
        expected = Counter()
        for size in range(1, 8):
            for nodes in connected_sets(graph, size):
                subgraph = induced(graph, nodes)
                (code,) = (
                    code
                    for code, graphlet in graphlets.items()
                    if (graphlet.size, len(graphlet.edges)) == (size, len(subgraph.edges))
                    and is_instance(subgraph, graphlet)
                )
                expected[code] += 1
        assert counts == expected


def count_colourings(shape):
    """Two-colourings up to symmetry, by Burnside's lemma."""
    symmetries = list(nx.isomorphism.GraphMatcher(shape, shape).isomorphisms_iter())
    cycles = (nx.number_connected_components(nx.Graph(each.items())) for each in symmetries)
    return sum(2**count for count in cycles) // len(symmetries)


@pytest.mark.parametrize("size", range(2, 8))
def test_every_two_coloured_graph_has_one_code_of_its_own(size):
    rng = np.random.default_rng(size)
    colourings = np.array(list(itertools.product([0, 1], repeat=size)), np.uint8)
    shapes = [g for g in nx.graph_atlas_g() if len(g) == size and nx.is_connected(g)]
    graphs, renumbered = [], []
    for shape in shapes:
        order = rng.permutation(size)
        plain = element_graph(shape)
        moved = element_graph(nx.relabel_nodes(shape, dict(enumerate(order.tolist()))))
        graphs += [replace(plain, labels=colours) for colours in colourings[:, order]]
        renumbered += [replace(moved, labels=colours) for colours in colourings]
    codes = census_of(graphs, (size, size)).codes
    assert np.array_equal(codes, census_of(renumbered, (size, size)).codes)
    assert len(set(codes.tolist())) == sum(map(count_colourings, shapes))


def test_a_long_chain_and_no_graph_at_all():
    census = census_of([element_graph(nx.path_graph(3000))], (4, 7))
    assert census.counts.tolist() == [2997, 2996, 2995, 2994]
    assert len(census_of([], (4, 7)).codes) == 0
    assert len(census_of([element_graph(nx.Graph())], (1, 7)).codes) == 0


def test_sizes_within_the_budget_stay_exact():
    graph = random_graph(0, 30, 15)
    exact = census_of([graph], (4, 7))
    budget = int(exact.counts[size_of(exact.codes) == 5].sum())
    sampled = census_of([graph], (4, 7), budget=budget)
    small, large = size_of(sampled.codes) <= 5, size_of(sampled.codes) == 7
    assert counts_of(sampled.take(small)) == counts_of(exact.take(size_of(exact.codes) <= 5))
    assert large.sum() < np.sum(size_of(exact.codes) == 7)


@pytest.mark.parametrize("topological", [False, True])
def test_sampled_counts_are_unbiased(topological):
    graph, repeats = random_graph(1, 14, 8, topological), 4000
    exact = counts_of(census_of([graph], (5, 5), topological))
    sampled = census_of([graph] * repeats, (5, 5), topological, budget=25)
    assert np.bincount(sampled.graphs).max() <= 25 < sum(exact.values()) / 5
    mean = mean_over_graphs(sampled, sampled.counts, exact)
    variance = mean_over_graphs(sampled, sampled.counts**2, exact) - mean**2
    scores = (mean - list(exact.values())) / np.sqrt(variance / repeats)
    assert np.abs(scores).max() < 4.5


def test_sampled_frequencies_converge_on_a_graph_with_hubs():
    labels = np.random.default_rng(0).integers(2, size=50)
    graph = element_graph(nx.barabasi_albert_graph(50, 2, seed=0), labels)
    exact = census_of([graph], (7, 7), budget=10**7)
    assert exact.counts.sum() > 500_000
    truth, errors = Counter(dict(zip(exact.codes, exact.frequencies, strict=True))), []
    for budget in (1000, 10_000, 100_000):
        sampled = census_of([graph], (7, 7), budget=budget)
        error = truth.copy()
        error.subtract(dict(zip(sampled.codes, sampled.frequencies, strict=True)))
        errors.append(math.hypot(*error.values()))
    assert errors[0] > 2 * errors[1] > 4 * errors[2]
    assert errors[2] < 2 / math.sqrt(100_000)


def test_a_hub_in_countless_stars_is_estimated():
    census = census_of([element_graph(nx.star_graph(500))], (7, 7), budget=20_000)
    assert census.counts == pytest.approx([math.comb(500, 6)], rel=0.05)


def test_the_papers_draws_follow_the_census():
    graph = random_graph(2, 12, 3)
    exact = census_of([graph], (4, 5))
    drawn = draw_subgraphs(census_of([graph] * 100, (4, 5)), 1000, np.arange(100))
    assert set(np.bincount(2 * drawn.graphs + size_of(drawn.codes) - 4, drawn.counts)) == {1000}
    mean = mean_over_graphs(drawn, drawn.frequencies, exact.codes)
    assert mean == pytest.approx(exact.frequencies, abs=0.005)
