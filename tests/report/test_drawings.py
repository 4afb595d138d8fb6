import itertools
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist

from distgraph.report import charts
from distgraph.report.drawings import pattern_svg
from distgraph.report.examples import broadside
from distgraph.report.layout import lay_out
from distgraph.report.svg import Drawing, label
from distgraph.report.trees import MOST_SPLITS, tree_chart


def shapes(svg, name):
    return list(ElementTree.fromstring(svg).iter(f"{{http://www.w3.org/2000/svg}}{name}"))


def test_no_two_nodes_of_a_graphlet_overlap():
    for graph in filter(nx.is_connected, nx.graph_atlas_g()[2:]):
        assert pdist(lay_out(len(graph), np.array(graph.edges))).min() > 0.55


def test_no_edge_of_a_sparse_graphlet_runs_through_a_node():
    for graph in filter(nx.is_connected, nx.graph_atlas_g()[2:]):
        if graph.size() <= len(graph) + 2:
            points = lay_out(len(graph), np.array(graph.edges))
            for a, b in graph.edges:
                along = np.linspace(points[a], points[b], 30)
                others = np.delete(points, [a, b], axis=0)
                assert cdist(along, others).min(initial=1) > 0.27


def test_helices_are_round_and_strands_square():
    svg = pattern_svg("HHHEE:1-2,2-3,3-4,3-5")
    assert [len(shapes(svg, name)) for name in ("circle", "rect", "line")] == [3, 2, 4]


def test_a_topological_graphlet_runs_along_the_chain():
    svg = pattern_svg("topo:EHE:1a2,1p3,2a3")
    (helix,), (first, last) = shapes(svg, "circle"), shapes(svg, "rect")
    assert float(first.get("x")) < float(helix.get("cx")) < float(last.get("x"))
    assert ["stroke-dasharray" in arc.attrib for arc in shapes(svg, "path")] == [True, False, True]


def test_legs_hang_below_the_body():
    letters = sorted(
        shapes(pattern_svg("G[KT]-(IV)-S[D]"), "text"), key=lambda t: float(t.get("y"))
    )
    rows = itertools.groupby(letters, key=lambda text: text.get("y"))
    assert [[text.text for text in row] for _, row in rows] == [["G", "IV", "S"], ["K", "T", "D"]]


@pytest.mark.parametrize("text", ["</text><script>&", '"\x00\udc80'])
def test_any_text_gives_well_formed_svg(text):
    svg = Drawing(1, 1, [label(0, 0, text)]).svg(text)
    assert shapes(svg.encode(), "text")[0].text == text.replace("\x00\udc80", "\ufffd\ufffd")


def test_confusion_keeps_the_largest_classes_and_pools_other_answers():
    cells = [{"label": f"c{n}", "predicted": "c0", "count": n + 1} for n in range(100)]
    tips = [tip.text for tip in shapes(charts.confusion_chart(cells), "title")]
    assert tips == [f"{n + 1} of c{n} called other" for n in range(100 - charts.MOST_CONFUSED, 100)]


@pytest.mark.parametrize("splits", [0, 5, 500])
def test_the_boxes_of_a_tree_do_not_overlap(splits):
    leaf = {"pattern": "", "label": "a", "share": 1.0, "structures": 1}
    nodes, rng = [dict(leaf)], np.random.default_rng(0)
    for _ in range(splits):
        node = rng.choice([node for node in nodes if not node["pattern"]])
        node.update(pattern="topo:H", at_least=1, no=len(nodes), yes=len(nodes) + 1)
        nodes += [dict(leaf), dict(leaf)]
    rectangles = shapes(tree_chart(nodes, {}), "rect")
    boxes = np.array(
        [[r.get(key) for key in ("x", "y", "width", "height")] for r in rectangles], float
    )
    boxes = boxes[boxes[:, 3] > 10]
    assert len(boxes) == 2 * min(splits, MOST_SPLITS) + 1
    starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    overlaps = ((starts[:, None] < ends) & (starts < ends[:, None])).all(axis=2)
    np.testing.assert_array_equal(overlaps, np.eye(len(boxes)))


def test_structures_are_turned_but_never_mirrored():
    for ca in np.random.default_rng(0).normal(size=(20, 30, 3)):
        assert np.linalg.det(broadside(ca)) == pytest.approx(1)
        assert np.diff((ca @ broadside(ca)).var(axis=0)).max() < 0
