"""Graphs, graphlets and motifs as pictures: helices are round, strands and sheets square."""

import functools
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from distgraph.graphlets.graph import PARALLEL, ElementGraph
from distgraph.graphlets.notation import Graphlet, is_graphlet
from distgraph.motifs.notation import Motif, parse_motif
from distgraph.report.layout import lay_out
from distgraph.report.svg import (
    HELIX_COLOUR,
    INK,
    MUTED,
    PAPER,
    RULE,
    STRAND_COLOUR,
    Drawing,
    label,
    line,
    tag,
)
from distgraph.structure.elements import HELIX

_NODE, _EDGE = 8, 30  # A graphlet's node radius and edge length.
_NAMED_NODE, _NAMED_EDGE = 14, 54
_RESIDUE, _LEG, _LEG_DROP = 11, 9, 36

#: Pale fills by the chemistry of a residue: oily, aromatic, basic, acidic and polar.
_RESIDUE_FILLS = {
    "AVLIMC": "#f6e3b0",
    "FWY": "#e2d4f0",
    "KRH": "#c6dcf5",
    "DE": "#f7c9c2",
    "STNQ": "#cbe8d3",
}
_OTHER_FILL = "#e6e9ed"


def pattern_svg(text: str) -> Markup:
    """A graphlet or a motif, given by its text."""
    return draw_pattern(text).svg(text)


def graph_svg(graph: ElementGraph, names: Sequence[str]) -> Markup:
    points = lay_out(len(graph), graph.edges) * _NAMED_EDGE + _NAMED_NODE + 4
    parts = _edges(points, graph.edges)
    for node, (x, y) in enumerate(points.tolist()):
        shape = _node(x, y, graph.labels[node], _NAMED_NODE)
        name = label(x, y, names[node], fill=PAPER, font_size=11, font_weight=600)
        parts.append(tag("g", shape, name, data_node=node))
    width, height = points.max(axis=0) + _NAMED_NODE + 4
    return Drawing(width, height, parts).svg("Energy graph")


@functools.lru_cache(maxsize=2048)
def draw_pattern(text: str) -> Drawing:
    if not is_graphlet(text):
        return _draw_motif(parse_motif(text))
    graphlet = Graphlet.parse(text)
    return _draw_in_chain_order(graphlet) if graphlet.topological else _draw_freely(graphlet)


def _node(x: float, y: float, kind: int, radius: float) -> Markup:
    if kind == HELIX:
        return tag("circle", cx=x, cy=y, r=radius, fill=HELIX_COLOUR)
    half = 0.9 * radius  # About the circle's area.
    return tag(
        "rect", x=x - half, y=y - half, width=2 * half, height=2 * half, rx=2, fill=STRAND_COLOUR
    )


def _edges(points: np.ndarray, edges: np.ndarray) -> list[Markup]:
    lines = [
        line(x1, y1, x2, y2, data_edge=f"{a} {b}")
        for (a, b), ((x1, y1), (x2, y2)) in zip(edges, points[edges].tolist(), strict=True)
    ]
    return [tag("g", *lines, stroke=MUTED, stroke_width=1.6)]


@functools.lru_cache(maxsize=2048)
def _skeleton(
    size: int, edges: tuple[tuple[int, int, int], ...]
) -> tuple[np.ndarray, list[Markup]]:
    pairs = np.array(edges, int).reshape(-1, 3)[:, :2]
    points = lay_out(size, pairs) * _EDGE + _NODE + 1
    return points, _edges(points, pairs)


def _draw_freely(graphlet: Graphlet) -> Drawing:
    points, edges = _skeleton(graphlet.size, graphlet.edges)
    places = zip(points.tolist(), graphlet.labels, strict=True)
    nodes = [_node(x, y, kind, _NODE) for (x, y), kind in places]
    width, height = points.max(axis=0) + _NODE + 1
    return Drawing(width, height, edges + nodes)


def _draw_in_chain_order(graphlet: Graphlet) -> Drawing:
    """From N to C, with parallel pairs joined above and antiparallel pairs, dashed, below."""
    xs = [_NODE + 5 + node * (_EDGE - 4) for node in range(graphlet.size)]
    rises = [_NODE + 1 + 5 * (b - a) for a, b, _ in graphlet.edges]
    y, width = max(rises, default=_NODE) + 2, xs[0] + xs[-1]
    parts = [line(0, y, width, y, stroke=RULE, stroke_width=2)]
    for (a, b, orientation), rise in zip(graphlet.edges, rises, strict=True):
        above = orientation == PARALLEL
        arc = f"M{xs[a]} {y}A{(xs[b] - xs[a]) / 2} {rise} 0 0 {above:d} {xs[b]} {y}"
        dashes = None if above else "3 2.5"
        parts.append(
            tag("path", d=arc, fill="none", stroke=INK, stroke_width=1.3, stroke_dasharray=dashes)
        )
    parts += [_node(x, y, kind, _NODE) for x, kind in zip(xs, graphlet.labels, strict=True)]
    return Drawing(width, 2 * y, parts)


def _draw_motif(motif: Motif) -> Drawing:
    """The body runs along the top, and the legs hang from it."""
    strokes, beads, left, y, xs = [], [], 0.0, _RESIDUE + 1, []
    for site in motif.body:
        steps = [2 * _half_width(leg, _LEG) + 3 for leg in site.legs]
        width = max(2 * _half_width(site.residue, _RESIDUE) + 8, sum(steps))
        x = left + width / 2
        beads += _bead(x, y, site.residue, _RESIDUE, stroke=INK, stroke_width=1.5)
        leg_left = x - sum(steps) / 2
        for leg, step in zip(site.legs, steps, strict=True):
            strokes.append(line(x, y, leg_left + step / 2, y + _LEG_DROP, stroke=MUTED))
            beads += _bead(leg_left + step / 2, y + _LEG_DROP, leg, _LEG, stroke=MUTED)
            leg_left += step
        xs.append(x)
        left += width
    height = y + _LEG_DROP + _LEG + 1 if strokes else 2 * y
    return Drawing(
        left, height, [line(xs[0], y, xs[-1], y, stroke=INK, stroke_width=4), *strokes, *beads]
    )


def _half_width(choice: str, radius: float) -> float:
    return radius + 4 * (len(choice) - 1)


def _bead(x: float, y: float, choice: str, radius: float, **outline: object) -> list[Markup]:
    fill = next((fill for acids, fill in _RESIDUE_FILLS.items() if choice[0] in acids), _OTHER_FILL)
    half = _half_width(choice, radius)
    box = {"x": x - half, "y": y - radius, "width": 2 * half, "height": 2 * radius, "rx": radius}
    return [
        tag("rect", fill=fill, **box, **outline),
        label(x, y, choice, font_size=radius + 2, font_weight=600),
    ]
