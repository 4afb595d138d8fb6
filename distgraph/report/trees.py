"""A decision tree with its patterns drawn at the splits."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from markupsafe import Markup

from distgraph.report.drawings import draw_pattern
from distgraph.report.rows import Row
from distgraph.report.svg import (
    MUTED,
    PALETTE,
    PAPER,
    RULE,
    Drawing,
    blend,
    label,
    line,
    shorten,
    tag,
)

#: Deeper in the order of drawing, a branch is shown as one leaf.
MOST_SPLITS = 60

_SPLIT_WIDTH, _SPLIT_HEIGHT, _LEAF_WIDTH, _LEAF_HEIGHT = 144, 60, 190, 38
_ACROSS, _DOWN = 36, 18
_NOTE = {"fill": MUTED, "font_size": 11}


def tree_chart(nodes: Sequence[Row], names: Mapping[str, str]) -> Markup:
    """`Yes` leads right and `no` down, which keeps these lopsided trees narrow."""
    parts: list[Markup] = []
    classes = sorted({node["label"] for node in nodes if not node["pattern"]})
    colours = dict(zip(classes, cycle(PALETTE)))
    top = width = 1
    splits = 0
    waiting: list[tuple[int, int, float | None]] = [(0, 1, None)]  # Node, left, where `no` begins.
    while waiting:
        number, left, above = waiting.pop()
        row = [nodes[number]]
        while row[-1]["pattern"] and splits < MOST_SPLITS:
            row.append(nodes[row[-1]["yes"]])
            splits += 1
        *questions, leaf = row
        height = _SPLIT_HEIGHT if questions else _LEAF_HEIGHT
        middle = top + height / 2
        if above is not None:
            x = left + _SPLIT_WIDTH / 2
            parts.append(line(x, above, x, top, stroke=MUTED))
            parts.append(label(x + 6, above + _DOWN / 2, "no", "start", **_NOTE))
        for node in questions:
            parts += _split(node, left, top)
            waiting.append((node["no"], left, top + _SPLIT_HEIGHT))
            left += _SPLIT_WIDTH + _ACROSS
            parts.append(line(left - _ACROSS, middle, left, middle, stroke=MUTED))
            parts.append(label(left - _ACROSS / 2, middle - 9, "yes", **_NOTE))
        name, colour = names.get(leaf["label"], ""), colours.get(leaf["label"], MUTED)
        parts.append(_leaf(leaf, name, colour, left, middle - _LEAF_HEIGHT / 2))
        top, width = top + height + _DOWN, max(width, left + _LEAF_WIDTH + 1)
    return Drawing(width, top - _DOWN + 1, parts).svg("Decision tree")


def _split(node: Row, x: float, y: float) -> list[Markup]:
    box = {"x": x, "y": y, "width": _SPLIT_WIDTH, "height": _SPLIT_HEIGHT, "rx": 8}
    question = "has" if node["at_least"] == 1 else f"≥ {node['at_least']}"
    frame = tag(
        "g",
        tag("title", node["pattern"]),
        tag("rect", fill=PAPER, stroke=RULE, **box),
        draw_pattern(node["pattern"]).fitted(x + 32, y + 5, _SPLIT_WIDTH - 38, _SPLIT_HEIGHT - 10),
    )
    return [frame, label(x + 7, y + _SPLIT_HEIGHT / 2, question, "start", **_NOTE)]


def _leaf(node: Row, name: str, colour: str, x: float, y: float) -> Markup:
    title = f"{node['label']} {name}".strip()
    share = f"{node['share']:.0%} of {node['structures']:,}"
    note = f"{share}; more splits follow" if node["pattern"] else share
    bar = {"x": x, "y": y + _LEAF_HEIGHT - 3, "height": 3}
    return tag(
        "g",
        tag("title", title),
        tag("rect", x=x, y=y, width=_LEAF_WIDTH, height=_LEAF_HEIGHT, fill=blend(colour, 0.13)),
        tag("rect", width=_LEAF_WIDTH * node["share"], fill=colour, **bar),
        label(x + 8, y + 12, shorten(title, 24), "start", font_weight=600),
        label(x + 8, y + 27, note, "start", **_NOTE),
    )
