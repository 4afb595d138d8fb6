import shlex

import networkx as nx
import numpy as np
import pytest

from distgraph.energy.interactions import Interactions
from distgraph.errors import UsageError
from distgraph.graphlets.batch import GraphBatch
from distgraph.graphlets.census import take_census
from distgraph.graphlets.notation import Graphlet, is_graphlet
from distgraph.graphlets.occurrences import locate_graphlet, match_graphlet
from distgraph.settings.base import Sizes
from tests.graphlets.oracles import (
    element_graph,
    induced,
    labelled,
    random_graph,
    to_networkx,
)


def random_census(topological):
    graph = random_graph(3, 10, 6, topological)
    sizes = Sizes(1, 5) if topological else Sizes(2, 7)
    return graph, take_census(GraphBatch.of([graph], topological), sizes, 10**5, np.arange(1))


@pytest.mark.parametrize("topological", [False, True])
def test_text_leads_back_to_its_code_and_needs_no_quotes(topological):
    for code in random_census(topological)[1].codes:
        text = str(Graphlet.decode(code))
        assert Graphlet.parse(text).code == code
        assert shlex.quote(text) == text and text[0].isalpha() and is_graphlet(text)


@pytest.mark.parametrize(
    ("text", "canonical", "shape"),
    [
        ("EHEH:4-1,2-4,3-1", "HHEE:1-2,2-3,3-4", "chain"),
        ("EHHH:1-2,1-3,1-4", "HEHH:1-2,2-3,2-4", "star"),
        ("HHHHH:1-2,2-3,3-4,3-5", "HHHHH:1-2,2-3,3-4,3-5", "tree"),
        (" topo:EHE:3a2, 1p3,1a2\n", "topo:EHE:1a2,1p3,2a3", "cyclic"),
    ],
)
def test_any_numbering_is_read(text, canonical, shape):
    graphlet = Graphlet.parse(text)
    assert (str(Graphlet.decode(graphlet.code)), graphlet.shape) == (canonical, shape)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nodes must be"),
        ("HXH:1-2,2-3", "nodes must be"),
        ("HHHHHHHH:1-2", "more than 7"),
        ("HHH:1-2", "not all connected"),
        ("HH:1-3", "does not join"),
        ("HH:1-1", "does not join"),
        ("HH:1-2,", "does not join"),
        ("HH:1-2,2-1", "twice"),
        ("HH:1p2", "p or a"),
        ("topo:HH:1-2", "p or a"),
    ],
)
def test_bad_text_is_explained(text, cause):
    with pytest.raises(UsageError, match=cause):
        Graphlet.parse(text)


@pytest.mark.parametrize("topological", [False, True])
def test_occurrences_are_those_that_the_census_counts(topological):
    graph, census = random_census(topological)
    whole = to_networkx(graph)
    for code, count in zip(census.codes, census.counts, strict=True):
        graphlet = Graphlet.decode(code)
        matches = match_graphlet(graphlet, graph).tolist()
        assert len(matches) == len(set(map(frozenset, matches))) == count
        for nodes in matches:
            wanted = labelled(graphlet.labels, graphlet.edges)
            assert nx.utils.graphs_equal(induced(whole, nodes), wanted)
            assert nodes == sorted(nodes) or not topological


def test_occurrences_at_a_hub_stop_at_the_limit():
    star = Graphlet.parse("HHHHHHH:1-2,1-3,1-4,1-5,1-6,1-7")
    assert match_graphlet(star, element_graph(nx.star_graph(500)), 50).shape == (50, 7)
    assert match_graphlet(star, element_graph(nx.Graph())).shape == (0, 7)


def test_an_occurrence_gives_the_residues_of_each_node():
    """Two helices and the two strands of one sheet, each binding the next."""
    kinds, sheets = np.array([0, 0, 1, 1], np.uint8), np.array([-1, -1, 0, 0])
    first, energies = 10 * np.arange(4), -(0.1 ** abs(np.arange(4) - np.c_[:4]))
    interactions = Interactions(
        np.zeros(40), kinds, first, first + 1, sheets, np.ones((4, 3)), energies, 0 * energies
    )

    def locate(text, nodes):
        (found,) = locate_graphlet(Graphlet.parse(text), interactions, nodes)
        return [residues.tolist() for residues in found]

    assert locate("EHH:1-3,2-3", "strands") == [[20, 21], [0, 1], [10, 11]]
    assert locate("EHH:1-3,2-3", "sheets") == [[20, 21, 30, 31], [0, 1], [10, 11]]
    assert locate("topo:HE:1p2", "sheets") == [[10, 11], [20, 21]]
